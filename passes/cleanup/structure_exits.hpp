#pragma once

#include "ir/function.hpp"

namespace layc::passes {

/// Turns `if c { leave } rest` into `if c { } else { rest }` where the rest runs to the end of the scope.
///
/// Most early returns and `continue`s then become plain branches, which can be selects, and need no mask of their own.
/// Returns for each label whether a Leave still names it.
std::vector<bool> structure_exits(ir::Function& function);

}  // namespace layc::passes
