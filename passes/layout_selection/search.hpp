#pragma once

#include "analysis/access_summary.hpp"
#include "passes/pipeline.hpp"

namespace layc::passes {

struct PricedPlan {
    ir::LayoutPlan plan;
    /// In cycles, over all kernels.
    double cost = 0;
};

struct SearchResult {
    /// The choice, and then the others that were priced, the best first.
    std::vector<PricedPlan> ranking;
    /// Those that put all that the request leaves open into one group.
    std::vector<PricedPlan> uniform;
};

/// Prices a few promising layouts, and improves the best of them one change at a time. The work is bounded, and the
/// same on every run.
SearchResult search_layouts(const ir::Module& module, const ir::ArrayType& type,
                            const analysis::AccessSummary& traversals, const analysis::ListEstimates& lengths,
                            const Options& options);

/// A layout with other inline sizes, and with `whole` and `split` exchanged, for one list at a time and as far as the
/// request leaves these open.
std::vector<PricedPlan> list_variants(const ir::Module& module, const ir::ArrayType& type, const ir::LayoutPlan& plan,
                                      const analysis::AccessSummary& traversals, const analysis::ListEstimates& lengths,
                                      const Options& options);

}  // namespace layc::passes
