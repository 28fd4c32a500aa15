// All inline, since formats/ links no other component.
#pragma once

#include <algorithm>
#include <bit>
#include <string_view>

namespace layc {

struct Character {
    char32_t code = 0;
    /// In bytes. Zero if it is null, malformed, overlong, a surrogate or beyond Unicode.
    std::size_t size = 0;
};

/// The text is not empty.
inline Character first_character(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    const auto size = static_cast<std::size_t>(std::countl_one(lead));
    if (size == 0) return {lead, lead == 0 ? 0U : 1U};
    if (size == 1 || size > 4 || size > text.size()) return {};
    char32_t code = lead & (0x7fU >> size);
    for (const unsigned char byte : text.substr(1, size - 1)) {
        if ((byte & 0xc0) != 0x80) return {};
        code = code << 6 | (byte & 0x3f);
    }
    constexpr char32_t least[] = {0x80, 0x800, 0x10000};
    if (code < least[size - 2] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) return {};
    return {code, size};
}

inline bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }

inline std::size_t character_count(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

}  // namespace layc
