#include "analysis/integer_solver.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

namespace layc::analysis {
namespace {

constexpr int propagation_rounds = 3;
/// A variable with fewer values than this is tried at each of them, where eliminating it would lose precision.
constexpr Wide few_values = 5;
constexpr std::size_t most_rows = 400;

/// One conjunction on its way to having no constraints left. What is known of a single variable is in its range.
class Elimination {
public:
    Elimination(std::vector<Interval> ranges, Conjunction rows, std::int64_t& work)
        : ranges_(std::move(ranges)), rows_(std::move(rows)), work_(work) {}

    bool may_have_solution() {
        if (std::any_of(ranges_.begin(), ranges_.end(), [](Interval range) { return range.low > range.high; })) {
            return false;
        }
        while (work_ > 0) {
            if (!normalize() || !propagate() || !normalize() || !merge_parallel_rows()) return false;
            if (rows_.empty() || rows_.size() > most_rows) return true;
            if (reduce_an_equality()) continue;
            const auto [variable, is_exact] = cheapest_variable();
            if (const auto narrow = is_exact ? std::nullopt : narrowest_variable()) return try_each_value(*narrow);
            eliminate(variable);
        }
        return true;
    }

private:
    /// Puts in the variables that have one value, divides rows by their common factor, and drops those that say
    /// nothing.
    bool normalize() {
        Conjunction kept;
        kept.reserve(rows_.size());
        for (Constraint& row : rows_) {
            Affine& form = row.form;
            work_ -= static_cast<std::int64_t>(form.terms.size()) + 1;
            for (std::size_t at = form.terms.size(); at-- > 0;) {
                const auto [variable, factor] = form.terms[at];
                if (!ranges_[variable].is_point()) continue;
                form = combine(form, 1, Affine::variable(variable) - ranges_[variable].low, -factor);
                if (form.overflowed) break;
            }
            if (form.overflowed) continue;
            if (form.terms.empty()) {
                if (row.is_equality ? form.constant != 0 : form.constant < 0) return false;
                continue;
            }
            if (!divide_by_common_factor(row)) return false;
            if (row.is_equality || extreme(form, -1) > 0) kept.push_back(std::move(row));
        }
        rows_ = std::move(kept);
        return true;
    }

    static bool divide_by_common_factor(Constraint& row) {
        Wide divisor = 0;
        for (const auto& term : row.form.terms) {
            divisor = greatest_common_divisor(term.factor, divisor);
            if (divisor == 1) return true;
        }
        if (row.is_equality && row.form.constant % divisor != 0) return false;
        for (auto& term : row.form.terms) term.factor /= divisor;
        row.form.constant = floor_divide(row.form.constant, divisor);
        return true;
    }

    /// The most that `sign * term` can be.
    Wide extreme(const Affine::Term& term, int sign) const {
        const Wide factor = term.factor * sign;
        const Interval& range = ranges_[term.variable];
        return saturated_product(factor, factor > 0 ? range.high : range.low);
    }

    Wide extreme(const Affine& form, int sign) const {
        Wide total = form.constant * sign;
        for (const auto& term : form.terms) {
            const Wide most = extreme(term, sign);
            if (most == unbounded) return unbounded;
            total += most;
        }
        return total;
    }

    bool propagate() {
        bool changed = true;
        for (int round = 0; changed && round < propagation_rounds; ++round) {
            changed = false;
            for (const Constraint& row : rows_) {
                if (!narrow_ranges(row.form, 1, changed)) return false;
                if (row.is_equality && !narrow_ranges(row.form, -1, changed)) return false;
            }
        }
        return true;
    }

    /// Uses `sign * form >= 0`: each term must make up for the most that the others can be.
    bool narrow_ranges(const Affine& form, int sign, bool& changed) {
        work_ -= static_cast<std::int64_t>(form.terms.size());
        Wide total = form.constant * sign;
        int endless = 0;
        for (const auto& term : form.terms) {
            const Wide most = extreme(term, sign);
            endless += most == unbounded ? 1 : 0;
            total += most == unbounded ? 0 : most;
        }
        if (endless > 1) return true;
        for (const auto& term : form.terms) {
            const Wide most = extreme(term, sign);
            if (endless == 1 && most != unbounded) continue;
            const Wide others = endless == 1 ? total : total - most;
            const Wide factor = term.factor * sign;
            const Wide bound = floor_divide(others, magnitude(factor));
            if (magnitude(bound) >= unbounded) continue;
            Interval& range = ranges_[term.variable];
            if (factor > 0 ? -bound <= range.low : bound >= range.high) continue;
            (factor > 0 ? range.low : range.high) = factor > 0 ? -bound : bound;
            changed = true;
            if (range.low > range.high) return false;
        }
        return true;
    }

    /// Of rows that bound the same sum only the tightest two matter, and they may meet in an equality or cross.
    bool merge_parallel_rows() {
        std::map<std::vector<Affine::Term>, Interval> sums;
        for (Constraint& row : rows_) {
            const bool is_flipped = row.form.terms.front().factor < 0;
            if (is_flipped) {
                for (auto& term : row.form.terms) term.factor = -term.factor;
            }
            const Wide bound = is_flipped ? row.form.constant : -row.form.constant;
            Interval& range = sums[std::move(row.form.terms)];
            if (row.is_equality || !is_flipped) range.low = std::max(range.low, bound);
            if (row.is_equality || is_flipped) range.high = std::min(range.high, bound);
            if (range.low > range.high) return false;
        }
        rows_.clear();
        for (const auto& [terms, range] : sums) {
            Affine sum;
            sum.terms = terms;
            add_rows(sum, range);
        }
        return true;
    }

