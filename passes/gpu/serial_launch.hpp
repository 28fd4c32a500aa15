#pragma once

#include "ir/builder.hpp"

namespace layc::passes::gpu {

/// Moves the operations from `first` to before `end` into a launch of one thread.
///
/// The values that later code needs come back in an array, and so does which of its exits the thread took.
void launch_serially(ir::Module& module, ir::Function& function, ir::Region& region, ir::Builder::Position first,
                     ir::Builder::Position end);

}  // namespace layc::passes::gpu
