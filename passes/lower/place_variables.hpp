#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Reserves all of a function's Stack memory at its start, on the heap once a thread's stack might not hold it.
void place_variables(const ir::Module& module, ir::Function& function);

}  // namespace layc::passes
