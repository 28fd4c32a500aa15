#pragma once

#include "ir/module.hpp"
#include "passes/cleanup/stage.hpp"

namespace layc::passes {

/// Runs the passes of this folder until they stop finding much, so that other passes can write plain, wasteful IR.
void clean_up(const ir::Module& module, ir::Function& function, Stage stage);

}  // namespace layc::passes
