// The part of a traversal's cost that comes from the items of one list field.
#pragma once

#include <functional>

#include "analysis/access_summary.hpp"
#include "analysis/traffic.hpp"

namespace layc::analysis {

/// The reads, or the writes, of one block of an arena's memory.
struct ArenaUse {
    /// The share of the visits that go there, and the bytes that each then touches.
    double share = 0;
    double bytes = 0;
    /// What the block holds for each element.
    double bytes_per_element = 0;
    bool writes = false;
};

/// For each visit.
struct ListCost {
    /// Of the instructions.
    double cycles = 0;
    /// The first inline slots and the spill word.
    std::vector<Touch> touched;
    std::vector<Touch> written;
    /// The inline items that are touched, for each one that is in those lists.
    double scale = 1;
    std::vector<ArenaUse> arena;
};

/// How the loop of a traversal can run under a layout.
struct LaneFit {
    bool has_lanes = false;
    /// Whether neighbouring lanes find a stored leaf side by side.
    std::function<bool(const ir::Placement&)> is_contiguous;
};

/// Lanes hold either one slot of many lists or many slots of one, whichever is cheaper. A list that does not fit its
/// inline slots takes a detour on its own.
ListCost list_cost(const Traversal& traversal, const LaneFit& fit, const std::vector<ir::Leaf>& leaves,
                   const ir::Layout& layout, const ir::ListLayout& list, const ir::Machine& machine);

/// In order, an arena is swept. Otherwise each visit waits for its spill word, and then misses again.
Traffic arena_traffic(const ArenaUse& use, std::optional<double> step, const MemoryPrices& prices);

/// What a layout's arenas hold for each element.
double arena_bytes(const ir::Layout& layout, const ListEstimates& lengths);

}  // namespace layc::analysis
