#include "formats/text.hpp"

#include <algorithm>

namespace layc::formats {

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
    for (const char c : text.substr(0, longest)) {
        const auto byte = static_cast<unsigned char>(c);
        if (byte >= ' ' && byte <= '~') {
            result += c;
        } else {
            result += {'\\', 'x', hexadecimal[byte / 16], hexadecimal[byte % 16]};
        }
    }
    return result + (text.size() > longest ? "...'" : "'");
}

std::string listed(const std::vector<std::string>& names) {
    const std::size_t count = std::min<std::size_t>(names.size(), 80);
    std::string result;
    for (std::size_t index = 0; index < count; ++index) result += (index == 0 ? "" : ", ") + shown(names[index]);
    if (count < names.size()) result += " and " + std::to_string(names.size() - count) + " more";
    return result;
}

std::string counted(std::uint64_t count, std::string_view noun) {
    return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

}  // namespace layc::formats
