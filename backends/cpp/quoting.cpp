#include "backends/cpp/quoting.hpp"

#include <fmt/core.h>

#include <sstream>

namespace layc::cpp {
namespace {

/// The characters U+202A to U+202E and U+2066 to U+2069 make an editor show text in another order than it is read in.
bool starts_with_reordering(std::string_view text) {
    const std::string_view start = text.substr(0, 3);
    return (start >= "\xe2\x80\xaa" && start <= "\xe2\x80\xae") || (start >= "\xe2\x81\xa6" && start <= "\xe2\x81\xa9");
}

}  // namespace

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

std::string doc_comment(std::string_view text, std::string_view indent) {
    std::string result;
    std::istringstream lines{std::string(text)};
    for (std::string line; std::getline(lines, line);) {
        std::string safe = line.starts_with(' ') ? "///" : "/// ";
        for (std::size_t index = 0; index < line.size(); ++index) {
            const auto byte = static_cast<unsigned char>(line[index]);
            const bool reorders = starts_with_reordering(std::string_view(line).substr(index));
            safe += byte < ' ' || byte == 0x7f || reorders ? ' ' : line[index];
            if (reorders) index += 2;
        }
        safe.erase(safe.find_last_not_of(' ') + 1);
        // A backslash at the end, or its trigraph, would join the next line to the comment.
        if (safe.ends_with('\\') || safe.ends_with("?\?/")) safe += " //";
        result.append(indent).append(safe) += '\n';
    }
    return result;
}

}  // namespace layc::cpp
