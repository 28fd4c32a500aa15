#include "passes/stencils/emitter.hpp"

#include "passes/stencils/tile.hpp"

namespace layc::passes::stencils {

using namespace ir;

Value Emitter::value_of(const Node& node) {
    switch (node.kind) {
        case Expression::Kind::Outside: return static_cast<Value>(node.immediate);
        case Expression::Kind::Index: return builder_.add(indices_[node.leaf], builder_.index(node.immediate));
        case Expression::Kind::Staged: return read_stage(node, indices_[row_axis_]);
        case Expression::Kind::Operation: break;
    }
    Op op{
        .code = node.code, .immediate = node.immediate, .storage = node.storage, .leaf = node.leaf, .fast = node.fast};
    for (const NodeId operand : node.operands) op.operands.push_back(values_.at(operand));
    return builder_.insert(std::move(op), node.type);
}

Values Emitter::emit(const Nodes& nodes, const std::function<void(NodeId, Value)>& then) {
    for (const NodeId id : graph_.schedule(nodes)) {
        if (!values_.contains(id)) values_.emplace(id, value_of(graph_[id]));
        if (then) then(id, values_[id]);
    }
    Values values;
    for (const NodeId id : nodes) values.push_back(values_.at(id));
    return values;
}

void Emitter::emit_invariants(const Nodes& nodes) {
    Nodes invariants = graph_.schedule(nodes);
    std::erase_if(invariants, [&](NodeId id) { return graph_[id].axes != 0; });
    emit(invariants);
}

void Emitter::emit(const std::vector<Output>& outputs) {
    emit(roots_of(outputs));
    for (const Output& output : outputs) {
        Op store = *output.op;
        store.operands = emit(output.indices);
        store.operands.push_back(values_.at(output.value));
        builder_.insert(std::move(store));
    }
}

std::pair<Value, Value> Emitter::narrowed(const std::vector<Bound>& bounds, int axis, Value begin, Value end) {
    for (const Bound& bound : bounds) {
        if (bound.axis != axis) continue;
        // Moving the range, which is an array's, cannot wrap as moving the limit could.
        Value& side = bound.is_upper ? end : begin;
        const Value offset = builder_.index(bound.offset);
        const Value limit = builder_.apply(Opcode::Max, {emit(bound.limit), builder_.index(-2 * max_reach)});
        side = builder_.sub(
            builder_.apply(bound.is_upper ? Opcode::Min : Opcode::Max, {builder_.add(side, offset), limit}), offset);
    }
    return {begin, end};
}

Value Emitter::hold(const std::vector<Bound>& bounds, int axis, Value begin, Value end) {
    const auto [first, last] = narrowed(bounds, axis, begin, end);
    return builder_.both(builder_.equal(first, begin), builder_.equal(last, end));
}

std::vector<Output> settled(Interior& interior, std::vector<Output> outputs) {
    for (Output& output : outputs) output.value = interior.settled(output.value);
    return outputs;
}

}  // namespace layc::passes::stencils
