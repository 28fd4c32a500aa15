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
    /// The sums that count the rounds of its loops.
    std::vector<std::int64_t> round_sums;

    /// Null unless the storage is one of the program's arrays.
    const Sites::Array* array(ir::StorageId storage) const {
        const std::size_t index = ir::index_of(storage);
        return index < array_of.size() && array_of[index] >= 0 ? &arrays[array_of[index]] : nullptr;
    }
};

/// Counts accesses, branches and loops in every kernel of a module fresh from the front end, before anything merges or
/// moves them. The answer is in the order of the kernels.
std::vector<Instrumented> add_counters(ir::Module& module);

/// After `check`, adds what the race checker would refuse, or needs its verdicts: steps, value ranges and the lengths
/// of lists.
void finish_counters(ir::Module& module, const std::vector<Instrumented>& kernels);

}  // namespace layc::passes
