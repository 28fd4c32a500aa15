#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Cuts each outermost parallel loop into Chunks, and gives what its iterations share a private form.
///
/// Chunks depend on the trip count alone. A variable is accumulated per chunk and merged in chunk order, so that its
/// bits do not depend on the threads. An array that is accumulated or pushed to has a spare for each worker but the
/// first, which uses the array itself; spares are merged in worker order.
void spread_over_threads(const ir::Module& module, ir::Function& function);

}  // namespace layc::passes
