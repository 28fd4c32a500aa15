// A running sum over tiles that different blocks work on at once. `states` has a word for each tile, which starts as
// zero.
#pragma once

#include "passes/gpu/launches.hpp"

namespace layc::passes::gpu {

/// Lets later tiles go on, before this one knows what the earlier ones add up to.
void tell_count(ir::Builder& device, const Thread& thread, ir::StorageId states, ir::Value tile, ir::Value count);

/// The counts of all earlier tiles together. The whole block waits for those, after it has told its own.
ir::Value look_back(ir::Builder& device, const Thread& thread, ir::StorageId states, ir::Value tile, ir::Value count);

}  // namespace layc::passes::gpu
