#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Makes each Accumulate a load, its operation and a store, once no two threads or lanes share its place.
void expand_accumulations(const ir::Module& module, ir::Function& function);

}  // namespace layc::passes
