// How kernels use arrays, whatever their layouts: all that layout selection knows of a program.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/module.hpp"

namespace layc::analysis {

/// The loads or the stores of one leaf in one traversal.
struct LeafUse {
    int leaf = 0;
    /// The one slot that is touched, or nothing where inner indices are only known at run time.
    std::optional<std::int64_t> slot;
    bool writes = false;
    /// How many run in one call of the kernel.
    double count = 0;
    /// A loop over the last inner index could fill this many lanes.
    double inner_lanes = 1;
};

/// The accesses that one loop makes as it moves through one array, or those to a single element outside loops.
struct Traversal {
    enum class Lanes {
        None,         ///< the loop runs one iteration at a time
        Anywhere,     ///< its lanes hold elements that are not side by side
        Consecutive,  ///< they hold consecutive elements
        Aligned,      ///< and the first of them is at a multiple of the lane count
    };

    int array_type = 0;
    std::string kernel;
    Location location;
    /// The elements visited in one call of the kernel.
    double visits = 0;
    /// The mean distance from one visited element to the next, or nothing if they are far apart and in no order.
    std::optional<double> step;
    Lanes lanes = Lanes::None;
    std::vector<LeafUse> uses;
};

using AccessSummary = std::vector<Traversal>;

/// From the logical IR of every kernel. Trip counts that are not constant, and how often branches are taken, are
/// guessed.
AccessSummary summarize_accesses(const ir::Module& module);

}  // namespace layc::analysis
