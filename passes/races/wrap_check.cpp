#include "passes/races/wrap_check.hpp"

#include <algorithm>

namespace layc::passes {

using namespace ir;
using analysis::Interval;

namespace {

/// Comparisons are of i64 wherever that holds every value.
Value widened(Builder& builder, Value value) {
    return builder.type(value) == Scalar::U64 ? value : builder.convert(value, Scalar::I64);
}

Value between(Builder& builder, Value low, Value value, Value high) {
    const Value from_low = builder.less_equal(low, value);
    return builder.both(from_low, builder.less_equal(value, high));
}

Value between(Builder& builder, Value value, Interval range) {
    const Value low = builder.constant(builder.type(value), static_cast<Bits>(range.low));
    return between(builder, low, value, builder.constant(builder.type(value), static_cast<Bits>(range.high)));
}

Value scaling_fits(Builder& builder, const analysis::Scaling& scaling, Interval type) {
    Interval scaled{type.low - scaling.shift, type.high - scaling.shift};
    if (scaling.scale < 0) scaled = -scaled;
    const analysis::Wide scale = analysis::magnitude(scaling.scale);
    return between(builder, widened(builder, scaling.operand),
                   {std::max(type.low, analysis::ceil_divide(scaled.low, scale)),
                    std::min(type.high, analysis::floor_divide(scaled.high, scale))});
}

/// For `x + y`, `x - y` or `x * y` in 64 bits, where there is no wider type to compute in.
Value operation_fits(Builder& builder, Opcode code, Value x, Value y) {
    const Scalar scalar = builder.type(x).scalar;
    const Value zero = builder.integer(scalar, 0);
    const Value bottom = builder.constant(scalar, lowest(scalar));
    const Value top = builder.constant(scalar, highest(scalar));
    if (code == Opcode::Mul) {
        const Value one = builder.integer(scalar, 1);
        const Value quotient = builder.apply(Opcode::Div, {top, builder.select(builder.equal(y, zero), one, y)});
        if (is_unsigned(scalar)) return builder.less_equal(x, quotient);
        const Value limit = builder.apply(Opcode::Abs, {quotient});
        return between(builder, builder.apply(Opcode::Neg, {limit}), x, limit);
    }
    const Value negative = builder.apply(Opcode::Min, {y, zero});
    const Value positive = builder.apply(Opcode::Max, {y, zero});
    const Value low = code == Opcode::Add ? builder.sub(bottom, negative) : builder.add(bottom, positive);
    const Value high = code == Opcode::Add ? builder.sub(top, positive) : builder.add(top, negative);
    return between(builder, low, x, high);
}

}  // namespace

void check_no_wrap(Builder& builder, const analysis::NoWrap& assumption) {
    const Op& op = *assumption.operation;
    const Scalar scalar = builder.type(op.result()).scalar;
    Value x = op.operands.front();
    Value y = op.operands.back();
    Value fits = Value::None;
    if (const auto scaling = analysis::scaling_of(builder.function(), op)) {
        fits = scaling_fits(builder, *scaling, analysis::range_of(scalar));
    } else if (bit_size(scalar) < 64) {
        const Value exact = builder.apply(op.code, {widened(builder, x), widened(builder, y)});
        fits = between(builder, exact, analysis::range_of(scalar));
    } else {
        if (assumption.first_is_steadier && info(op.code).commutes) std::swap(x, y);
        fits = operation_fits(builder, op.code, x, y);
    }

    const std::string& array = builder.function().storage(assumption.access->storage).name;
    const std::string ending = " wraps around in " + std::string(name_of(scalar)) +
                               ", so iterations of the parallel loop may meet in '" + array + "'";
    const char* sign = op.code == Opcode::Add   ? " + "
                       : op.code == Opcode::Sub ? " - "
                       : op.code == Opcode::Mul ? " * "
                                                : " << ";
    if (op.code == Opcode::Neg) {
        builder.check(fits, {"the index arithmetic -(", ")" + ending}, op.operands);
    } else {
        builder.check(fits, {"the index arithmetic ", sign, ending}, op.operands);
    }
}

}  // namespace layc::passes
