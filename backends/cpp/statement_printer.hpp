// Turns the regions and values of memory IR into the blocks and variables of C++, in any dialect.
#pragma once

#include <span>
#include <string>
#include <unordered_set>

#include "backends/cpp/dialect.hpp"
#include "ir/module.hpp"

namespace layc::cpp {

/// The lines between a function's braces, indented one level. `parameters` are what its arguments are called there,
/// and no variable gets a name in `taken`.
std::string print_statements(const ir::Module& module, const ir::Function& function, const Dialect& dialect,
                             std::span<const Expression> parameters, const std::unordered_set<std::string>& taken);

/// A line `// file:line`, without its ending; nothing if the location is nowhere.
std::string source_comment(const ir::Module& module, Location location);

}  // namespace layc::cpp
