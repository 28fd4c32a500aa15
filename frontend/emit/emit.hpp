// Typed functions to logical IR, with every call inlined and every record split into its leaves.
#pragma once

#include "frontend/workspace.hpp"
#include "ir/module.hpp"

namespace layc::frontend {

/// Adds the kernel and its function to the module, unless its signature has an error.
void emit_kernel(const typed::Function& kernel, ir::Module& module, Workspace& workspace);

/// Adds a `fn` from scalars to a scalar to the module's fragments, unless it is there.
void emit_fragment(const typed::Function& fragment, ir::Module& module, Workspace& workspace);

/// A function whose parameters are the Results of an expression that uses no variable.
ir::Function emit_expression(const typed::Expression& expression, const ir::Module& module, Workspace& workspace);

}  // namespace layc::frontend
