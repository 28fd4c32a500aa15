#pragma once

#include "ir/module.hpp"

namespace layc::passes::gpu {

/// Marks as parallel the ordinary loops that cannot fail and whose iterations each write only at their own index.
///
/// One thread of a GPU is very slow. Loops inside serial ones are left alone unless the host runs those anyway: a
/// launch for each round could cost more than it saves.
void find_independent_loops(ir::Function& function);

}  // namespace layc::passes::gpu
