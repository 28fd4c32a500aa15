#include "frontend/check/places.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/constants.hpp"

namespace layc::frontend {
namespace {

using typed::Expression;
using Kind = Expression::Kind;

void spell(const Expression& expression, const typed::Function& function, int moment, std::string& text) {
    if (expression.kind == Kind::Variable) {
        text += index_step(expression.index);
        if (function.variables[expression.index].is_mutable) text += fmt::format("@{}", moment);
    } else if (expression.kind == Kind::Constant) {
        text += expression.type.is_scalar() ? fmt::format("{}", bits_of(expression.constant))
                                            : fmt::format("{}", static_cast<const void*>(expression.constant.get()));
    } else if (expression.has_effects || expression.kind == Kind::Call || expression.kind == Kind::Record) {
        text += fmt::format("?{}:{}", expression.mark.line, expression.mark.column);
    } else {
        text += fmt::format("({} {} {} {}", static_cast<int>(expression.kind), static_cast<int>(expression.operation),
                            name_of(expression.type.data.scalar), expression.index);
        for (const Expression& operand : expression.operands) spell(operand, function, moment, text += ' ');
        text += ')';
    }
}

}  // namespace

const Expression* root_of(const Expression& expression) {
    const Expression* part = &expression;
    while (part->kind == Kind::Member || part->kind == Kind::Index) part = &part->operands[0];
    return part->kind == Kind::Variable ? part : nullptr;
}

const Expression* first_variable(const Expression& expression) {
    if (expression.kind == Kind::Variable) return &expression;
    for (const Expression& operand : expression.operands) {
        if (const Expression* found = first_variable(operand)) return found;
    }
    return nullptr;
}

bool Place::overlaps(const Place& other) const {
    const auto [mine, theirs] = std::ranges::mismatch(steps, other.steps);
    return variable == other.variable && (mine == steps.end() || theirs == other.steps.end());
}

std::string index_step(int variable) { return fmt::format("v{}", variable); }

Place place_of(const Expression& expression, const typed::Function& function, int moment) {
    if (expression.kind == Kind::Variable) return {expression.index};
    Place place = place_of(expression.operands[0], function, moment);
    if (expression.kind == Kind::Member) place.steps.push_back(fmt::format(".{}", expression.index));
    for (std::size_t at = 1; at < expression.operands.size(); ++at) {
        spell(expression.operands[at], function, moment, place.steps.emplace_back());
    }
    return place;
}

}  // namespace layc::frontend
