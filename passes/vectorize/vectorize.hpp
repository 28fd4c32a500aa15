#pragma once

#include "ir/machine.hpp"
#include "ir/module.hpp"

namespace layc::passes {

/// Replaces each For that has lanes by an unmasked loop over whole vectors and a masked tail.
///
/// Accesses stay logical: a strided index becomes a Ramp, from which lowering picks the instruction.
void vectorize(const ir::Module& module, ir::Function& function, const ir::Machine& machine);

}  // namespace layc::passes
