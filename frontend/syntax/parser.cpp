#include "frontend/syntax/parser.hpp"

#include <fmt/core.h>
#include <grammar/LayLexer.h>
#include <mutex>

#include "frontend/limits.hpp"
#include "frontend/syntax/screening.hpp"
#include "frontend/syntax/syntax_errors.hpp"
#include "frontend/syntax/tree_builder.hpp"
#include "support/utf8.hpp"

namespace layc::frontend {
namespace {

using layc_grammar::LayLexer;
using layc_grammar::LayParser;
using Wanted = SyntaxError::Wanted;

/// Thrown through the parser when there is no point in going on.
struct GiveUp {};

Token::Kind kind_of(std::size_t type, const std::string& text) {
    static const std::set<std::string_view> reserved{"array",    "as",     "assert", "break",  "const", "continue",
                                                     "else",     "extern", "false",  "fn",     "for",   "if",
                                                     "import",   "in",     "kernel", "layout", "let",   "mut",
                                                     "parallel", "record", "return", "true",   "var",   "while"};
    switch (type) {
        case LayLexer::NUMBER: return Token::Kind::Number;
        case LayLexer::STRING: return Token::Kind::String;
        case LayLexer::OPEN_STRING: return Token::Kind::OpenString;
        case LayLexer::OPEN_COMMENT: return Token::Kind::OpenComment;
        case LayLexer::STRAY: return Token::Kind::Stray;
        case antlr4::Token::EOF: return Token::Kind::End;
        default: break;
    }
    if (reserved.contains(text)) return Token::Kind::Reserved;
    return text[0] == '_' || std::isalpha(static_cast<unsigned char>(text[0])) != 0 ? Token::Kind::Name
                                                                                    : Token::Kind::Symbol;
}

void append_doc(std::string& doc, std::string_view line) {
    line.remove_prefix(line.starts_with("/// ") ? 4 : 3);
    doc += doc.empty() ? "" : "\n";
    doc += line;
}

/// Reads every token, both as ANTLR's and as ours.
std::vector<std::unique_ptr<antlr4::Token>> read_tokens(LayLexer& lexer, std::uint32_t file, Tokens& tokens) {
    std::vector<std::unique_ptr<antlr4::Token>> originals;
    std::string doc;
    while (tokens.empty() || (tokens.back().kind != Token::Kind::End && tokens.size() <= limits::file_tokens)) {
        std::unique_ptr<antlr4::Token> token = lexer.nextToken();
        const bool is_end = token->getType() == antlr4::Token::EOF;
        std::string text = is_end ? "" : token->getText();
        const Location location{
            file, static_cast<std::uint32_t>(token->getLine()),
            static_cast<std::uint32_t>(token->getCharPositionInLine() + 1),
            is_end ? 1 : static_cast<std::uint32_t>(token->getStopIndex() + 1 - token->getStartIndex())};
        const bool starts_line = tokens.empty() || tokens.back().location.line != location.line;
        if (token->getType() == LayLexer::DOC_COMMENT) {
            if (starts_line && !text.starts_with("////")) append_doc(doc, text);
            continue;
        }
        const Token::Kind kind = kind_of(token->getType(), text);
        tokens.push_back({kind, std::move(text), location, starts_line, std::exchange(doc, {})});
        originals.push_back(std::move(token));
    }
    return originals;
}

/// Reports in our own words, and goes on at the next statement or declaration. The one that failed keeps its
/// `exception`, which tells the tree builder to leave it alone.
class Recovery : public antlr4::ANTLRErrorStrategy {
public:
    Recovery(const Tokens& tokens, Diagnostics& diagnostics) : tokens_(tokens), reporter_(tokens, diagnostics) {}

    const Tokens& tokens() const { return tokens_; }

    void reset(antlr4::Parser*) override {}
    void reportMatch(antlr4::Parser*) override {}
    bool inErrorRecoveryMode(antlr4::Parser*) override { return false; }

    /// Keeps the loops over statements and declarations going at a token that starts neither.
    void sync(antlr4::Parser* parser) override {
        const std::size_t rule = parser->getContext()->getRuleIndex();
        if (rule != LayParser::RuleBlock && rule != LayParser::RuleFile) return;
        for (;;) {
            const std::size_t at = position(parser);
            const bool is_file = rule == LayParser::RuleFile;
            if (tokens_[at].kind == Token::Kind::End) return;
            if (!is_file && reporter_.ends_every_block(at)) fail(parser, {at, at - 1, Wanted::Symbols, {"}"}});
            if (parser->isExpectedToken(parser->getCurrentToken()->getType())) return;
            report({at, at, is_file ? Wanted::Declaration : Wanted::Statement});
            const std::size_t next = is_file ? reporter_.next_declaration(at, at) : reporter_.next_statement(at, at);
            skipped.emplace_back(at, next);
            parser->getTokenStream()->seek(next);
        }
    }

