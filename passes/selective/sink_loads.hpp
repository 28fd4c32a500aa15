#pragma once

#include "ir/function.hpp"

namespace layc::passes {

/// Moves loads and arithmetic into the one side of a branch that uses them.
///
/// After `let event = events[i]` a leaf is then read only by the iterations that get as far as needing it.
void sink_loads(ir::Region& region);

}  // namespace layc::passes
