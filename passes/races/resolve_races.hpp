#pragma once

#include "ir/module.hpp"
#include "support/diagnostics.hpp"

namespace layc::passes {

/// Reports the races of every parallel loop, and leaves no Update.
///
/// An Update that some parallel loop around it accumulates becomes an Accumulate, whose limits are left to
/// defer_accumulations. Any other becomes a load, the operation, a check of the limits and a store. Where iterations
/// stay apart only as long as an index does not wrap, that is checked before the access.
void resolve_races(ir::Module& module, ir::Function& function, Diagnostics& diagnostics);

}  // namespace layc::passes
