// Shows that linear constraints have no solution in the integers.
//
// It propagates bounds, removes equalities by Euclid's algorithm (which includes the GCD test) and then variables by
// Fourier-Motzkin elimination, rounding every constraint to the integers. Each shortcut only admits more solutions, so
// "none" is always right, while "maybe" is merely nearly always so on the systems that loops give.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/affine.hpp"

namespace layc::analysis {

/// `form >= 0`, or `form == 0`.
struct Constraint {
    Affine form;
    bool is_equality = false;
};

inline Constraint at_most(const Affine& a, const Affine& b) { return {b - a}; }
inline Constraint below(const Affine& a, const Affine& b) { return {b - a - 1}; }
inline Constraint same(const Affine& a, const Affine& b) { return {a - b, true}; }

/// All of them hold.
using Conjunction = std::vector<Constraint>;
/// At least one of them holds.
using Choice = std::vector<Conjunction>;

struct System {
    /// One for each variable.
    std::vector<Interval> ranges;
    Conjunction constraints;
    std::vector<Choice> choices;
};

/// False only if there is none. It takes the terms that it handles from `work`, and answers true once that is spent.
bool may_have_solution(const System& system, std::int64_t& work);

}  // namespace layc::analysis
