#pragma once

#include "passes/lists/arenas.hpp"

namespace layc::passes::lists {

/// Replaces each Take, since a GPU thread cannot make an arena grow.
///
/// A loop takes from room that the host has set aside, and an iteration that finds none gives up. The host then puts
/// back what the loop changed, sets aside more, and runs it again. The room stays with the arena, so that is rare.
void grow_from_host(ir::Module& module, ir::Function& function, const Arenas& arenas);

}  // namespace layc::passes::lists
