#pragma once

#include "ir/module.hpp"

namespace layc::passes {

/// Makes every access to an array one to what its memory holds, with the encoding and decoding written out.
///
/// An array type whose layout is not plain gets a twin whose leaves are the stored ones, and functions use only that.
/// So later passes and the interpreter all see the rounding and the checks, and none of them knows about storage.
void apply_storage(ir::Module& module);

}  // namespace layc::passes
