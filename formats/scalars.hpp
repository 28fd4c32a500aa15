// Values of any scalar type: in memory, as text, and from one type to another.
#pragma once

#include <bit>
#include <cstring>

#include "formats/formats.hpp"

namespace layc::formats {

static_assert(std::endian::native == std::endian::little, "the low bytes of Bits are copied as a narrow value");

constexpr bool is_float(Scalar scalar) { return scalar >= Scalar::F32; }
constexpr bool is_signed(Scalar scalar) { return scalar >= Scalar::I8 && scalar <= Scalar::I64; }
std::string name_of(Scalar scalar);

inline Bits bits_of(float value) { return std::bit_cast<std::uint32_t>(value); }
inline Bits bits_of(double value) { return std::bit_cast<Bits>(value); }

/// The value of `size` little-endian bytes, zero-extended.
inline Bits load_bytes(const void* from, std::size_t size) {
    Bits bits = 0;
    switch (size) {
        case 1: std::memcpy(&bits, from, 1); break;
        case 2: std::memcpy(&bits, from, 2); break;
        case 4: std::memcpy(&bits, from, 4); break;
        default: std::memcpy(&bits, from, 8);
    }
    return bits;
}

inline Bits sign_extended(Bits bits, std::size_t size) {
    const std::size_t spare = 64 - 8 * size;
    return static_cast<Bits>(static_cast<std::int64_t>(bits << spare) >> spare);
}

inline Bits load(const void* column, std::size_t index, Scalar scalar) {
    const std::size_t size = byte_size(scalar);
    const Bits bits = load_bytes(static_cast<const char*>(column) + index * size, size);
    return is_signed(scalar) ? sign_extended(bits, size) : bits;
}

inline void store(void* column, std::size_t index, Scalar scalar, Bits bits) {
    char* const start = static_cast<char*>(column);
    switch (byte_size(scalar)) {
        case 1: std::memcpy(start + index, &bits, 1); break;
        case 2: std::memcpy(start + index * 2, &bits, 2); break;
        case 4: std::memcpy(start + index * 4, &bits, 4); break;
        default: std::memcpy(start + index * 8, &bits, 8);
    }
}

/// Fills a column that the file lacks.
void fill_with_default(void* memory, std::size_t count, const Column& column);

/// Appends the shortest text that reads back exactly.
void append_value(std::string& text, Scalar scalar, Bits bits);

/// Why a value cannot go into a column.
enum class Misfit : std::uint8_t { None, NotANumber, UnknownName, NotWhole, OutsideType, OutsideLimits };

struct Fitted {
    Bits bits = 0;
    Misfit misfit = Misfit::None;
};

/// Checks a value that already has the column's type.
Fitted within_limits(Bits bits, const Column& column);
/// For an integer or bool column.
Fitted fit_integer(bool negative, std::uint64_t magnitude, const Column& column);
Fitted convert(Scalar from, Bits bits, const Column& column);

/// Goes after the value, as in `is not a whole number, which u8 needs`.
std::string describe(Misfit misfit, const Column& column);

}  // namespace layc::formats
