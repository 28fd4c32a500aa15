#include "analysis/multiples.hpp"

#include <bit>

namespace layc::analysis {
namespace {

using namespace ir;

constexpr int max_depth = 12;

/// Only powers of two, which wrapping keeps.
int trailing_zeros(const Function& function, Value value, int depth) {
    const Op* op = function.definition(value);
    if (op == nullptr || depth == max_depth) return 0;
    const auto of = [&](std::size_t operand) { return trailing_zeros(function, op->operands[operand], depth + 1); };
    switch (op->code) {
        case Opcode::Constant: return std::countr_zero(static_cast<Bits>(op->immediate));
        case Opcode::Identity:
        case Opcode::Neg: return of(0);
        case Opcode::Add:
        case Opcode::Sub:
        case Opcode::Min:
        case Opcode::Max: return std::min(of(0), of(1));
        case Opcode::Select: return std::min(of(1), of(2));
        case Opcode::Mul: return of(0) + of(1);
        case Opcode::And: return std::max(of(0), of(1));
        default: return 0;
    }
}

}  // namespace

bool is_multiple_of(const Function& function, Value value, std::int64_t factor) {
    const auto bits = static_cast<Bits>(factor);
    return std::has_single_bit(bits) && trailing_zeros(function, value, 0) >= std::countr_zero(bits);
}

}  // namespace layc::analysis
