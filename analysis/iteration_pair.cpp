#include "analysis/iteration_pair.hpp"

#include <algorithm>

namespace layc::analysis {
namespace {

// Leaving facts out is always safe, and those found last are furthest from the question.
constexpr std::size_t most_defined_variables = 96;
constexpr std::size_t most_products = 12;
constexpr std::size_t most_choices = 24;

}  // namespace

IterationPair::Copy IterationPair::copy_of(Iteration iteration, int variable) const {
    return {model_.variable(variable).is_shared ? Iteration::Earlier : iteration, variable};
}

std::optional<int> IterationPair::find(Iteration iteration, int variable) const {
    const auto found = variables_.find(copy_of(iteration, variable));
    return found == variables_.end() ? std::nullopt : std::optional(found->second);
}

Affine IterationPair::in(Iteration iteration, const Affine& form) {
    Affine renamed = form;
    for (auto& term : renamed.terms) {
        const auto [entry, is_new] = variables_.emplace(copy_of(iteration, term.variable), copies_.size());
        if (is_new) {
            copies_.push_back(entry->first);
            system_.ranges.push_back(model_.variable(term.variable).range);
        }
        term.variable = entry->second;
    }
    std::sort(renamed.terms.begin(), renamed.terms.end());
    return renamed;
}

void IterationPair::require(const Affine& form, Interval range) {
    require(at_most(range.low, form));
    require(at_most(form, range.high));
}

void IterationPair::require_in(Iteration iteration, const Choice& choice) {
    Choice renamed = choice;
    for (Conjunction& alternative : renamed) {
        for (Constraint& constraint : alternative) constraint.form = in(iteration, constraint.form);
    }
    if (renamed.size() != 1) return system_.choices.push_back(std::move(renamed));
    for (Constraint& constraint : renamed.front()) require(std::move(constraint));
}

const System& IterationPair::finish() {
    std::vector<Product> products;
    for (std::size_t next = 0; next < std::min(copies_.size(), most_defined_variables); ++next) {
        const auto [iteration, index] = copies_[next];
        const IndexModel::Variable& variable = model_.variable(index);
        require_in(iteration, {variable.facts});
        if (!variable.cases.empty()) require_in(iteration, variable.cases);
        for (std::size_t side = 0; side < variable.factors.size() && products.size() < most_products; ++side) {
            if (!model_.is_shared(variable.factors[side])) continue;
            products.push_back({Affine::variable(static_cast<int>(next)), in(iteration, variable.factors[side]),
                                in(iteration, variable.factors[1 - side])});
        }
    }
    for (auto a = products.begin(); a != products.end(); ++a) {
        for (auto b = a + 1; b != products.end(); ++b) {
            if (a->common == b->common) relate(*a, *b);
        }
    }
    for (const Product& product : products) relate(product, {0, product.common, 0});
    if (system_.choices.size() > most_choices) system_.choices.resize(most_choices);
    return system_;
}

/// Two multiples of n are equal or at least |n| apart, which is all that an index such as `i * n + j` needs.
void IterationPair::relate(const Product& a, const Product& b) {
    const Affine& n = a.common;
    const Affine steps = a.other - b.other;
    const Affine distance = a.value - b.value;
    if (steps.is_constant()) return require(same(distance, n * steps.constant));
    system_.choices.push_back({
        {same(steps, 0), same(distance, 0)},
        {below(0, steps), at_most(0, n), at_most(n, distance)},
        {below(steps, 0), at_most(0, n), at_most(distance, n * -1)},
        {below(0, steps), below(n, 0), at_most(distance, n)},
        {below(steps, 0), below(n, 0), at_most(n * -1, distance)},
    });
}

}  // namespace layc::analysis
