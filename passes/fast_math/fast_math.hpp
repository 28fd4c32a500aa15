#pragma once

#include "ir/machine.hpp"
#include "ir/module.hpp"

namespace layc::passes {

/// Uses the freedom of `fast` arithmetic: regroups products, replaces divisions and roots, and fuses multiplications
/// into sums. Other operations are left alone.
///
/// It runs after vectorization, when it can see which factors are the same in every lane. What it makes redundant or
/// invariant is left for clean-up and hoisting.
void apply_fast_math(ir::Module& module, ir::Function& function, const ir::Machine& machine);

}  // namespace layc::passes
