#include "ir/storage_limits.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

#include "ir/numbers.hpp"

namespace layc::ir {

std::optional<Limits> storage_limits(const Leaf& leaf, const Encoding& encoding) {
    const Scalar scalar = leaf.scalar;
    if (encoding.kind == Encoding::Kind::Fixed)
        return Limits{float_bits(scalar, encoding.low), float_bits(scalar, encoding.high)};
    if (encoding.kind != Encoding::Kind::Integer) return std::nullopt;
    const Wide low = integer_value(scalar, encoding.offset) - (encoding.is_signed ? Wide{1} << (encoding.bits - 1) : 0);
    const Wide high = low + low_bits(encoding.bits);
    const Limits allowed = leaf.limits.value_or(Limits{lowest(scalar), highest(scalar)});
    if (low <= integer_value(scalar, allowed.low) && high >= integer_value(scalar, allowed.high)) return std::nullopt;
    return Limits{static_cast<Bits>(std::max(low, integer_value(scalar, lowest(scalar)))),
                  static_cast<Bits>(std::min(high, integer_value(scalar, highest(scalar))))};
}

Encoding enum_encoding(const Leaf& leaf, Arrangement arrangement) {
    // `aos` is the host's own struct, whose enums are i32.
    if (arrangement.kind == Arrangement::Kind::Aos) return {};
    const int bits = std::max(1, static_cast<int>(std::bit_width(leaf.limits->high)));
    return Encoding::integer(
        arrangement.kind == Arrangement::Kind::AosPacked ? bits : bit_size(integer_of(bits, false)), false);
}

bool keeps_tolerance(const Leaf& leaf, const Encoding& encoding) {
    if (!leaf.tolerance) return false;
    const double low = leaf.limits ? float_value(leaf.scalar, leaf.limits->low) : -FLT_MAX;
    const double high = leaf.limits ? float_value(leaf.scalar, leaf.limits->high) : FLT_MAX;
    // A relative error is promised only within the range of f32.
    const double ceiling = leaf.tolerance->is_absolute ? HUGE_VAL : FLT_MAX;
    const double largest = std::min(std::max(std::abs(low), std::abs(high)), ceiling);
    const double smallest = low > 0 ? low : high < 0 ? -high : 0;
    const auto allowed_at = [&](double size) {
        return leaf.tolerance->error * (leaf.tolerance->is_absolute ? 1 : size);
    };
    if (encoding.kind == Encoding::Kind::Fixed) {
        const double step = (encoding.high - encoding.low) / static_cast<double>(low_bits(encoding.bits));
        const double rounding = largest * (leaf.scalar == Scalar::F32 ? FLT_EPSILON : 4 * DBL_EPSILON);
        return leaf.limits && encoding.low <= low && encoding.high >= high &&
               step / 2 + rounding <= allowed_at(smallest);
    }
    if (encoding.kind != Encoding::Kind::Float) return false;
    const int bias = (1 << (encoding.exponent_bits - 1)) - 1;
    const double precision = std::ldexp(1, -encoding.mantissa_bits() - 1);
    const double top = std::ldexp(2 - 2 * precision, bias);
    const double subnormal_error = std::ldexp(precision, 1 - bias);
    return precision * largest <= allowed_at(largest) && largest - top <= allowed_at(largest) &&
           subnormal_error <= allowed_at(std::max<double>(smallest, FLT_MIN));
}

}  // namespace layc::ir
