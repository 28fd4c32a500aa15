#include "analysis/lane_shapes.hpp"
#include "analysis/effects.hpp"

#include <algorithm>

namespace layc::analysis {

using namespace ir;

bool runs_by_lane(const Op& op) { return op.by_lane && effects_of(op.regions[0]).exits.empty(); }

LaneShapes::LaneShapes(const Function& function, const Op& loop) : function_(function) {
    for (const Value argument : loop.body().arguments) shapes_[argument] = Shape::varying();
    shapes_[loop.body().arguments[0]] = {false, 1};
    // Shapes start hopeful and only get worse, until a walk changes none.
    do {
        changed_ = false;
        visit(loop.body(), loop);
    } while (changed_);
}

Shape LaneShapes::of(Value value) const {
    const auto found = shapes_.find(value);
    return found != shapes_.end() ? found->second : Shape{};
}

bool LaneShapes::are_uniform(std::span<const Value> values) const {
    return std::all_of(values.begin(), values.end(), [&](Value value) { return of(value).is_uniform(); });
}

bool LaneShapes::diverges(const Op& op) const {
    if (op.code == Opcode::Scope) return diverges(op.label);
    if (op.code == Opcode::If) return runs_by_lane(op) || !are_uniform(op.operands);
    return op.code == Opcode::For && !are_uniform(std::span(op.operands).first(2));
}

void LaneShapes::merge(Value value, Shape shape) {
    const auto [entry, is_new] = shapes_.try_emplace(value, shape);
    if (is_new || entry->second == shape || entry->second.is_varying) return;
    entry->second = Shape::varying();
    changed_ = true;
}

void LaneShapes::merge(std::span<const Value> into, std::span<const Value> from, bool is_divergent) {
    for (std::size_t index = 0; index < into.size(); ++index) {
        merge(into[index], is_divergent ? Shape::varying() : of(from[index]));
    }
}

void LaneShapes::visit_leave(const Op& leave) {
    bool is_partial = false;
    for (auto around = enclosing_.rbegin(); around != enclosing_.rend(); ++around) {
        const Op& op = **around;
        if (op.code == Opcode::Scope && op.label == leave.label) {
            if (is_partial) changed_ |= divergent_scopes_.insert(op.label).second;
            return merge(op.results, leave.operands, diverges(op));
        }
        is_partial |= diverges(op);
    }
}

void LaneShapes::visit(const Region& region, const Op& owner) {
    for (const Op& op : region.ops) {
        switch (op.code) {
            case Opcode::Declare: private_.insert(op.storage); continue;
            case Opcode::Leave: visit_leave(op); continue;
            case Opcode::Yield:
                if (owner.code == Opcode::For || owner.code == Opcode::Loop) {
                    merge(std::span(region.arguments).last(op.operands.size()), op.operands, false);
                } else {
                    merge(owner.results, op.operands, diverges(owner));
                }
                continue;
            case Opcode::For:
                merge(op.body().arguments[0], of(op.operands[0]));
                merge(std::span(op.body().arguments).subspan(1), std::span(op.operands).subspan(2), false);
                break;
            case Opcode::Loop: merge(op.body().arguments, op.operands, false); break;
            default:
                if (op.regions.empty() && !op.results.empty()) merge(op.result(), computed(op));
        }
        enclosing_.push_back(&op);
        for (const Region& inner : op.regions) visit(inner, op);
        enclosing_.pop_back();
        if (op.code == Opcode::For) merge(op.results, std::span(op.body().arguments).subspan(1), diverges(op));
    }
}

Shape LaneShapes::computed(const Op& op) const {
    if (op.code == Opcode::Append || (op.code == Opcode::Load && is_private(op.storage))) return Shape::varying();
    if (are_uniform(op.operands)) return {};
    const Scalar scalar = function_.type(op.result()).scalar;
    const Shape first = of(op.operands.front());
    const Shape last = of(op.operands.back());
    if (!is_integer(scalar) || first.is_varying || last.is_varying) return Shape::varying();
    const auto strided = [](Bits stride) {
        // Larger ones are no help to an access, and could overflow its byte offsets.
        constexpr std::int64_t max_stride = 1 << 20;
        const auto number = static_cast<std::int64_t>(stride);
        return number >= -max_stride && number <= max_stride ? Shape{false, number} : Shape::varying();
    };
    const auto a = static_cast<Bits>(first.stride);
    const auto constant = function_.constant(op.operands.back());
    switch (op.code) {
        case Opcode::Identity: return first;
        case Opcode::Add: return strided(a + last.stride);
        case Opcode::Sub: return strided(a - last.stride);
        case Opcode::Neg: return strided(-a);
        case Opcode::Mul: return constant ? strided(a * *constant) : Shape::varying();
        case Opcode::Shl: return constant ? strided(a << (*constant & (bit_size(scalar) - 1))) : Shape::varying();
        case Opcode::Convert:
            return byte_size(scalar) <= byte_size(function_.type(op.operands[0]).scalar) ? first : Shape::varying();
        default: return Shape::varying();
    }
}

}  // namespace layc::analysis
