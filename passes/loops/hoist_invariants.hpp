#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Moves what does not change in a loop to just before it.
///
/// A load moves only if the first iteration is sure to run it, and then under a test that there is one.
void hoist_invariants(const ir::Module& module, ir::Function& function);
/// The same for the loops of one region.
void hoist_invariants(const ir::Module& module, ir::Function& function, ir::Region& region);

}  // namespace layc::passes
