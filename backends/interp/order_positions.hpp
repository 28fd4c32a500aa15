#pragma once

#include <optional>
#include <vector>

#include "ir/module.hpp"

namespace layc::interp {

/// Where an array with this layout and these extents has each element, with the last index fastest. Nothing if a
/// user's order stops at a run error. The module gives the functions of such an order.
std::optional<std::vector<std::int64_t>> order_positions(const ir::Module& module, const ir::Layout& layout,
                                                         const std::vector<std::int64_t>& extents);

}  // namespace layc::interp
