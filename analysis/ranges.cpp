#include "analysis/ranges.hpp"

#include <algorithm>

namespace layc::analysis {
namespace {

using namespace ir;

/// The allocator's limit.
constexpr Wide max_extent = Wide{1} << 46;
constexpr int max_proof_depth = 3;
constexpr std::size_t max_upper_bounds = 6;

std::optional<ValueRange> multiply(ValueRange a, ValueRange b) {
    const ValueRange safe = ValueRange::of(Scalar::I64);
    if (!a.within(safe) || !b.within(safe)) return std::nullopt;
    const auto [low, high] = std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
    return ValueRange{low, high};
}

std::optional<ValueRange> combine(Opcode code, ValueRange a, ValueRange b, int width) {
    const bool is_fixed_shift = b.low == b.high && b.low >= 0 && b.low < std::min(width, 62);
    switch (code) {
        case Opcode::Add: return ValueRange{a.low + b.low, a.high + b.high};
        case Opcode::Sub: return ValueRange{a.low - b.high, a.high - b.low};
        case Opcode::Mul: return multiply(a, b);
        case Opcode::Min: return ValueRange{std::min(a.low, b.low), std::min(a.high, b.high)};
        case Opcode::Max: return ValueRange{std::max(a.low, b.low), std::max(a.high, b.high)};
        case Opcode::Div:
            if (b.low <= 0) break;
            return ValueRange{std::min(a.low / b.low, a.low / b.high), std::max(a.high / b.low, a.high / b.high)};
        case Opcode::Rem: {
            const Wide largest = std::max({b.high - 1, -b.low - 1, Wide{0}});
            return ValueRange{a.low < 0 ? std::max(a.low, -largest) : 0, a.high > 0 ? std::min(a.high, largest) : 0};
        }
        case Opcode::And:
            if (a.low < 0 && b.low < 0) break;
            return ValueRange{0, a.low < 0 ? b.high : b.low < 0 ? a.high : std::min(a.high, b.high)};
        case Opcode::Shl:
            if (!is_fixed_shift) break;
            return multiply(a, {Wide{1} << b.low, Wide{1} << b.low});
        case Opcode::Shr:
            if (!is_fixed_shift) break;
            return ValueRange{a.low >> b.low, a.high >> b.low};
        default: break;
    }
    return std::nullopt;
}

}  // namespace

ValueRange ValueRange::of(Scalar scalar) {
    return {integer_value(scalar, lowest(scalar)), integer_value(scalar, highest(scalar))};
}

ValueRange Ranges::interval(Value value) const {
    const Scalar scalar = function_.type(value).scalar;
    if (const auto bits = function_.constant(value))
        return {integer_value(scalar, *bits), integer_value(scalar, *bits)};
    const auto found = facts_.find(value);
    return found != facts_.end() ? found->second.interval : ValueRange::of(scalar);
}

std::optional<ValueRange> Ranges::unwrapped(const Op& op) const {
    if (op.code == Opcode::Extent) return ValueRange{0, max_extent};
    if (!is_arithmetic(op.code) || op.operands.empty()) return std::nullopt;
    const Scalar scalar = function_.type(op.operands.back()).scalar;
    if (is_float(scalar)) return std::nullopt;
    const ValueRange last = interval(op.operands.back());
    switch (op.code) {
        case Opcode::Identity:
        case Opcode::Convert: return last;
        case Opcode::Neg: return ValueRange{-last.high, -last.low};
        case Opcode::Abs: return ValueRange{0, std::max(last.high, -last.low)};
        case Opcode::Select: {
            const ValueRange other = interval(op.operands[1]);
            return ValueRange{std::min(other.low, last.low), std::max(other.high, last.high)};
        }
        default: break;
    }
    if (op.operands.size() != 2) return std::nullopt;
    return combine(op.code, interval(op.operands[0]), last, bit_size(scalar));
}

bool Ranges::is_exact(const Op& op) const {
    const auto result = unwrapped(op);
    return result && result->within(ValueRange::of(function_.type(op.result()).scalar));
}

void Ranges::define(const Op& op) {
    if (op.results.size() != 1 || !is_scalar_integer(function_.type(op.result())) || !is_exact(op)) return;
    Facts facts{*unwrapped(op), {}};
    if (op.code == Opcode::Min) facts.at_most = {term_of(op.operands[0]), term_of(op.operands[1])};
    if (op.code == Opcode::Rem && interval(op.operands[1]).low > 0) {
        facts.at_most = {term_of(op.operands[1])};
        --facts.at_most[0].offset;
    }
    const bool shrinks = op.code == Opcode::Div || op.code == Opcode::Shr || op.code == Opcode::Sub;
    if (shrinks && interval(op.operands[0]).low >= 0 && interval(op.operands[1]).low >= 0) {
        facts.at_most = {term_of(op.operands[0])};
    }
    facts_[op.result()] = std::move(facts);
}

Ranges::Term Ranges::term_of(Value value) const {
    Term term{value, 0};
    for (int steps = 0; steps < 8; ++steps) {
        const Op* op = function_.definition(term.value);
        if (op == nullptr) break;
        const bool adds_constant = op->code == Opcode::Add && function_.constant(op->operands[1]);
        if (!(adds_constant || op->code == Opcode::Convert || op->code == Opcode::Identity) || !is_exact(*op)) break;
        term = {op->operands[0], term.offset + (adds_constant ? interval(op->operands[1]).low : 0)};
    }
    return term;
}

Ranges::Facts& Ranges::edit(Value value) {
    Facts& facts = facts_.try_emplace(value, Facts{interval(value), {}}).first->second;
    undo_.emplace_back(value, facts);
    return facts;
}

void Ranges::restore(std::size_t saved) {
    for (; undo_.size() > saved; undo_.pop_back()) facts_[undo_.back().first] = std::move(undo_.back().second);
}

void Ranges::assume_order(Value left, Value right, int gap) {
    const Term lower = term_of(left);
    const Term upper = term_of(right);
    const Wide highest_left = interval(right).high - gap;
    const Wide lowest_right = interval(left).low + gap;
    for (const Term term : {Term{left, 0}, lower}) {
        ValueRange& known = edit(term.value).interval;
        known.high = std::max(known.low, std::min(known.high, highest_left - term.offset));
    }
    for (const Term term : {Term{right, 0}, upper}) {
        ValueRange& known = edit(term.value).interval;
        known.low = std::min(known.high, std::max(known.low, lowest_right - term.offset));
    }
    auto& bounds = edit(lower.value).at_most;
    if (bounds.size() < max_upper_bounds && !function_.constant(upper.value)) {
        bounds.push_back({upper.value, upper.offset - lower.offset - gap});
    }
}

void Ranges::enter_loop(const Op& loop) {
    assume_order(loop.operands[0], loop.body().arguments[0], 0);
    assume_order(loop.body().arguments[0], loop.operands[1], 1);
}

void Ranges::assume(Value condition, bool holds) {
    const Op* op = function_.definition(condition);
    if (op == nullptr) return;
    if (op->code == Opcode::Not) return assume(op->operands[0], !holds);
    if (op->code == (holds ? Opcode::And : Opcode::Or)) {
        if (op->operands[0] != op->operands[1]) assume(op->operands[0], holds);
        return assume(op->operands[1], holds);
    }
    if (!is_comparison(op->code) || !is_scalar_integer(function_.type(op->operands[0]))) return;
    const Value a = op->operands[0];
    const Value b = op->operands[1];
    if (op->code == Opcode::Less || op->code == Opcode::LessEqual) {
        const bool is_strict = (op->code == Opcode::Less) == holds;
        return assume_order(holds ? a : b, holds ? b : a, is_strict ? 1 : 0);
    }
    if ((op->code == Opcode::Equal) == holds) {
        assume_order(a, b, 0);
        assume_order(b, a, 0);
    } else if (proves_order(term_of(a), term_of(b), 0)) {
        assume_order(a, b, 1);
    } else if (proves_order(term_of(b), term_of(a), 0)) {
        assume_order(b, a, 1);
    }
}

bool Ranges::proves_order(Term left, Term right, int depth) const {
    if (left.value == right.value) return left.offset <= right.offset;
    if (interval(left.value).high + left.offset <= interval(right.value).low + right.offset) return true;
    const auto found = facts_.find(left.value);
    if (depth == max_proof_depth || found == facts_.end()) return false;
    return std::any_of(found->second.at_most.begin(), found->second.at_most.end(), [&](Term bound) {
        return proves_order({bound.value, bound.offset + left.offset}, right, depth + 1);
    });
}

bool Ranges::proves(Value condition, int depth) const {
    const Op* op = function_.definition(condition);
    if (op == nullptr || depth > max_proof_depth) return false;
    if (op->code == Opcode::Constant) return op->immediate != 0;
    if (op->code == Opcode::Identity) return proves(op->operands[0], depth);
    if (op->code == Opcode::And) return proves(op->operands[0], depth + 1) && proves(op->operands[1], depth + 1);
    if (op->code == Opcode::Or) return proves(op->operands[0], depth + 1) || proves(op->operands[1], depth + 1);
    if (!is_comparison(op->code) || !is_scalar_integer(function_.type(op->operands[0]))) return false;
    const auto ordered = [&](Value left, Value right, int gap) {
        if (interval(left).high + gap <= interval(right).low) return true;
        const Term term = term_of(left);
        return proves_order({term.value, term.offset + gap}, term_of(right), 0);
    };
    const Value a = op->operands[0];
    const Value b = op->operands[1];
    switch (op->code) {
        case Opcode::Less: return ordered(a, b, 1);
        case Opcode::LessEqual: return ordered(a, b, 0);
        case Opcode::NotEqual: return ordered(a, b, 1) || ordered(b, a, 1);
        default: return false;
    }
}

}  // namespace layc::analysis
