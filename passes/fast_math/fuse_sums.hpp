#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Turns fast sums of products into chains of Fma, so that `e + (x * x + y * y)` takes two operations.
void fuse_sums(const ir::Module& module, ir::Function& function);

}  // namespace layc::passes
