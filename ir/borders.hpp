// The index arithmetic of a `boundary`, in the form that the loop passes see through. All values are i64s.
#pragma once

#include "ir/builder.hpp"

namespace layc::ir {

Value is_inside(Builder& builder, Value index, Value extent);
Value clamped_index(Builder& builder, Value index, Value extent);
Value periodic_index(Builder& builder, Value index, Value extent);

}  // namespace layc::ir
