#include "formats/text.hpp"

#include <algorithm>

#include "support/utf8.hpp"

namespace layc::formats {
namespace {

/// The length of the first character if it is well-formed UTF-8 and leaves a mark on the screen; otherwise zero.
std::size_t visible_length(std::string_view text) {
    const auto [code, size] = first_character(text);
    const bool spacing = (code >= 0x2000 && code <= 0x200f) || (code >= 0x2028 && code <= 0x206f) || code == 0xfeff;
    return code < ' ' || (code > '~' && code <= 0xa0) || code > 0xffff || spacing ? 0 : size;
}

}  // namespace

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    }
    return lower;
}

std::string shown(std::string_view text) {
    constexpr std::size_t longest = 60;
    constexpr std::string_view hexadecimal = "0123456789abcdef";
    std::string result = "'";
    while (!text.empty() && result.size() <= longest) {
        const std::size_t length = visible_length(text);
        const auto byte = static_cast<unsigned char>(text.front());
        result += text.substr(0, length);
        if (length == 0) result += {'\\', 'x', hexadecimal[byte / 16], hexadecimal[byte % 16]};
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return result + (text.empty() ? "'" : "...'");
}

std::string listed(const std::vector<std::string>& names) {
    const std::size_t count = std::min<std::size_t>(names.size(), 80);
    std::string result = names.empty() ? "none" : "";
    for (std::size_t index = 0; index < count; ++index) result += (index == 0 ? "" : ", ") + shown(names[index]);
    if (count < names.size()) result += " and " + std::to_string(names.size() - count) + " more";
    return result;
}

std::string counted(std::uint64_t count, std::string_view noun) {
    return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

}  // namespace layc::formats
