#pragma once

#include "ir/distribution.hpp"
#include "passes/distribute/axis_needs.hpp"
#include "passes/distribute/distribute.hpp"

namespace layc::passes::distribute {

/// Describes an array type to the runtime, and adds the functions that this needs.
ir::RankKind add_kind(ir::Module& module, int array_type, AxisNeeds& needs, const RankOptions& options);

}  // namespace layc::passes::distribute
