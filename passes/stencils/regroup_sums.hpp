#pragma once

#include "passes/stencils/stencil.hpp"

namespace layc::passes::stencils {

/// Rewrites sums over neighbours, of integers or under `fast`, so that they take fewer operations.
///
/// Terms with equal coefficients are added before they are multiplied. Those at one offset along the axis form a
/// partial sum, which is the same expression for all offsets where the stencil is symmetric, and otherwise at least
/// shares its loads. With `stages`, partial sums come from buffers.
void regroup_sums(Stencil& stencil, int axis, bool stages);

}  // namespace layc::passes::stencils
