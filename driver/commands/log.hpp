#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace layc::driver {

/// As it is, for diagnostics and reports whose form is fixed.
void write_to_stderr(const std::string& text);

/// Logs each step that it is told of to stderr, with the time since the one before.
std::function<void(std::string_view step)> step_log();

}  // namespace layc::driver
