#include "passes/lower/lower_accesses.hpp"

#include <unordered_map>

#include "passes/lower/addressing.hpp"
#include "passes/lower/bit_fields.hpp"
#include "passes/lower/memory_builder.hpp"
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
            case Opcode::Address:
                return Values{
                    builder.apply(Opcode::Offset, {memory_of(builder, op), Addressing(builder, op, 1).first()})};
            case Opcode::Prefetch: return prefetch(builder, op), Values{};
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

    void prefetch(Builder& builder, const Op& op) const {
        const Layout& layout = module_.array_types[function_.storage(op.storage).array_type].layout;
        Value bytes = Addressing(builder, op, 1).first();
        if (layout.placements[op.leaf].is_bit_field) bytes = builder.apply(Opcode::Shr, {bytes, builder.index(3)});
        builder.insert(
            {.code = Opcode::Prefetch, .operands = {builder.apply(Opcode::Offset, {memory_of(builder, op), bytes})}});
    }

    Type value_type(const Op& op) const { return function_.type(op.code == Opcode::Load ? op.result() : op.stored()); }

    bool is_streaming(const Op& op) const {
        const Storage& storage = function_.storage(op.storage);
        if (op.code != Opcode::Store || !storage.is_array()) return false;
        const std::vector<Cell>& cells = module_.array_types[storage.array_type].layout.plan.cells;
        return op.leaf < std::ssize(cells) && cells[op.leaf].is_streaming;
    }

    Values access(Builder& builder, const Op& op) {
        const Type type = value_type(op);
        const Value memory = memory_of(builder, op);
        Addressing addressing(builder, op, type.lanes);
        const Storage& storage = function_.storage(op.storage);
        if (storage.is_array() && module_.array_types[storage.array_type].layout.placements[op.leaf].is_bit_field) {
            return access_bit_field(builder, op, memory, addressing, gather_lanes_);
        }
        const auto in_runs = [&](std::int64_t stride, int run_length) {
            const Opcode code = op.code == Opcode::Load ? Opcode::Read : Opcode::Write;
            const Value first = builder.apply(Opcode::Offset, {memory, addressing.first()});
            return emit(builder, op,
                        {.code = code,
                         .operands = {first},
                         .immediate = stride,
                         .streaming = is_streaming(op),
                         .lanes = run_length},
                        {});
        };
        const int size = byte_size(module_.scalar(storage, op.leaf));
        if (addressing.run_length() > 0 && !op.masked && size >= 4 && addressing.run_stride() % size == 0 &&
            gather_lanes_ > 0) {
            return in_runs(addressing.run_stride(), addressing.run_length());
        }
        if (addressing.piece_length() > 0 && size >= 4) return in_pieces(builder, op, memory, addressing);
        const auto evenly = [&] { return in_runs(type.is_vector() ? addressing.stride() : 0, 1); };
        const auto unevenly = [&] { return scattered(builder, op, memory, addressing); };
        const Value is_even = addressing.is_evenly_spaced();
        if (const auto known = function_.constant(is_even)) return *known != 0 ? evenly() : unevenly();
        return builder.branch(is_even, std::vector<Type>(op.results.size(), type), evenly, unevenly).results;
    }

    /// Each piece is an access of a whole register, under a mask.
    Values in_pieces(Builder& builder, const Op& op, Value memory, Addressing& addressing) const {
        const Type type = value_type(op);
        const std::int64_t size = byte_size(type.scalar);
        const Type numbers = type.with(size == 8 ? Scalar::I64 : Scalar::I32);
        const int length = addressing.piece_length();
        std::vector<std::int64_t> starts(type.lanes);
        for (int lane = 0; lane < type.lanes; ++lane) starts[lane] = lane - lane % length;
        Values results;
        for (int first = 0; first < type.lanes; first += length) {
            const Value is_own = builder.equal(builder.lanes(numbers.scalar, starts), builder.integer(numbers, first));
            const Value bytes = builder.sub(addressing.start_of_piece(first), builder.index(first * size));
            Op piece{.code = op.code == Opcode::Load ? Opcode::Read : Opcode::Write,
                     .operands = {builder.apply(Opcode::Offset, {memory, bytes})},
                     .immediate = size,
                     .memory = type.scalar,
                     .masked = true};
            if (op.code == Opcode::Store) piece.operands.push_back(op.stored());
            piece.operands.push_back(op.masked ? builder.both(is_own, op.mask()) : is_own);
            if (op.code == Opcode::Store) {
                builder.insert(std::move(piece));
            } else {
                const Value read = builder.insert(std::move(piece), type);
                results = {results.empty() ? read : builder.select(is_own, read, results[0])};
            }
        }
        return results;
    }

    Values scattered(Builder& builder, const Op& op, Value memory, Addressing& addressing) {
        const Type type = value_type(op);

        const Opcode code = op.code == Opcode::Load ? Opcode::Gather : Opcode::Scatter;
        const auto part = [&](std::optional<int> half) {
            const auto [common, offsets] = addressing.scattered(half.value_or(0) * gather_lanes_, gather_lanes_);
            const Value pointer = builder.apply(Opcode::Offset, {memory, common});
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
            memory.operands.push_back(half ? half_of(builder, whole, *half, gather_lanes_) : whole);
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

    const Module& module_;
    Function& function_;
    int gather_lanes_;
    std::unordered_map<StorageId, Value> locals_;
};

}  // namespace

void lower_accesses(const Module& module, Function& function, const Machine& machine) {
    AccessLowering lowering(module, function, machine);
    rewrite(module, function, [&](Builder& builder, Op& op) { return lowering.lower(builder, op); });
}

}  // namespace layc::passes
