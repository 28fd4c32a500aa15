#pragma once

#include "ir/machine.hpp"
#include "ir/module.hpp"

namespace layc::passes {

/// Gives a vector loop that writes whole cache lines a version whose stores bypass the cache, which saves reading the
/// lines first, and which prefetches what it reads. Where that is slow, it prefetches the lines to be written instead.
///
/// A test before the loop picks that version where the lines are aligned and either the layout says `streaming`, or the
/// loops around it write more than the cache holds and read none of that memory. Afterwards only Writes of whole,
/// aligned registers are `streaming`, and a Fence stands between them and any other thread.
void stream_stores(const ir::Module& module, ir::Function& function, const ir::Machine& machine);

}  // namespace layc::passes
