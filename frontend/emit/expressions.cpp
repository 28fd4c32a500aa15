// Places, and the expressions that only move values about.
#include <algorithm>
#include <ranges>
#include <utility>

#include "frontend/emit/emitter.hpp"
#include "frontend/limits.hpp"
#include "ir/array_operations.hpp"

namespace layc::frontend {

using namespace ir;
using Kind = typed::Expression::Kind;

namespace {

/// Takes the members that come next off the end of the steps.
LeafRange take_members(std::vector<const typed::Expression*>& steps) {
    LeafRange range;
    for (; !steps.empty() && steps.back()->kind == Kind::Member; steps.pop_back())
        range = {range.first + steps.back()->index, static_cast<std::size_t>(steps.back()->leaf_count)};
    return range;
}

Parts only(const Parts& parts, LeafRange range) {
    const std::span wanted = std::span(parts).subspan(range.first, range.count);
    return {wanted.begin(), wanted.end()};
}

}  // namespace

Parts Emitter::evaluate(const Expression& expression) {
    const DepthGuard guard(workspace_.depth, builder_.location);
    move_to(expression.mark);
    switch (expression.kind) {
        case Kind::Constant: return parts_.constant(expression.constant);
        case Kind::String: return {};
        case Kind::Variable:
        case Kind::Member:
        case Kind::Index: {
            Parts place = locate(expression);
            move_to(expression.location);
            return parts_.read(std::move(place));
        }
        case Kind::Operator: return operation(expression);
        case Kind::Convert:
            return {parts_.scalar(builder_.convert(scalar(expression.operands[0]), expression.type.data.scalar))};
        case Kind::Spread: {
            const Value value = scalar(expression.operands[0]);
            Parts parts;
            for (const Leaf& leaf : leaves(expression.type)) {
                parts.push_back({leaf.scalar, leaf.extents, builder_.convert(value, leaf.scalar)});
            }
            return parts;
        }
        case Kind::Conditional: return conditional(expression);
        case Kind::Record: return record(expression);
        case Kind::FixedArray: return fixed_array(expression);
        case Kind::Call: return call(expression);
        default: throw InternalError("an expression without a type was to be emitted");
    }
}

std::vector<Parts> Emitter::evaluate_all(std::span<const Expression> expressions) {
    auto later_effects = std::ranges::count_if(expressions, &Expression::has_effects);
    std::vector<Parts> values;
    std::vector<Loan> loans;
    for (const Expression& expression : expressions) {
        values.push_back(evaluate(expression));
        loans.push_back(loans_.lend(values.back(), "an earlier operand"));
        later_effects -= expression.has_effects ? 1 : 0;
        if (later_effects > 0) values.back() = parts_.keep(std::move(values.back()));
    }
    for (const Loan& loan : loans) loans_.end(loan);
    return values;
}

Parts Emitter::locate(const Expression& expression, Use use) {
    std::vector<const Expression*> steps;
    const Expression* root = &expression;
    for (; root->kind == Kind::Member || root->kind == Kind::Index; root = &root->operands[0]) steps.push_back(root);
    const LeafRange members = take_members(steps);
    Parts parts =
        root->kind == Kind::Variable ? only(frame_->variables[root->index], members) : only(evaluate(*root), members);

    // An index may change the array's length, so all of them are computed before any is checked.
    std::vector<Values> indices;
    const Loan loan = loans_.lend(root->kind == Kind::Variable ? Parts{} : parts, "the indexed value");
    for (const Expression* step : std::views::reverse(steps)) {
        if (step->kind == Kind::Member) continue;
        indices.emplace_back();
        for (const Expression& index : std::span(step->operands).subspan(1)) indices.back().push_back(scalar(index));
    }
    loans_.end(loan);
    if (use == Use::Write && !parts.empty() && !parts[0].unchecked_indices.empty()) {
        move_to(expression.location);
        require_inside(parts);
    }
    for (const Values& step_indices : indices) {
        const Expression& step = *steps.back();
        steps.pop_back();
        apply_indices(step, step_indices, use, take_members(steps), parts);
    }
    return parts;
}

void Emitter::require_inside(Parts& parts) {
    const std::string array_name = builder_.function().storage(parts[0].storage).name;
    Values position;
    for (const Value extent : extents_of(builder_, parts[0].storage)) {
        position.push_back(checked_index(builder_, parts[0].unchecked_indices[position.size()], extent, array_name));
    }
    for (Part& part : parts) {
        std::ranges::copy(position, part.indices.begin());
        part.unchecked_indices.clear();
        part.exists = Value::None;
    }
}

void Emitter::apply_indices(const Expression& step, const Values& indices, Use use, LeafRange wanted, Parts& parts) {
    move_to(step.location);
    const auto checked = [&](Value index, Value extent) {
        return is_checked() ? checked_index(builder_, index, extent, step.text) : builder_.convert(index, Scalar::I64);
    };
    auto next = indices.begin();
    if (step.operands[0].type.is_array()) {
        const StorageId whole = parts[0].storage;
        const auto boundaries = workspace_.boundaries.find(builder_.function().storage(whole).array_type);
        if (use == Use::Read && boundaries != workspace_.boundaries.end()) {
            parts = boundary_reads_.element(whole, boundaries->second, indices, step.text);
            next += std::ssize(boundaries->second);
        } else {
            Values position;
            for (const Value extent : extents_of(builder_, whole)) position.push_back(checked(*next++, extent));
            parts = parts_.element(whole, position, std::exchange(wanted, {}));
        }
    }
    if (is_list(step.operands[0].type)) parts = item(parts, checked(*next++, list_length(parts)));
    for (; next != indices.end(); ++next) narrow(parts, checked(*next, builder_.index(parts[0].extents[0])));
    if (wanted.count != std::dynamic_extent) parts = only(parts, wanted);
}

Parts Emitter::conditional(const Expression& expression) {
    const Value condition = scalar(expression.operands[0]);
    move_to(expression.mark);
    const std::vector<Leaf> shape = leaves(expression.type);
    const bool holds_arrays = std::ranges::any_of(shape, [](const Leaf& leaf) { return !leaf.extents.empty(); });
    Parts result = holds_arrays ? parts_.declare(shape, "", false) : Parts{};
    const auto side = [&](const Expression& operand) {
        Values values;
        nested([&] {
            const Parts value = evaluate(operand);
            if (holds_arrays) return store(result, value);
            for (const Part& part : value) values.push_back(part.value);
        });
        return values;
    };
    std::vector<Type> types;
    for (std::size_t at = 0; at < shape.size() && !holds_arrays; ++at) types.emplace_back(shape[at].scalar);
    const Op& choice = builder_.branch(
        condition, types, [&] { return side(expression.operands[1]); }, [&] { return side(expression.operands[2]); });
    for (const Value value : choice.results) result.push_back(parts_.scalar(value));
    return parts_.read(std::move(result));
}

Parts Emitter::record(const Expression& expression) {
    std::vector<Parts> fields(expression.operands.size());
    auto slot = expression.slots.begin();
    for (Parts& value : evaluate_all(expression.operands)) fields[*slot++] = std::move(value);
    Parts result;
    for (const Parts& field : fields) result.insert(result.end(), field.begin(), field.end());
    return result;
}

Parts Emitter::fixed_array(const Expression& expression) {
    Parts result = parts_.declare(leaves(expression.type), "", false);
    std::int64_t position = 0;
    for (const Expression& element : expression.operands) {
        const Parts value = evaluate(element);
        Parts place = result;
        narrow(place, builder_.index(position++));
        store(place, value);
    }
    return result;
}

}  // namespace layc::frontend
