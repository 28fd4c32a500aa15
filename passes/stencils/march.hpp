#pragma once

#include "ir/builder.hpp"
#include "ir/machine.hpp"
#include "passes/stencils/stencil.hpp"

namespace layc::passes::stencils {

/// Writes a stencil as one parallel loop for a GPU, and says what it is like. The box must not be empty.
///
/// Each thread marches a few points along the slowest axis, and keeps their neighbours in registers. Consecutive
/// threads fill a brick, or a box of rows, so that what they share lies in their multiprocessor's cache.
std::string march_on_threads(ir::Builder& builder, Stencil& stencil, const ir::Machine& machine);

}  // namespace layc::passes::stencils
