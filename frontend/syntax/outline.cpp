#include "frontend/syntax/outline.hpp"

#include <grammar/LayParser.h>

#include <optional>

namespace layc::frontend {
namespace {

using layc_grammar::LayParser;

Phrase::Kind expression_phrase(const antlr4::ParserRuleContext* tree) {
    using enum Phrase::Kind;
    if (dynamic_cast<const LayParser::BinaryContext*>(tree) != nullptr) return Binary;
    if (dynamic_cast<const LayParser::UnaryContext*>(tree) != nullptr) return Unary;
    if (dynamic_cast<const LayParser::ConditionalContext*>(tree) != nullptr) return Conditional;
    return dynamic_cast<const LayParser::ParenthesizedContext*>(tree) != nullptr ? Parenthesized : Operand;
}

/// None for a rule whose tokens belong to the phrase around it.
std::optional<Phrase::Kind> phrase_kind(const antlr4::ParserRuleContext* tree) {
    using enum Phrase::Kind;
    switch (tree->getRuleIndex()) {
        case LayParser::RuleDeclaration:
        case LayParser::RuleStatement: return Item;
        case LayParser::RuleField:
        case LayParser::RuleParameter:
        case LayParser::RuleArgument: return Entry;
        case LayParser::RuleType: return Type;
        case LayParser::RuleQualifier: return Qualifier;
        case LayParser::RuleLayoutLine: return LayoutLine;
        case LayParser::RuleLayoutOption: return LayoutOption;
        case LayParser::RulePath: return Path;
        case LayParser::RuleAssignment: return Assignment;
        case LayParser::RuleExpression: return expression_phrase(tree);
        default: return std::nullopt;
    }
}

void add_parts(const antlr4::ParserRuleContext& tree, Phrase& whole) {
    for (const auto* child : tree.children) {
        const auto* rule = dynamic_cast<const antlr4::ParserRuleContext*>(child);
        if (rule == nullptr) continue;
        const std::optional<Phrase::Kind> kind = phrase_kind(rule);
        if (kind) whole.parts.push_back({*kind, rule->start->getTokenIndex(), rule->stop->getTokenIndex()});
        add_parts(*rule, kind ? whole.parts.back() : whole);
    }
}

}  // namespace

Outline outline_of(const antlr4::ParserRuleContext& tree, Tokens tokens) {
    Phrase file{.last = tokens.size() - 1};
    add_parts(tree, file);
    return {std::move(tokens), std::move(file)};
}

}  // namespace layc::frontend
