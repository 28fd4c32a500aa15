#pragma once

#include <functional>
#include <memory>
#include <string>

#include "backends/executable.hpp"

namespace layc::driver {

/// Gives a function of a library by its name, and keeps the library loaded.
using FunctionFinder = std::function<void*(const char* name)>;

/// Builds C++ that defines `lay_find_function` with the compiler that $CXX names, and loads it.
FunctionFinder build_library(const std::string& source);
/// The same where those are Entry functions.
std::unique_ptr<Executable> load_shared_library(const std::string& source);

}  // namespace layc::driver
