#pragma once

#include "passes/distribute/axis_needs.hpp"

namespace layc::passes::distribute {

/// What the plan takes for granted about extents, as a condition built before the nest; Value::None if nothing.
ir::Value claims_hold(ir::Builder& builder, const NestPlan& plan, ir::Op& nest);

/// Makes the nest run on one box of this rank's iterations after another, in the indices of this rank's memory.
///
/// The source still sees global indices, and its checks global extents. A border is computed from the extents of the
/// rank's memory, which ends where the array does and nowhere else within reach. Later passes so find the stencil that
/// they would without MPI. Without `trusts_claims` no such thing is done. New nests may follow it.
void spread_nest(ir::Module& module, ir::Function& function, const RankArrays& arrays, AxisNeeds& needs,
                 const NestPlan& plan, bool trusts_claims, ir::Region& region, ir::Builder::Position nest);

}  // namespace layc::passes::distribute
