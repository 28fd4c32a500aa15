#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Turns lists into accesses to their inline slots and to arenas, which are ordinary arrays to all later passes.
///
/// It follows the storage pass, so items move as codes and are never rounded twice.
void lower_lists(ir::Module& module, ir::Function& function, bool is_for_gpu);

}  // namespace layc::passes
