#include "passes/stencils/interior.hpp"

#include "analysis/linear_address.hpp"

namespace layc::passes::stencils {

using namespace ir;

NodeId Interior::settled(NodeId id) {
    if (graph_[id].kind != Expression::Kind::Operation) return id;
    if (const auto found = memo_.find(id); found != memo_.end()) return found->second;
    const Node& written = graph_[id];
    NodeId result = NodeId::None;
    // The side that is not taken must add no bounds.
    if (const auto taken =
            written.is(Opcode::Select) ? graph_.constant_of(settled(written.operands[0])) : std::nullopt) {
        result = settled(written.operands[*taken != 0 ? 1 : 2]);
    } else {
        result = graph_.rebuilt(id, [&](NodeId operand) { return settled(operand); });
        if (graph_[result].is(Opcode::Load)) {
            result = in_range(result);
        } else if (const NodeId simpler = without_border(graph_[result]); simpler != NodeId::None) {
            result = simpler;
        }
    }
    return memo_[id] = result;
}

Nodes Interior::settled(Nodes nodes) {
    for (NodeId& node : nodes) node = settled(node);
    return nodes;
}

std::vector<Bound> Interior::bounds() const {
    std::vector<Bound> all;
    for (const auto& [kind, offset] : offsets_)
        all.push_back({std::get<0>(kind), std::get<1>(kind), std::get<2>(kind), offset});
    return all;
}

bool Interior::is_open(NodeId id) const {
    return graph_[id].kind == Expression::Kind::Index && (graph_[id].axes & axes_) != 0;
}

bool Interior::is_end(NodeId id, NodeId index, std::int64_t least) const {
    const Node& node = graph_[id];
    if (node.is(Opcode::Extent)) return true;
    const auto sum_of = [&](NodeId value) {
        return analysis::linear_sum(graph_.function(), static_cast<Value>(graph_[value].immediate));
    };
    if (node.kind != Expression::Kind::Outside) return false;
    const analysis::LinearAddress sum = sum_of(id);
    if (sum.terms.size() != 1 || sum.terms.begin()->second != 1 || sum.constant < least) return false;
    const NodeId end = stencil_.ends[graph_[index].leaf];
    return graph_.function().defined_by(sum.terms.begin()->first, Opcode::Extent) != nullptr ||
           (graph_[end].kind == Expression::Kind::Outside && sum_of(end).differs_by_constant(sum));
}

void Interior::require(NodeId index, bool is_upper, NodeId limit, std::int64_t extra) {
    const std::int64_t offset = graph_[index].immediate + extra;
    std::int64_t& strictest = offsets_.try_emplace({graph_[index].leaf, is_upper, limit}, offset).first->second;
    strictest = is_upper ? std::max(strictest, offset) : std::min(strictest, offset);
}

NodeId Interior::without_border(const Node& node) {
    if (node.kind != Expression::Kind::Operation || node.operands.size() != 2) return NodeId::None;
    const NodeId zero = graph_.integer(0);
    NodeId index = node.operands[0];
    NodeId other = node.operands[1];
    const bool is_reversed = is_open(other);
    if (is_reversed) std::swap(index, other);
    if (const Node& sum = graph_[index]; node.code == Opcode::Rem && sum.is(Opcode::Add) && sum.operands[1] == other)
        index = sum.operands[0];
    if (!is_open(index)) return NodeId::None;

    if (other == zero && (node.code == Opcode::Max || node.code == (is_reversed ? Opcode::LessEqual : Opcode::Less))) {
        require(index, false, zero);
        return node.code == Opcode::Max ? index : graph_.constant(Scalar::Bool, is_reversed ? 1 : 0);
    }
    if (node.code == Opcode::Min && is_end(other, index, -1)) return require(index, true, other, -1), index;
    if (is_reversed || (node.code != Opcode::Less && node.code != Opcode::Rem) || !is_end(other, index, 0))
        return NodeId::None;
    require(index, true, other);
    if (node.code == Opcode::Less) return graph_.constant(Scalar::Bool, 1);
    // `(i + n) % n` is `i` only while the sum does not wrap.
    if (index != node.operands[0])
        require(index, true, graph_.apply(Opcode::Sub, {graph_.constant(Scalar::I64, highest(Scalar::I64)), other}));
    return require(index, false, zero), index;
}

NodeId Interior::in_range(NodeId load) {
    const Node& node = graph_[load];
    Expression safe{.code = Opcode::Load, .type = node.type, .storage = node.storage, .leaf = node.leaf};
    for (NodeId index : node.operands) {
        const NodeId extent = graph_.extent(node.storage, node.leaf, static_cast<int>(safe.operands.size()));
        const bool may_be_outside = node.is_guarded || (strays_ && graph_[index].moves_along(stencil_.row_axis()));
        if (may_be_outside && is_open(index)) {
            require(index, false, graph_.integer(0));
            require(index, true, extent);
        } else if (may_be_outside) {
            const NodeId last = graph_.apply(Opcode::Sub, {extent, graph_.integer(1)});
            index = graph_.apply(Opcode::Min, {graph_.apply(Opcode::Max, {index, graph_.integer(0)}), last});
        }
        safe.operands.push_back(index);
    }
    return graph_.make(std::move(safe), node.time);
}

std::optional<Point> step_of(Stencil& stencil, NodeId load) {
    const Graph& graph = stencil.graph;
    Point step{};
    unsigned axes = 0;
    for (const NodeId id : Interior(stencil, ~0U).settled(graph[load].operands)) {
        const Node& index = graph[id];
        if (index.axes == 0) continue;
        if (index.kind != Expression::Kind::Index || (axes & index.axes) != 0) return std::nullopt;
        axes |= index.axes;
        step[index.leaf] = index.immediate;
    }
    return step;
}

}  // namespace layc::passes::stencils
