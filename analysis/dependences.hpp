#pragma once

#include "ir/module.hpp"

namespace layc::analysis {

/// Whether the accesses of an ordinary For let it run in lanes.
///
/// True only if no two different iterations, fewer than 2^32 apart, touch one place of a storage declared outside the
/// loop with at least one Store. Accumulates conflict with nothing. All that is assumed is that each access which runs
/// is in range. Carried values and other effects are the caller's to check.
bool accesses_allow_lockstep(const ir::Module& module, const ir::Function& function, const ir::Op& loop);

/// The same for iterations at any distance.
bool accesses_allow_any_order(const ir::Function& function, const ir::Op& loop);

}  // namespace layc::analysis
