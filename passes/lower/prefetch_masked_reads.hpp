#pragma once

#include "ir/machine.hpp"
#include "ir/module.hpp"

namespace layc::passes {

/// Prefetches the very address of each masked read in a loop.
///
/// AMD's processors learn nothing from masked reads, so a stream of them waits for every line. They do learn from
/// prefetches, and these fetch no line that a plain read would not.
void prefetch_masked_reads(const ir::Module& module, ir::Function& function, const ir::Machine& machine);

}  // namespace layc::passes
