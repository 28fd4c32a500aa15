#pragma once

#include "ir/function.hpp"
#include "passes/cleanup/stage.hpp"

namespace layc::passes {

/// Removes what no effect depends on: operations, merged and carried values, and locals that are never read.
///
/// This is also why copying an element reads only the leaves that are then used.
void remove_dead_code(ir::Function& function, Stage stage);

}  // namespace layc::passes
