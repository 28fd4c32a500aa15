#pragma once

#include "ir/function.hpp"

namespace layc::analysis {

/// Whether the integer is known to be a multiple of `factor`, which it can be only for a power of two.
bool is_multiple_of(const ir::Function& function, ir::Value value, std::int64_t factor);

}  // namespace layc::analysis
