#pragma once

#include <optional>
#include <vector>

#include "ir/function.hpp"

namespace layc::analysis {

/// If every value that the For carries is only accumulated into, in an order that is free, the operation that combines
/// the partial results of each.
std::optional<std::vector<ir::Opcode>> find_reductions(const ir::Function& function, const ir::Op& loop);

}  // namespace layc::analysis
