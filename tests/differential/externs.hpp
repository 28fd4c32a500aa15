#pragma once

#include "tests/differential/layouts.hpp"

namespace layc::differential {

constexpr int most_extern_bytes = 64;
constexpr int given_externs = 8;
constexpr int returned_externs = 48;

/// Kernels can neither make nor print an extern value, so `carry(n, m, given)` takes some from its caller, copies them
/// about in arrays, and returns some. It prints the fields beside them.
struct Carrier {
    /// The extern type `Blob`, the array type and the kernel.
    std::string source;
    Element element;
};

Carrier generate_carrier(Random& random, const std::string& array_type);

}  // namespace layc::differential
