// Tokens as plain values, so that only the parser and the tree builder need ANTLR's headers.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "support/source.hpp"

namespace layc::frontend {

struct Token {
    enum class Kind { Name, Reserved, Number, String, Symbol, End, OpenString, OpenComment, Stray };

    Kind kind = Kind::End;
    std::string text;
    Location location;
    bool starts_line = false;
    /// The `///` lines above it, without their slashes.
    std::string doc;

    bool is(std::string_view spelling) const { return text == spelling; }
    bool is_any(std::initializer_list<std::string_view> spellings) const {
        return std::find(spellings.begin(), spellings.end(), text) != spellings.end();
    }
};

/// The last is an End.
using Tokens = std::vector<Token>;

}  // namespace layc::frontend
