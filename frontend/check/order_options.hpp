// The words of a layout that give its order.
#pragma once

#include "frontend/check/declarations.hpp"

namespace layc::frontend {

/// The words come as they were written, and are at least one. Nothing after an error. The functions of a user's order
/// become fragments of the module.
std::optional<ir::Order> read_order(const std::vector<const ast::LayoutOption*>& words, const ir::ArrayType& array,
                                    Declarations& declarations);

}  // namespace layc::frontend
