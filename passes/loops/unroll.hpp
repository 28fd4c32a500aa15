#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Writes out short loops with constant bounds, so that the fixed arrays they index can live in registers.
/// Returns whether there was one.
bool unroll_short_loops(const ir::Module& module, ir::Function& function);

/// The same, but only for the serial loops that the front end made of operations on whole fixed arrays.
void unroll_slot_loops(const ir::Module& module, ir::Function& function);

}  // namespace layc::passes
