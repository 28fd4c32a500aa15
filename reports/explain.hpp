#pragma once

#include <string>

#include "ir/module.hpp"

namespace layc::reports {

/// What `layc explain` prints for a compiled module: a `layout` for each named array type, which `--layouts` accepts,
/// with reasons, sizes and the fate of each loop as comments.
std::string explain(const ir::Module& module);
/// The part about one array type.
std::string explain_layout(const ir::Module& module, const ir::ArrayType& type);

}  // namespace layc::reports
