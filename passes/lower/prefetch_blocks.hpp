#pragma once

#include "ir/machine.hpp"
#include "ir/module.hpp"

namespace layc::passes {

/// Prefetches for vector loops that read many cache lines of one run of memory in each iteration, as they do from wide
/// `aos` and `aosoa` groups. It asks in the order of memory, since a processor cannot foresee the order of their use.
void prefetch_blocks(const ir::Module& module, ir::Function& function, const ir::Machine& machine);

}  // namespace layc::passes
