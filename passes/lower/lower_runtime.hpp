#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Gives the function its arguments in memory IR, and turns checks, prints and all that concerns an array as a whole
/// into reads of its descriptor and calls of the runtime.
void lower_runtime(const ir::Module& module, ir::Function& function);

}  // namespace layc::passes
