#pragma once

#include <map>
#include <string>

namespace layc::cpp {

/// The text of each of the runtime's headers, by its name from `lay/` on.
using RuntimeFiles = std::map<std::string, std::string>;

/// A generated header with the text of the runtime's headers in place of their #include lines. Their include guards
/// let it stand beside any other header of the same release.
std::string make_standalone(const std::string& header, const RuntimeFiles& runtime);

}  // namespace layc::cpp
