#pragma once

#include "passes/pipeline.hpp"

namespace layc::passes {

/// Where few iterations get past a chain of conditions, finds those first and runs only them.
///
/// Scalar code would miss a branch at every condition, and vector code would read and compute for lanes that are
/// mostly dead. Here a filter (row_filter.hpp) turns hot planes into bits, the set bits become a selection vector while
/// their cold rows are prefetched, and the body as written then runs on each batch of them, in order.
///
/// Wherever the data lets many through after all, the loop falls back to its dense form for a while.
void make_loops_selective(ir::Module& module, ir::Function& function, const Options& options);

}  // namespace layc::passes
