#pragma once

#include <vector>

#include "passes/selective/row_filter.hpp"

namespace layc::passes {

/// Leaves at the loop's index which, if prefetched, bring in the cache lines that a survivor of the filter is likely to
/// read, each line once.
std::vector<analysis::Place> leaves_to_prefetch(const ir::Module& module, const ir::Function& function,
                                                const ir::Op& loop, const RowFilter& filter, std::int64_t cache_line);

}  // namespace layc::passes
