#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Makes the loop that walks along memory the innermost one.
///
/// A loop with independent iterations moves inside the loops that it holds. What one iteration kept in variables then
/// lies in a short array, for a strip of iterations at a time, so a recurrence down the columns of a matrix becomes
/// vector work along its rows. Where arrays want different loops innermost, as in a transposition, the nest is cut
/// into blocks that fit the cache.
bool interchange_loops(ir::Module& module, ir::Function& function);

}  // namespace layc::passes
