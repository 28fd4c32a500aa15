// Scalars on their way between C++ types and those of a program that is compiled at run time.
#ifndef LAY_JIT_NUMBER_HPP
#define LAY_JIT_NUMBER_HPP

#include <charconv>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <type_traits>
#include <variant>

#include "lay/jit/result.hpp"

namespace lay::jit {

/// Any scalar, exactly. It serves wherever an arithmetic type does.
using Number = std::variant<bool, std::int64_t, std::uint64_t, double>;

namespace detail {

using Sink = std::function<void(const Number&)>;

template <class T>
concept Numeric = std::is_arithmetic_v<T> || std::is_same_v<T, Number>;

/// The first of the type's name in Lay, or 0 if it is no scalar.
template <class T>
inline constexpr char letter_of = !std::is_arithmetic_v<T>      ? '\0'
                                  : std::is_same_v<T, bool>     ? 'b'
                                  : std::is_floating_point_v<T> ? 'f'
                                  : std::is_signed_v<T>         ? 'i'
                                                                : 'u';

inline std::string scalar_name(char letter, std::size_t size) {
    return letter == 'b' ? "bool" : letter + std::to_string(8 * size);
}

template <Numeric T>
Number number_of(T value) {
    if constexpr (letter_of<T> == 'f')
        return static_cast<double>(value);
    else if constexpr (letter_of<T> == 'i')
        return static_cast<std::int64_t>(value);
    else if constexpr (letter_of<T> == 'u')
        return static_cast<std::uint64_t>(value);
    else
        return value;
}

/// Throws Error unless it fits. Only a float type may round it.
template <Numeric T>
T number_as(const Number& number) {
    if constexpr (std::is_same_v<T, Number>) {
        return number;
    } else {
        using Limits = std::numeric_limits<T>;
        const auto wide = std::visit([](auto value) { return static_cast<long double>(value); }, number);
        const bool is_within = wide >= Limits::lowest() && wide <= Limits::max();
        if (std::is_floating_point_v<T> ? is_within || !std::isfinite(wide) : is_within && static_cast<T>(wide) == wide)
            return static_cast<T>(wide);
        char text[32];
        char* const end =
            std::visit([&](auto value) { return std::to_chars(text, text + sizeof text, +value).ptr; }, number);
        throw Error("the value " + std::string(text, end) + " does not fit " + scalar_name(letter_of<T>, sizeof(T)));
    }
}

}  // namespace detail
}  // namespace lay::jit

#endif
