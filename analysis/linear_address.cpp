#include "analysis/linear_address.hpp"

namespace layc::analysis {
namespace {

using namespace ir;

/// Sums that share their parts would otherwise take exponential time.
constexpr int max_sum_depth = 10;

void add_multiple(const Function& function, Value value, Bits factor, int depth, LinearAddress& sum) {
    const auto add_to = [](std::int64_t& total, Bits more) { total = static_cast<std::int64_t>(total + more); };
    if (const auto bits = function.constant(value)) return add_to(sum.constant, *bits * factor);
    if (const Op* op = function.definition(value); op != nullptr && depth < max_sum_depth) {
        const auto add = [&](std::size_t operand, Bits times) {
            add_multiple(function, op->operands[operand], factor * times, depth + 1, sum);
        };
        if (op->code == Opcode::Add) return add(0, 1), add(1, 1);
        if (op->code == Opcode::Neg) return add(0, ~Bits{0});
        if (op->code == Opcode::Sub) return add(0, 1), add(1, ~Bits{0});
        if (op->code == Opcode::Mul || op->code == Opcode::Shl) {
            if (const auto by = function.constant(op->operands[1])) {
                return add(0, op->code == Opcode::Mul ? *by : Bits{1} << (*by % 64));
            }
        }
        if (op->code == Opcode::Bitcast && is_integer(function.type(op->operands[0]).scalar)) return add(0, 1);
    }
    add_to(sum.terms[value], factor);
}

}  // namespace

LinearAddress linear_address(const Function& function, Value pointer) {
    LinearAddress sum{pointer};
    while (const Op* offset = function.defined_by(sum.root, Opcode::Offset)) {
        add_multiple(function, offset->operands[1], 1, 0, sum);
        sum.root = offset->operands[0];
    }
    std::erase_if(sum.terms, [](const auto& term) { return term.second == 0; });
    return sum;
}

LinearAddress linear_sum(const Function& function, Value value) {
    LinearAddress sum;
    add_multiple(function, value, 1, 0, sum);
    std::erase_if(sum.terms, [](const auto& term) { return term.second == 0; });
    return sum;
}

bool may_share_memory(const Function& function, Value first, Value second) {
    const auto is_known = [](const Op* op) {
        return op != nullptr && (op->code == Opcode::Block || op->code == Opcode::Stack || op->code == Opcode::Table);
    };
    const Op* one = function.definition(first);
    const Op* other = function.definition(second);
    if (one == other || !is_known(one) || !is_known(other)) return true;
    return one->code == Opcode::Block && other->code == Opcode::Block && one->storage == other->storage &&
           one->immediate == other->immediate;
}

}  // namespace layc::analysis
