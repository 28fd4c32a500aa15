#pragma once

#include "ir/machine.hpp"
#include "ir/module.hpp"

namespace layc::passes {

/// Gives every array type a layout and the reason for it: the one requested, or else the candidate that costs least
/// over all kernels together. The kernels must still be logical IR.
void select_layouts(ir::Module& module, const ir::Machine& machine);

}  // namespace layc::passes
