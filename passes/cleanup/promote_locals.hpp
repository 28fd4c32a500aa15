#pragma once

#include "ir/module.hpp"
#include "passes/cleanup/stage.hpp"

namespace layc::passes {

/// Turns locals that are only indexed by constants into SSA values.
///
/// The front end and the vectorizer both write plain variables and leave merging to this. Locals that the iterations
/// of a parallel loop share stay in memory until races are checked, and those that threads share stay for good.
/// Returns whether there were any.
bool promote_locals(const ir::Module& module, ir::Function& function, Stage stage);

}  // namespace layc::passes
