#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Hands adjacent `f16` codes to their conversion as they lie in memory. GCC would otherwise widen them as it reads
/// them, and narrow them again to convert them, which takes longer than the rest of most loops.
bool read_halves(const ir::Module& module, ir::Function& function);

}  // namespace layc::passes
