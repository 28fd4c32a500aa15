#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Lets accumulations into a limited, encoded or sliced leaf gather in its declared type. The totals are checked and
/// stored once, after their loop.
void defer_accumulations(ir::Module& module, ir::Function& function);

}  // namespace layc::passes
