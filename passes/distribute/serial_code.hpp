// Code outside parallel loops, which every rank runs with the same result.
#pragma once

#include "passes/distribute/requests.hpp"
#include "support/diagnostics.hpp"

namespace layc::passes::distribute {

/// Takes one operation, or a loop that holds no parallel one and replaces no array.
///
/// The owner of an element stores it, or loads it for all. A loop that does more than store works on a gathered copy.
void replicate_statement(const ir::Module& module, ir::Function& function, const RankArrays& arrays, ir::Region& region,
                         ir::Builder::Position statement, Diagnostics& diagnostics);

}  // namespace layc::passes::distribute
