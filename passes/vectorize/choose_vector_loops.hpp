#pragma once

#include "ir/module.hpp"
#include "passes/pipeline.hpp"

namespace layc::passes {

/// Picks, by cost, which loop of each nest runs on lanes and on how many, sets Op::lanes, and says why in remarks.
///
/// It comes before threads are placed because chunks must hold whole vectors.
void choose_vector_loops(ir::Module& module, ir::Function& function, const Options& options);

/// For one loop that has changed since, and those inside it, with no remark.
void choose_lanes_again(ir::Module& module, ir::Function& function, const Options& options, ir::Op& loop);

}  // namespace layc::passes
