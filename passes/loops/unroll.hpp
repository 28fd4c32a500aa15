#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Writes out short loops with constant bounds, so that the fixed arrays they index can live in registers.
/// Returns whether there was one.
bool unroll_short_loops(const ir::Module& module, ir::Function& function);

}  // namespace layc::passes
