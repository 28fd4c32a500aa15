// What is asked of a user's order before an array is used.
#pragma once

#include "ir/builder.hpp"

namespace layc::ir {

/// Of an array with one bit for each position.
int seen_positions_type(Module& module);

/// A run error unless the order gives each index a position of its own below `size`. `seen` is zeros, and has room
/// for that many positions.
void check_user_order(Builder& builder, const Order& order, const std::string& array_name, const Values& extents,
                      Value size, StorageId seen);

/// Follows each Allocate of an array that has a user's order with that check.
void check_user_orders(Module& module, Function& function);

}  // namespace layc::ir
