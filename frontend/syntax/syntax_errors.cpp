#include "frontend/syntax/syntax_errors.hpp"

#include <fmt/core.h>

#include <utility>

#include "frontend/syntax/habits.hpp"

namespace layc::frontend {
namespace {

using Kind = Token::Kind;
using Wanted = SyntaxError::Wanted;

std::string describe(const Token& token) {
    if (token.kind == Kind::End) return "the end of the text";
    if (token.kind == Kind::String) return "a string";
    return fmt::format("'{}'", token.text.substr(0, 40));
}

std::string describe_wanted(const SyntaxError& error) {
    switch (error.wanted) {
        case Wanted::Name: return "a name";
        case Wanted::Type: return "a type";
        case Wanted::Value: return "a value";
        case Wanted::String: return "a string in double quotes";
        case Wanted::Statement: return "a statement";
        case Wanted::Declaration: return "a declaration (const, record, enum, array, layout, fn, kernel or import)";
        case Wanted::Symbols: break;
    }
    // Much else could continue an expression, but what ends it is the likely omission.
    for (const char* ending : {";", ")", "]", "{", "}"}) {
        if (!error.symbols.contains(ending)) continue;
        const bool is_list = error.symbols.contains(",") && *ending != ';' && *ending != '{';
        return fmt::format("{}'{}'", is_list ? "',' or " : "", ending);
    }
    if (error.symbols.contains("")) return "nothing more";
    std::string text;
    for (const std::string& symbol : error.symbols) text += fmt::format("{}'{}'", text.empty() ? "" : " or ", symbol);
    return text;
}

/// What comes along when text is copied from a paper or a web page.
constexpr std::pair<std::string_view, std::string_view> lookalikes[] = {
    {"\u00a0", "this is a no-break space: replace it with a blank"},
    {"\u200b", "this is an invisible zero-width space: delete it"},
    {"\ufeff", "this is an invisible byte-order mark: delete it"},
    {"\u2212", "this is not the ASCII minus sign: write '-'"},
    {"\u2013", "this is a dash: write '-'"},
    {"\u201c", "this is a curly quote: write '\"'"},
    {"\u201d", "this is a curly quote: write '\"'"},
    {"\u00d7", "multiplication is written '*'"},
    {"\u00b7", "multiplication is written '*'"},
    {"\u00b2", "a square is written 'x * x'"},
    {"\u03c0", "this constant is written 'pi'"},
};

std::string describe_stray(const Token& token, const Token& next) {
    if (token.is("#") && next.is("include")) return "another file is brought in with 'import \"file.lay\";'";
    if (token.is("#") && next.is("define")) return "a constant is declared as 'const name = value;'";
    if (token.is("#")) return "a comment starts with '//', not with '#'";
    if (token.is("'")) return "a string is written in double quotes";
    for (const auto& [character, advice] : lookalikes) {
        if (token.is(character)) return std::string(advice);
    }
    const auto first = static_cast<unsigned char>(token.text[0]);
    if (first < ' ' || first == 0x7f) return fmt::format("unexpected control character 0x{:02x}", first);
    if (first < 0x80) return fmt::format("unexpected character '{}'", token.text);
    return fmt::format("unexpected character '{}': outside comments and strings, Lay is written in ASCII", token.text);
}

bool starts_statement(const Token& token) {
    return token.is_any({"let", "var", "if", "while", "for", "parallel", "return", "break", "continue", "assert"});
}

}  // namespace

void SyntaxReporter::report(const SyntaxError& error) {
    ++count_;
    if (token(error.at).kind == Kind::End && skipped_to_end_) return;
    if (report_bad_token(error)) return;
    if (const auto message = explain_habit(tokens_, error)) {
        diagnostics_.error(token(error.at).location, *message);
    } else if (!report_reserved_word(error)) {
        report_expected(error);
    }
}

bool SyntaxReporter::report_bad_token(const SyntaxError& error) {
    const Token& bad = token(error.at);
    if (bad.kind == Kind::OpenString) {
        diagnostics_.error(bad.location, "this string is unterminated: its line has no closing '\"'");
    } else if (bad.kind == Kind::OpenComment) {
        diagnostics_.error(bad.location, "this comment is unterminated: no '*/' closes it");
    } else if (bad.kind == Kind::Stray) {
        diagnostics_.error(bad.location, describe_stray(bad, token(error.at + 1)));
    } else {
        return false;
    }
    return true;
}

bool SyntaxReporter::report_reserved_word(const SyntaxError& error) {
    const Token& word = token(error.at);
    if (misused_words_.contains(word.text) && !starts_declaration(error.at)) return true;
    if (error.at > 0 && misused_words_.contains(token(error.at - 1).text) && error.at - 1 == error.start) return true;
    const bool could_be_name = error.wanted == Wanted::Name || token(error.at + 1).is(":") ||
                               (error.wanted == Wanted::Value && !word.starts_line && !starts_statement(word));
    if (word.kind != Kind::Reserved || !could_be_name || starts_declaration(error.at)) return false;
    misused_words_.insert(word.text);
    diagnostics_.error(word.location, fmt::format("'{}' is a reserved word, so it cannot be a name", word.text))
        .help(fmt::format("choose another name, such as '{}_'", word.text));
    return true;
}

std::size_t SyntaxReporter::open_bracket_before(std::size_t at) const {
    for (int depth = 0; at-- > 0;) {
        if (tokens_[at].is_any({")", "]", "}"})) ++depth;
        if (tokens_[at].is_any({"(", "[", "{"}) && depth-- == 0) return at;
    }
    return tokens_.size() - 1;
}

void SyntaxReporter::report_expected(const SyntaxError& error) {
    const Token& found = token(error.at);
    const std::string wanted = describe_wanted(error);
    Location location = found.location;
    const bool is_cut_short = found.starts_line || found.kind == Kind::End || wanted == "';'";
    if (is_cut_short && error.at > error.start) {
        location = token(error.at - 1).location;
        location.column += std::exchange(location.length, 1);
    }
    Diagnostic& diagnostic = diagnostics_.error(
        location, wanted == "';'" ? fmt::format("expected ';' after {}", describe(token(error.at - 1)))
                                  : fmt::format("expected {}, found {}", wanted, describe(found)));
    if (wanted.ends_with("')'") || wanted.ends_with("']'") || wanted.ends_with("'}'")) {
        const Token& opening = token(open_bracket_before(error.at));
        if (opening.kind != Kind::End)
            diagnostic.note(opening.location, fmt::format("to close this '{}'", opening.text));
    }
    if (wanted == "'{'" && token(error.start).is_any({"if", "while", "for", "parallel"})) {
        diagnostic.help("a body is always in braces, even if it is one statement");
    }
}

bool SyntaxReporter::starts_declaration(std::size_t at) const {
    const Token& word = token(at);
    const Token& next = token(at + 1);
    if (word.is("fast")) return next.is("kernel");
    if (word.is("import")) return next.kind == Kind::String;
    if (word.is("enum")) return next.kind == Kind::Name && token(at + 2).is("{");
    return word.is_any({"const", "record", "extern", "array", "layout", "fn", "kernel"}) && next.kind == Kind::Name &&
           token(at + 2).kind != Kind::Number;
}

bool SyntaxReporter::ends_every_block(std::size_t at) const {
    const Token& word = token(at);
    return word.kind == Kind::End || (starts_declaration(at) && (!word.is("const") || word.location.column == 1));
}

std::size_t SyntaxReporter::next_statement(std::size_t start, std::size_t at) {
    // The header of a C loop has semicolons of its own.
    bool is_in_header = token(at).is("(") && at > 0 && token(at - 1).is("for");
    // These take the rest of their line with them, perhaps with its semicolon.
    const bool ends_at_line = token(at).kind == Kind::OpenString || token(at).is("#");
    int depth = 0;
    for (std::size_t next = at;; ++next) {
        const Token& current = token(next);
        if (current.kind == Kind::End || (next > start && ends_every_block(next))) {
            skipped_to_end_ = current.kind == Kind::End;
            return next;
        }
        if (depth == 0 && next > start && current.starts_line &&
            (starts_statement(current) || (ends_at_line && next > at))) {
            return next;
        }
        if (current.is("{")) ++depth, is_in_header = false;
        if (current.is("}") && depth-- == 0) return next;
        if (depth > 0) continue;
        if (current.is("}") && !token(next + 1).is_any({"else", "elif", ";", ",", ")"})) return next + 1;
        if (current.is(";") && !is_in_header && !token(next + 1).is("else")) return next + 1;
    }
}

std::size_t SyntaxReporter::next_declaration(std::size_t start, std::size_t at) const {
    std::size_t next = std::max(at, start + 1);
    while (!ends_every_block(next)) ++next;
    return std::min(next, tokens_.size() - 1);
}

}  // namespace layc::frontend
