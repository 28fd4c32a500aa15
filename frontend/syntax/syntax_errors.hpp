// What to say about a token that the grammar does not allow, and where to go on after it.
#pragma once

#include <set>

#include "frontend/syntax/token.hpp"
#include "support/diagnostics.hpp"

namespace layc::frontend {

/// The parser's state at a syntax error.
struct SyntaxError {
    enum class Wanted { Symbols, Name, Type, Value, String, Statement, Declaration };

    /// Positions of the token, and of the first token of its statement or declaration.
    std::size_t at = 0;
    std::size_t start = 0;
    Wanted wanted = Wanted::Symbols;
    /// The spellings that could have come, for Symbols. The end of the text is an empty one.
    std::set<std::string> symbols;
};

class SyntaxReporter {
public:
    SyntaxReporter(const Tokens& tokens, Diagnostics& diagnostics) : tokens_(tokens), diagnostics_(diagnostics) {}

    /// Says nothing about an error that follows from an earlier one.
    void report(const SyntaxError& error);
    int count() const { return count_; }

    /// Whether a block that meets this token must have lost its closing brace.
    bool ends_every_block(std::size_t at) const;
    /// Where parsing goes on after an error at `at` in the statement or declaration that begins at `start`.
    std::size_t next_statement(std::size_t start, std::size_t at);
    std::size_t next_declaration(std::size_t start, std::size_t at) const;

private:
    const Token& token(std::size_t at) const { return tokens_[std::min(at, tokens_.size() - 1)]; }
    bool starts_declaration(std::size_t at) const;
    bool report_bad_token(const SyntaxError& error);
    bool report_reserved_word(const SyntaxError& error);
    void report_expected(const SyntaxError& error);
    std::size_t open_bracket_before(std::size_t at) const;

    const Tokens& tokens_;
    Diagnostics& diagnostics_;
    int count_ = 0;
    bool skipped_to_end_ = false;
    std::set<std::string> misused_words_;
};

}  // namespace layc::frontend
