// A sliced leaf has a short key beside it. Of two values with different keys, that with the lower key is the lower.
#pragma once

#include "ir/builder.hpp"

namespace layc::passes {

/// A u32 below 2^bits. NaN has the highest key, and both zeros have the same.
ir::Value slice_key(ir::Builder& builder, const ir::Leaf& leaf, int bits, ir::Value value);

/// What `comparison` gives if its operand `side` has this key. `exact` compares the whole values, and runs only where
/// the keys cannot decide.
ir::Value compare_by_key(ir::Builder& builder, const ir::Leaf& leaf, int bits, const ir::Op& comparison,
                         std::size_t side, ir::Value key, const std::function<ir::Value()>& exact);

}  // namespace layc::passes
