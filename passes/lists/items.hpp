#pragma once

#include "passes/lists/arenas.hpp"

namespace layc::passes::lists {

/// Writes out where each item is, inline or in the arena, and how a list grows. A loop over a list becomes one loop for
/// each, so that neither asks for every item.
void lower_items(const ir::Module& module, ir::Function& function, const Arenas& arenas);

}  // namespace layc::passes::lists
