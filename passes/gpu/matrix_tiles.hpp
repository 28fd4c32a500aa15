#pragma once

#include "passes/nests/contraction.hpp"

namespace layc::passes::gpu {

/// The contraction that is all that this parallel loop does, if its cells write no common place.
std::optional<Contraction> find_tileable_contraction(const ir::Function& function, ir::Op& rows);

/// Gives each block a square of cells. Its threads load a few steps of both operands into shared memory, and each then
/// takes those steps for several cells, whose totals it keeps in registers.
void launch_matrix_tiles(ir::Module& module, ir::Builder& host, const Contraction& contraction);

}  // namespace layc::passes::gpu
