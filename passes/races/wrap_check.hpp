#pragma once

#include "analysis/ownership.hpp"
#include "ir/builder.hpp"

namespace layc::passes {

/// Makes it a run error that the operation wrapped.
///
/// The check holds one operand between bounds made from the other, the steadier one, so that range analysis can drop it
/// or move it out of a loop as it does a bounds check.
void check_no_wrap(ir::Builder& builder, const analysis::NoWrap& assumption);

}  // namespace layc::passes
