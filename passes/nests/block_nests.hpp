#pragma once

#include "ir/machine.hpp"
#include "ir/module.hpp"

namespace layc::passes {

/// Gives nests of three loops a version that is blocked for registers and caches, where they hold a contraction.
///
/// A copy of the nest is freed of its index checks and reordered until the contraction shows: a sequential loop is sunk
/// inwards, a block of steps at a time if it is the outermost, and the statements around the contraction get loops of
/// their own. If none shows, the copy is dropped. The nest as written still runs for small sizes, and to report errors.
bool block_nests(ir::Module& module, ir::Function& function, const ir::Machine& machine);

}  // namespace layc::passes
