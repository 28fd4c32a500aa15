#include "passes/lower/constant_factors.hpp"

#include <bit>

namespace layc::passes {
namespace {

using namespace ir;

__extension__ using WideBits = unsigned __int128;

constexpr Bits low_word = 0xffffffff;

Value with_constant(Builder& builder, Opcode code, Value value, Bits bits) {
    const Type type = builder.type(value);
    return builder.apply(code, {value, builder.constant(type, wrap(type.scalar, bits))});
}

/// The upper half of a u64 product, from four products of words, which take one instruction each.
Value multiply_high(Builder& builder, Value value, Bits factor) {
    const auto upper = [&](Value whole) { return with_constant(builder, Opcode::Shr, whole, 32); };
    const auto lower = [&](Value whole) { return with_constant(builder, Opcode::And, whole, low_word); };
    const auto times = [&](Value word, Bits other) { return with_constant(builder, Opcode::Mul, word, other); };
    const Value low = lower(value);
    const Value high = upper(value);
    const Value least = upper(times(low, factor & low_word));
    const Value first = builder.add(least, times(high, factor & low_word));
    const Value crossed = times(low, factor >> 32);
    const Value second = upper(builder.add(crossed, lower(first)));
    const Value most = times(high, factor >> 32);
    return builder.add(builder.add(most, upper(first)), second);
}

/// Granlund and Montgomery's division by a 65-bit reciprocal, for a divisor that is no power of two.
Value divide_unsigned(Builder& builder, Value value, Bits divisor) {
    const auto bits = static_cast<Bits>(std::bit_width(divisor));
    const auto reciprocal = static_cast<Bits>((((WideBits{1} << bits) - divisor) << 64) / divisor) + 1;
    const Value estimate = multiply_high(builder, value, reciprocal);
    const Value rest = with_constant(builder, Opcode::Shr, builder.sub(value, estimate), 1);
    return with_constant(builder, Opcode::Shr, builder.add(estimate, rest), bits - 1);
}

}  // namespace

Value multiply_by_constant(Builder& builder, Value value, Bits factor) {
    const auto shifted = [&](Bits power) {
        return with_constant(builder, Opcode::Shl, value, std::countr_zero(power));
    };
    if (std::has_single_bit(factor)) return shifted(factor);
    if (byte_size(builder.type(value).scalar) < 8 || factor == 0) return Value::None;
    const Bits least = factor & -factor;
    const bool is_sum = std::has_single_bit(factor - least);
    if (!is_sum && !std::has_single_bit(factor + least)) return Value::None;
    const Value large = shifted(is_sum ? factor - least : factor + least);
    return builder.apply(is_sum ? Opcode::Add : Opcode::Sub, {large, shifted(least)});
}

Value divide_by_constant(Builder& builder, Value value, Bits divisor) {
    const Scalar scalar = builder.type(value).scalar;
    const bool is_negative = is_signed(scalar) && static_cast<std::int64_t>(divisor) < 0;
    const Bits magnitude = is_negative ? -divisor : divisor;
    const bool is_power = std::has_single_bit(magnitude);
    if (!is_power && byte_size(scalar) < 8) return Value::None;
    if (is_unsigned(scalar)) {
        return is_power ? with_constant(builder, Opcode::Shr, value, std::countr_zero(magnitude))
                        : divide_unsigned(builder, value, magnitude);
    }
    const Value sign = with_constant(builder, Opcode::Shr, value, bit_size(scalar) - 1);
    Value quotient = Value::None;
    if (is_power) {
        const Value biased = builder.add(value, with_constant(builder, Opcode::And, sign, magnitude - 1));
        quotient = with_constant(builder, Opcode::Shr, biased, std::countr_zero(magnitude));
    } else {
        const auto apply_sign = [&](Value of) { return builder.sub(builder.apply(Opcode::Xor, {of, sign}), sign); };
        const Value size = builder.bitcast(apply_sign(value), Scalar::U64);
        quotient = apply_sign(builder.bitcast(divide_unsigned(builder, size, magnitude), scalar));
    }
    return is_negative ? builder.apply(Opcode::Neg, {quotient}) : quotient;
}

}  // namespace layc::passes
