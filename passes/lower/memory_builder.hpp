// Scalar memory, calls and run errors, as the last passes write them.
#pragma once

#include "ir/builder.hpp"

namespace layc::passes {

ir::Value offset_by(ir::Builder& builder, ir::Value pointer, std::int64_t bytes);
ir::Value read_at(ir::Builder& builder, ir::Value pointer, std::int64_t bytes, ir::Scalar scalar);
void write_at(ir::Builder& builder, ir::Value pointer, std::int64_t bytes, ir::Value value);
ir::Value stack_memory(ir::Builder& builder, std::int64_t bytes);
/// Stack memory that holds the vector's lanes.
ir::Value spill(ir::Builder& builder, ir::Value vector);
/// The same register as lanes of another type.
ir::Value reinterpreted(ir::Builder& builder, ir::Value value, ir::Type type);
/// That half of a vector, or all of it if it has just these lanes.
ir::Value half_of(ir::Builder& builder, ir::Value vector, int half, int lanes);
/// Value::None if the routine has no result.
ir::Value call(ir::Builder& builder, ir::Routine routine, ir::Values arguments);

/// Calls Print or Fail with a message of at most three values.
void call_with_message(ir::Builder& builder, ir::Routine routine, const std::string& prefix,
                       const std::vector<std::string>& text, std::span<const ir::Value> values);
/// A run error at the builder's location unless the condition holds.
void fail_unless(ir::Builder& builder, ir::Value condition, const std::vector<std::string>& text,
                 std::span<const ir::Value> values = {});
/// Calls Temporaries or Scratch, and fails if there is no memory.
ir::Value hold(ir::Builder& builder, ir::Routine routine, std::int64_t size);

}  // namespace layc::passes
