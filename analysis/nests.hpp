// Facts about a nest of loops that let passes reorder it.
#pragma once

#include <optional>
#include <unordered_map>

#include "ir/module.hpp"

namespace layc::analysis {

/// `value - base`, if that is a small constant.
std::optional<std::int64_t> offset_from(const ir::Function& function, ir::Value value, ir::Value base);

/// Which of a few chosen values each value of a nest is computed from, a bit for each.
class Variation {
public:
    using Set = unsigned;

    /// What an inner loop carries, and what is read from a variable of the nest, counts as computed from them all.
    Variation(const ir::Op& nest, std::unordered_map<ir::Value, Set> chosen);

    Set of(ir::Value value) const;
    Set of(std::span<const ir::Value> values) const;
    bool is_inside(ir::Value value) const { return sets_.contains(value); }

private:
    Set visit(const ir::Op& op);

    std::unordered_map<ir::Value, Set> sets_;
    std::vector<ir::StorageId> declared_;
};

/// The accesses inside an operation, or the operation itself if it is one.
std::vector<const ir::Op*> accesses_in(const ir::Op& op);

/// Whether two accesses reach different places in any iterations of the nest, by their leaves or by the bounds of the
/// loops that index them. Both must be in range.
bool are_apart(const ir::Function& function, const Variation& nest, const ir::Op& first, const ir::Op& second);

/// Whether no iteration of a For touches what another writes, as far as its indices prove.
bool touches_own_places(const ir::Function& function, const ir::Op& loop);

/// Whether the iterations of a For may run in any order, and in any interleaving that keeps each one's own order.
bool has_independent_iterations(const ir::Function& function, const ir::Op& loop);

/// The most Fors that lie one inside another in the operation, itself included.
int nest_height(const ir::Op& op);

}  // namespace layc::analysis
