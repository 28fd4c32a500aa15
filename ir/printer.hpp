#pragma once

#include <string>

#include "ir/module.hpp"

namespace layc::ir {

/// For people and tests; nothing reads it back.
std::string to_string(const Module& module, const Function& function);
std::string to_string(const Module& module);

}  // namespace layc::ir
