#pragma once

#include <functional>
#include <string>

namespace layc::driver {

/// Draws a bar on stderr while a large file is read, and erases it once the fraction is 1. It is empty unless
/// stderr is a terminal.
std::function<void(const std::string& path, double fraction)> progress_bar();

}  // namespace layc::driver
