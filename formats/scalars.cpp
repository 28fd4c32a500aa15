#include "formats/scalars.hpp"

#include <charconv>
#include <cmath>
#include <limits>
#include "formats/text.hpp"

namespace layc::formats {
namespace {

float as_f32(Bits bits) { return std::bit_cast<float>(static_cast<std::uint32_t>(bits)); }
double as_f64(Scalar scalar, Bits bits) { return scalar == Scalar::F32 ? as_f32(bits) : std::bit_cast<double>(bits); }

bool at_most(Scalar scalar, Bits left, Bits right) {
    if (is_float(scalar)) return as_f64(scalar, left) <= as_f64(scalar, right);
    return is_signed(scalar) ? static_cast<std::int64_t>(left) <= static_cast<std::int64_t>(right) : left <= right;
}

Limits integer_limits(Scalar scalar) {
    if (scalar == Scalar::Bool) return {0, 1};
    const Bits ones = ~Bits{0} >> (64 - 8 * byte_size(scalar));
    return is_signed(scalar) ? Limits{~(ones >> 1), ones >> 1} : Limits{0, ones};
}

std::string range_text(Scalar scalar, Limits limits) {
    std::string text;
    append_value(text, scalar, limits.low);
    text += "..=";
    append_value(text, scalar, limits.high);
    return text;
}

template <class Number>
Fitted round_to_float(Number value, const Column& column) {
    if (column.scalar == Scalar::F64) return within_limits(bits_of(static_cast<double>(value)), column);
    const auto single = static_cast<float>(value);
    if (std::isinf(single) && !std::isinf(value)) return {0, Misfit::OutsideType};
    return within_limits(bits_of(single), column);
}

}  // namespace

std::string name_of(Scalar scalar) {
    constexpr const char* names[] = {"bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64"};
    return names[static_cast<int>(scalar)];
}

void fill_with_default(void* memory, std::size_t count, const Column& column) {
    for (std::size_t index = 0; index < count; ++index) store(memory, index, column.scalar, *column.default_value);
}

void append_value(std::string& text, Scalar scalar, Bits bits) {
    const auto append = [&](auto value) {
        char digits[32];
        text.append(digits, std::to_chars(digits, digits + sizeof digits, value).ptr);
    };
    if (scalar == Scalar::Bool) {
        text += bits != 0 ? "true" : "false";
    } else if (!is_float(scalar)) {
        is_signed(scalar) ? append(static_cast<std::int64_t>(bits)) : append(bits);
    } else if (std::isnan(as_f64(scalar, bits))) {
        text += "nan";
    } else {
        scalar == Scalar::F32 ? append(as_f32(bits)) : append(as_f64(scalar, bits));
    }
}

Fitted within_limits(Bits bits, const Column& column) {
    const bool inside = !column.limits || (at_most(column.scalar, column.limits->low, bits) &&
                                           at_most(column.scalar, bits, column.limits->high));
    return {bits, inside ? Misfit::None : Misfit::OutsideLimits};
}

Fitted fit_integer(bool negative, std::uint64_t magnitude, const Column& column) {
    const Limits limits = integer_limits(column.scalar);
    if (magnitude > (negative ? 0 - limits.low : limits.high)) return {0, Misfit::OutsideType};
    return within_limits(negative ? 0 - magnitude : magnitude, column);
}

Fitted convert(Scalar from, Bits bits, const Column& column) {
    if (from == column.scalar) return within_limits(bits, column);
    if (is_float(from)) {
        const double value = as_f64(from, bits);
        if (is_float(column.scalar)) return round_to_float(value, column);
        if (std::trunc(value) != value) return {0, Misfit::NotWhole};
        if (std::abs(value) >= 0x1p64) return {0, Misfit::OutsideType};
        return fit_integer(value < 0, static_cast<std::uint64_t>(std::abs(value)), column);
    }
    const bool negative = is_signed(from) && static_cast<std::int64_t>(bits) < 0;
    if (!is_float(column.scalar)) return fit_integer(negative, negative ? 0 - bits : bits, column);
    return negative ? round_to_float(static_cast<std::int64_t>(bits), column) : round_to_float(bits, column);
}

std::string describe(Misfit misfit, const Column& column) {
    const Scalar scalar = column.scalar;
    if (misfit == Misfit::UnknownName) return "is none of the enum's names: " + listed(column.cases);
    if (misfit == Misfit::OutsideLimits && !column.cases.empty()) {
        return "is none of the enum's numbers, " + range_text(scalar, *column.limits);
    }
    if (misfit == Misfit::OutsideLimits) return "is outside the declared range " + range_text(scalar, *column.limits);
    if (scalar == Scalar::Bool) return "is not a bool: write true, false, 1 or 0";
    if (misfit == Misfit::NotANumber) return "is not a number";
    if (misfit == Misfit::NotWhole) return "is not a whole number, which " + name_of(scalar) + " needs";
    if (is_float(scalar)) return "does not fit " + name_of(scalar) + ": it is too large";
    return "does not fit " + name_of(scalar) + ", which holds " + range_text(scalar, integer_limits(scalar));
}

}  // namespace layc::formats
