#pragma once

#include "ir/module.hpp"

namespace layc::passes::gpu {

/// Divides a kernel between the host and the GPU, which holds its arrays. Other functions stay on the host, as do
/// theirs.
///
/// Each outermost parallel loop becomes a Launch, and each stretch of serial code that touches arrays a Launch of one
/// thread. The host keeps the control around them, prints, and changes the shapes of arrays.
void place(ir::Module& module, ir::Function& function);

}  // namespace layc::passes::gpu