    antlr4::Token* recoverInline(antlr4::Parser* parser) override {
        const SyntaxError error = describe(parser, position(parser));
        const Token& found = tokens_[error.at];
        const bool only_lacks_semicolon =
            error.symbols == std::set<std::string>{";"} && (found.is("}") || (found.starts_line && !found.is("{")));
        if (!only_lacks_semicolon || found.kind > Token::Kind::End) fail(parser, error);
        report(error);
        return parser->getTokenStream()->get(error.at - 1);
    }

    void reportError(antlr4::Parser* parser, const antlr4::RecognitionException& exception) override {
        if (failed_at_) return;
        failed_at_ = exception.getOffendingToken()->getTokenIndex();
        report(describe(parser, *failed_at_));
    }

    void recover(antlr4::Parser* parser, std::exception_ptr exception) override {
        const antlr4::ParserRuleContext* context = parser->getContext();
        const std::size_t start = context->start->getTokenIndex();
        std::size_t next = 0;
        if (context->getRuleIndex() == LayParser::RuleDeclaration) {
            next = reporter_.next_declaration(start, *failed_at_);
        } else if (context->getRuleIndex() == LayParser::RuleStatement && !reporter_.ends_every_block(*failed_at_)) {
            next = reporter_.next_statement(start, *failed_at_);
        } else if (context->parent == nullptr) {
            throw GiveUp{};
        } else {
            std::rethrow_exception(exception);
        }
        failed_at_.reset();
        parser->getTokenStream()->seek(next);
    }

    /// Stretches of tokens that are in no statement or declaration.
    std::vector<TokenRange> skipped;

private:
    static std::size_t position(antlr4::Parser* parser) { return parser->getCurrentToken()->getTokenIndex(); }

    void report(const SyntaxError& error) {
        reporter_.report(error);
        if (reporter_.count() >= limits::syntax_errors) throw GiveUp{};
    }

    [[noreturn]] void fail(antlr4::Parser* parser, const SyntaxError& error) {
        failed_at_ = error.at;
        report(error);
        throw antlr4::InputMismatchException(parser);
    }

    static std::size_t construct_start(antlr4::ParserRuleContext* context) {
        while (context->parent != nullptr && context->getRuleIndex() != LayParser::RuleStatement &&
               context->getRuleIndex() != LayParser::RuleDeclaration) {
            context = static_cast<antlr4::ParserRuleContext*>(context->parent);
        }
        return context->start->getTokenIndex();
    }

    SyntaxError describe(antlr4::Parser* parser, std::size_t at) const {
        SyntaxError error{at, construct_start(parser->getContext())};
        const std::size_t rule = parser->getContext()->getRuleIndex();
        if (at != position(parser)) {
            // A choice that looks past a comma, `else` or the like failed there.
            const bool holds_values = rule == LayParser::RuleExpressions || rule == LayParser::RuleArguments ||
                                      rule == LayParser::RuleArgument || rule == LayParser::RuleExpression;
            error.wanted = rule == LayParser::RuleIfStatement ? Wanted::Symbols
                           : holds_values                     ? Wanted::Value
                           : rule == LayParser::RuleType      ? Wanted::Type
                                                              : Wanted::Name;
            if (error.wanted == Wanted::Symbols) error.symbols = {"{"};
            return error;
        }
        const antlr4::misc::IntervalSet expected = parser->getExpectedTokens();
        const auto expects = [&](std::size_t type) { return expected.contains(type); };
        for (const auto type : expected.toList()) {
            const std::string quoted(type < 0 ? "''" : parser->getVocabulary().getLiteralName(type));
            if (!quoted.empty()) error.symbols.insert(quoted.substr(1, quoted.size() - 2));
        }
        if (expects(LayLexer::NUMBER)) {
            error.wanted = rule == LayParser::RuleBlock ? Wanted::Symbols : Wanted::Value;
        } else if (expects(LayLexer::NAME)) {
            error.wanted = rule == LayParser::RuleType ? Wanted::Type : Wanted::Name;
        } else if (expects(LayLexer::STRING)) {
            error.wanted = Wanted::String;
        }
        if (error.wanted != Wanted::Symbols) error.symbols.clear();
        return error;
    }

