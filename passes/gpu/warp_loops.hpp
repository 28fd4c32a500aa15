#pragma once

#include "ir/builder.hpp"

namespace layc::passes::gpu {

/// Gives each iteration of a parallel loop that counts from 0 a warp, if its work is in long inner loops that walk
/// through memory of its own, such as its list. With a thread for each iteration, neighbouring threads would read far
/// apart.
///
/// The threads of a warp take turns at the rounds of those loops, and all repeat the rest, which must only read.
bool give_iterations_warps(ir::Builder& before, ir::Op& loop);

}  // namespace layc::passes::gpu
