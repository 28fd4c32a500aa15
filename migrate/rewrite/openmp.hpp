#pragma once

#include "migrate/rewrite/accesses.hpp"

namespace layc::migrate {

/// Lists the columns in OpenMP's clauses where they must be, and refuses clauses that copy or move the array.
void rewrite_pragmas(Workshop& workshop);

}  // namespace layc::migrate
