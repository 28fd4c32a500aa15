#include "passes/gpu/lower_launches.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "passes/gpu/launches.hpp"
#include "passes/lower/memory_builder.hpp"
#include "passes/lower/outline.hpp"
#include "passes/rewrite.hpp"

namespace layc::passes::gpu {
namespace {

using namespace ir;

/// The runtime aligns blocks and shared memory to 16 bytes, and no instruction needs more.
constexpr int most_zeros = 4;
constexpr std::int64_t argument_bytes = 8;

/// How many of the lowest bits of each integer and pointer are known to be zero.
std::vector<int> known_zeros(const Function& function) {
    std::vector<int> zeros(function.values.size());
    const auto zeros_of = [&](const Op& op) {
        const auto of = [&](std::size_t operand) { return zeros[index_of(op.operands[operand])]; };
        switch (op.code) {
            case Opcode::Constant: return std::countr_zero(static_cast<Bits>(op.immediate));
            case Opcode::Block:
            case Opcode::Stack:
            case Opcode::Shared: return most_zeros;
            case Opcode::Table: return std::countr_zero(Bits(byte_size(function.storage(op.storage).type.scalar)));
            case Opcode::Convert:
            case Opcode::Bitcast: return is_integer(function.type(op.operands[0]).scalar) ? of(0) : 0;
            case Opcode::Neg: return of(0);
            case Opcode::Offset:
            case Opcode::Add:
            case Opcode::Sub: return std::min(of(0), of(1));
            case Opcode::Select: return std::min(of(1), of(2));
            case Opcode::And: return std::max(of(0), of(1));
            case Opcode::Mul: return of(0) + of(1);
            case Opcode::Shl: return of(0) + static_cast<int>(function.constant(op.operands[1]).value_or(0));
            default: return 0;
        }
    };
    walk(function.body, [&](const Op& op) {
        if (op.results.size() == 1) zeros[index_of(op.result())] = std::min(zeros_of(op), most_zeros);
    });
    return zeros;
}

/// Moves operations without operands from anywhere in `from` to before an operation of another region.
void move_out(Region& from, Region& to, Builder::Position before, bool (*test)(const Op&)) {
    for (auto next = from.ops.begin(); next != from.ops.end();) {
        const auto op = next++;
        for (Region& inner : op->regions) move_out(inner, to, before, test);
        if (test(*op)) to.ops.splice(before, from.ops, op);
    }
}

void move_out_of_launches(Region& region, bool (*test)(const Op&)) {
    for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
        for (Region& inner : op->regions) {
            op->code == Opcode::Launch ? move_out(inner, region, op, test) : move_out_of_launches(inner, test);
        }
    }
}

/// So that a kernel is handed each message once.
void merge_texts(Function& function, Op& launch) {
    std::map<std::string, Value> first;
    walk_inside(launch, [&](Op& op) {
        for (Value& operand : op.operands) {
            const Op* text = function.defined_by(operand, Opcode::Text);
            if (text != nullptr) operand = first.try_emplace(text->text[0], operand).first->second;
        }
    });
}

}  // namespace

void settle_addresses(Function& function) {
    const std::vector<int> zeros = known_zeros(function);
    walk(function.body, [&](Op& op) {
        if (op.code != Opcode::Read && op.code != Opcode::Write && op.code != Opcode::Atomic) return;
        const Type type = function.type(op.code == Opcode::Read ? op.result() : op.operands[1]);
        op.alignment = std::min(1 << zeros[index_of(op.operands[0])], byte_size(type.scalar) * type.lanes);
    });
    move_out_of_launches(function.body, [](const Op& op) { return info(op.code).effect == Effect::ReadsShape; });
    // They become the parameters of kernels.
    walk(function.body, [&](const Op& op) {
        if (op.code != Opcode::Block && op.code != Opcode::Extent && op.code != Opcode::Stride) return;
        const std::string& array = function.storage(op.storage).name;
        function.values[index_of(op.result())].name =
            op.code == Opcode::Block ? array : array + "." + std::string(info(op.code).name);
    });
}

void outline_launches(Module& module, Function& function) {
    // A failing thread records the address that its message has on the host.
    move_out_of_launches(function.body, [](const Op& op) { return op.code == Opcode::Text; });
    rewrite(module, function, [&](Builder& builder, Op& op) -> std::optional<Values> {
        if (op.code != Opcode::Launch) return std::nullopt;
        merge_texts(function, op);
        const Value address = builder.insert(
            {.code = Opcode::FunctionAddress, .immediate = std::ssize(module.functions)}, Scalar::Pointer);
        Function& kernel = add_function(module, function, Function::Kind::Device, op.location);
        const Values place{kernel.new_value(Scalar::I64), kernel.new_value(Scalar::I64), kernel.new_value(Scalar::I64)};
        kernel.body.arguments = place;
        const Values captured = Outliner(module, function, kernel, Value::None).move(op.body(), place);

        const std::int64_t count = std::ssize(captured);
        const Value arguments = stack_memory(builder, argument_bytes * (2 * count + 1));
        for (std::int64_t index = 0; index < count; ++index) {
            write_at(builder, arguments, argument_bytes * index, captured[index]);
        }
        call_or_fail(builder, Routine::Launch,
                     {address, arguments, builder.index(count), op.operands[0], builder.index(op.lanes), op.operands[1],
                      builder.index(op.immediate)});
        return Values{};
    });
}

}  // namespace layc::passes::gpu
