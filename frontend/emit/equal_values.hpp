#pragma once

#include "ir/function.hpp"

namespace layc::frontend {

/// Whether both are the same arithmetic on the same values. It looks only so many operations deep.
bool are_certainly_equal(const ir::Function& function, ir::Value a, ir::Value b, int depth = 8);

}  // namespace layc::frontend
