#pragma once

#include <string>

#include "ir/module.hpp"

namespace layc::ir {

/// For people and tests; nothing reads it back.
std::string to_string(const Module& module, const Function& function);
std::string to_string(const Module& module);

/// As the source spells it: `Bodies`, or `f32[,]`.
std::string type_name(const std::vector<Record>& records, const ArrayType& type);

}  // namespace layc::ir
