#include "passes/distribute/index_forms.hpp"

#include <algorithm>

namespace layc::passes::distribute {

using namespace ir;

namespace {

constexpr int deepest_index = 24;
/// Shared parts of an index are visited again and again.
constexpr int most_steps = 4000;
constexpr std::int64_t largest_constant = std::int64_t{1} << 46;
/// No 32-bit index wraps with such an offset.
constexpr std::int64_t largest_narrow_offset = 1 << 29;

std::int64_t wrapping(Bits bits) { return static_cast<std::int64_t>(bits); }
Sum number(std::int64_t value) { return {{}, value}; }

bool is_within(const Sum& sum, std::int64_t limit) {
    return sum.terms.empty() && sum.constant >= -limit && sum.constant <= limit;
}

/// The same less the multiple of the period that makes it simplest.
Sum reduced(const Sum& sum, const Sum& period) {
    if (period.terms.empty()) {
        if (!is_within(period, largest_constant) || period.constant == 0) return sum;
        const std::int64_t length = std::abs(period.constant);
        const std::int64_t rest = (sum.constant % length + length) % length;
        return {sum.terms, rest > length / 2 ? rest - length : rest};
    }
    const auto [term, factor] = *period.terms.begin();
    const auto found = sum.terms.find(term);
    return found == sum.terms.end() || (factor != 1 && factor != -1)
               ? sum
               : sum.plus(Sum{}.plus(period, -factor), found->second);
}

}  // namespace

Sum Sum::plus(const Sum& other, std::int64_t factor) const {
    const auto add = [&](std::int64_t& total, std::int64_t more) {
        total = wrapping(static_cast<Bits>(total) + static_cast<Bits>(more) * static_cast<Bits>(factor));
    };
    Sum total = *this;
    add(total.constant, other.constant);
    for (const auto& [term, multiple] : other.terms) add(total.terms[term], multiple);
    std::erase_if(total.terms, [](const auto& entry) { return entry.second == 0; });
    return total;
}

Value Sum::emit(Builder& builder) const {
    Value total = builder.index(0);
    for (const auto& [term, factor] : terms)
        total = builder.add(total, builder.mul(builder.convert(term, Scalar::I64), builder.index(factor)));
    return builder.add(total, builder.index(constant));
}

IndexForms::IndexForms(const Module& module, const Function& function, const std::vector<Op*>& levels)
    : module_(module), function_(function) {
    for (const Op* level : levels) {
        indices_.push_back(level->body().arguments[0]);
        dependents_.push_back({indices_.back()});
    }
    inside_.insert(indices_.front());
    walk_inside(*levels.front(), [&](const Op& op) {
        inside_.insert(op.results.begin(), op.results.end());
        for (const Region& region : op.regions) inside_.insert(region.arguments.begin(), region.arguments.end());
        for (std::unordered_set<Value>& dependents : dependents_) {
            const auto is_dependent = [&](Value value) { return dependents.contains(value); };
            if (!op.regions.empty() || std::ranges::any_of(op.operands, is_dependent))
                dependents.insert(op.results.begin(), op.results.end());
        }
    });
}

bool IndexForms::depends_on(Value value, int level) const { return dependents_[level].contains(value); }

bool IndexForms::has_level(const Sum& sum) const {
    return std::ranges::any_of(indices_, [&](Value index) { return sum.terms.contains(index); });
}

bool IndexForms::is_invariant(const Sum& sum) const {
    return std::ranges::all_of(sum.terms, [&](const auto& term) { return is_invariant(term.first); });
}

const Op* IndexForms::only_term(const Sum& sum) const {
    if (sum.terms.size() != 1 || sum.constant != 0) return nullptr;
    const auto [term, factor] = *sum.terms.begin();
    return factor == 1 && !is_invariant(term) ? function_.definition(term) : nullptr;
}

Sum IndexForms::sum_of(Value value, int depth) {
    if (const auto bits = function_.constant(value)) return number(wrapping(*bits));
    const Op* op = function_.definition(value);
    const Scalar scalar = function_.type(value).scalar;
    Sum itself{{{value, 1}}};
    if (op == nullptr || depth == deepest_index || --steps_left_ < 0 || (is_invariant(value) && scalar != Scalar::I64))
        return itself;

    if (op->code == Opcode::Convert) {
        const Scalar from = function_.type(op->operands[0]).scalar;
        if (!is_integer(from)) return itself;
        if (byte_size(scalar) < byte_size(from)) {
            if (byte_size(scalar) < 4 && std::ranges::count(indices_, op->operands[0]) == 0) return itself;
            if (byte_size(scalar) < byte_size(narrowest_)) narrowest_ = scalar;
            has_narrow_arithmetic_ |= std::ranges::count(indices_, op->operands[0]) == 0;
        } else if (byte_size(scalar) < 8 && is_signed(from) != is_signed(scalar) &&
                   (is_signed(from) || byte_size(from) == byte_size(scalar))) {
            return itself;
        }
        has_unsigned_arithmetic_ |= is_unsigned(scalar) && std::ranges::count(indices_, op->operands[0]) == 0;
        return sum_of(op->operands[0], depth + 1);
    }
    const Bits amount = op->operands.size() == 2 ? function_.constant(op->operands[1]).value_or(0) : 0;
    const bool is_linear = op->code == Opcode::Add || op->code == Opcode::Sub || op->code == Opcode::Neg ||
                           (amount != 0 && (op->code == Opcode::Mul || (op->code == Opcode::Shl && amount < 31)));
    if (!is_linear || byte_size(scalar) < 4) return itself;
    has_narrow_arithmetic_ |= byte_size(scalar) == 4;
    has_unsigned_arithmetic_ |= is_unsigned(scalar);
    const Sum first = sum_of(op->operands[0], depth + 1);
    switch (op->code) {
        case Opcode::Neg: return Sum{}.minus(first);
        case Opcode::Mul: return Sum{}.plus(first, wrapping(amount));
        case Opcode::Shl: return Sum{}.plus(first, std::int64_t{1} << amount);
        default: break;
    }
    // Subtracting from an unsigned index is adding a large constant.
    const bool is_step = amount != 0 && scalar == Scalar::U32;
    return first.plus(is_step ? number(wrapping(wrap(Scalar::I32, amount))) : sum_of(op->operands[1], depth + 1),
                      op->code == Opcode::Add ? 1 : -1);
}

IndexForms::Bound IndexForms::bound_of(const Sum& sum, bool is_upper, int depth) {
    Sum bound = number(sum.constant);
    for (const auto& [term, factor] : sum.terms) {
        const bool is_known = is_invariant(term) || std::ranges::count(indices_, term) > 0;
        const Bound part = is_known ? Sum{{{term, 1}}} : bound_of_term(term, is_upper == (factor > 0), depth + 1);
        if (!part || (!is_known && has_unsigned_arithmetic_)) return std::nullopt;
        bound = bound.plus(*part, factor);
    }
    return bound;
}

IndexForms::Bound IndexForms::bound_of_term(Value term, bool is_upper, int depth) {
    const Op& op = *function_.definition(term);
    if (depth >= deepest_index || steps_left_ < 0) return std::nullopt;
    const Sum second = op.operands.size() == 2 && is_arithmetic(op.code) && function_.constant(op.operands[1])
                           ? sum_of(op.operands[1])
                           : Sum{};
    const bool has_amount = second.constant > 0 && second.constant <= largest_constant;
    switch (op.code) {
        case Opcode::For:
            if (term != op.body().arguments[0]) return std::nullopt;
            return bound_of(sum_of(op.operands[is_upper ? 1 : 0]).plus(number(is_upper ? -1 : 0)), is_upper, depth);
        case Opcode::Min:
        case Opcode::Max:
        case Opcode::Select: return bound_of_choice(op, is_upper, depth);
        case Opcode::Load: return bound_of_load(op, is_upper);
        case Opcode::Convert:
            return function_.type(op.operands[0]) == Scalar::Bool ? Bound(number(is_upper ? 1 : 0)) : std::nullopt;
        case Opcode::And: return has_amount ? Bound(number(is_upper ? second.constant : 0)) : std::nullopt;
        case Opcode::Rem: return has_amount ? Bound(number((second.constant - 1) * (is_upper ? 1 : -1))) : std::nullopt;
        case Opcode::Div: {
            const Bound dividend = has_amount ? bound_of(sum_of(op.operands[0]), is_upper, depth) : std::nullopt;
            return dividend && is_within(*dividend, largest_narrow_offset)
                       ? Bound(number(dividend->constant / second.constant))
                       : std::nullopt;
        }
        default: return std::nullopt;
    }
}

IndexForms::Bound IndexForms::bound_of_choice(const Op& op, bool is_upper, int depth) {
    const Bound first = bound_of(sum_of(op.operands[op.operands.size() - 2]), is_upper, depth);
    const Bound second = bound_of(sum_of(op.operands.back()), is_upper, depth);
    // Either side bounds a minimum from above.
    if (op.code == (is_upper ? Opcode::Min : Opcode::Max))
        return first && (!second || has_level(*first) || is_within(*first, largest_constant) > has_level(*second))
                   ? first
                   : second;
    if (!first || !second || first->terms != second->terms) return std::nullopt;
    return (first->constant < second->constant) == is_upper ? second : first;
}

IndexForms::Bound IndexForms::bound_of_load(const Op& load, bool is_upper) const {
    const Storage& storage = function_.storage(load.storage);
    std::vector<Bits> values = storage.contents;
    if (const auto limits = module_.leaf(storage, load.leaf).limits; limits && storage.is_array()) {
        // A user's codec may decode to anything.
        const auto has_codec = [&](const Cell& cell) {
            return cell.leaf == load.leaf && cell.encoding->kind == Encoding::Kind::Codec;
        };
        if (wrapping(limits->low) <= wrapping(limits->high) &&
            std::ranges::none_of(module_.array_types[storage.array_type].layout.plan.cells, has_codec))
            values = {limits->low, limits->high};
    }
    if (values.empty()) return std::nullopt;
    const auto [low, high] = std::ranges::minmax(values, {}, wrapping);
    return number(wrapping(is_upper ? high : low));
}

std::optional<IndexForm> IndexForms::form_of(const Sum& sum) {
    const Bound low = bound_of(sum, false, 0);
    const Bound high = bound_of(sum, true, 0);
    if (!low || !high) return std::nullopt;
    const auto level = std::ranges::find_if(indices_, [&](Value index) { return low->terms.contains(index); });
    if (level == indices_.end()) return std::nullopt;
    const std::int64_t scale = low->terms.at(*level);
    const Sum step{{{*level, scale}}};
    IndexForm form{static_cast<int>(level - indices_.begin()), scale, low->minus(step), high->minus(step)};
    if (has_level(form.low) || has_level(form.high) || !is_within(number(scale), largest_narrow_offset))
        return std::nullopt;

    form.narrowest = has_narrow_arithmetic_ && byte_size(narrowest_) == 8 ? Scalar::I32 : narrowest_;
    const bool may_wrap = has_narrow_arithmetic_ &&
                          !(is_within(form.low, largest_narrow_offset) && is_within(form.high, largest_narrow_offset));
    if (!may_wrap && !has_level(sum.minus(step))) form.offset = sum.minus(step);
    return form;
}

Sum IndexForms::without_clamp(Value index, ExtentClaims& claims, int depth) {
    Sum sum = sum_of(index);
    const Op* op = only_term(sum);
    if (op == nullptr || depth == deepest_index) return sum;
    if (op->code == Opcode::Min || op->code == Opcode::Max) {
        const std::size_t side = is_invariant(op->operands[0]) ? 0 : 1;
        const Sum limit = sum_of(op->operands[side]);
        if (!is_invariant(limit) || (op->code == Opcode::Max && limit != Sum{})) return sum;
        if (op->code == Opcode::Min) claims.push_back(limit.plus(number(1)));
        return without_clamp(op->operands[1 - side], claims, depth + 1);
    }
    // The form of ir::clamped_index.
    const Op* inside = op->code == Opcode::Select ? function_.defined_by(op->operands[0], Opcode::And) : nullptr;
    const Op* outside = inside != nullptr ? function_.defined_by(op->operands[2], Opcode::Select) : nullptr;
    const Op* from_zero = outside != nullptr ? function_.defined_by(outside->operands[0], Opcode::LessEqual) : nullptr;
    if (from_zero == nullptr || std::ranges::count(inside->operands, from_zero->result()) != 1) return sum;
    const Op* below =
        function_.defined_by(inside->operands[inside->operands[0] == from_zero->result() ? 1 : 0], Opcode::Less);
    const Value raw = op->operands[1];
    if (below == nullptr || below->operands[0] != raw || from_zero->operands[1] != raw) return sum;
    const Sum extent = sum_of(below->operands[1]);
    if (!is_invariant(extent) || sum_of(from_zero->operands[0]) != Sum{} || sum_of(outside->operands[2]) != Sum{} ||
        sum_of(outside->operands[1]).plus(number(1)) != extent)
        return sum;
    claims.push_back(extent);
    return without_clamp(raw, claims, depth + 1);
}

/// An index that is in range is known by its remainder, so any arithmetic that keeps that is periodic.
Sum IndexForms::without_period(Value index, ExtentClaims& claims, int depth) {
    const Sum sum = sum_of(index);
    Sum total = number(sum.constant);
    for (const auto& [term, factor] : sum.terms) {
        const Op* op =
            is_invariant(term) || depth == deepest_index || steps_left_ < 0 ? nullptr : function_.definition(term);
        Sum part{{{term, 1}}};
        if (op != nullptr && op->code == Opcode::Rem && is_invariant(op->operands[1])) {
            claims.push_back(sum_of(op->operands[1]));
            part = without_period(op->operands[0], claims, depth + 1);
        } else if (op != nullptr && op->code == Opcode::Select) {
            part = choice_without_period(*op, claims, depth + 1);
        }
        total = total.plus(part, factor);
    }
    return claims.empty() ? total : reduced(total, claims.front());
}

Sum IndexForms::choice_without_period(const Op& choice, ExtentClaims& claims, int depth) {
    const Sum first = without_period(choice.operands[1], claims, depth);
    const Sum second = without_period(choice.operands[2], claims, depth);
    Sum gap = first.minus(second);
    Sum usual = first.terms.size() <= second.terms.size() ? first : second;
    // As in `i == 0 ? n - 1 : i - 1`, where the rare side is what the other would be.
    const Op* test = function_.definition(choice.operands[0]);
    if (!is_invariant(gap) && test != nullptr && (test->code == Opcode::Equal || test->code == Opcode::NotEqual) &&
        is_integer(function_.type(test->operands[0]).scalar)) {
        const Sum zero = sum_of(test->operands[0]).minus(sum_of(test->operands[1]));
        gap = is_invariant(gap.plus(zero)) ? gap.plus(zero) : gap.minus(zero);
        usual = test->code == Opcode::Equal ? second : first;
    }
    if (!claims.empty()) gap = reduced(gap, claims.front());
    if (!is_invariant(gap) || is_within(gap, 1) > (gap == Sum{})) return {{{choice.result(), 1}}};
    if (gap != Sum{}) claims.push_back(gap);
    return usual;
}

std::optional<IndexForm> IndexForms::form_of(Value index) {
    using Border = IndexForm::Border;
    for (const Border border : {Border::None, Border::Clamp, Border::Periodic}) {
        narrowest_ = Scalar::I64;
        has_narrow_arithmetic_ = has_unsigned_arithmetic_ = false;
        steps_left_ = most_steps;
        ExtentClaims claims;
        std::optional<IndexForm> form = form_of(border == Border::None    ? sum_of(index)
                                                : border == Border::Clamp ? without_clamp(index, claims)
                                                                          : without_period(index, claims));
        if (!form || (border != Border::None && has_unsigned_arithmetic_) ||
            (border == Border::Periodic && (!form->offset || claims.empty())))
            continue;
        form->border = border;
        form->claims = std::move(claims);
        return form;
    }
    return std::nullopt;
}

}  // namespace layc::passes::distribute
