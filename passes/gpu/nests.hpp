#pragma once

#include "ir/builder.hpp"

namespace layc::passes::gpu {

/// Whether this is a loop whose iterations can each have a thread.
inline bool is_spreadable(const ir::Op& op) { return op.code == ir::Opcode::For && op.parallel && op.results.empty(); }

/// Makes a parallel loop count from 0 over its own iterations and those of the parallel loops nested in it, as far as
/// their bounds are the same throughout and the code around them only reads. Returns each level's index, which the body
/// now computes.
///
/// Neighbouring iterations differ in the index that most accesses have last, unless pushes fix the order.
ir::Values flatten_nest(ir::Builder& before, ir::Op& loop);

}  // namespace layc::passes::gpu
