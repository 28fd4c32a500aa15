#pragma once

#include <string>
#include <string_view>

namespace layc::fuzz {

/// Each target defines this. It tells whether the input was valid; a fault is a crash or an exception.
bool accepts(std::string_view input);

/// The path of a file with this ending and these bytes, which lasts until the next such call.
std::string scratch_file(std::string_view ending, std::string_view bytes);

/// Throws unless the promise holds.
void require(bool holds, const char* promise);

}  // namespace layc::fuzz
