#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Inlines the functions of each `order(...)`, and says whether there were any.
///
/// They may hold any control flow, so unlike the other orders they must go through the vectorizer. Afterwards an
/// access to such an array has the position for its last index and zero for the others, and an Allocate has the size
/// after its extents. The functions' checks are left out, since they passed for every index at allocation.
bool apply_user_orders(const ir::Module& module, ir::Function& function);

}  // namespace layc::passes
