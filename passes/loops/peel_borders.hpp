#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Runs the few iterations at the ends of an innermost loop apart from the rest, where that settles some arithmetic.
///
/// Between them `(i + 1) % n` and `min(i + 1, n - 1)` are just `i + 1`, and `i > 0` is true, so that neighbours are
/// contiguous and need no mask. The width of the borders is a guess, which a test before the loop confirms; if it is
/// wrong the borders take every iteration. For an index that moves in larger steps they are computed. Short loops may
/// be inside. Returns whether anything changed.
bool peel_borders(const ir::Module& module, ir::Function& function);

}  // namespace layc::passes
