#pragma once

#include <string>

#include "ir/module.hpp"

namespace layc::cpp {

/// Of the function that add_accessors makes for a leaf of a named array type.
std::string accessor_name(const ir::Module& module, std::size_t array_type, std::size_t leaf);

}  // namespace layc::cpp
