#pragma once

#include "passes/stencils/stencil.hpp"

namespace layc::passes::stencils {

/// Takes from buffers what would otherwise be computed once for each offset along the row, such as a flux or a decoded
/// value, and every neighbour in the row that is not simply the next in memory. Nothing is regrouped, so bits stay.
///
/// A buffer's row is dense and has its borders filled in. Shifting a vector is then one unaligned load from the nearest
/// cache, whatever the layout and the boundary.
void stage_columns(Stencil& stencil);

}  // namespace layc::passes::stencils
