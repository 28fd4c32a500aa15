#pragma once

#include "analysis/cache_model.hpp"

namespace layc::analysis {

/// How the loop passes are expected to run a nest.
struct Schedule {
    /// The level of the loop that goes innermost.
    std::size_t innermost = 0;
    bool is_on_lanes = false;
    /// In cycles, for all its runs, times the nest's weight.
    double cost = 0;
};

/// The cheapest way to run the nest under these orders, which are by array type: as it is written, or with any free
/// loop innermost and on lanes.
Schedule best_schedule(const Nest& nest, const std::vector<ir::Order>& orders, const ir::Machine& machine);

/// The axis on which the step goes to the next element, if it does nothing else.
std::optional<int> axis_of(const Walk::Step& step);

}  // namespace layc::analysis
