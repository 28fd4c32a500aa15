#pragma once

#include "analysis/access_summary.hpp"
#include "analysis/local_arrays.hpp"
#include "passes/pipeline.hpp"

namespace layc::passes {

/// Gives local arrays a type of their own, if they can then store less than their declared one, whose layout is chosen.
///
/// Nothing outside the function sees them, so leaves that it never reads go, and integers that the type's request
/// leaves open are as narrow as their values allow, where that pays. Adds what it did to the declared type's reason.
void reduce_local_arrays(ir::Module& module, ir::Function& function, const analysis::LocalArrays& arrays,
                         const analysis::AccessSummary& traversals, const Options& options);

}  // namespace layc::passes
