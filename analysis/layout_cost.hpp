// What a traversal costs under a layout. It reads only groups and placements, so it serves any arrangement.
#pragma once

#include "analysis/access_summary.hpp"
#include "ir/machine.hpp"

namespace layc::analysis {

struct LayoutCost {
    /// Between memory and the cache, in whole lines, for each element visited.
    double bytes_moved = 0;
    /// Whether some lanes have to be loaded or stored one by one.
    bool gathers = false;
    /// Of the whole traversal, memory and instructions together, in units of one simple instruction.
    double total = 0;
};

LayoutCost layout_cost(const Traversal& traversal, const std::vector<ir::Leaf>& leaves, const ir::Layout& layout,
                       const ir::Machine& machine);

}  // namespace layc::analysis
