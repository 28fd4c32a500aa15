#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Moves vectors of 8-bit and 16-bit integers into 32-bit lanes, so that back ends need only two lane widths.
///
/// Afterwards a vector Load or Store of such a leaf has i32 or u32 lanes, by the leaf's signedness, and one of a bool
/// leaf has u32 lanes of 0 or 1. A Store keeps only the low bits. Arithmetic must be legal already.
void widen_narrow_lanes(ir::Module& module, ir::Function& function);

}  // namespace layc::passes
