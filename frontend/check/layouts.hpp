#pragma once

#include "frontend/check/declarations.hpp"

namespace layc::frontend {

/// Checks the `layout` of each array type, or what the command line puts in its place, and records what it requests.
void request_layouts(const Program& program, Declarations& declarations);

}  // namespace layc::frontend
