#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Adds a remark at each access of a vector loop whose lanes are not side by side in memory, saying why they are not.
void warn_of_gathers(ir::Module& module, const ir::Function& function, const ir::Op& loop);

}  // namespace layc::passes
