#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Gives each row that a stencil's loop walks along a pointer from before the loop, and all of them one opaque offset.
/// With more rows than registers, a C++ compiler or LLVM would otherwise advance each pointer in memory.
bool hoist_rows(const ir::Module& module, ir::Function& function);

}  // namespace layc::passes
