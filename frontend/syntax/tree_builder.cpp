#include "frontend/syntax/tree_builder.hpp"

#include <fmt/core.h>

#include "frontend/limits.hpp"

namespace layc::frontend {
namespace {

using ExpressionKind = ast::Expression::Kind;
using StatementKind = ast::Statement::Kind;
using DeclarationKind = ast::Declaration::Kind;

TokenRange range_of(const antlr4::ParserRuleContext* tree) {
    return {tree->start->getTokenIndex(), tree->stop->getTokenIndex() + 1};
}

}  // namespace

Location TreeBuilder::span(const antlr4::ParserRuleContext* tree) const {
    Location whole = token(tree->start).location;
    const Location last = token(tree->stop).location;
    if (last.line == whole.line && last.column > whole.column) whole.length = last.column + last.length - whole.column;
    return whole;
}

ast::Name TreeBuilder::name(Parser::NameContext* tree) const {
    return {token(tree->start).text, token(tree->start).location};
}

std::vector<ast::Name> TreeBuilder::names(Parser::NamesContext* tree) const {
    std::vector<ast::Name> result;
    for (auto* one : tree->name()) result.push_back(name(one));
    return result;
}

std::vector<ast::Name> TreeBuilder::names_in(TokenRange range) const {
    std::vector<ast::Name> result;
    for (std::size_t at = range.first; at < range.second; ++at) {
        if (tokens_[at].kind == Token::Kind::Name) result.push_back({tokens_[at].text, tokens_[at].location});
    }
    return result;
}

std::string TreeBuilder::unescape(const Token& string) {
    std::string text;
    for (std::size_t at = 1; at + 1 < string.text.size(); ++at) {
        if (string.text[at] != '\\') {
            text += string.text[at];
            continue;
        }
        const char code = string.text[++at];
        if (code != 'n' && code != 't' && code != '"' && code != '\\') {
            diagnostics_.error(string.location, "this string has an unknown escape")
                .help(R"(the escapes are \n, \t, \" and \\)");
        }
        text += code == 'n' ? '\n' : code == 't' ? '\t' : code;
    }
    return text;
}

ast::Name TreeBuilder::string(antlr4::tree::TerminalNode* tree) {
    const Token& quoted = token(tree->getSymbol());
    return {unescape(quoted), quoted.location};
}

void TreeBuilder::add_invalid(TokenRange range, ast::File& file) const {
    file.declarations.push_back({.kind = DeclarationKind::Invalid, .names = names_in(range)});
    for (std::size_t at = range.first; at < range.second; ++at) {
        file.is_incomplete |= tokens_[at].kind == Token::Kind::OpenComment || tokens_[at].is_any({"import", "include"});
    }
}

ast::File TreeBuilder::file(Parser::FileContext* tree, const std::vector<TokenRange>& skipped) {
    ast::File result;
    for (const TokenRange& range : skipped) add_invalid(range, result);
    for (auto* item : tree->declaration()) {
        if (item->exception) {
            add_invalid(range_of(item), result);
        } else if (auto* imported = item->importDeclaration()) {
            result.imports.push_back(string(imported->STRING()));
        } else if (auto* laid = item->layoutDeclaration()) {
            result.layouts.push_back(layout(laid->name(), laid->layoutOption(), laid->layoutLines()));
        } else if (!token(item->start).is(";")) {
            result.declarations.push_back(declaration(item));
            result.declarations.back().doc = token(item->start).doc;
        }
    }
    return result;
}

ast::Declaration TreeBuilder::declaration(Parser::DeclarationContext* tree) {
    if (auto* constant = tree->constantDeclaration()) {
        return {.kind = DeclarationKind::Constant,
                .names = {name(constant->name())},
                .binding = binding(constant->name(), constant->type(), constant->expression())};
    }
    if (auto* record = tree->recordDeclaration()) {
        ast::Declaration result{.kind = DeclarationKind::Record, .names = {name(record->name())}};
        for (auto* field : record->field())
            result.members.push_back(stored_binding(field->name(), field->storedType()));
        return result;
    }
    if (auto* array = tree->arrayDeclaration()) {
        return {.kind = DeclarationKind::Array,
                .names = names(array->names()),
                .binding = stored_binding(array->names()->name(0), array->storedType())};
    }
    if (auto* choice = tree->enumDeclaration()) {
        return {.kind = DeclarationKind::Enum, .names = {name(choice->name())}, .cases = names(choice->names())};
    }
    if (auto* host = tree->externDeclaration()) {
        return {.kind = DeclarationKind::Extern,
                .names = {name(host->name())},
                .external = ast::External{string(host->STRING(0)), string(host->STRING(1)),
                                          expression(host->expression(0)), expression(host->expression(1))}};
    }
    return function(tree->functionDeclaration());
}

ast::Declaration TreeBuilder::function(Parser::FunctionDeclarationContext* tree) {
    ast::Declaration result{.kind = tree->kernel != nullptr ? DeclarationKind::Kernel : DeclarationKind::Function,
                            .names = {name(tree->name())},
                            .binding = binding(tree->name(), tree->type(), nullptr),
                            .body = block(tree->block()),
                            .end = token(tree->stop).location,
                            .is_fast = tree->fast != nullptr};
    for (auto* parameter : tree->parameter()) {
        result.members.push_back(binding(parameter->name(), parameter->type(), parameter->expression()));
        result.members.back().is_mut = parameter->mut != nullptr;
    }
    return result;
}

ast::Binding TreeBuilder::binding(Parser::NameContext* named, Parser::TypeContext* typed,
                                  Parser::ExpressionContext* value) {
    ast::Binding result{.name = name(named), .doc = token(named->start).doc};
    if (typed != nullptr) result.type = type(typed);
    if (value != nullptr) result.value = expression(value);
    return result;
}

ast::Binding TreeBuilder::stored_binding(Parser::NameContext* named, Parser::StoredTypeContext* tree) {
    using Kind = ast::Qualifier::Kind;
    ast::Binding result = binding(named, tree->type(), tree->expression());
    for (auto* qualifier : tree->qualifier()) {
        const Token& word = token(qualifier->word);
        const Kind kind = word.is("within")                   ? Kind::Within
                          : word.is("boundary")               ? Kind::Boundary
                          : token(qualifier->range).is("..=") ? Kind::Range
                                                              : Kind::ExclusiveRange;
        append(qualifier->expression(), result.qualifiers.emplace_back(ast::Qualifier{kind, span(qualifier)}).values);
        result.qualifiers.back().is_absolute = qualifier->absolute != nullptr;
        if (qualifier->name() != nullptr) result.qualifiers.back().names = {name(qualifier->name())};
        if (qualifier->names() != nullptr) result.qualifiers.back().names = names(qualifier->names());
        result.qualifiers.back().is_per_axis = qualifier->names() != nullptr;
    }
    return result;
}

ast::Type TreeBuilder::type(Parser::TypeContext* tree) {
    ast::Type result{.name = {token(tree->start).text, token(tree->start).location}, .location = span(tree)};
    if (tree->list != nullptr) result.item.push_back(type(tree->type()));
    if (auto* bound = tree->listBound(); bound != nullptr && bound->expression() != nullptr) {
        result.bound.push_back(expression(bound->expression()));
    } else if (bound != nullptr) {
        const Token& word = token(bound->start);
        result.bound.push_back(
            {.kind = bound->name() != nullptr ? ast::Expression::Kind::Name : ast::Expression::Kind::Number,
             .location = word.location,
             .mark = word.location,
             .text = word.text});
    }
    for (auto* brackets : tree->extents()) {
        ast::Type::Extents& extents = result.extents.emplace_back();
        extents.location = span(brackets);
        if (brackets->expressions() != nullptr) {
            append(brackets->expressions()->expression(), extents.values);
        } else {
            extents.rank = static_cast<int>(brackets->children.size()) - 1;
        }
    }
    return result;
}

ast::Layout TreeBuilder::layout(Parser::NameContext* array, const std::vector<Parser::LayoutOptionContext*>& options,
                                Parser::LayoutLinesContext* lines) {
    ast::Layout result{name(array), layout_options(options), lines != nullptr};
    if (lines == nullptr) return result;
    for (auto* line : lines->layoutLine()) {
        result.lines.push_back({.options = layout_options(line->layoutOption())});
        for (auto* one : line->path()) result.lines.back().paths.push_back(path(one));
    }
    return result;
}

std::vector<ast::LayoutOption> TreeBuilder::layout_options(const std::vector<Parser::LayoutOptionContext*>& trees) {
    std::vector<ast::LayoutOption> result;
    for (auto* option : trees) {
        result.push_back({name(option->name()), option->storage != nullptr});
        if (auto* arguments = option->expressions()) append(arguments->expression(), result.back().arguments);
    }
    return result;
}

ast::Path TreeBuilder::path(Parser::PathContext* tree) {
    ast::Path result{.location = span(tree)};
    for (auto* child : tree->children) {
        if (auto* field = dynamic_cast<Parser::NameContext*>(child)) {
            result.steps.push_back({name(field)});
        } else if (auto* indices = dynamic_cast<Parser::ExpressionsContext*>(child)) {
            for (auto* index : indices->expression()) result.steps.push_back({.index = expression(index)});
        }
    }
    return result;
}

ast::Block TreeBuilder::block(Parser::BlockContext* tree) {
    ast::Block result;
    for (auto* item : tree->statement()) {
        if (item->exception || !token(item->start).is(";")) result.push_back(statement(item));
    }
    return result;
}

ast::Statement TreeBuilder::statement(Parser::StatementContext* tree) {
    ast::Statement result{.location = token(tree->start).location};
    if (tree->exception) {
        result.names = names_in(range_of(tree));
    } else if (auto* variable = tree->variableStatement()) {
        result.kind = StatementKind::Variable;
        result.binding = binding(variable->name(), variable->type(), variable->expression());
        result.binding->is_mut = token(variable->word).is("var");
    } else if (auto* branch = tree->ifStatement()) {
        result.kind = StatementKind::If;
        append(branch->expression(), result.expressions);
        for (auto* body : branch->block()) result.blocks.push_back(block(body));
    } else if (auto* repeat = tree->whileStatement()) {
        result.kind = StatementKind::While;
        result.expressions.push_back(expression(repeat->expression()));
        result.blocks.push_back(block(repeat->block()));
    } else if (auto* loop = tree->forStatement()) {
        result.kind = StatementKind::For;
        result.is_parallel = loop->parallel != nullptr;
        for (auto* header : loop->forClause()) result.clauses.push_back(clause(header));
        result.blocks.push_back(block(loop->block()));
    } else if (auto* jump = tree->jumpStatement()) {
        result.kind = token(jump->word).is("break")      ? StatementKind::Break
                      : token(jump->word).is("continue") ? StatementKind::Continue
                                                         : StatementKind::Return;
        if (jump->expression() != nullptr) result.expressions.push_back(expression(jump->expression()));
    } else if (auto* assertion = tree->assertStatement()) {
        result.kind = StatementKind::Assert;
        result.expressions.push_back(expression(assertion->expression()));
        if (auto* message = assertion->STRING()) {
            result.expressions.push_back(
                {.kind = ExpressionKind::String, .text = unescape(token(message->getSymbol()))});
        }
    } else if (auto* nested = tree->block()) {
        result.kind = StatementKind::Nested;
        result.blocks.push_back(block(nested));
    } else {
        return expression_statement(tree->expressionStatement());
    }
    return result;
}

ast::Statement TreeBuilder::expression_statement(Parser::ExpressionStatementContext* tree) {
    ast::Statement result{.kind = StatementKind::Evaluate, .location = token(tree->start).location};
    append(tree->expression(), result.expressions);
    if (auto* assignment = tree->assignment()) {
        std::string_view spelling = token(assignment->start).text;
        if (spelling.ends_with('=')) spelling.remove_suffix(1);
        result.kind = StatementKind::Assign;
        result.location = span(assignment);
        result.operation = find_operation(spelling, 2);
    }
    return result;
}

ast::ForClause TreeBuilder::clause(Parser::ForClauseContext* tree) {
    const auto values = tree->expression();
    ast::ForClause result{.subject = expression(values[0])};
    if (tree->names() != nullptr) result.indices = names(tree->names());
    if (tree->name() != nullptr) result.variable = name(tree->name());
    if (values.size() > 1) result.end = expression(values[1]);
    if (values.size() > 2) result.step = expression(values[2]);
    result.is_inclusive = tree->range != nullptr && token(tree->range).is("..=");
    return result;
}

void TreeBuilder::append(const std::vector<Parser::ExpressionContext*>& trees, std::vector<ast::Expression>& list) {
    for (auto* tree : trees) list.push_back(expression(tree));
}

void TreeBuilder::append_arguments(Parser::ArgumentsContext* tree, std::vector<ast::Expression>& list) {
    for (auto* argument : tree->argument()) {
        list.push_back(expression(argument->expression()));
        if (argument->name() != nullptr) list.back().label = name(argument->name());
    }
}

ast::Expression TreeBuilder::expression(Parser::ExpressionContext* tree) {
    ast::Expression result{.location = span(tree), .mark = token(tree->start).location};
    if (depth_ >= limits::expression_depth) {
        throw LimitExceeded{result.mark, fmt::format("this expression is too long: the limit is {} operators in a row",
                                                     limits::expression_depth)};
    }
    ++depth_;
    fill_expression(tree, result);
    --depth_;
    return result;
}

void TreeBuilder::fill_binary(Parser::BinaryContext* tree, ast::Expression& result) {
    result.kind = ExpressionKind::Operator;
    result.mark = token(tree->op).location;
    result.operation = *find_operation(token(tree->op).text, 2);
    append(tree->expression(), result.operands);
    const ast::Expression& left = result.operands[0];
    const bool is_chained = is_comparison(result.operation) && is_comparison(left.operation) &&
                            dynamic_cast<Parser::BinaryContext*>(tree->expression(0)) != nullptr;
    if (!is_chained) return;
    if (left.kind != ExpressionKind::Invalid) {
        diagnostics_.error(result.mark, "comparisons do not chain").help("join two with '&&', as in 'a < b && b < c'");
    }
    result.kind = ExpressionKind::Invalid;
}

void TreeBuilder::fill_expression(Parser::ExpressionContext* tree, ast::Expression& result) {
    if (auto* named = dynamic_cast<Parser::NamedContext*>(tree)) {
        result.kind = named->arguments() != nullptr ? ExpressionKind::Call : ExpressionKind::Name;
        result.text = token(tree->start).text;
        if (named->arguments() != nullptr) append_arguments(named->arguments(), result.operands);
    } else if (auto* binary = dynamic_cast<Parser::BinaryContext*>(tree)) {
        fill_binary(binary, result);
    } else if (dynamic_cast<Parser::LiteralContext*>(tree) != nullptr) {
        const Token& literal = token(tree->start);
        result.kind = literal.kind == Token::Kind::Number   ? ExpressionKind::Number
                      : literal.kind == Token::Kind::String ? ExpressionKind::String
                                                            : ExpressionKind::Boolean;
        result.text = literal.kind == Token::Kind::String ? unescape(literal) : literal.text;
    } else if (auto* member = dynamic_cast<Parser::MemberContext*>(tree)) {
        result.kind = member->arguments() != nullptr ? ExpressionKind::MethodCall : ExpressionKind::Member;
        result.text = token(member->name()->start).text;
        result.mark = token(member->name()->start).location;
        result.operands.push_back(expression(member->expression()));
        if (member->arguments() != nullptr) append_arguments(member->arguments(), result.operands);
    } else if (auto* index = dynamic_cast<Parser::IndexContext*>(tree)) {
        ast::Expression array = expression(index->expression());
        result.kind = ExpressionKind::Index;
        if (array.kind == ExpressionKind::Index) {
            result.operands = std::move(array.operands);
        } else {
            result.operands.push_back(std::move(array));
        }
        append(index->expressions()->expression(), result.operands);
    } else if (auto* parenthesized = dynamic_cast<Parser::ParenthesizedContext*>(tree)) {
        result = expression(parenthesized->expression());
    } else if (auto* unary = dynamic_cast<Parser::UnaryContext*>(tree)) {
        result.kind = ExpressionKind::Operator;
        result.operation = *find_operation(token(unary->op).text, 1);
        result.operands.push_back(expression(unary->expression()));
    } else if (auto* conditional = dynamic_cast<Parser::ConditionalContext*>(tree)) {
        result.kind = ExpressionKind::Conditional;
        result.mark = token(conditional->op).location;
        append(conditional->expression(), result.operands);
    } else {
        result.kind = ExpressionKind::FixedArray;
        append(static_cast<Parser::FixedArrayContext*>(tree)->expressions()->expression(), result.operands);
    }
}

}  // namespace layc::frontend
