// The cache lines that a traversal moves, and what they cost.
#pragma once

#include <vector>

#include "analysis/prices.hpp"
#include "ir/layout.hpp"

namespace layc::analysis {

/// One slot of one stored leaf, touched in some of a traversal's visits.
struct Touch {
    int stored_leaf = 0;
    std::int64_t slot = 0;
    /// Touches are taken to be nested as conditions are: a visit that makes one makes all with a larger share.
    double share = 1;
};

/// For each visit.
struct Traffic {
    double bytes = 0;
    double cycles = 0;
};

/// `step` is the distance between visited elements, or nothing if they come in no order.
Traffic traffic_of(const std::vector<Touch>& touches, const ir::Layout& layout, std::optional<double> step,
                   const MemoryPrices& prices);

}  // namespace layc::analysis
