#include "passes/stencils/graph.hpp"

#include <algorithm>
#include <unordered_set>

#include "ir/evaluate.hpp"

namespace layc::passes::stencils {

using namespace ir;
using Kind = Expression::Kind;

std::optional<Bits> Graph::constant_of(NodeId id) const {
    const Node& node = (*this)[id];
    return node.is(Opcode::Constant) ? std::optional<Bits>(node.immediate) : std::nullopt;
}

NodeId Graph::make(Expression expression, int time) {
    if (expression.kind == Kind::Operation) {
        if (info(expression.code).commutes && is_integer(expression.type) && constant_of(expression.operands[0]))
            std::swap(expression.operands[0], expression.operands[1]);
        if (const NodeId simpler = folded(expression); simpler != NodeId::None) return simpler;
    }
    const auto [entry, is_new] = known_.try_emplace(expression, static_cast<NodeId>(nodes_.size()));
    if (!is_new) return entry->second;

    Node node{std::move(expression)};
    if (node.kind == Kind::Index) {
        node.axes = 1U << node.leaf;
        node.low[node.leaf] = node.high[node.leaf] = node.immediate;
    }
    for (const NodeId id : node.operands) {
        const Node& operand = (*this)[id];
        for (int axis = 0; axis < max_axes; ++axis) {
            if (!operand.moves_along(axis)) continue;
            const bool is_first = !node.moves_along(axis);
            node.low[axis] = is_first ? operand.low[axis] : std::min(node.low[axis], operand.low[axis]);
            node.high[axis] = is_first ? operand.high[axis] : std::max(node.high[axis], operand.high[axis]);
        }
        node.axes |= operand.axes;
        node.reads |= operand.reads;
        node.depth = std::max(node.depth, operand.depth + 1);
        node.time = std::max(node.time, operand.time);
    }
    if (node.is(Opcode::Load) || node.kind == Kind::Staged) {
        node.reads |= node.axes != 0;
        node.time = std::max(node.time, time);
    }
    nodes_.push_back(std::move(node));
    return entry->second;
}

NodeId Graph::folded(const Expression& expression) {
    const Nodes& operands = expression.operands;
    if (expression.code == Opcode::Load) return table_entry(expression);
    if (operands.empty()) return NodeId::None;
    const auto bits = [&](std::size_t operand) {
        return operand < operands.size() ? constant_of(operands[operand]) : Bits{0};
    };
    if (bits(0) && bits(1) && bits(2)) {
        const Scalar from = (*this)[operands.back()].type;
        return constant(expression.type,
                        evaluate(expression.code, expression.type, from, *bits(0), *bits(1), *bits(2)));
    }
    if (expression.code == Opcode::Add && (expression.fast || is_integer(expression.type))) {
        for (const std::size_t side : {0, 1}) {
            if (bits(side) == Bits{0}) return operands[1 - side];
        }
    }
    if (expression.code == Opcode::Convert && expression.type == Scalar::I64) return widened_index(operands[0]);
    if (expression.code == Opcode::Select && bits(0)) return operands[*bits(0) != 0 ? 1 : 2];
    if (expression.type == Scalar::Bool && (expression.code == Opcode::And || expression.code == Opcode::Or)) {
        for (const std::size_t side : {0, 1}) {
            if (bits(side)) return operands[(*bits(side) != 0) == (expression.code == Opcode::And) ? 1 - side : side];
        }
    }
    if (expression.type != Scalar::I64 || (expression.code != Opcode::Add && expression.code != Opcode::Sub) ||
        !bits(1))
        return NodeId::None;
    return folded_sum(operands[0], static_cast<std::int64_t>(expression.code == Opcode::Add ? *bits(1) : -*bits(1)));
}

NodeId Graph::folded_sum(NodeId first, std::int64_t addend) {
    const Node& node = (*this)[first];
    if (addend == 0) return first;
    if (addend < -max_reach || addend > max_reach) return NodeId::None;
    if (node.kind == Kind::Index && std::abs(node.immediate + addend) <= max_reach)
        return index(node.leaf, node.immediate + addend);
    // As in `(i + n - 1) % n`.
    if (node.is(Opcode::Add) && (*this)[node.operands[0]].kind == Kind::Index) {
        const NodeId moved = folded_sum(node.operands[0], addend);
        if (moved != NodeId::None) return apply(Opcode::Add, {moved, node.operands[1]});
    }
    return NodeId::None;
}

NodeId Graph::widened_index(NodeId narrow) {
    const Node& node = (*this)[narrow];
    if (node.type != Scalar::I32) return NodeId::None;
    if (node.is(Opcode::Convert))
        return (*this)[node.operands[0]].kind == Kind::Index ? node.operands[0] : NodeId::None;
    if (!node.is(Opcode::Add) && !node.is(Opcode::Sub)) return NodeId::None;
    const auto bits = constant_of(node.operands[1]);
    const NodeId first = bits ? widened_index(node.operands[0]) : NodeId::None;
    if (!bits || first == NodeId::None) return NodeId::None;
    const std::int64_t addend = static_cast<std::int32_t>(*bits);
    return folded_sum(first, node.is(Opcode::Add) ? addend : -addend);
}

NodeId Graph::table_entry(const Expression& load) {
    const Storage& table = function_.storage(load.storage);
    if (table.kind != Storage::Kind::Table) return NodeId::None;
    Bits position = 0;
    for (std::size_t axis = 0; axis < table.extents.size(); ++axis) {
        const auto at = constant_of(load.operands[axis]);
        if (!at || *at >= static_cast<Bits>(table.extents[axis])) return NodeId::None;
        position = position * table.extents[axis] + *at;
    }
    return constant(load.type, table.contents[position]);
}

NodeId Graph::constant(Scalar type, Bits bits) {
    return make({.code = Opcode::Constant, .type = type, .immediate = static_cast<std::int64_t>(bits)});
}

NodeId Graph::outside(Value value) {
    const Scalar type = function_.type(value).scalar;
    if (const auto bits = function_.constant(value)) return constant(type, *bits);
    return make({.kind = Kind::Outside, .type = type, .immediate = static_cast<std::int64_t>(value)});
}

NodeId Graph::index(int axis, std::int64_t offset) {
    return make({.kind = Kind::Index, .immediate = offset, .leaf = axis});
}

NodeId Graph::apply(Opcode code, Nodes operands, bool fast) {
    const Scalar type = (*this)[operands.back()].type;
    return make({.code = code, .type = type, .operands = std::move(operands), .fast = fast && is_float(type)});
}

NodeId Graph::extent(StorageId storage, int leaf, int position) {
    const int rank = module_.rank(function_.storage(storage));
    if (position < rank) return make({.code = Opcode::Extent, .immediate = position, .storage = storage});
    return integer(module_.leaf(function_.storage(storage), leaf).extents[position - rank]);
}

NodeId Graph::rebuilt(NodeId id, const std::function<NodeId(NodeId)>& operand) {
    Expression changed = (*this)[id];  // NOLINT(cppcoreguidelines-slicing): the rest follows from it
    for (NodeId& each : changed.operands) each = operand(each);
    return make(std::move(changed), (*this)[id].time);
}

NodeId Graph::shifted(NodeId id, const Point& step) {
    const Node& node = (*this)[id];
    if (node.axes == 0 || step == Point{}) return id;
    if (node.kind == Kind::Index) return index(node.leaf, node.immediate + step[node.leaf]);
    Memo& memo = shifts_[step];
    if (const auto found = memo.find(id); found != memo.end()) return found->second;
    const NodeId moved = rebuilt(id, [&](NodeId operand) { return shifted(operand, step); });
    return memo[id] = moved;
}

NodeId Graph::shifted(NodeId id, int axis, std::int64_t step) {
    Point point{};
    point[axis] = step;
    return shifted(id, point);
}

Nodes Graph::schedule(const Nodes& roots) const {
    std::unordered_set<NodeId> seen;
    Nodes needed;
    for (Nodes pending = roots; !pending.empty();) {
        const NodeId id = pending.back();
        pending.pop_back();
        if (!seen.insert(id).second) continue;
        needed.push_back(id);
        const Node& node = (*this)[id];
        if (node.kind != Kind::Staged) pending.insert(pending.end(), node.operands.begin(), node.operands.end());
    }
    std::ranges::sort(needed, {}, [&](NodeId id) { return std::pair((*this)[id].time, id); });
    return needed;
}

}  // namespace layc::passes::stencils
