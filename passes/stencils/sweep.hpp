#pragma once

#include "ir/builder.hpp"
#include "ir/machine.hpp"
#include "passes/stencils/stencil.hpp"

namespace layc::passes::stencils {

/// Writes the loops of a stencil for a processor with vectors, and says what they are like. The box must not be empty.
///
/// Threads take blocks. Within one the sweep marches along the slowest axis, and the block is so narrow that the planes
/// within the stencil's reach stay in the second cache.
std::string sweep_in_blocks(ir::Builder& builder, Stencil& stencil, const ir::Machine& machine);

}  // namespace layc::passes::stencils
