#pragma once

#include "migrate/rewrite/accesses.hpp"

namespace layc::migrate {

/// Deals with text that no parse understood: macros that nothing expands, pragmas, and branches that do not compile
/// here, as when their header is missing. It rewrites plain accesses token by token, and refuses anything else that
/// may concern the array. `made` are the edits of expressions.
void rewrite_leftovers(Workshop& workshop, const std::vector<Edit>& made);

}  // namespace layc::migrate