    void add_rows(const Affine& form, Interval range) {
        if (range.is_point()) return rows_.push_back(same(form, range.low));
        if (range.low > -unbounded) rows_.push_back(at_most(range.low, form));
        if (range.high < unbounded) rows_.push_back(at_most(form, range.high));
    }

    void move_range_to_rows(int variable) {
        add_rows(Affine::variable(variable), std::exchange(ranges_[variable], {}));
    }

    Wide width(int variable) const { return ranges_[variable].high - ranges_[variable].low; }

    /// Solves an equality for a variable with factor 1, or changes variables so that its factors shrink.
    bool reduce_an_equality() {
        const Affine* equality = nullptr;
        Affine::Term pivot;
        const auto rank = [&](const Affine::Term& term) {
            return std::pair(magnitude(term.factor), -width(term.variable));
        };
        for (const Constraint& row : rows_) {
            if (!row.is_equality) continue;
            for (const auto& term : row.form.terms) {
                if (equality != nullptr && rank(term) >= rank(pivot)) continue;
                equality = &row.form;
                pivot = term;
            }
        }
        if (equality == nullptr) return false;

        // The pivot's variable becomes itself minus `change`.
        Affine change;
        if (magnitude(pivot.factor) == 1) {
            change = *equality * pivot.factor;
        } else {
            for (const auto& term : equality->terms) {
                const Wide nearest = floor_divide(2 * term.factor + pivot.factor, 2 * pivot.factor);
                if (term.variable != pivot.variable && nearest != 0) change.terms.push_back({term.variable, nearest});
            }
        }
        move_range_to_rows(pivot.variable);
        for (Constraint& row : rows_) {
            const Wide factor = row.form.factor_of(pivot.variable);
            if (factor != 0) row.form = combine(row.form, 1, change, -factor);
        }
        return true;
    }

    /// And whether eliminating it is exact, as it is when all its lower or all its upper bounds have the factor 1.
    std::pair<int, bool> cheapest_variable() const {
        struct Side {
            int count = 0;
            Wide largest = 0;
        };
        std::map<int, std::pair<Side, Side>> sides;
        for (const Constraint& row : rows_) {
            for (const auto& term : row.form.terms) {
                Side& side = term.factor > 0 ? sides[term.variable].first : sides[term.variable].second;
                side = {side.count + 1, std::max(side.largest, magnitude(term.factor))};
            }
        }
        // Large factors go last even where that is exact, since rounding gains most from rows that hold nothing else.
        std::optional<std::tuple<Wide, Wide, int, int>> best;
        for (const auto& [variable, both] : sides) {
            const auto& [lower, upper] = both;
            const Wide inexactness = std::max<Wide>(1, std::min(lower.largest, upper.largest));
            const std::tuple cost(inexactness, std::max(lower.largest, upper.largest), lower.count * upper.count,
                                  variable);
            if (!best || cost < *best) best = cost;
        }
        return {std::get<3>(*best), std::get<0>(*best) == 1};
    }

    std::optional<int> narrowest_variable() const {
        std::optional<int> best;
        for (const Constraint& row : rows_) {
            for (const auto& term : row.form.terms) {
                const Interval& range = ranges_[term.variable];
                if (range.low == -unbounded || range.high == unbounded) continue;
                if (width(term.variable) < (best ? width(*best) : few_values)) best = term.variable;
            }
        }
        return best;
    }

    bool try_each_value(int variable) const {
        for (Wide value = ranges_[variable].low; value <= ranges_[variable].high; ++value) {
            Elimination branch = *this;
            branch.ranges_[variable] = {value, value};
            if (branch.may_have_solution()) return true;
        }
        return false;
    }

    void eliminate(int variable) {
        move_range_to_rows(variable);
        Conjunction kept;
        std::vector<Affine> lower;
        std::vector<Affine> upper;
        for (Constraint& row : rows_) {
            const Wide factor = row.form.factor_of(variable);
            if (factor == 0) {
                kept.push_back(std::move(row));
            } else {
                (factor > 0 ? lower : upper).push_back(std::move(row.form));
            }
        }
        for (const Affine& from : lower) {
            for (const Affine& to : upper) {
                const Wide rising = from.factor_of(variable);
                const Wide falling = -to.factor_of(variable);
                const Wide common = greatest_common_divisor(rising, falling);
                kept.push_back({combine(from, falling / common, to, rising / common)});
            }
        }
        rows_ = std::move(kept);
    }

    std::vector<Interval> ranges_;
    Conjunction rows_;
    std::int64_t& work_;
};

Conjunction joined(Conjunction first, const Conjunction& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// `known` may have a solution. Looks ahead at every choice, so that those which do not matter are not multiplied out.
bool search(const std::vector<Interval>& ranges, const Conjunction& known, std::vector<Choice> choices,
            std::int64_t& work) {
    if (choices.empty() || work <= 0) return true;
    auto fewest = choices.begin();
    for (auto choice = choices.begin(); choice != choices.end(); ++choice) {
        std::erase_if(*choice, [&](const Conjunction& alternative) {
            return !Elimination(ranges, joined(known, alternative), work).may_have_solution();
        });
        if (choice->size() < fewest->size()) fewest = choice;
        if (fewest->size() <= 1) break;
    }
    const Choice alternatives = std::move(*fewest);
    choices.erase(fewest);
    return std::any_of(alternatives.begin(), alternatives.end(), [&](const Conjunction& alternative) {
        return search(ranges, joined(known, alternative), choices, work);
    });
}

}  // namespace

bool may_have_solution(const System& system, std::int64_t& work) {
    return Elimination(system.ranges, system.constraints, work).may_have_solution() &&
           search(system.ranges, system.constraints, system.choices, work);
}

}  // namespace layc::analysis
