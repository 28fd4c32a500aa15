#pragma once

#include <vector>

#include "ir/function.hpp"

namespace layc::passes {

/// For each value, by its index, how many loops will be around it once invariant arithmetic has been hoisted.
std::vector<int> loop_levels(const ir::Function& function);

}  // namespace layc::passes
