#include "backends/interp/program.hpp"

#include <algorithm>
#include <cstring>

#include "ir/array_operations.hpp"
#include "ir/message.hpp"

namespace layc::interp {
namespace {

using namespace ir;

std::vector<std::byte> packed(const Storage& table) {
    const std::size_t size = byte_size(table.type.scalar);
    std::vector<std::byte> bytes(size * table.contents.size());
    for (std::size_t index = 0; index < table.contents.size(); ++index) {
        std::memcpy(&bytes[index * size], &table.contents[index], size);
    }
    return bytes;
}

class Decoder {
public:
    Decoder(const Module& module, const Function& function)
        : module_(module), function_(function), slots_(function.values.size()) {}

    Program run() {
        program_.function = &function_;
        program_.is_memory_ir = !function_.body.arguments.empty();
        program_.slot_count = 1;
        for (const Storage& storage : function_.storages) program_.tables.push_back(packed(storage));
        program_.body = block(function_.body);
        return std::move(program_);
    }

private:
    Slot slot(Value value) {
        Slot& first = slots_[index_of(value)];
        if (first == 0) {
            first = program_.slot_count;
            program_.slot_count += function_.type(value).lanes;
        }
        return first;
    }

    Slots lanes_of(const Values& values) {
        Slots lanes;
        for (const Value value : values) {
            for (int lane = 0; lane < function_.type(value).lanes; ++lane) lanes.push_back(slot(value) + lane);
        }
        program_.transfer_count = std::max(program_.transfer_count, lanes.size());
        return lanes;
    }

    Block block(const Region& region) {
        Block decoded{lanes_of(region.arguments), {}};
        decoded.instructions.reserve(region.ops.size());
        for (const Op& op : region.ops) decoded.instructions.push_back(instruction(op));
        return decoded;
    }

    Instruction instruction(const Op& op) {
        Instruction decoded{.op = &op, .code = op.code, .memory = op.memory};
        const auto operand = [&](std::size_t index) {
            return index < op.operands.size() ? slot(op.operands[index]) : 0;
        };
        decoded.a = operand(0);
        decoded.b = operand(1);
        decoded.c = operand(2);
        if (!op.operands.empty()) decoded.operand = function_.type(op.operands.back());
        if (!op.results.empty()) {
            decoded.out = slot(op.result());
            decoded.type = function_.type(op.result());
        }
        if (info(op.code).effect == Effect::Writes) {
            decoded.stored = slot(op.stored());
            decoded.type = function_.type(op.stored());
        }
        if (op.masked) decoded.mask = slot(op.mask());
        if (!is_arithmetic(op.code) && !is_access(op.code)) {
            decoded.operands = lanes_of(op.operands);
            decoded.results = lanes_of(op.results);
        }
        if (is_access(op.code)) add_indices(op, decoded);
        if (op.code == Opcode::Allocate || op.code == Opcode::Resize || op.code == Opcode::Append ||
            op.code == Opcode::Take || op.code == Opcode::Renew)
            add_format(op, decoded);
        if (op.code == Opcode::Check) decoded.messages = {error(op, op.text, scalars(op, 1))};
        if (op.code == Opcode::Print) add_print_formats(op, decoded);
        for (const Region& region : op.regions) decoded.blocks.push_back(block(region));
        return decoded;
    }

    void add_indices(const Op& op, Instruction& decoded) {
        const Storage& storage = function_.storage(op.storage);
        const std::size_t rank = module_.rank(storage);
        const auto& extents =
            storage.is_array() ? module_.array_types[storage.array_type].leaves[op.leaf].extents : storage.extents;
        decoded.memory = module_.scalar(storage, op.leaf);
        for (const Value index : op.indices()) {
            const std::size_t axis = decoded.indices.size();
            decoded.indices.push_back(
                {slot(index), function_.type(index).is_vector() ? 1U : 0U, axis < rank ? -1 : extents[axis - rank]});
        }
        if (decoded.indices.empty()) return;
        decoded.messages = {error(op, outside_text(storage.name), {Scalar::I64, Scalar::I64})};
    }

    void add_format(const Op& op, Instruction& decoded) const {
        const Storage& storage = function_.storage(op.storage);
        const auto table = format_table(lay_out_columns(module_.array_types[storage.array_type].leaves));
        decoded.format.assign(table.begin(), table.end());
        decoded.messages = {error(op, negative_extent_text(storage.name), {Scalar::I64}),
                            error(op, out_of_memory_text(storage.name), {})};
    }

    /// One for each value with the text before it, and one for the text after the last.
    void add_print_formats(const Op& op, Instruction& decoded) const {
        for (const Scalar scalar : scalars(op, 0)) {
            decoded.messages.push_back(message_format("", {op.text[decoded.messages.size()], ""}, {scalar}));
        }
        decoded.messages.push_back(message_format("", {op.text.back()}, {}));
    }

    std::vector<Scalar> scalars(const Op& op, std::size_t first) const {
        std::vector<Scalar> result;
        for (const Value value : std::span(op.operands).subspan(first)) result.push_back(function_.type(value).scalar);
        return result;
    }

    std::string error(const Op& op, const std::vector<std::string>& text, const std::vector<Scalar>& values) const {
        return message_format(module_.error_prefix(op.location), text, values);
    }

    const Module& module_;
    const Function& function_;
    std::vector<Slot> slots_;
    Program program_;
};

}  // namespace

Program decode(const Module& module, const Function& function) { return Decoder(module, function).run(); }

}  // namespace layc::interp
