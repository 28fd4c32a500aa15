#pragma once

#include <memory>
#include <string>

#include "backends/executable.hpp"

namespace layc::driver {

/// Builds C++ that defines `lay_find_function` with the compiler that $CXX names, and loads it.
std::unique_ptr<Executable> load_shared_library(const std::string& source);

}  // namespace layc::driver
