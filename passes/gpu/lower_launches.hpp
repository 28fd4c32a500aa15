#pragma once

#include "ir/module.hpp"

namespace layc::passes::gpu {

/// Tells each access to memory in a Launch what its address is a multiple of, and moves the reads of arrays' shapes
/// out to the host, which has the descriptors. It follows `lower_accesses`.
void settle_addresses(ir::Function& function);

/// Makes a Device function of each Launch, and leaves a call of the runtime in its place.
void outline_launches(ir::Module& module, ir::Function& function);

}  // namespace layc::passes::gpu
