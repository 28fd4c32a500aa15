#pragma once

#include "passes/pipeline.hpp"

namespace layc::passes {

/// Writes new loops for every nest in which each point of a box computes its own elements from others at constant
/// offsets, and on a processor for those that only map elements of bricks. Returns whether there was any.
///
/// The nest as written remains, cold, for when a check would fail or an array is empty.
bool generate_stencils(ir::Module& module, ir::Function& function, const Options& options);

}  // namespace layc::passes
