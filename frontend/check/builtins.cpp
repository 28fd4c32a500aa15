// Casts, and the built-in functions that have rules of their own.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/checker.hpp"
#include "frontend/constants.hpp"

namespace layc::frontend {
namespace {

using ir::Scalar;
using typed::Expression;
using Kind = Expression::Kind;

const typed::Type nothing{typed::Type::Kind::Nothing};

}  // namespace

Expression Checker::builtin(Operation operation, const ast::Expression& written) {
    const std::size_t arity = info(operation).arity;
    const std::size_t given = written.operands.size();
    const bool is_well_formed = operation == Operation::Print ? check_plain_arguments(written, given, given)
                                : operation == Operation::Len ? check_plain_arguments(written, 1, 2)
                                                              : check_plain_arguments(written, arity, arity);
    if (!is_well_formed) return abandon(written);
    if (info(operation).domain != Domain::Special) return apply(operation, written);
    Expression result = [&] {
        switch (operation) {
            case Operation::Dot:
            case Operation::Sum: return reduction(operation, written);
            case Operation::Len: return length(written);
            case Operation::Random: return random(written);
            case Operation::Print: return print(written);
            case Operation::Swap:
            case Operation::Copy: return swap_or_copy(operation, written);
            case Operation::ToBits:
            case Operation::FromBits: return reinterpret(written);
            default: return change_length(operation, written);
        }
    }();
    result.operation = operation;
    return result;
}

Expression Checker::cast(Scalar scalar, const ast::Expression& written) {
    if (!check_plain_arguments(written, 1, 1)) return abandon(written);
    Expressions operands;
    Expression operand = value(written.operands[0]);
    warn_if_truncated(written.operands[0], operand, scalar);
    operands.push_back(case_number(settle(std::move(operand))));
    if (const Type& from = operands[0].type; from.is_value() && !from.is_scalar()) {
        return fail(operands[0].location, fmt::format("only a scalar can be converted, but this is {}", spell(from)));
    }
    return make(Kind::Convert, Type::of(scalar), written, std::move(operands));
}

Expression Checker::array_argument(const ast::Expression& call, std::size_t position) {
    Expression array = expression(call.operands[position]);
    if (array.type.is_array() || array.type.is_error()) return array;
    Diagnostic& diagnostic =
        error(array.location,
              fmt::format("'{}' needs an array with run-time extents, but this is {}", call.text, spell(array.type)));
    if (holds_list(array.type))
        diagnostic.help("'=' copies lists; to exchange two, go through a third field or element");
    return {};
}

Expression Checker::reduction(Operation operation, const ast::Expression& written) {
    Expressions operands;
    for (const ast::Expression& operand : written.operands) operands.push_back(value(operand));
    Type type = unify(operands, written.mark, fmt::format("the operands of '{}'", written.text));
    if (type.is_error() || !check_numeric(written.text, type, written.mark)) return {};
    // The leaves are added up in the type that they would have as the operands of `+`.
    Expressions leaves;
    for (const Scalar scalar : scalars_in(type.data))
        leaves.push_back({.kind = Kind::Variable, .type = Type::of(scalar)});
    const std::string what = fmt::format("for '{}', the leaves of {}", info(operation).name, spell(type));
    const Type total = unify(leaves, written.mark, what);
    if (total.is_error()) return {};
    if (total.data.scalar == Scalar::Bool) return fail(written.mark, what + " must be numbers");
    type.data = total.data;
    return make(Kind::Operator, std::move(type), written, std::move(operands));
}

Expression Checker::length(const ast::Expression& written) {
    Expressions operands;
    operands.push_back(expression(written.operands[0]));
    if (written.operands.size() == 2) operands.push_back(integer(written.operands[1], "a dimension"));
    if (std::ranges::any_of(operands, &Type::is_error, &Expression::type)) return {};
    const Type type = operands[0].type;
    const std::size_t rank = type.is_array() ? type.rank : is_list(type) ? 1 : type.data.extents.size();
    if (rank == 0) return fail(operands[0].location, fmt::format("'len' needs an array, but this is {}", spell(type)));
    if (operands.size() == 1 && type.rank > 1) {
        error(written.mark, fmt::format("'len' needs a dimension here, because {} has rank {}", spell(type), rank))
            .help(fmt::format("write 'len({}, 0)' for the first", written.operands[0].text));
        return {};
    }
    if (operands.size() == 1) {
        operands.push_back(make_constant(frontend::make_constant(Scalar::I64, 0), {Scalar::I64}, written.mark));
    }
    if (const typed::Constant& dimension = operands[1].constant) {
        if (bits_of(dimension) >= rank) {
            return fail(operands[1].location,
                        fmt::format("{} has rank {}, so its dimensions are 0..={}", spell(type), rank, rank - 1));
        }
        if (!type.is_array() && !is_list(type) && !operands[0].has_effects) {
            const std::int64_t extent = type.data.extents[bits_of(dimension)];
            return make_constant(frontend::make_constant(Scalar::I64, extent), {Scalar::I64}, written.location);
        }
    }
    if (type.is_untyped()) operands[0] = settle(std::move(operands[0]));
    return make(Kind::Operator, Type::of(Scalar::I64), written, std::move(operands));
}

Expression Checker::random(const ast::Expression& written) {
    Expressions operands;
    for (const ast::Expression& operand : written.operands) {
        Expression word = value(operand);
        if (!word.type.is_error() && !word.type.is_integer()) {
            word = fail(operand.location, fmt::format("'random' takes integers, but this is {}", spell(word.type)));
        }
        const bool is_large = word.literal && !fits(word.literal->numbers[0], Scalar::I64);
        word = settle(std::move(word), is_large ? Scalar::U64 : Scalar::I64);
        operands.push_back(wrap(Kind::Convert, Type::of(Scalar::U64), std::move(word)));
    }
    return make(Kind::Operator, Type::of(Scalar::F64), written, std::move(operands));
}

Expression Checker::print(const ast::Expression& written) {
    note_serial_work(written.mark, "'print'");
    Expressions operands;
    for (const ast::Expression& operand : written.operands) {
        Expression item = expression(operand);
        if (const ir::Record* external = item.type.is_value() ? named_type_in(item.type.data, false) : nullptr) {
            item = fail(item.location, fmt::format("'print' cannot show the extern type '{}'", external->name));
        }
        operands.push_back(item.type.kind == Type::Kind::String ? std::move(item) : settle(std::move(item)));
    }
    return make(Kind::Operator, nothing, written, std::move(operands));
}

Expression Checker::swap_or_copy(Operation operation, const ast::Expression& written) {
    const std::string what = fmt::format("'{}'", written.text);
    const bool is_swap = operation == Operation::Swap;
    note_serial_work(written.mark, what);
    Expression result =
        make(Kind::Operator, nothing, written, {array_argument(written, 0), array_argument(written, 1)});
    if (result.type.is_error()) return {};
    const Type& first = result.operands[0].type;
    const Type& second = result.operands[1].type;
    const bool are_named_apart = first.array_type && second.array_type && first != second;
    if (first.data != second.data || first.rank != second.rank || (is_swap && are_named_apart)) {
        return fail(written.mark, fmt::format("{} needs arrays of one {}, but these are {} and {}", what,
                                              is_swap ? "type" : "element type and rank", spell(first), spell(second)));
    }
    for (const Expression& array : std::span(result.operands).subspan(is_swap ? 0 : 1)) {
        if (require_mutable(array, what) && is_swap) note_reshape(array, written.mark, written.text);
    }
    check_aliasing(result, {is_swap, true});
    result.has_effects = true;
    return result;
}

Expression Checker::change_length(Operation operation, const ast::Expression& written) {
    Expressions operands{expression(written.operands[0])};
    if (const Type& given = operands[0].type; !given.is_error() && !given.is_array() && !is_list(given)) {
        operands[0] = fail(operands[0].location,
                           fmt::format("'{}' needs a list or an array with run-time extents, but this is {}",
                                       written.text, spell(given)));
    }
    const Type array = operands[0].type;
    const Type element = array.is_error() ? Type{} : is_list(array) ? item_of(array) : Type::of(array.data);
    if (operation == Operation::Push) operands.push_back(coerce(value(written.operands[1]), element, "'push'"));
    if (operation == Operation::Resize) operands.push_back(integer(written.operands[1], "a length"));
    if (array.is_error() || !require_mutable(operands[0], fmt::format("'{}'", written.text))) return {};
    if (array.rank > 1) {
        return fail(written.mark, fmt::format("'{}' needs an array of rank 1, but {} has rank {}", written.text,
                                              spell(array), array.rank));
    }
    if (array.is_array()) note_reshape(operands[0], written.mark, written.text);
    Expression result =
        make(Kind::Operator, operation == Operation::Pop ? element : nothing, written, std::move(operands));
    result.has_effects = true;
    return result;
}

Expression Checker::reinterpret(const ast::Expression& written) {
    Expressions operands{settle(value(written.operands[0]))};
    const Scalar from = operands[0].type.data.scalar;
    const bool is_wide = byte_size(from) == 8;
    const Scalar to = is_float(from) ? (is_wide ? Scalar::U64 : Scalar::U32) : (is_wide ? Scalar::F64 : Scalar::F32);
    return make(Kind::Operator, Type::of(to), written, std::move(operands));
}

}  // namespace layc::frontend
