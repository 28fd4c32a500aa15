// Any scalar as the i64 that has its Bits, for memory that holds scalars of several types.
#pragma once

#include "ir/builder.hpp"

namespace layc::ir {

Value to_word(Builder& builder, Value value);
Value from_word(Builder& builder, Value word, Scalar scalar);

}  // namespace layc::ir
