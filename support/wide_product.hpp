#pragma once

#include <optional>

namespace layc {

__extension__ using Int128 = __int128;

/// Nothing if its magnitude is 2^127 or more. On Arm, Clang's signed check calls a function that libgcc lacks.
inline std::optional<Int128> wide_product(Int128 a, Int128 b) {
    __extension__ using Magnitude = unsigned __int128;
    const auto magnitude = [](Int128 value) { return value < 0 ? -Magnitude(value) : Magnitude(value); };
    Magnitude product = 0;
    if (__builtin_mul_overflow(magnitude(a), magnitude(b), &product) || product >> 127 != 0) return std::nullopt;
    return (a < 0) == (b < 0) ? Int128(product) : -Int128(product);
}

}  // namespace layc
