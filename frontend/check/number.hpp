// Literals before they have a type. Integers are exact, and floats are computed as f64 and rounded once at the end.
#pragma once

#include <map>
#include <string_view>

#include "frontend/typed_tree.hpp"
#include "support/diagnostics.hpp"

namespace layc::frontend {

__extension__ using Exact = __int128;

struct Number {
    bool is_real = false;
    Exact integer = 0;
    double real = 0;
    /// The nearest f32 to the digits, which rounding `real` may miss.
    float single = 0;
    /// It comes from a `~`, so its leading ones stop at the width of its type.
    bool is_mask = false;
    /// A division in it that left a remainder.
    std::optional<Location> truncation;
};

/// One number, or those of a fixed array in row-major order.
struct Literal {
    std::vector<Number> numbers;
    /// A long table is converted once for each type, however often it is used.
    mutable std::map<ir::Scalar, typed::Constant> settled;
};

/// What the functions below throw. The caller knows the location.
struct NumberError {
    std::string message;
    std::vector<Diagnostic::Note> notes;
};

Number parse_number(std::string_view text);
Number real_number(double value);
Number as_real(const Number& number);
/// The result, unless it depends on the type. The operands are in the operation's domain; `b` is `a` if there is one.
std::optional<Number> fold(Operation operation, const Number& a, const Number& b, Location location);

bool fits(const Number& integer, ir::Scalar scalar);
ir::Bits to_bits(const Number& number, ir::Scalar scalar);

}  // namespace layc::frontend
