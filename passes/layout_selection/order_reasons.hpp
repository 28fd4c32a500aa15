#pragma once

#include <string>

#include "passes/layout_selection/select_orders.hpp"

namespace layc::passes {

/// Lines that give an array type's signature, why it has its order, and the misses that the model expects of dense rows
/// and of that order. Empty if no loop moves through an array of this type, or if its rank is 1.
std::string reasons_for_order(const OrderSelection& selection, int type, const Options& options);

}  // namespace layc::passes
