#pragma once

#include "analysis/races.hpp"
#include "support/diagnostics.hpp"

namespace layc::passes {

/// Puts a race into words: both accesses, the loop, and the way out.
void report_race(const ir::Module& module, const ir::Function& function, const ir::Op& loop, const analysis::Race& race,
                 Diagnostics& diagnostics);

}  // namespace layc::passes