    const Tokens& tokens_;
    SyntaxReporter reporter_;
    /// Set while an error travels up to its statement or declaration.
    std::optional<std::size_t> failed_at_;
};

/// Where the text that follows these bytes of a source begins.
void start_after(std::string_view before, LayLexer& lexer) {
    lexer.setLine(1 + std::ranges::count(before, '\n'));
    lexer.setCharPositionInLine(character_count(before.substr(before.rfind('\n') + 1)));
}

/// Gives what `read(parser, builder, recovery)` makes of the text, unless it is past reading.
template <class Result, class Read>
std::optional<Result> parse(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics, const Read& read,
                            std::optional<Stretch> part = {}) {
    const std::string& whole = sources.text(file);
    if (!screen_text(whole, file, diagnostics)) return std::nullopt;
    const std::string text = part ? whole.substr(part->begin, part->end - part->begin) + ";" : whole;
    // All of ANTLR's lexers and parsers add to the same tables, which its own locks do not fully guard.
    static std::mutex tables;
    const std::scoped_lock lock(tables);
    antlr4::ANTLRInputStream input(text.data(), text.size());
    LayLexer lexer(&input);
    if (part) start_after(std::string_view(whole).substr(0, part->begin), lexer);
    Tokens tokens;
    antlr4::ListTokenSource source(read_tokens(lexer, file, tokens));
    if (tokens.back().kind != Token::Kind::End) {
        diagnostics.error(tokens.back().location,
                          fmt::format("this file is too large: the limit is {} tokens", limits::file_tokens));
        return std::nullopt;
    }
    if (!screen_nesting(tokens, diagnostics)) return std::nullopt;

    antlr4::CommonTokenStream stream(&source);
    stream.fill();
    LayParser parser(&stream);
    const auto recovery = std::make_shared<Recovery>(tokens, diagnostics);
    parser.removeErrorListeners();
    parser.setErrorHandler(recovery);
    parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(antlr4::atn::PredictionMode::SLL);
    try {
        return read(parser, TreeBuilder(tokens, diagnostics), *recovery);
    } catch (const GiveUp&) {
        return std::nullopt;
    }
}

ast::File parse_as_file(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics,
                        std::optional<Stretch> part) {
    const auto read = [](LayParser& parser, TreeBuilder builder, const Recovery& recovery) {
        LayParser::FileContext* tree = parser.file();
        return builder.file(tree, recovery.skipped);
    };
    std::optional<ast::File> result = parse<ast::File>(sources, file, diagnostics, read, part);
    return result ? std::move(*result) : ast::File{.is_incomplete = true};
}

}  // namespace

ast::File parse_file(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics) {
    return parse_as_file(sources, file, diagnostics, std::nullopt);
}

ast::File parse_declarations(const Sources& sources, Stretch stretch, Diagnostics& diagnostics) {
    return parse_as_file(sources, stretch.file, diagnostics, stretch);
}

ast::Statement parse_statement(const Sources& sources, Stretch stretch, Diagnostics& diagnostics) {
    const auto read = [](LayParser& parser, TreeBuilder builder, const Recovery&) {
        return builder.statement(parser.statement());
    };
    return parse<ast::Statement>(sources, stretch.file, diagnostics, read, stretch).value_or(ast::Statement{});
}

std::optional<Outline> parse_outline(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics) {
    const std::size_t errors = diagnostics.error_count();
    const auto read = [&](LayParser& parser, TreeBuilder builder, const Recovery& recovery) {
        LayParser::FileContext* tree = parser.file();
        // The builder finds the errors that the grammar lets through.
        builder.file(tree, recovery.skipped);
        if (diagnostics.error_count() > errors) throw GiveUp{};
        return outline_of(*tree, recovery.tokens());
    };
    return parse<Outline>(sources, file, diagnostics, read);
}

std::optional<ast::Layout> parse_layout(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics) {
    return parse<ast::Layout>(sources, file, diagnostics, [](LayParser& parser, TreeBuilder builder, const Recovery&) {
        auto* tree = parser.layoutArgument();
        return builder.layout(tree->name(), tree->layoutOption(), tree->layoutLines());
    });
}

std::optional<ast::Binding> parse_definition(const Sources& sources, std::uint32_t file, Diagnostics& diagnostics) {
    return parse<ast::Binding>(sources, file, diagnostics, [](LayParser& parser, TreeBuilder builder, const Recovery&) {
        auto* tree = parser.definitionArgument();
        return builder.binding(tree->name(), nullptr, tree->expression());
    });
}

}  // namespace layc::frontend
