// What the author put between the tokens.
#pragma once

#include "frontend/syntax/token.hpp"

namespace layc::frontend {

struct Comment {
    std::string_view text;
    /// Line ends since the token or comment before it.
    int newlines = 0;
    /// A `//` comment right below one that follows code, and in its column.
    bool continues_remark = false;

    bool ends_line() const { return text.starts_with("//"); }
};

/// Everything between a token and the one before it.
struct Spacing {
    std::vector<Comment> comments;
    /// Line ends between the last comment, if any, and the token.
    int newlines = 0;

    bool has_newline() const;
    /// Whether it has comments that cannot be put on one line with both tokens.
    bool needs_lines() const;
};

/// One for each token. The comments point into the text.
std::vector<Spacing> read_spacings(std::string_view text, const Tokens& tokens);

}  // namespace layc::frontend
