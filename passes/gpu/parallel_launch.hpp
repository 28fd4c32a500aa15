#pragma once

#include "ir/builder.hpp"

namespace layc::passes::gpu {

/// Replaces a loop that `is_spreadable` with a launch whose threads stride through its iterations, and with what the
/// host does before and after.
void launch_in_parallel(ir::Module& module, ir::Function& function, ir::Region& region, ir::Builder::Position loop);

}  // namespace layc::passes::gpu
