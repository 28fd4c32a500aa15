#include "ir/type.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

namespace layc::ir {

std::string_view name_of(Scalar scalar) {
    constexpr std::array names = {"bool", "i8",  "i16", "i32", "i64", "u8",
                                  "u16",  "u32", "u64", "f32", "f64", "pointer"};
    return names[static_cast<std::size_t>(scalar)];
}

std::string to_string(Type type) {
    return std::string(name_of(type.scalar)) + (type.is_vector() ? "x" + std::to_string(type.lanes) : "");
}

Bits wrap(Scalar scalar, std::uint64_t raw) {
    if (scalar == Scalar::Bool) return raw & 1;
    const int unused = 64 - bit_size(scalar);
    if (is_signed(scalar)) return static_cast<Bits>(static_cast<std::int64_t>(raw << unused) >> unused);
    return raw << unused >> unused;
}

Bits float_bits(Scalar scalar, double value) {
    if (scalar == Scalar::F32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
    return std::bit_cast<Bits>(value);
}

double float_value(Scalar scalar, Bits bits) {
    if (scalar == Scalar::F32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    return std::bit_cast<double>(bits);
}

Bits lowest(Scalar scalar) {
    if (is_float(scalar)) return float_bits(scalar, -std::numeric_limits<double>::infinity());
    return is_signed(scalar) ? ~highest(scalar) : 0;
}

Bits highest(Scalar scalar) {
    if (is_float(scalar)) return float_bits(scalar, std::numeric_limits<double>::infinity());
    return is_signed(scalar) ? (Bits{1} << (bit_size(scalar) - 1)) - 1 : wrap(scalar, ~Bits{0});
}

std::string to_string(Scalar scalar, Bits bits) {
    if (scalar == Scalar::Bool) return bits != 0 ? "true" : "false";
    if (is_signed(scalar)) return std::to_string(static_cast<std::int64_t>(bits));
    if (!is_float(scalar)) return std::to_string(bits);
    const double value = float_value(scalar, bits);
    if (std::isnan(value)) return "nan";
    char text[32];
    char* end = scalar == Scalar::F32 ? std::to_chars(text, std::end(text), static_cast<float>(value)).ptr
                                      : std::to_chars(text, std::end(text), value).ptr;
    return {text, end};
}

}  // namespace layc::ir
