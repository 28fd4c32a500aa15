#pragma once

#include "ir/module.hpp"
#include "passes/cleanup/stage.hpp"

namespace layc::passes {

/// Folds constants and control, merges equal values and loads, and makes selects of small branches, in one walk.
/// Constants move to the start of the function. Returns whether another walk could find more.
/// `is_left` is what structure_exits gives.
bool simplify(const ir::Module& module, ir::Function& function, Stage stage, const std::vector<bool>& is_left);

}  // namespace layc::passes
