// Operators and mathematical functions.
#include <algorithm>

#include "frontend/emit/emitter.hpp"
#include "ir/evaluate.hpp"

namespace layc::frontend {

using namespace ir;

Parts Emitter::operation(const Expression& expression) {
    const Operation operation = expression.operation;
    if (operation == Operation::And || operation == Operation::Or) return {parts_.scalar(short_circuit(expression))};
    if (info(operation).domain == Domain::Special) return builtin(expression);
    const std::vector<Parts> operands = evaluate_all(expression.operands);
    move_to(expression.mark);
    Parts result;
    for (const Part& shape : operands[0]) {
        const std::size_t leaf = result.size();
        result.push_back(parts_.generate(shape, [&](const Values& inner) {
            Values scalars;
            for (const Parts& operand : operands) scalars.push_back(parts_.at(operand[leaf], inner));
            return compute(operation, std::move(scalars));
        }));
    }
    return result;
}

Value Emitter::compute(Operation operation, Values operands) {
    const Value first = operands.front();
    const Value last = operands.back();
    const Scalar scalar = builder_.type(first).scalar;
    if (is_transcendental(operation)) return call_prelude(info(operation).name, operands);
    if (is_shift(operation)) operands[1] = builder_.convert(last, scalar);
    switch (operation) {
        case Operation::Divide:
        case Operation::Remainder:
        case Operation::Mod: return divide(operation, first, last);
        case Operation::Greater: return builder_.less(last, first);
        case Operation::GreaterEqual: return builder_.less_equal(last, first);
        case Operation::Clamp:
            return builder_.apply(Opcode::Min, {builder_.apply(Opcode::Max, {first, operands[1]}), last});
        case Operation::Rsqrt:
            return builder_.apply(Opcode::Div, {builder_.real(scalar, 1), builder_.apply(Opcode::Sqrt, {first})});
        case Operation::IsNan: return builder_.apply(Opcode::NotEqual, {first, first});
        case Operation::IsInf:
            return builder_.equal(builder_.apply(Opcode::Abs, {first}), builder_.constant(scalar, highest(scalar)));
        default: return builder_.apply(*info(operation).opcode, std::move(operands));
    }
}

Value Emitter::divide(Operation operation, Value dividend, Value divisor) {
    const Scalar scalar = builder_.type(dividend).scalar;
    if (is_float(scalar) && operation != Operation::Divide) {
        return call_prelude(operation == Operation::Mod ? "mod" : "rem", {dividend, divisor});
    }
    const Value zero = builder_.constant(scalar, 0);
    if (is_integer(scalar) && is_checked() && builder_.function().constant(divisor).value_or(0) == 0) {
        builder_.check(builder_.apply(Opcode::NotEqual, {divisor, zero}), {"division by zero: ", " is divided by 0"},
                       {dividend});
    }
    if (operation == Operation::Divide) return builder_.apply(Opcode::Div, {dividend, divisor});
    const Value remainder = builder_.apply(Opcode::Rem, {dividend, divisor});
    if (operation == Operation::Remainder || is_unsigned(scalar)) return remainder;
    const Value is_below = builder_.both(builder_.less(remainder, zero), builder_.less(zero, divisor));
    const Value is_above = builder_.both(builder_.less(zero, remainder), builder_.less(divisor, zero));
    return builder_.select(builder_.either(is_below, is_above), builder_.add(remainder, divisor), remainder);
}

Value Emitter::short_circuit(const Expression& expression) {
    const bool is_or = expression.operation == Operation::Or;
    const Value first = scalar(expression.operands[0]);
    move_to(expression.mark);
    const Builder::Fill decided = [&] { return Values{builder_.boolean(is_or)}; };
    const Builder::Fill second = [&] {
        Values values;
        nested([&] { values.push_back(scalar(expression.operands[1])); });
        return values;
    };
    return builder_.branch(first, {Scalar::Bool}, is_or ? decided : second, is_or ? second : decided).result();
}

Value Emitter::reduction(const Expression& expression) {
    const std::vector<Parts> operands = evaluate_all(expression.operands);
    move_to(expression.mark);
    const Scalar scalar = expression.type.data.scalar;
    const auto term = [&](std::size_t leaf, const Values& inner) {
        const Value first = builder_.convert(parts_.at(operands[0][leaf], inner), scalar);
        if (operands.size() == 1) return first;
        return builder_.mul(first, builder_.convert(parts_.at(operands[1][leaf], inner), scalar));
    };
    if (std::ranges::all_of(operands[0], [](const Part& part) { return part.extents.empty(); })) {
        Value total = term(0, {});
        for (std::size_t leaf = 1; leaf < operands[0].size(); ++leaf) total = builder_.add(total, term(leaf, {}));
        return total;
    }
    const StorageId total = builder_.declare(scalar);
    builder_.store(total, builder_.constant(scalar, neutral_element(Opcode::Add, scalar)));
    parts_.for_each_scalar(*frame_->function->records, expression.operands[0].type.data,
                           [&](std::size_t leaf, const Values& inner) {
                               const Value next = term(leaf, inner);
                               builder_.store(total, builder_.add(builder_.load(total), next));
                           });
    return builder_.load(total);
}

}  // namespace layc::frontend
