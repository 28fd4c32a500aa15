#pragma once

#include <string>
#include <vector>

#include "analysis/access_summary.hpp"

namespace layc::passes {

/// For each list of a type that has its layout, lines on what its request left open: the lengths that were expected,
/// why it has its inline slots and why they are split or whole, and the memory that this comes to.
std::vector<std::string> reasons_for_lists(const ir::ArrayType& type, const analysis::AccessSummary& traversals,
                                           const analysis::ListEstimates& lengths);

}  // namespace layc::passes
