#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace layc::ir {

enum class Scalar : std::uint8_t { Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64, Pointer };

constexpr bool is_float(Scalar scalar) { return scalar == Scalar::F32 || scalar == Scalar::F64; }
constexpr bool is_signed(Scalar scalar) { return scalar >= Scalar::I8 && scalar <= Scalar::I64; }
constexpr bool is_unsigned(Scalar scalar) { return scalar >= Scalar::U8 && scalar <= Scalar::U64; }
constexpr bool is_integer(Scalar scalar) { return is_signed(scalar) || is_unsigned(scalar); }

/// In memory. A bool is one byte that holds 0 or 1.
constexpr int byte_size(Scalar scalar) {
    constexpr int sizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 8};
    return sizes[static_cast<int>(scalar)];
}
constexpr int bit_size(Scalar scalar) { return 8 * byte_size(scalar); }

/// The smallest that has this many bits.
constexpr Scalar integer_of(int bits, bool is_signed) {
    const int step = bits <= 8 ? 0 : bits <= 16 ? 1 : bits <= 32 ? 2 : 3;
    return static_cast<Scalar>(static_cast<int>(is_signed ? Scalar::I8 : Scalar::U8) + step);
}

/// As Lay spells it.
std::string_view name_of(Scalar scalar);

/// A scalar, or a vector of them. A vector of bools is a mask.
struct Type {
    Scalar scalar = Scalar::I64;
    int lanes = 1;

    constexpr Type() = default;
    constexpr Type(Scalar element, int count = 1) : scalar(element), lanes(count) {}

    constexpr bool is_vector() const { return lanes > 1; }
    constexpr Type with(Scalar element) const { return {element, lanes}; }
    bool operator==(const Type&) const = default;
};

constexpr bool is_scalar_integer(Type type) { return is_integer(type.scalar) && !type.is_vector(); }

std::string to_string(Type type);

/// One scalar of any type: signed integers sign-extended, bools and unsigned ones zero-extended, floats as their IEEE
/// pattern (an f32 in the low half). On a little-endian machine its first byte_size bytes are the value in memory.
using Bits = std::uint64_t;

constexpr Bits low_bits(int count) { return count >= 64 ? ~Bits{0} : (Bits{1} << count) - 1; }

/// Keeps the low bits that the type has, and extends them as Bits requires.
Bits wrap(Scalar scalar, std::uint64_t raw);
/// Rounds to the float type.
Bits float_bits(Scalar scalar, double value);
double float_value(Scalar scalar, Bits bits);
/// The ends of a type's order; infinities for floats.
Bits lowest(Scalar scalar);
Bits highest(Scalar scalar);
/// As `print` writes it.
std::string to_string(Scalar scalar, Bits bits);

}  // namespace layc::ir
