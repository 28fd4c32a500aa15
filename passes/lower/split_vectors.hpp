#pragma once

#include "ir/machine.hpp"
#include "ir/module.hpp"

namespace layc::passes {

/// Turns every vector into registers of the machine. Lanes must be 32 or 64 bits wide, and vector locals promoted.
///
/// A Load or Store whose indices are scalars and Ramps becomes one for each register of its value, with Ramps of that
/// many lanes; no other Ramp is left. Any other becomes one for each register of its i64 indices, so that 32-bit
/// values are half registers. Either way the pieces are in lane order.
void split_vectors(ir::Module& module, ir::Function& function, const ir::Machine& machine);

}  // namespace layc::passes
