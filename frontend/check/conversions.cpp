// How a literal gets its type, and the few conversions that need not be written.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/checker.hpp"
#include "frontend/constants.hpp"
#include "ir/evaluate.hpp"

namespace layc::frontend {
namespace {

using ir::Scalar;
using typed::Expression;
using typed::Type;
using Kind = Expression::Kind;

bool can_settle(const Type& untyped, const ir::DataType& wanted) {
    if (wanted.record || wanted.extents != untyped.data.extents) return false;
    return is_float(wanted.scalar) || (is_integer(wanted.scalar) && untyped.kind == Type::Kind::Integer);
}

/// Whether every value of the first type is one of the second without a cast.
bool converts(const Type& from, const Type& to) {
    if (from.is_untyped()) {
        return to.is_untyped() ? from.data.extents == to.data.extents && from.kind <= to.kind
                               : can_settle(from, to.data);
    }
    return from == to || (from.is_scalar() && to.is_scalar() && !to.is_untyped() &&
                          keeps_every_value(from.data.scalar, to.data.scalar));
}

}  // namespace

Expression Checker::make(Kind kind, Type type, const ast::Expression& written, Expressions operands) {
    if (type.is_error() || std::ranges::any_of(operands, &Type::is_error, &Expression::type)) return {};
    Expression result{kind, std::move(type), written.location, written.mark, std::move(operands)};
    result.has_effects = std::ranges::any_of(result.operands, &Expression::has_effects);
    return result;
}

Expression Checker::make_literal(std::vector<Number> numbers, std::vector<std::int64_t> extents, Location location) {
    const bool is_real = numbers.front().is_real;
    Expression result{Kind::Literal, {is_real ? Type::Kind::Real : Type::Kind::Integer}, location, location};
    result.type.data = {is_real ? Scalar::F64 : Scalar::I64, {}, std::move(extents)};
    result.literal = std::make_shared<Literal>(Literal{std::move(numbers)});
    return result;
}

Expression Checker::make_constant(typed::Constant value, ir::DataType type, Location location) {
    Expression result{Kind::Constant, Type::of(std::move(type)), location, location};
    result.constant = std::move(value);
    return result;
}

Expression Checker::wrap(Kind kind, Type type, Expression operand) {
    if (operand.type.is_error() || operand.type == type) return operand;
    Expression result{kind, std::move(type), operand.location, operand.mark};
    result.has_effects = operand.has_effects;
    result.operands.push_back(std::move(operand));
    return result;
}

Expression Checker::fail(const NumberError& problem, Location location) {
    error(location, problem.message).notes = problem.notes;
    return {};
}

Expression Checker::settle(Expression expression, Scalar scalar) {
    if (!expression.type.is_untyped()) return expression;
    const ir::DataType type{scalar, {}, expression.type.data.extents};
    if (expression.literal) {
        typed::Constant& settled = expression.literal->settled[scalar];
        try {
            if (!settled) {
                ir::Leaf leaf{.scalar = scalar, .extents = type.extents};
                for (const Number& number : expression.literal->numbers)
                    leaf.defaults.push_back(to_bits(number, scalar));
                settled = frontend::make_constant({std::move(leaf)});
            }
        } catch (const NumberError& problem) {
            return fail(problem, expression.location);
        }
        return make_constant(settled, type, expression.location);
    }
    if (expression.kind == Kind::Operator && expression.type.kind == Type::Kind::Integer && is_float(scalar)) {
        const OperationInfo& operation = info(expression.operation);
        if (expression.operation == Operation::Divide || operation.domain == Domain::Integers ||
            operation.domain == Domain::IntegersOrBools) {
            error(expression.mark,
                  fmt::format("this '{}' gives an integer, but a float is wanted here", operation.name))
                .help(fmt::format("convert its result with '{}(...)'", name_of(scalar)));
            return {};
        }
    }
    expression.type = Type::of(type);
    for (Expression& operand : expression.operands) {
        operand = settle(std::move(operand), scalar);
        if (operand.type.is_error()) return {};
    }
    return expression;
}

Expression Checker::settle(Expression expression) {
    const Scalar scalar = expression.type.data.scalar;
    return settle(require_value(std::move(expression)), scalar);
}

Expression Checker::coerce(Expression expression, const Type& wanted, const std::string& what) {
    if (expression.type.is_error() || wanted.is_error()) return fail();
    if (converts(expression.type, wanted)) {
        return wrap(Kind::Convert, wanted, settle(std::move(expression), wanted.data.scalar));
    }
    const bool has_that_shape = expression.type.data.extents == wanted.data.extents && !wanted.data.record;
    if (expression.kind != Kind::FixedArray || !has_that_shape) return report_mismatch(expression, wanted, what);

    Type element = wanted;
    element.data.extents.erase(element.data.extents.begin());
    for (Expression& operand : expression.operands) {
        operand = coerce(std::move(operand), element, "an element of " + what);
        if (operand.type.is_error()) return {};
    }
    expression.type = wanted;
    return expression;
}

Expression Checker::report_mismatch(const Expression& expression, const Type& wanted, const std::string& what) {
    Diagnostic& diagnostic = error(
        expression.location, fmt::format("{} needs {}, but this is {}", what, spell(wanted), spell(expression.type)));
    if (is_list(wanted))
        diagnostic.help("only a list of the same type can be copied whole: 'clear' it, and 'push' each item");
    if (!wanted.is_scalar() || !expression.type.is_scalar()) return {};
    diagnostic.help(wanted.data.scalar == Scalar::Bool ? "compare it, as in 'x != 0'"
                                                       : fmt::format("convert it with '{}(...)'", spell(wanted)));
    return {};
}

Type Checker::unify(std::span<Expression> values, Location location, const std::string& what) {
    if (std::ranges::any_of(values, &Type::is_error, &Expression::type)) return fail().type;
    // The widest so far need not hold the next, as long as a later one holds both.
    Type common = values.front().type;
    for (const Expression& value : values) {
        if (converts(common, value.type)) common = value.type;
    }
    const auto misfit = std::ranges::find_if(values, [&](auto& value) { return !converts(value.type, common); });
    if (misfit != values.end()) {
        Diagnostic& diagnostic = error(location, fmt::format("{} must have one type, but they are {} and {}", what,
                                                             spell(common), spell(misfit->type)));
        if (common.is_scalar() && misfit->type.is_scalar()) {
            const bool takes_first = !is_float(misfit->type.data.scalar) || common.data.scalar == Scalar::F64;
            diagnostic.help(fmt::format("convert one of them, as in '{}(...)'",
                                        name_of((takes_first ? common : misfit->type).data.scalar)));
        }
        return {};
    }
    if (common.is_untyped()) return common;
    const int before = failures_;
    for (Expression& value : values) value = coerce(std::move(value), common, what);
    return failures_ == before ? common : Type{};
}

Expression Checker::spread(Expression operand, const Type& type, const std::string& what) {
    if (!operand.type.is_scalar() || type.is_scalar() || type.is_error()) return coerce(std::move(operand), type, what);
    const std::vector<Scalar> scalars = scalars_in(type.data);
    if (scalars.size() == 1) return wrap(Kind::Spread, type, coerce(std::move(operand), Type::of(scalars[0]), what));
    if (operand.literal) {
        std::vector<ir::Leaf> leaves = leaves_of(records_, {.type = type.data});
        for (ir::Leaf& leaf : leaves) {
            const Expression settled = coerce(operand, Type::of(leaf.scalar), what);
            if (settled.type.is_error()) return {};
            leaf.defaults = {bits_of(settled.constant)};
        }
        return make_constant(frontend::make_constant(std::move(leaves)), type.data, operand.location);
    }
    operand = settle(std::move(operand));
    for (const Scalar scalar : scalars) {
        if (operand.type.is_error() || converts(operand.type, Type::of(scalar))) continue;
        return fail(operand.location, fmt::format("this is {}, which does not go with the {} in {}",
                                                  spell(operand.type), name_of(scalar), spell(type)));
    }
    return wrap(Kind::Spread, type, std::move(operand));
}

}  // namespace layc::frontend
