#include "passes/fast_math/inverse_roots.hpp"

#include <algorithm>
#include <limits>

namespace layc::passes {
namespace {

using namespace ir;

/// The error that a correction leaves grows with the square of the power.
constexpr int max_halves = 7;
/// From this many good bits on, a correction of the first order serves every power.
constexpr int fine_estimate_bits = 14;
/// This many need no correction.
constexpr int final_estimate_bits = 22;

/// The good bits of RsqrtEstimate on this type, or 0 if it has none.
int estimate_bits(const Machine& machine, Type type) {
    return type.scalar == Scalar::F32 && type.lanes % machine.lanes() == 0 ? machine.set().inverse_root_bits : 0;
}

/// A number that the value is not below, from a look at its last few operations.
double least_value(const Function& function, Value value, int depth = 6) {
    constexpr double unknown = -std::numeric_limits<double>::infinity();
    const Op* op = function.definition(value);
    if (op == nullptr || depth == 0) return unknown;
    const auto least = [&](int operand) { return least_value(function, op->operands[operand], depth - 1); };
    switch (op->code) {
        case Opcode::Constant: return float_value(function.type(value).scalar, op->immediate);
        case Opcode::Splat: return least(0);
        case Opcode::Abs: return 0;
        case Opcode::Mul: return op->operands[0] == op->operands[1] ? 0 : unknown;
        case Opcode::Add: return least(0) + least(1);
        case Opcode::Max: return std::max(least(0), least(1));
        default: return unknown;
    }
}

double to_f32(double value) { return static_cast<float>(value); }

class Refiner {
public:
    Refiner(Builder& builder, Value base)
        : builder_(builder), base_(base), estimate_(builder.apply(Opcode::RsqrtEstimate, {base})) {}

    /// Newton's step. It always falls short, so a coarse estimate aims one place high.
    InverseRoot first_power(bool is_fine) {
        const Value root = builder_.apply(Opcode::Neg, {builder_.mul(base_, estimate_)});
        const Value residual = bounded(fma(root, estimate_, number(is_fine ? 1 : 1 + 0x1p-23)), 1);
        return {1, {fma(builder_.mul(estimate_, number(0.5)), residual, estimate_)}};
    }

    /// With r the estimate and x = base r^2, which is nearly 1, the power is r^halves x^-p for p = halves / 2. That
    /// last factor is its series about 1, divided by the leading coefficient so that each order takes one operation.
    /// Each constant is derived from the rounded ones before it, which keeps their errors from adding up to a bias.
    InverseRoot higher_power(int halves, bool is_fine) {
        const double p = halves / 2.0;
        const double gap = to_f32(1 + 1 / (is_fine ? p : p + 1)) - 1;
        const Value square = builder_.mul(estimate_, estimate_);
        const Value linear = bounded(fma(base_, square, number(-1 - gap)), -gap / 2);
        const Value even_power = whole_power(builder_, square, halves / 2);
        if (is_fine) return {-1 / gap, {estimate_, even_power, linear}};
        const double offset = to_f32(2 * gap / p - gap * gap);
        return {1 / (gap * gap + offset), {estimate_, even_power, fma(linear, linear, number(offset))}};
    }

private:
    Value number(double value) { return builder_.real(builder_.type(base_), value); }
    Value fma(Value a, Value b, Value c) { return builder_.apply(Opcode::Fma, {a, b, c}); }

    /// A base of zero or infinity has an exact estimate and a NaN for its correction, which Min turns into the limit.
    /// A base that cannot be zero goes without.
    Value bounded(Value correction, double limit) {
        if (least_value(builder_.function(), base_) >= std::numeric_limits<float>::min()) return correction;
        return builder_.insert({.code = Opcode::Min, .operands = {number(limit), correction}}, builder_.type(base_));
    }

    Builder& builder_;
    Value base_;
    Value estimate_;
};

}  // namespace

bool can_estimate_inverse_root(const Machine& machine, Type type, int halves) {
    return halves > 0 && halves % 2 == 1 && halves <= max_halves && estimate_bits(machine, type) > 0;
}

InverseRoot estimate_inverse_root(Builder& builder, const Machine& machine, Value base, int halves) {
    if (estimate_bits(machine, builder.type(base)) >= final_estimate_bits) {
        return {1, {whole_power(builder, builder.apply(Opcode::RsqrtEstimate, {base}), halves)}};
    }
    const bool is_fine = estimate_bits(machine, builder.type(base)) >= fine_estimate_bits;
    Refiner refiner(builder, base);
    return halves == 1 ? refiner.first_power(is_fine) : refiner.higher_power(halves, is_fine);
}

Value whole_power(Builder& builder, Value base, int exponent) {
    if (exponent == 1) return base;
    const Value half = whole_power(builder, base, exponent / 2);
    const Value even = builder.mul(half, half);
    return exponent % 2 == 0 ? even : builder.mul(even, base);
}

}  // namespace layc::passes
