#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Makes one strided access of 32-bit words out of those of 8 or 16 bits that lie side by side in every lane, such as
/// `a[4 * i]` to `a[4 * i + 3]`. Shifts then part or join them, and far fewer lanes have to be moved.
void join_narrow_accesses(const ir::Module& module, ir::Function& function);

}  // namespace layc::passes
