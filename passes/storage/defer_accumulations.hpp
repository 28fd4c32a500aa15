#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Lets accumulations into an encoded or sliced leaf gather in its declared type, and stores once, after their loop.
void defer_accumulations(ir::Module& module, ir::Function& function);

}  // namespace layc::passes
