#include "passes/lower/lower_accesses.hpp"

#include <numeric>
#include <unordered_map>

#include "passes/lower/addressing.hpp"
#include "passes/rewrite.hpp"

namespace layc::passes {
namespace {

using namespace ir;

class AccessLowering {
public:
    AccessLowering(const Module& module, Function& function, const Machine& machine)
        : module_(module), function_(function), gather_lanes_(machine.lanes() / 2) {}

    std::optional<Values> lower(Builder& builder, const Op& op) {
        switch (op.code) {
            case Opcode::Declare: return declare(builder, op.storage), Values{};
            case Opcode::Address: return Values{Addressing(builder, op, memory_of(builder, op), 1).first_address()};
            case Opcode::Load:
            case Opcode::Store: return access(builder, op);
            default: return std::nullopt;
        }
    }

private:
    void declare(Builder& builder, StorageId id) {
        const Storage& local = function_.storage(id);
        const std::int64_t bytes = product(local.extents) * byte_size(local.type.scalar);
        locals_[id] = builder.insert({.code = Opcode::Stack, .immediate = bytes, .storage = id}, Scalar::Pointer);
        function_.values[index_of(locals_[id])].name = local.name;
    }

    Value memory_of(Builder& builder, const Op& op) const {
        const Storage& storage = function_.storage(op.storage);
        if (storage.kind == Storage::Kind::Local) return locals_.at(op.storage);
        const int group =
            storage.is_array() ? module_.array_types[storage.array_type].layout.placements[op.leaf].group : 0;
        const Opcode code = storage.kind == Storage::Kind::Table ? Opcode::Table : Opcode::Block;
        return builder.insert({.code = code, .immediate = group, .storage = op.storage}, Scalar::Pointer);
    }

    Type value_type(const Op& op) const { return function_.type(op.code == Opcode::Load ? op.result() : op.stored()); }

    Values access(Builder& builder, const Op& op) {
        const Type type = value_type(op);
        Addressing addressing(builder, op, memory_of(builder, op), type.lanes);
        const auto evenly = [&] {
            const Opcode code = op.code == Opcode::Load ? Opcode::Read : Opcode::Write;
            const std::int64_t stride = type.is_vector() ? addressing.byte_stride() : 0;
            return emit(builder, op, {.code = code, .operands = {addressing.first_address()}, .immediate = stride}, {});
        };
        const auto unevenly = [&] { return scattered(builder, op, addressing); };
        const Value is_even = addressing.is_evenly_spaced();
        if (const auto known = function_.constant(is_even)) return *known != 0 ? evenly() : unevenly();
        return builder.branch(is_even, std::vector<Type>(op.results.size(), type), evenly, unevenly).results;
    }

    Values scattered(Builder& builder, const Op& op, Addressing& addressing) {
        const Type type = value_type(op);
        const Value numbers = lane_numbers(builder);
        const Opcode code = op.code == Opcode::Load ? Opcode::Gather : Opcode::Scatter;
        const auto part = [&](std::optional<int> half) {
            const auto [pointer, offsets] =
                addressing.scattered(half.value_or(0) * gather_lanes_, gather_lanes_, numbers);
            return emit(builder, op, {.code = code, .operands = {pointer, offsets}}, half);
        };
        if (type.lanes == gather_lanes_) return part(std::nullopt);
        const Values low = part(0);
        const Values high = part(1);
        if (low.empty()) return {};
        return {builder.insert({.code = Opcode::Concat, .operands = {low[0], high[0]}}, type)};
    }

    /// Completes a memory operation with the value and mask of the logical one, or with one half of them.
    Values emit(Builder& builder, const Op& op, Op memory, std::optional<int> half) const {
        const auto narrowed = [&](Type type) { return half ? Type(type.scalar, type.lanes / 2) : type; };
        const auto add_operand = [&](Value whole) {
            const Op cut{.code = Opcode::Half, .operands = {whole}, .immediate = half.value_or(0)};
            memory.operands.push_back(half ? builder.insert(cut, narrowed(function_.type(whole))) : whole);
        };
        if (op.code == Opcode::Store) add_operand(op.stored());
        if (op.masked) add_operand(op.mask());
        memory.masked = op.masked;
        memory.memory = module_.scalar(function_.storage(op.storage), op.leaf);
        if (memory.memory == Scalar::Bool && value_type(op).is_vector()) memory.memory = Scalar::U8;
        if (op.code == Opcode::Load) return {builder.insert(std::move(memory), narrowed(value_type(op)))};
        builder.insert(std::move(memory));
        return {};
    }

    Value lane_numbers(Builder& builder) {
        if (lane_table_ == StorageId::None) {
            std::vector<Bits> numbers(gather_lanes_);
            std::iota(numbers.begin(), numbers.end(), 0);
            lane_table_ = function_.new_storage(
                {.kind = Storage::Kind::Table, .name = "lanes", .extents = {gather_lanes_}, .contents = numbers});
        }
        const Value table = builder.insert({.code = Opcode::Table, .storage = lane_table_}, Scalar::Pointer);
        const Op read{
            .code = Opcode::Read, .operands = {table}, .immediate = byte_size(Scalar::I64), .memory = Scalar::I64};
        return builder.insert(read, {Scalar::I64, gather_lanes_});
    }

    const Module& module_;
    Function& function_;
    int gather_lanes_;
    std::unordered_map<StorageId, Value> locals_;
    StorageId lane_table_ = StorageId::None;
};

}  // namespace

void lower_accesses(const Module& module, Function& function, const Machine& machine) {
    AccessLowering lowering(module, function, machine);
    rewrite(module, function, [&](Builder& builder, Op& op) { return lowering.lower(builder, op); });
}

}  // namespace layc::passes
