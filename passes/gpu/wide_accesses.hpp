// A light loop is bound by how many bytes its threads have on their way. So each takes a few neighbouring iterations,
// loads for all of them at the start and stores at the end, one instruction for each leaf.
#pragma once

#include "passes/gpu/launches.hpp"

namespace layc::passes::gpu {

inline constexpr int wide_lanes = 4;

/// Whether the parallel loop is light, and all that it walks through has its values side by side.
bool can_widen_accesses(const ir::Module& module, const ir::Function& function, ir::Op& loop);

/// Inserts the iterations of such a loop from `group * wide_lanes` on, as many as it has.
void run_wide_group(ir::Builder& device, const ir::Op& loop, ir::Value group);

}  // namespace layc::passes::gpu
