#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace layc::migrate {

using Offset = std::uint32_t;

struct Token {
    std::string_view text;
    Offset begin = 0;
    /// The directive that it is part of, or -1.
    int directive = -1;

    Offset end() const { return begin + static_cast<Offset>(text.size()); }
    bool is_name() const;
};

struct Directive {
    std::string_view word;
    /// Its tokens, from the `#` to one past the last.
    int first = 0;
    int last = 0;
    /// From the `#` to just after the line's ending.
    Offset begin = 0;
    Offset end = 0;
};

/// The text between an `#if`, `#elif` or `#else` and the next directive of its group.
struct Branch {
    int directive = 0;
    int parent = -1;
    /// The branch before it in its group, or -1.
    int previous = -1;
    Offset begin = 0;
    Offset end = 0;
};

struct Macro {
    std::string_view name;
    bool takes_arguments = false;
    bool is_variadic = false;
    std::vector<std::string_view> parameters;
    int directive = 0;
    /// The first token of its replacement, which runs to the end of the directive.
    int body = 0;
};

/// A C file as it is written, before preprocessing and so with every branch. It refers to the text.
struct Outline {
    std::vector<Token> tokens;
    std::vector<Directive> directives;
    std::vector<Branch> branches;
    std::vector<Macro> macros;

    Outline() = default;
    explicit Outline(std::string_view text);

    int size() const { return static_cast<int>(tokens.size()); }
    /// The text of a token, or nothing if there is none with that index.
    std::string_view word(int token) const { return token >= 0 && token < size() ? tokens[token].text : ""; }
    /// The first token that begins at or after the offset.
    int token_from(Offset offset) const;
    /// The bracket that closes the one at this token, or -1.
    int closer(int token) const;
    /// The innermost branch around an offset, or -1.
    int branch_at(Offset offset) const;
    /// The branches around an offset, outermost first.
    std::vector<int> path_to(Offset offset) const;
    const Macro* macro_at(int token) const;
    /// The `;` that ends the declaration in which this token lies outside all brackets, or -1.
    int semicolon_after(int token) const;
    /// The first token of that declaration.
    int declaration_start(int token) const;
};

}  // namespace layc::migrate
