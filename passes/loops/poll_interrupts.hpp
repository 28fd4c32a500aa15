// Lets another thread, or a signal handler, stop a running kernel.
#pragma once

#include <set>

#include "ir/module.hpp"

namespace layc::passes {

/// Where the source's own loops are. Whatever later passes make of them keeps these locations.
using LoopLocations = std::set<Location>;

/// Also takes these locations away from the loops that the compiler has written so far: they move lists or fill new
/// elements, and an array would not be valid if they stopped halfway.
LoopLocations find_interruptible_loops(ir::Module& module);

/// Makes each of these loops a run error once the word at `flag` is not zero.
///
/// It is read at the start of each chunk, and of each round of a `while` or an outer loop. An innermost `for` is cut
/// into long strips with a test between them, so its body stays as the other passes left it.
void poll_interrupts(const ir::Module& module, ir::Function& function, const LoopLocations& loops,
                     const std::uint64_t* flag);

}  // namespace layc::passes
