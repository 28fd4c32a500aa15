#include "analysis/affine.hpp"

#include <algorithm>
#include <utility>

#include "support/wide_product.hpp"

namespace layc::analysis {

Wide floor_divide(Wide dividend, Wide divisor) {
    if (divisor == 1) return dividend;
    const Wide quotient = dividend / divisor;
    return quotient * divisor != dividend && (dividend < 0) != (divisor < 0) ? quotient - 1 : quotient;
}

Wide ceil_divide(Wide dividend, Wide divisor) { return -floor_divide(-dividend, divisor); }

Wide greatest_common_divisor(Wide a, Wide b) {
    while (b != 0) a = std::exchange(b, a % b);
    return magnitude(a);
}

Wide saturated_product(Wide a, Wide b) {
    if (const auto product = wide_product(a, b); product && magnitude(*product) < unbounded) return *product;
    return (a < 0) == (b < 0) ? unbounded : -unbounded;
}

Interval operator+(Interval a, Interval b) {
    const auto saturated = [](Wide value) { return std::clamp(value, -unbounded, unbounded); };
    return {a.low == -unbounded || b.low == -unbounded ? -unbounded : saturated(a.low + b.low),
            a.high == unbounded || b.high == unbounded ? unbounded : saturated(a.high + b.high)};
}

Interval operator-(Interval a) { return {-a.high, -a.low}; }

Interval operator*(Interval a, Interval b) {
    const auto [low, high] = std::minmax({saturated_product(a.low, b.low), saturated_product(a.low, b.high),
                                          saturated_product(a.high, b.low), saturated_product(a.high, b.high)});
    return {low, high};
}

Interval hull(Interval a, Interval b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

Affine Affine::variable(int variable) {
    Affine form;
    form.terms.push_back({variable, 1});
    return form;
}

Wide Affine::factor_of(int variable) const {
    for (const Term& term : terms) {
        if (term.variable == variable) return term.factor;
    }
    return 0;
}

Affine combine(const Affine& a, Wide a_scale, const Affine& b, Wide b_scale) {
    Affine sum;
    sum.overflowed = a.overflowed || b.overflowed;
    const auto mix = [&](Wide from_a, Wide from_b) {
        const Wide left = saturated_product(from_a, a_scale);
        const Wide right = saturated_product(from_b, b_scale);
        sum.overflowed |=
            magnitude(left) >= unbounded || magnitude(right) >= unbounded || magnitude(left + right) >= unbounded;
        return left + right;
    };
    sum.constant = mix(a.constant, b.constant);
    sum.terms.reserve(a.terms.size() + b.terms.size());
    auto left = a.terms.begin();
    auto right = b.terms.begin();
    while (left != a.terms.end() || right != b.terms.end()) {
        const bool has_left = left != a.terms.end() && (right == b.terms.end() || left->variable <= right->variable);
        const bool has_right = right != b.terms.end() && (!has_left || left->variable == right->variable);
        const int variable = has_left ? left->variable : right->variable;
        const Wide factor = mix(has_left ? left++->factor : 0, has_right ? right++->factor : 0);
        if (factor != 0) sum.terms.push_back({variable, factor});
    }
    return sum;
}

}  // namespace layc::analysis
