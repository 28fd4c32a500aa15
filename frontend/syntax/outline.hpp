// A file's syntax with every token in it, for tools that must give the text back.
#pragma once

#include "frontend/syntax/token.hpp"

namespace antlr4 {
class ParserRuleContext;
}

namespace layc::frontend {

/// A run of tokens. Those that are in none of its parts are its own: names, keywords, brackets and other marks.
struct Phrase {
    enum class Kind {
        File,
        /// A declaration or statement. The braces of its blocks are its own.
        Item,
        /// A field, parameter or argument.
        Entry,
        Type,
        Qualifier,
        LayoutLine,
        LayoutOption,
        Path,
        /// The operator alone.
        Assignment,
        /// A literal, name, call, member or index.
        Operand,
        Parenthesized,
        Unary,
        Binary,
        Conditional,
    };

    Kind kind = Kind::File;
    /// Positions of tokens.
    std::size_t first = 0;
    std::size_t last = 0;
    std::vector<Phrase> parts;
};

struct Outline {
    Tokens tokens;
    /// Its last token is the End.
    Phrase file;
};

/// The parse tree is that of a file without errors.
Outline outline_of(const antlr4::ParserRuleContext& tree, Tokens tokens);

}  // namespace layc::frontend
