#pragma once

#include <string>

#include "passes/layout_selection/search.hpp"

namespace layc::passes {

/// Why the type's layout won the search: a line for each group and each kind of storage that its request left open, and
/// what plainer layouts would cost.
std::string reasons_for(const ir::ArrayType& type, const analysis::AccessSummary& traversals,
                        const analysis::ListEstimates& lengths, const SearchResult& search, const Options& options);

}  // namespace layc::passes
