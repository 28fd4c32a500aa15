// Mathematical integers, their intervals, and sums of multiples of unknowns. Nothing here wraps.
#pragma once

#include <compare>
#include <vector>

#include "ir/numbers.hpp"

namespace layc::analysis {

using ir::Wide;

/// Stands for infinity. It is small enough that thousands of numbers below it add up without overflow.
constexpr Wide unbounded = Wide{1} << 110;

constexpr Wide magnitude(Wide value) { return value < 0 ? -value : value; }
Wide floor_divide(Wide dividend, Wide divisor);
Wide ceil_divide(Wide dividend, Wide divisor);
Wide greatest_common_divisor(Wide a, Wide b);
/// Stops at `unbounded`, with the product's sign.
Wide saturated_product(Wide a, Wide b);

/// Both ends are included.
struct Interval {
    Wide low = -unbounded;
    Wide high = unbounded;

    bool is_point() const { return low == high && magnitude(low) < unbounded; }
    bool contains(Wide value) const { return low <= value && value <= high; }
    auto operator<=>(const Interval&) const = default;
};

Interval operator+(Interval a, Interval b);
Interval operator-(Interval a);
Interval operator*(Interval a, Interval b);
Interval hull(Interval a, Interval b);

/// A constant plus multiples of variables, which are numbered from zero.
struct Affine {
    struct Term {
        int variable = 0;
        Wide factor = 0;

        auto operator<=>(const Term&) const = default;
    };

    /// In order of variable, with no factor of zero.
    std::vector<Term> terms;
    Wide constant = 0;
    /// Some number grew to `unbounded`, so the form means nothing; nor does any that is computed from it.
    bool overflowed = false;

    Affine() = default;
    Affine(Wide value) : constant(value), overflowed(magnitude(value) >= unbounded) {}
    static Affine variable(int variable);

    bool is_constant() const { return terms.empty() && !overflowed; }
    Wide factor_of(int variable) const;
    auto operator<=>(const Affine&) const = default;
};

/// `a * a_scale + b * b_scale`.
Affine combine(const Affine& a, Wide a_scale, const Affine& b, Wide b_scale);
inline Affine operator+(const Affine& a, const Affine& b) { return combine(a, 1, b, 1); }
inline Affine operator-(const Affine& a, const Affine& b) { return combine(a, 1, b, -1); }
inline Affine operator*(const Affine& a, Wide scale) { return combine(a, scale, {}, 0); }

}  // namespace layc::analysis
