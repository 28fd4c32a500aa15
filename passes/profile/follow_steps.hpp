// Tells dense from strided from random by comparing each position that a visit reaches with the one before.
#pragma once

#include "ir/builder.hpp"

namespace layc::passes {

/// Notes that the visit whose sums start at `base` is at this position, in a form that passes the race checker.
void mark_step(ir::Builder& builder, ir::StorageId sums, std::int64_t base, ir::Value position);

/// The same for the sums of its moves, and an element's indices.
void mark_move(ir::Builder& builder, ir::StorageId sums, std::int64_t base, std::span<const ir::Value> indices);

/// Replaces the marks with code that counts each kind of step and move. In a parallel loop there is no "before", so
/// such a loop is cut into runs: the runs are parallel, and each remembers its own last position.
void follow_steps(const ir::Module& module, ir::Function& function, ir::StorageId sums);

}  // namespace layc::passes
