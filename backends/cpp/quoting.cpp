#include "backends/cpp/quoting.hpp"

#include <fmt/core.h>

namespace layc::cpp {

std::string escaped(std::string_view text) {
    std::string result;
    for (const char character : text) {
        const auto byte = static_cast<unsigned char>(character);
        const bool could_start_trigraph = character == '?' && result.ends_with('?');
        if (character == '\n') {
            result += "\\n";
        } else if (byte < ' ' || byte > '~') {
            // Unlike a hexadecimal escape, this one ends after three digits.
            result += fmt::format("\\{:03o}", byte);
        } else {
            if (character == '"' || character == '\\' || could_start_trigraph) result += '\\';
            result += character;
        }
    }
    return result;
}

}  // namespace layc::cpp
