#pragma once

#include "ir/machine.hpp"
#include "ir/module.hpp"

namespace layc::passes {

/// Multiplies the factors of a fast product from the cheapest on: constants, then those that an outer loop fixes, and
/// scalars before vectors. A division by a cheap factor so becomes a multiplication, and inverse roots are estimated.
///
/// A product that would gain nothing keeps the order of the source, which may have been chosen to avoid an overflow.
void regroup_products(const ir::Module& module, ir::Function& function, const ir::Machine& machine);

}  // namespace layc::passes
