#include "analysis/index_model.hpp"

#include <algorithm>
#include <array>

namespace layc::analysis {

using namespace ir;

namespace {

// Past these limits a value is a variable of which only the type is known, and a condition says nothing.
constexpr int deepest_expression = 48;
constexpr int deepest_condition = 5;
constexpr std::size_t most_terms = 24;
constexpr std::size_t most_alternatives = 8;

std::optional<Wide> constant_of(const Function& function, Value value) {
    const auto bits = function.constant(value);
    return bits ? std::optional(integer_value(function.type(value).scalar, *bits)) : std::nullopt;
}

Choice anything() { return {Conjunction{}}; }

Choice either(Choice a, const Choice& b) {
    a.insert(a.end(), b.begin(), b.end());
    const bool says_nothing = std::any_of(a.begin(), a.end(), [](const Conjunction& all) { return all.empty(); });
    return says_nothing || a.size() > most_alternatives ? anything() : a;
}

Choice both(const Choice& a, const Choice& b) {
    if (a.size() * b.size() > most_alternatives) return b;
    Choice result;
    for (const Conjunction& first : a) {
        for (const Conjunction& second : b) {
            Conjunction& all = result.emplace_back(first);
            all.insert(all.end(), second.begin(), second.end());
        }
    }
    return result;
}

/// The condition and the two values that a Select, or an If that yields on both sides, chooses between.
std::optional<std::array<Value, 3>> sides_of(Value value, const Op& op) {
    if (op.code == Opcode::Select) return {{op.operands[0], op.operands[1], op.operands[2]}};
    if (op.code != Opcode::If) return std::nullopt;
    const Op& first = op.regions[0].ops.back();
    const Op& second = op.regions[1].ops.back();
    if (first.code != Opcode::Yield || second.code != Opcode::Yield) return std::nullopt;
    const auto position = std::find(op.results.begin(), op.results.end(), value) - op.results.begin();
    return {{op.operands[0], first.operands[position], second.operands[position]}};
}

}  // namespace

Interval range_of(Scalar integer) {
    return {integer_value(integer, lowest(integer)), integer_value(integer, highest(integer))};
}

std::optional<Scaling> scaling_of(const Function& function, const Op& op) {
    if (op.code == Opcode::Neg) return Scaling{op.operands[0], -1, 0};
    if (op.code != Opcode::Add && op.code != Opcode::Sub && op.code != Opcode::Mul && op.code != Opcode::Shl) return {};
    const Scalar scalar = function.type(op.result()).scalar;
    const bool is_first = !function.constant(op.operands[1]);
    const auto constant = constant_of(function, op.operands[is_first ? 0 : 1]);
    const Value operand = op.operands[is_first ? 1 : 0];
    if (!constant) return std::nullopt;
    switch (op.code) {
        case Opcode::Add: return Scaling{operand, 1, *constant};
        case Opcode::Sub: return is_first ? Scaling{operand, -1, *constant} : Scaling{operand, 1, -*constant};
        case Opcode::Mul: return Scaling{operand, *constant, 0};
        default: break;
    }
    if (is_first) return std::nullopt;
    return Scaling{operand, Wide{1} << static_cast<int>(*constant & (bit_size(scalar) - 1)), 0};
}

bool IndexModel::is_shared(const Affine& form) const {
    return std::all_of(form.terms.begin(), form.terms.end(),
                       [&](const Affine::Term& term) { return variables_[term.variable].is_shared; });
}

IndexModel::Number IndexModel::number(Value value) {
    if (const auto found = numbers_.find(value); found != numbers_.end()) return found->second;
    const Type type = function_.type(value);
    const Op* op = function_.definition(value);
    std::optional<Number> result;
    if (op != nullptr && !type.is_vector() && (depth_ < deepest_expression || op->code == Opcode::Constant)) {
        ++depth_;
        result = describe(value, *op);
        --depth_;
    }
    if (!result || result->form.overflowed || result->form.terms.size() > most_terms) {
        // Iterations may use different lanes of one vector.
        result = new_variable(range_of(type.scalar), body_.is_invariant(value) && !type.is_vector());
    }
    return numbers_[value] = *result;
}

std::optional<IndexModel::Number> IndexModel::describe(Value value, const Op& op) {
    const Scalar scalar = function_.type(value).scalar;
    if (const auto constant = constant_of(function_, value)) return Number{*constant, {*constant, *constant}};
    if (op.code == Opcode::For && value == op.body().arguments.front()) return loop_index(value, op);
    if (const auto sides = sides_of(value, op)) return selection((*sides)[0], (*sides)[1], (*sides)[2]);
    if (op.code == Opcode::Load || op.code == Opcode::Extent) return read(op, scalar);
    if (!is_arithmetic(op.code)) return std::nullopt;
    const Type operand = function_.type(op.operands[0]);
    if (op.code == Opcode::Convert && operand == Scalar::Bool) {
        const Number flag = new_variable({0, 1}, body_.is_invariant(value));
        Choice cases = either(both(consequences(op.operands[0], true), {{same(flag.form, 1)}}),
                              both(consequences(op.operands[0], false), {{same(flag.form, 0)}}));
        variable_of(flag).cases = std::move(cases);
        return flag;
    }
    if (!is_scalar_integer(operand)) return std::nullopt;

    Key key{op.code, scalar, 0, 0, {}};
    for (const Value input : op.operands) std::get<4>(key).push_back(number(input).form);
    if (const auto found = known_.find(key); found != known_.end()) return found->second;
    const auto result = arithmetic(op, scalar);
    return known_[key] = result ? *result : new_variable(range_of(scalar), body_.is_invariant(value));
}

std::optional<IndexModel::Number> IndexModel::arithmetic(const Op& op, Scalar scalar) {
    if (const auto scaling = scaling_of(function_, op)) {
        const auto [operand, scale, shift] = *scaling;
        const Number input = number(operand);
        return wrapped(input.form * scale + shift, input.range * Interval{scale, scale} + Interval{shift, shift},
                       scalar);
    }
    const Number a = number(op.operands.front());
    const Number b = number(op.operands.back());
    const auto constant = constant_of(function_, op.operands.back());
    switch (op.code) {
        case Opcode::Identity:
        case Opcode::Convert:
        case Opcode::Bitcast: return wrapped(a.form, a.range, scalar);
        case Opcode::Add: return wrapped(a.form + b.form, a.range + b.range, scalar);
        case Opcode::Sub: return wrapped(a.form - b.form, a.range + -b.range, scalar);
        case Opcode::Not: return wrapped(Affine(-1) - a.form, Interval{-1, -1} + -a.range, scalar);
        case Opcode::Min:
        case Opcode::Max: return extremum(op.code, a, b);
        case Opcode::Mul: {
            const Number whole = product(a, b);
            return wrapped(whole.form, whole.range, scalar);
        }
        case Opcode::Div:
        case Opcode::Rem: {
            if (!is_shared(b.form)) return std::nullopt;
            const auto [quotient, remainder] =
                constant && *constant > 0 ? division(a, *constant, true) : division(a, b);
            // Only the lowest value over -1 wraps, which is no fault that a check could report.
            const Number result = op.code == Opcode::Div ? wrapped(quotient.form, quotient.range, scalar) : remainder;
            return Number{result.form, result.range};
        }
        case Opcode::Shr:
            if (!constant) return std::nullopt;
            return division(a, Wide{1} << static_cast<int>(*constant & (bit_size(scalar) - 1)), false).first;
        case Opcode::And: {
            const auto mask = constant ? constant : constant_of(function_, op.operands.front());
            const Number& masked = constant ? a : b;
            if (!mask || *mask < 0) return std::nullopt;
            if ((*mask & (*mask + 1)) == 0) return division(masked, *mask + 1, false).second;
            return new_variable({0, *mask}, is_shared(masked.form));
        }
        case Opcode::Or:
        case Opcode::Xor:
            if (!constant || *constant < 0 || *constant >= range_of(scalar).high / 2) return std::nullopt;
            return with_low_bits(op.code, a, *constant);
        default: return std::nullopt;
    }
}

std::optional<IndexModel::Number> IndexModel::read(const Op& op, Scalar scalar) {
    const Interval range = op.code == Opcode::Extent ? Interval{0, largest_extent} : range_of(scalar);
    const Storage::Kind kind = function_.storage(op.storage).kind;
    const bool is_fixed = kind == Storage::Kind::Argument || kind == Storage::Kind::Table ||
                          (body_.defines(op.result()) && body_.is_stable(op));
    const bool is_same = body_.is_invariant(op.result());
    if (!is_fixed || op.masked) return new_variable(range, is_same);
    Key key{
        op.code, scalar, static_cast<std::int64_t>(op.storage), op.code == Opcode::Extent ? op.immediate : op.leaf, {}};
    for (const Value index : op.operands) std::get<4>(key).push_back(number(index).form);
    if (const auto found = known_.find(key); found != known_.end()) return found->second;
    return known_[key] = new_variable(range, is_same);
}

IndexModel::Number IndexModel::loop_index(Value value, const Op& loop) {
    const Number begin = number(loop.operands[0]);
    const Number end = number(loop.operands[1]);
    const Number index =
        new_variable({begin.range.low, std::max(begin.range.low, end.range.high - 1)}, body_.is_invariant(value));
    variable_of(index).facts = {at_most(begin.form, index.form), below(index.form, end.form)};
    return index;
}

IndexModel::Number IndexModel::selection(Value condition, Value first, Value second) {
    const Number a = number(first);
    const Number b = number(second);
    const Number chosen =
        new_variable(hull(a.range, b.range), body_.is_invariant(condition) && is_shared(a.form) && is_shared(b.form));
    Choice cases = either(both(consequences(condition, true), {{same(chosen.form, a.form)}}),
                          both(consequences(condition, false), {{same(chosen.form, b.form)}}));
    variable_of(chosen).cases = std::move(cases);
    return chosen;
}

IndexModel::Number IndexModel::extremum(Opcode code, const Number& a, const Number& b) {
    const bool is_min = code == Opcode::Min;
    const auto pick = [&](Wide x, Wide y) { return is_min ? std::min(x, y) : std::max(x, y); };
    const Number result = new_variable({pick(a.range.low, b.range.low), pick(a.range.high, b.range.high)},
                                       is_shared(a.form) && is_shared(b.form));
    for (const Affine& operand : {a.form, b.form}) {
        variable_of(result).facts.push_back(is_min ? at_most(result.form, operand) : at_most(operand, result.form));
        variable_of(result).cases.push_back({same(result.form, operand)});
    }
    return result;
}

IndexModel::Number IndexModel::product(const Number& a, const Number& b) {
    const Interval range = a.range * b.range;
    if (a.form.is_constant()) return {b.form * a.form.constant, range};
    if (b.form.is_constant()) return {a.form * b.form.constant, range};
    const Key key{Opcode::Mul, Scalar::Pointer, 0, 0, {std::min(a.form, b.form), std::max(a.form, b.form)}};
    if (const auto found = known_.find(key); found != known_.end()) return found->second;
    const Number result = new_variable(range, is_shared(a.form) && is_shared(b.form));
    variable_of(result).factors = std::get<4>(key);
    return known_[key] = result;
}

std::pair<IndexModel::Number, IndexModel::Number> IndexModel::division(const Number& dividend, Wide divisor,
                                                                       bool truncates) {
    const auto [low, high] = dividend.range;
    const bool rounds_up = truncates && low < 0;
    const bool is_same = is_shared(dividend.form);
    const Number quotient = new_variable(
        {floor_divide(low, divisor), rounds_up ? ceil_divide(high, divisor) : floor_divide(high, divisor)}, is_same);
    const Number remainder = new_variable({rounds_up ? 1 - divisor : 0, divisor - 1}, is_same);
    const Constraint definition = same(dividend.form, quotient.form * divisor + remainder.form);
    variable_of(quotient).facts = {definition};
    variable_of(remainder).facts = {definition};
    if (rounds_up) {
        variable_of(remainder).cases = {{at_most(0, dividend.form), at_most(0, remainder.form)},
                                        {below(dividend.form, 0), at_most(remainder.form, 0)}};
    }
    return {quotient, remainder};
}

std::pair<IndexModel::Number, IndexModel::Number> IndexModel::division(const Number& dividend, const Number& divisor) {
    const auto key = [&](Opcode code) { return Key{code, Scalar::Pointer, 0, 0, {dividend.form, divisor.form}}; };
    if (known_.contains(key(Opcode::Div))) return {known_[key(Opcode::Div)], known_[key(Opcode::Rem)]};
    const auto toward_zero = hull(dividend.range, {0, 0});
    const bool is_same = is_shared(dividend.form) && is_shared(divisor.form);
    const Number quotient =
        new_variable(divisor.range.low < 0 ? hull(toward_zero, -toward_zero) : toward_zero, is_same);
    const Number remainder = new_variable(toward_zero, is_same);
    const Affine& x = dividend.form;
    const Affine& y = divisor.form;
    const Affine& r = remainder.form;
    const Constraint definition = same(x, product(quotient, divisor).form + r);
    variable_of(quotient).facts = {definition};
    variable_of(remainder).facts = {definition};
    // Nothing uses the results of a division by zero, which is a run error, so the remainder may as well be all.
    variable_of(quotient).cases = {
        {below(r, y), below(y * -1, r)}, {below(y, r), below(r, y * -1)}, {same(y, 0), same(quotient.form, 0)}};
    variable_of(remainder).cases = {{at_most(0, r), at_most(r, x)}, {at_most(r, 0), at_most(x, r)}};
    return {known_[key(Opcode::Div)] = quotient, known_[key(Opcode::Rem)] = remainder};
}

/// An Or or Xor with a small constant leaves the higher bits alone.
IndexModel::Number IndexModel::with_low_bits(Opcode code, const Number& input, Wide bits) {
    Wide mask = 0;
    while (mask < bits) mask = 2 * mask + 1;
    const auto [high, low] = division(input, mask + 1, false);
    const Affine changed = bits != mask         ? new_variable({0, mask}, is_shared(input.form)).form
                           : code == Opcode::Or ? Affine(mask)
                                                : Affine(mask) - low.form;
    return {high.form * (mask + 1) + changed, {high.range.low * (mask + 1), high.range.high * (mask + 1) + mask}};
}

IndexModel::Number IndexModel::wrapped(const Affine& form, Interval range, Scalar scalar) {
    const Interval type = range_of(scalar);
    const Wide period = type.high - type.low + 1;
    const Interval count{range.low == -unbounded ? -unbounded : floor_divide(range.low - type.low, period),
                         range.high == unbounded ? unbounded : floor_divide(range.high - type.low, period)};
    if (count.is_point()) {
        const Wide shift = count.low * period;
        return {form - shift, {range.low - shift, range.high - shift}};
    }
    const Number laps = new_variable(count, is_shared(form));
    const Affine value = form - laps.form * period;
    variable_of(laps).facts = {at_most(type.low, value), at_most(value, type.high)};
    return {value, type, laps.form.terms.front().variable};
}

IndexModel::Number IndexModel::new_variable(Interval range, bool is_shared) {
    variables_.push_back({range, is_shared});
    return {Affine::variable(static_cast<int>(variables_.size()) - 1), range};
}

Choice IndexModel::consequences(Value condition, bool holds, int depth) {
    const Op* op = function_.definition(condition);
    if (op == nullptr || depth > deepest_condition) return anything();
    const auto follow = [&](Value value, bool outcome) { return consequences(value, outcome, depth + 1); };
    if (const auto sides = sides_of(condition, *op)) {
        const auto [test, first, second] = *sides;
        return either(both(follow(test, true), follow(first, holds)), both(follow(test, false), follow(second, holds)));
    }
    switch (op->code) {
        case Opcode::Constant: return (op->immediate != 0) == holds ? anything() : Choice{};
        case Opcode::Identity: return follow(op->operands[0], holds);
        case Opcode::Not: return follow(op->operands[0], !holds);
        case Opcode::And:
        case Opcode::Or: {
            const Choice first = follow(op->operands[0], holds);
            const Choice second = follow(op->operands[1], holds);
            return (op->code == Opcode::And) == holds ? both(first, second) : either(first, second);
        }
        default: return is_comparison(op->code) ? comparison(*op, holds) : anything();
    }
}

Choice IndexModel::comparison(const Op& op, bool holds) {
    if (!is_scalar_integer(function_.type(op.operands[0]))) return anything();
    const Affine a = number(op.operands[0]).form;
    const Affine b = number(op.operands[1]).form;
    if (op.code == Opcode::Less) return {{holds ? below(a, b) : at_most(b, a)}};
    if (op.code == Opcode::LessEqual) return {{holds ? at_most(a, b) : below(b, a)}};
    if ((op.code == Opcode::Equal) == holds) return {{same(a, b)}};
    return {{below(a, b)}, {below(b, a)}};
}

}  // namespace layc::analysis
