#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Reads at once a word that is put together from adjacent pieces, as the mask of several registers of flags is.
bool join_reads(const ir::Module& module, ir::Function& function);

}  // namespace layc::passes
