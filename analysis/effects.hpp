#pragma once

#include <set>
#include <utility>

#include "ir/function.hpp"

namespace layc::analysis {

/// One leaf of one storage.
using Place = std::pair<ir::StorageId, int>;

/// What running an operation may do, its regions included.
struct Effects {
    std::set<Place> read;
    std::set<Place> written;
    /// Arrays whose extents or memory may change.
    std::set<ir::StorageId> reshaped;
    std::set<ir::StorageId> declared;
    /// Scopes around the operation that it may leave.
    std::set<ir::Label> exits;
    int checks = 0;
    /// Or talks to other ranks, which has to keep its order just as well.
    bool prints = false;
    bool has_loop = false;
    bool has_parallel_loop = false;
    /// The number of operations.
    int size = 0;

    /// Whether a Load of this place could give another value afterwards.
    bool changes(Place place) const {
        return written.contains(place) || reshaped.contains(place.first) || declared.contains(place.first);
    }
};

Effects effects_of(const ir::Op& op);
Effects effects_of(const ir::Region& region);

/// Locals written inside a Chunks or an outermost parallel loop that they are declared outside of; with
/// `by_inner_loops`, inside any parallel loop.
std::set<ir::StorageId> shared_locals(const ir::Function& function, bool by_inner_loops);

/// Whether the operation may run where the program would not have run it, even with the preconditions of memory IR.
bool is_speculable(const ir::Function& function, const ir::Op& op);

}  // namespace layc::analysis
