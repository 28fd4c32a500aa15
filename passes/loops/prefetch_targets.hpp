#pragma once

#include "ir/machine.hpp"
#include "ir/module.hpp"

namespace layc::passes {

/// Prefetches the elements that later iterations will reach through an array of indices, and then their lists.
///
/// A processor looks ahead by itself until it mispredicts a branch. So this is for scalar loops around a loop of
/// varying length, such as one over a frontier and its neighbours.
bool prefetch_targets(const ir::Module& module, ir::Function& function, const ir::Machine& machine);

}  // namespace layc::passes
