#pragma once

#include <string>
#include <string_view>

#include "ir/module.hpp"

namespace layc::cpp {

/// For a function that the header adds: the name, kept apart from those of the kernels' functions.
std::string helper_name(const ir::Module& module, std::string name);

/// Of a function that add_accessors makes for a leaf of a named array type. A real leaf has an `address`. Any other has
/// `get` and `set`, and if a store may refuse a value `try`, which fails as that would and stores nothing.
/// A list's length has `get`, `shorten` and on the host `grow`; its array there has `compact` under leaf 0, and at rank
/// 1 `truncate`. A user's order has two under leaf 0: `size`, and `check`, which takes a bit for each position and the
/// extents.
std::string accessor_name(const ir::Module& module, std::string_view verb, std::size_t array_type, std::size_t leaf);

}  // namespace layc::cpp
