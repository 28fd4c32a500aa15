// What the iterations of a nest make together: sums, histograms, owned slots of variables, and pushed elements.
#pragma once

#include "passes/distribute/nest_plan.hpp"

namespace layc::passes::distribute {

/// Gives each rank its own part of them before the nest, and joins the parts after it.
class SharedResults {
public:
    SharedResults(ir::Module& module, const RankArrays& arrays, const NestPlan& plan, ir::Builder& before,
                  ir::Op& nest);

    /// Totals go into arrays by new parallel nests, which are left to distribute.
    void join(ir::Builder& after);

private:
    ir::StorageId new_partial(ir::Builder& builder, analysis::Place place, ir::Opcode combine);
    void join_variables(ir::Builder& builder);
    void join_array(ir::Builder& builder, analysis::Place place, ir::Opcode combine);

    ir::Module& module_;
    const RankArrays& arrays_;
    const NestPlan& plan_;
    std::map<analysis::Place, ir::StorageId> partials_;
    /// What the owned variables held before.
    std::map<ir::StorageId, ir::StorageId> earlier_;
};

}  // namespace layc::passes::distribute
