// What a traversal costs under a layout. It reads only groups, placements and codes, so it serves any arrangement.
#pragma once

#include "analysis/access_summary.hpp"
#include "ir/machine.hpp"

namespace layc::analysis {

struct LayoutCost {
    /// Between memory and the cache, in whole lines, for each element visited.
    double bytes_moved = 0;
    /// Of the whole traversal, memory and instructions together, in cycles.
    double total = 0;
};

LayoutCost layout_cost(const Traversal& traversal, const std::vector<ir::Leaf>& leaves, const ir::Layout& layout,
                       const ir::Machine& machine);

/// For each element, without padding and arenas.
double stored_bytes(const ir::Layout& layout);

}  // namespace layc::analysis
