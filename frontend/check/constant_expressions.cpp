// Expressions whose value the compiler needs: constants, extents, steps and defaults.
#include <fmt/core.h>

#include <cmath>

#include "frontend/check/checker.hpp"
#include "frontend/constants.hpp"

namespace layc::frontend {

using typed::Expression;

typed::Constant Checker::evaluate(const Expression& expression, const std::string& what) {
    if (expression.type.is_error()) return nullptr;
    if (const Expression* variable = first_variable(expression)) {
        const typed::Variable& declared = function_.variables[variable->index];
        error(variable->location, fmt::format("{} must be a constant, but '{}' is a variable", what, declared.name))
            .note(declared.location, "it is declared here");
        return nullptr;
    }
    // A function with errors lacks statements, so its result would mean nothing.
    const auto is_sound = [](const auto& self, const Expression& part) -> bool {
        for (const Expression& operand : part.operands) {
            if (!self(self, operand)) return false;
        }
        return part.kind != Expression::Kind::Invalid && (part.callee == nullptr || !part.callee->has_errors);
    };
    typed::Constant result;
    if (is_sound(is_sound, expression)) {
        result = evaluate_constant(expression, declarations_.module, declarations_.workspace);
    }
    if (!result) fail();
    return result;
}

Expression Checker::constant(const ast::Binding& binding, const ast::Expression* replacement) {
    const std::string what = fmt::format("the constant '{}'", binding.name.text);
    const Type declared = binding.type ? value_type(*binding.type, "a constant") : Type{};
    Expression result = value(*binding.value);
    const Type original = result.type;
    if (replacement != nullptr) result = value(*replacement);
    if (binding.type) {
        result = coerce(std::move(result), declared, what);
    } else if (replacement != nullptr && original.kind == Type::Kind::Data) {
        result = coerce(std::move(result), original, what);
    }
    without_list(result.type, binding.name.location, "a constant");
    if (failures_ > 0) return {};
    if (result.type.is_untyped()) return untyped_constant(std::move(result), original.kind == Type::Kind::Real);
    const typed::Constant computed = evaluate(result, what);
    return computed ? make_constant(computed, result.type.data, result.location) : Expression{};
}

Expression Checker::untyped_constant(Expression expression, bool is_real) {
    const ir::DataType type = expression.type.data;
    const Location location = expression.location;
    std::vector<Number> numbers;
    if (expression.literal) {
        numbers = expression.literal->numbers;
    } else {
        const typed::Constant computed = evaluate(settle(std::move(expression)), "a constant");
        if (!computed) return {};
        for (const ir::Bits bits : by_column(records_, type, computed)) {
            numbers.push_back(is_float(type.scalar) ? real_number(float_value(type.scalar, bits))
                                                    : Number{.integer = static_cast<std::int64_t>(bits)});
        }
    }
    try {
        // `-D dt=1` leaves `dt` a float, so that `dt / 2` keeps its meaning.
        for (Number& number : numbers) number = is_real ? as_real(number) : number;
    } catch (const NumberError& problem) {
        return fail(problem, location);
    }
    return make_literal(std::move(numbers), type.extents, location);
}

std::optional<Exact> Checker::exact_integer(const ast::Expression& written, const std::string& what) {
    Expression given = value(written);
    if (given.literal && given.type.is_integer()) return given.literal->numbers[0].integer;
    const typed::Constant computed = evaluate(require_integer(std::move(given), what), what);
    if (!computed) return std::nullopt;
    const ir::Bits bits = bits_of(computed);
    return is_signed(computed->front().scalar) ? Exact{static_cast<std::int64_t>(bits)} : Exact{bits};
}

std::optional<double> Checker::finite_real(const ast::Expression& written, const std::string& what) {
    const Type wide = Type::of(ir::Scalar::F64);
    Expression given = value(written);
    if (given.type == Type::of(ir::Scalar::F32)) given = wrap(Expression::Kind::Convert, wide, std::move(given));
    const typed::Constant computed = evaluate(coerce(std::move(given), wide, what), what);
    if (!computed) return std::nullopt;
    const double number = float_value(ir::Scalar::F64, bits_of(computed));
    if (std::isfinite(number)) return number;
    error(written.location, what + " must be finite");
    return std::nullopt;
}

std::optional<std::int64_t> Checker::integer_in(const ast::Expression& written, std::int64_t low, std::int64_t high,
                                                const std::string& what) {
    const std::optional<Exact> exact = exact_integer(written, what);
    if (!exact) return std::nullopt;
    const Exact number = *exact;
    if (number >= low && number <= high) return static_cast<std::int64_t>(number);
    error(written.location, fmt::format("{} must be at {} {}, but this is {}", what, number < low ? "least" : "most",
                                        number < low ? low : high, number));
    return std::nullopt;
}

}  // namespace layc::frontend
