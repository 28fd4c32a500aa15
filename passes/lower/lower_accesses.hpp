#pragma once

#include "ir/machine.hpp"
#include "ir/module.hpp"

namespace layc::passes {

/// Turns loads and stores into addresses. This is the one place where a layout becomes code.
///
/// The shape of the indices and the layout together pick a plain or strided access, or a gather. Extents and blocks
/// stay logical, so that they can still be merged and moved out of loops. Where short blocks break a vector into runs
/// of Op::lanes, the Read or Write steps from run to run, and only interleave_accesses can finish it.
void lower_accesses(const ir::Module& module, ir::Function& function, const ir::Machine& machine);

}  // namespace layc::passes
