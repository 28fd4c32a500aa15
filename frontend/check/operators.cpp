// Operators, and the built-in functions that are typed like them.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/checker.hpp"

namespace layc::frontend {
namespace {

using ir::Scalar;
using typed::Expression;
using typed::Type;

bool is_in(Domain domain, Scalar scalar) {
    switch (domain) {
        case Domain::Numbers: return scalar != Scalar::Bool;
        case Domain::Integers: return is_integer(scalar);
        case Domain::IntegersOrBools: return !is_float(scalar);
        case Domain::Floats: return is_float(scalar);
        case Domain::Bools: return scalar == Scalar::Bool;
        default: return true;
    }
}

std::string_view describe(Domain domain) {
    constexpr std::string_view words[] = {"numbers", "integers", "integers or bools", "floats", "bools", "scalars"};
    return words[static_cast<int>(domain)];
}

std::string_view advice(Operation operation, const Type& type) {
    if (!type.is_scalar()) return "only '+', '-', '*' and '/' work on records and fixed arrays";
    if (operation == Operation::BitXor) return "a power is written 'pow(x, y)', or 'x * x'";
    if (operation == Operation::Complement && type.data.scalar == Scalar::Bool) return "a bool is negated with '!'";
    if (info(operation).domain == Domain::Bools) return "compare it, as in 'x != 0'";
    return info(operation).domain == Domain::Floats ? "convert it with 'f64(...)'" : "convert it with 'i64(...)'";
}

}  // namespace

bool Checker::check_domain(Operation operation, const Type& type, Location location) {
    if (type.is_error()) return false;
    if (!check_numeric(info(operation).name, type, location)) return false;
    const Domain domain = info(operation).domain;
    const auto is_allowed = [&](Scalar scalar) { return is_in(domain, scalar); };
    const bool has_right_shape = type.is_scalar() || is_leafwise(operation);
    if (has_right_shape && type.kind == Type::Kind::Integer && domain == Domain::Floats) return true;
    if (has_right_shape && std::ranges::all_of(scalars_in(type.data), is_allowed)) return true;
    const std::string takes = fmt::format("'{}' takes {}", info(operation).name, describe(domain));
    if (has_right_shape && !type.is_scalar()) {
        error(location, fmt::format("{}, but {} holds a bool", takes, spell(type)));
    } else {
        error(location, fmt::format("{}, but this is {}", takes, spell(type)))
            .help(std::string(advice(operation, type)));
    }
    return false;
}

/// For a record or fixed array on one side and a scalar on the other.
Type Checker::leafwise_type(Operation operation, Expressions& operands, Location location) {
    Expression& whole = operands[operands[0].type.is_scalar() ? 1 : 0];
    Expression& scalar = operands[operands[0].type.is_scalar() ? 0 : 1];
    const std::string what = fmt::format("'{}' with {}", info(operation).name, spell(whole.type));
    if (whole.type.is_untyped()) {
        Type type = scalar.type.is_untyped() && whole.type.kind == Type::Kind::Real ? whole.type : scalar.type;
        type.data.extents = whole.type.data.extents;
        if (type.is_untyped()) {
            scalar = wrap(Expression::Kind::Spread, type, std::move(scalar));
            return type;
        }
        whole = coerce(std::move(whole), type, fmt::format("'{}' with {}", info(operation).name, spell(scalar.type)));
        if (whole.type.is_error()) return {};
    }
    scalar = spread(std::move(scalar), whole.type, what);
    return scalar.type.is_error() || !check_domain(operation, whole.type, location) ? Type{} : whole.type;
}

Expression Checker::apply(Operation operation, const ast::Expression& written) {
    Expressions operands;
    for (const ast::Expression& operand : written.operands) operands.push_back(value(operand));
    const bool is_equality = operation == Operation::Equal || operation == Operation::NotEqual;
    if (is_equality && (is_enum(operands[0].type) || is_enum(operands[1].type))) {
        if (unify(operands, written.mark, fmt::format("the operands of '{}'", info(operation).name)).is_error())
            return {};
        for (Expression& operand : operands) operand = case_number(std::move(operand));
    }
    bool is_valid = true;
    for (const Expression& operand : operands) {
        is_valid = is_valid && check_domain(operation, operand.type, operand.location);
    }
    if (!is_valid) return {};
    if (operation == Operation::BitXor) warn_if_power(written);

    Type type;
    if (is_shift(operation)) {
        type = operands[0].type;
        if (!operands[0].literal || !operands[1].literal || operands[0].literal->numbers[0].is_mask) {
            operands[1] = settle(std::move(operands[1]));
        }
    } else if (operands.size() == 2 && operands[0].type.is_scalar() != operands[1].type.is_scalar()) {
        type = leafwise_type(operation, operands, written.mark);
    } else {
        type = unify(operands, written.mark, fmt::format("the operands of '{}'", info(operation).name));
    }
    if (type.is_untyped() && info(operation).domain == Domain::Floats) type = {Type::Kind::Real, {Scalar::F64}};
    const bool gives_bool = is_comparison(operation) || operation == Operation::IsNan || operation == Operation::IsInf;
    if (gives_bool && !type.is_error()) {
        for (Expression& operand : operands) operand = settle(std::move(operand), type.data.scalar);
        type = Type::of(Scalar::Bool);
    }
    Expression result = make(Expression::Kind::Operator, std::move(type), written, std::move(operands));
    result.operation = operation;
    if (result.type.is_untyped()) return fold_literals(std::move(result));
    return result;
}

Expression Checker::fold_literals(Expression expression) {
    const auto& first = expression.operands.front().literal;
    const auto& last = expression.operands.back().literal;
    if (!first || !last || expression.operands.size() > 2 || !expression.type.is_scalar()) return expression;
    try {
        const auto folded = fold(expression.operation, first->numbers[0], last->numbers[0], expression.mark);
        return folded ? make_literal({*folded}, {}, expression.location) : std::move(expression);
    } catch (const NumberError& problem) {
        return fail(problem, expression.location);
    }
}

}  // namespace layc::frontend
