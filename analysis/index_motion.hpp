#pragma once

#include <climits>
#include <vector>

#include "ir/function.hpp"

namespace layc::analysis {

/// How a value changes as the innermost loop that it depends on goes round. It is an estimate for costs, and no proof.
struct Motion {
    enum class Kind {
        Linear,     ///< by `stride` each time
        Nearby,     ///< by about `stride`, as a wrapped or clamped index does
        Irregular,  ///< by an amount that is unknown
    };

    /// The number of loops around that loop's body; 0 for a value that no loop changes.
    int depth = 0;
    Kind kind = Kind::Linear;
    double stride = 0;
};

/// The motion of each of the function's values, by id. Loops deeper than `max_depth` stay in their first round.
std::vector<Motion> find_motions(const ir::Function& function, int max_depth = INT_MAX);

}  // namespace layc::analysis
