// ANTLR's parse tree to our own. Only parser.cpp includes this, because ANTLR's headers are slow to compile.
#pragma once

#include <grammar/LayParser.h>

#include "frontend/syntax/ast.hpp"
#include "frontend/syntax/token.hpp"
#include "support/diagnostics.hpp"

namespace layc::frontend {

/// The positions of a first token, and of the one after the last.
using TokenRange = std::pair<std::size_t, std::size_t>;

class TreeBuilder {
public:
    using Parser = layc_grammar::LayParser;

    TreeBuilder(const Tokens& tokens, Diagnostics& diagnostics) : tokens_(tokens), diagnostics_(diagnostics) {}

    ast::File file(Parser::FileContext* tree, const std::vector<TokenRange>& skipped);
    ast::Layout layout(Parser::NameContext* array, const std::vector<Parser::LayoutOptionContext*>& options,
                       Parser::LayoutLinesContext* lines);
    /// The type and the value may be null.
    ast::Binding binding(Parser::NameContext* named, Parser::TypeContext* typed, Parser::ExpressionContext* value);
    ast::Statement statement(Parser::StatementContext* tree);

private:
    const Token& token(const antlr4::Token* original) const { return tokens_[original->getTokenIndex()]; }
    Location span(const antlr4::ParserRuleContext* tree) const;
    ast::Name name(Parser::NameContext* tree) const;
    std::vector<ast::Name> names(Parser::NamesContext* tree) const;
    std::vector<ast::Name> names_in(TokenRange range) const;
    std::string unescape(const Token& string);
    ast::Name string(antlr4::tree::TerminalNode* tree);

    void add_invalid(TokenRange range, ast::File& file) const;
    ast::Declaration declaration(Parser::DeclarationContext* tree);
    ast::Declaration function(Parser::FunctionDeclarationContext* tree);
    ast::Binding stored_binding(Parser::NameContext* named, Parser::StoredTypeContext* tree);
    ast::Type type(Parser::TypeContext* tree);
    std::vector<ast::LayoutOption> layout_options(const std::vector<Parser::LayoutOptionContext*>& trees);
    ast::Path path(Parser::PathContext* tree);

    ast::Block block(Parser::BlockContext* tree);
    ast::Statement expression_statement(Parser::ExpressionStatementContext* tree);
    ast::ForClause clause(Parser::ForClauseContext* tree);

    ast::Expression expression(Parser::ExpressionContext* tree);
    void fill_expression(Parser::ExpressionContext* tree, ast::Expression& result);
    void fill_binary(Parser::BinaryContext* tree, ast::Expression& result);
    void append(const std::vector<Parser::ExpressionContext*>& trees, std::vector<ast::Expression>& list);
    void append_arguments(Parser::ArgumentsContext* tree, std::vector<ast::Expression>& list);

    const Tokens& tokens_;
    Diagnostics& diagnostics_;
    int depth_ = 0;
};

}  // namespace layc::frontend
