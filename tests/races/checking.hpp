#pragma once

#include <string>

namespace layc::tests {

/// The diagnostics for these statements, rendered, as the body of a kernel with the parameters and `fn`s that
/// checking.cpp declares. They start on line 1 of `test.lay`.
std::string diagnostics_for(const std::string& statements);

}  // namespace layc::tests
