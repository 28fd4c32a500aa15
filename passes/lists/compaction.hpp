#pragma once

#include "passes/lists/arenas.hpp"

namespace layc::passes::lists {

/// After loops that lengthen lists, rebuilds each arena that has grown by a share of its array's size, so the time is
/// in proportion to the pushes. Runs are then in the order of their elements.
///
/// They keep no spare slots if the lists have become longer. Otherwise they are being emptied and filled again, and
/// keep enough for that.
void add_compactions(ir::Module& module, ir::Function& function, const Arenas& arenas, bool is_on_gpu);

}  // namespace layc::passes::lists
