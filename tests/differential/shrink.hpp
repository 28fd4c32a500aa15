#pragma once

#include <functional>
#include <string>

namespace layc::differential {

/// Takes out lines and blocks, last first, for as long as the program still fails.
std::string shrink(const std::string& source, const std::function<bool(const std::string&)>& still_fails);

}  // namespace layc::differential
