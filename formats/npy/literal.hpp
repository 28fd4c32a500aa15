// The Python literals that a .npy header is written in.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace layc::formats {

struct Literal {
    /// A `Word` is True, False or None. A `Sequence` is a tuple or a list.
    enum class Kind : std::uint8_t { String, Integer, Word, Sequence, Dictionary };

    Kind kind = Kind::Word;
    std::string text;
    std::int64_t integer = 0;
    /// A dictionary's keys and values alternate.
    std::vector<Literal> items;
};

/// Nothing unless the text is one literal, with no negative number in it.
std::optional<Literal> parse_literal(std::string_view text);

}  // namespace layc::formats
