// Makes kernels count what they do. The counters are two more array parameters, which ordinary logical IR accumulates
// into, so they work on every back end and with any number of threads.
#pragma once

#include <vector>

#include "ir/counters.hpp"
#include "passes/profile/sites.hpp"

namespace layc::passes {

/// Of one kernel.
struct Instrumented {
    /// All zero, as the arrays are to start.
    ir::Counters counters;
    /// Those of its Sites.
    std::vector<Sites::Array> arrays;
    std::vector<int> array_of;
    ir::StorageId sums = ir::StorageId::None;
    ir::StorageId peaks = ir::StorageId::None;
};

/// Counts accesses, branches and loops in every kernel of a module fresh from the front end, before anything merges or
/// moves them. The answer is in the order of the kernels.
std::vector<Instrumented> add_counters(ir::Module& module);

/// After `check`, adds what the race checker would refuse, or needs its verdicts: steps and value ranges.
void finish_counters(ir::Module& module, const std::vector<Instrumented>& kernels);

}  // namespace layc::passes
