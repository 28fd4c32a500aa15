// The small pieces of IR that all instrumentation is made of.
#pragma once

#include "ir/builder.hpp"

namespace layc::passes {

/// Adds an integer to the counter at this index.
ir::Op& add_to(ir::Builder& builder, ir::StorageId sums, ir::Value index, ir::Value amount);
/// Adds one to the counter at `base + offset`, where the offset is an integer or a bool.
void count_at(ir::Builder& builder, ir::StorageId sums, std::int64_t base, ir::Value offset = ir::Value::None);
/// Raises a peak to this u64.
void raise_to(ir::Builder& builder, ir::StorageId peaks, std::int64_t index, ir::Value value);

}  // namespace layc::passes
