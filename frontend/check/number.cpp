#include "frontend/check/number.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "ir/evaluate.hpp"

#include "support/wide_product.hpp"

namespace layc::frontend {
namespace {

using ir::Scalar;

constexpr int exact_bits = 126;

Exact bounded(Exact value, bool overflowed) {
    constexpr Exact bound = Exact{1} << exact_bits;
    if (overflowed || value > bound || value < -bound) throw NumberError{"this integer is too large for any type"};
    return value;
}

Exact times(Exact a, Exact b) {
    const std::optional<Exact> product = wide_product(a, b);
    return bounded(product.value_or(0), !product);
}

Exact plus(Exact a, Exact b) {
    Exact sum = 0;
    const bool overflowed = __builtin_add_overflow(a, b, &sum);
    return bounded(sum, overflowed);
}

Number parse_integer(std::string_view digits, int base) {
    Number number;
    for (const char& letter : digits) {
        int digit = 0;
        std::from_chars(&letter, &letter + 1, digit, base);
        number.integer = plus(times(number.integer, base), digit);
    }
    return number;
}

std::optional<Number> fold_reals(Operation operation, const Number& a, const Number& b) {
    if (operation == Operation::Negate) return Number{.is_real = true, .real = -a.real, .single = -a.single};
    if (operation > Operation::Divide) return std::nullopt;
    const auto bits = [](const Number& number) { return ir::float_bits(Scalar::F64, number.real); };
    const ir::Bits result = ir::evaluate(*info(operation).opcode, Scalar::F64, Scalar::F64, bits(a), bits(b));
    return real_number(ir::float_value(Scalar::F64, result));
}

int shift_count(Exact count) {
    if (count < 0 || count >= exact_bits) throw NumberError{fmt::format("a literal cannot be shifted by {}", count)};
    return static_cast<int>(count);
}

/// These give the same low bits whatever the width.
std::optional<Exact> fold_bits(Operation operation, Exact a, Exact b) {
    switch (operation) {
        case Operation::Add: return plus(a, b);
        case Operation::Subtract: return plus(a, -b);
        case Operation::Multiply: return times(a, b);
        case Operation::ShiftLeft: return times(a, Exact{1} << shift_count(b));
        case Operation::BitAnd: return a & b;
        case Operation::BitXor: return a ^ b;
        case Operation::BitOr: return a | b;
        case Operation::Negate: return -a;
        case Operation::Complement: return ~a;
        default: return std::nullopt;
    }
}

std::optional<Exact> fold_values(Operation operation, Exact a, Exact b) {
    const bool divides =
        operation == Operation::Divide || operation == Operation::Remainder || operation == Operation::Mod;
    if (divides && b == 0) throw NumberError{"this divides by zero"};
    switch (operation) {
        case Operation::Divide: return a / b;
        case Operation::Remainder: return a % b;
        case Operation::Mod: return plus(a % b, b) % b;
        case Operation::ShiftRight: return a >> shift_count(b);
        case Operation::Abs: return a < 0 ? -a : a;
        case Operation::Min: return std::min(a, b);
        case Operation::Max: return std::max(a, b);
        default: return std::nullopt;
    }
}

}  // namespace

Number real_number(double value) { return {.is_real = true, .real = value, .single = static_cast<float>(value)}; }

Number parse_number(std::string_view text) {
    std::string digits(text);
    std::erase(digits, '_');
    const bool is_hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
    if (is_hexadecimal && digits.size() > 2 && digits.find_first_not_of("0123456789abcdefABCDEF", 2) == digits.npos) {
        return parse_integer(digits.substr(2), 16);
    }
    if (digits.find_first_not_of("0123456789") == digits.npos) return parse_integer(digits, 10);

    const char* end = digits.data() + digits.size();
    double value = 0;
    const auto [stop, error] = std::from_chars(digits.data(), end, value);
    if (stop != end) {
        throw NumberError{
            fmt::format("'{}' is not a number", text),
            {{{}, "numbers look like 12, 1_000, 0xff, 1.5 and 1e-4, and take no suffix; a product needs '*'"}}};
    }
    if (error != std::errc{}) throw NumberError{fmt::format("{} does not fit in f64", text)};
    Number number = real_number(value);
    std::from_chars(digits.data(), end, number.single);
    return number;
}

Number as_real(const Number& number) {
    if (number.is_real) return number;
    if (number.truncation) {
        throw NumberError{"this integer division leaves a remainder, but a float is wanted here",
                          {{*number.truncation, "to keep the fraction, write one side with a point, as in '4.0 / 3'"}}};
    }
    return {.is_real = true, .real = static_cast<double>(number.integer), .single = static_cast<float>(number.integer)};
}

std::optional<Number> fold(Operation operation, const Number& a, const Number& b, Location location) {
    if (a.is_real || b.is_real) return fold_reals(operation, as_real(a), as_real(b));
    std::optional<Exact> value = fold_bits(operation, a.integer, b.integer);
    if (!value && !a.is_mask && !b.is_mask) value = fold_values(operation, a.integer, b.integer);
    if (!value) return std::nullopt;
    Number result{.integer = *value, .truncation = a.truncation ? a.truncation : b.truncation};
    result.is_mask = *value < 0 && (a.is_mask || b.is_mask || operation == Operation::Complement);
    if (operation == Operation::Divide && a.integer % b.integer != 0) result.truncation = location;
    return result;
}

bool fits(const Number& integer, Scalar scalar) {
    const Exact high = ir::highest(scalar);
    return integer.integer <= high && integer.integer >= (is_signed(scalar) || integer.is_mask ? -high - 1 : 0);
}

ir::Bits to_bits(const Number& number, Scalar scalar) {
    if (!is_float(scalar)) {
        if (fits(number, scalar)) return wrap(scalar, static_cast<std::uint64_t>(number.integer));
        throw NumberError{fmt::format("{} does not fit in {}, which holds {}..={}", number.integer, name_of(scalar),
                                      to_string(scalar, lowest(scalar)), to_string(scalar, highest(scalar)))};
    }
    const Number value = as_real(number);
    if (scalar == Scalar::F64) return float_bits(scalar, value.real);
    if (std::isinf(value.single) != std::isinf(value.real) || (value.single == 0) != (value.real == 0)) {
        throw NumberError{fmt::format("{} does not fit in f32", value.real)};
    }
    return float_bits(scalar, value.single);
}

}  // namespace layc::frontend
