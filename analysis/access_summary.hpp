// How kernels use arrays, whatever their groups and storage: all that the choice of those knows of a program.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/length_estimates.hpp"

namespace layc::analysis {

/// How much a loop counts that fills an array, or a kernel that a profile's run never called.
inline constexpr double weight_of_set_up = 1e-3;

/// One load or store of the program, in a traversal.
struct LeafUse {
    int leaf = 0;
    /// The one slot that is touched, or nothing where inner indices are only known at run time. An item counts as
    /// the first of its list.
    std::optional<std::int64_t> slot;
    bool writes = false;
    /// The part of the traversal's visits in which it runs, and how often it then does.
    double share = 1;
    double repeats = 1;
    /// A loop over the last inner index could fill this many lanes.
    double inner_lanes = 1;
    /// Of a load whose value is only compared with ones that the loop does not change: the part of the leaf's declared
    /// range over which its values are taken to be spread around those.
    std::optional<double> spread;
    /// A load that tells its loop where to go next, so that nothing else runs while it misses the cache.
    bool is_link = false;
    /// It is shared between iterations, so that an encoded leaf needs totals of the declared type beside it.
    bool is_shared_total = false;
    /// Of an item: its place in the list if that is constant, and whether a loop takes one item after another.
    std::optional<std::int64_t> item;
    bool is_along_list = false;
    /// Of a length: the list gets more items.
    bool grows = false;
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
    /// The elements visited in all calls of the kernel, less for code that is taken to run seldom.
    double visits = 0;
    /// The mean distance from one visited element to the next, or nothing if they are far apart and in no order.
    std::optional<double> step;
    /// The elements among which it moves, and that caches may hold; nothing if they are taken to be too many for that.
    std::optional<double> reach;
    Lanes lanes = Lanes::None;
    /// Its loop is parallel, or is inside one that is.
    bool is_parallel = false;
    /// It makes the elements from nothing, which a program seldom does more than once.
    bool fills = false;
    std::vector<LeafUse> uses;
    /// Those of its array type.
    const ListEstimates* lengths = nullptr;
};

using AccessSummary = std::vector<Traversal>;

/// From the logical IR of every kernel. Trip counts, pass rates and the order of indices come from the profile, where
/// there is one that saw them, and are otherwise guessed. The orders and lengths are by array type, and the
/// summary points into the lengths.
AccessSummary summarize_accesses(const ir::Module& module, const std::vector<ir::Order>& orders,
                                 const std::vector<ListEstimates>& lengths, const ir::Profile* profile);

}  // namespace layc::analysis
