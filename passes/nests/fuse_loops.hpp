#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Makes one loop of adjacent parallel loops over the same range and the same data, which is then fetched once.
///
/// It is legal where an iteration of the second loop needs no other iteration of the first than its own. Loops that
/// were given a checked version are fused in their unchecked one.
bool fuse_loops(ir::Module& module, ir::Function& function);

/// Fuses the region's own loops wherever that is legal, whether or not it pays.
void fuse_all_loops(const ir::Module& module, ir::Function& function, ir::Region& region);

}  // namespace layc::passes
