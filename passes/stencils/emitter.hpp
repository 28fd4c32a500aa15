#pragma once

#include "ir/builder.hpp"
#include "passes/stencils/interior.hpp"

namespace layc::passes::stencils {

/// Writes nodes as IR for one point. Copy it on entering a region, whose values must not be used after it.
class Emitter {
public:
    Emitter(ir::Builder& builder, const Stencil& stencil)
        : builder_(builder), graph_(stencil.graph), row_axis_(stencil.row_axis()) {}

    /// No node that depends on this axis may have been written yet.
    void set_index(int axis, ir::Value index) { indices_[axis] = index; }
    ir::Value index(int axis) const { return indices_[axis]; }
    /// How a Staged node is read, for the point in this column.
    std::function<ir::Value(const Node&, ir::Value column)> read_stage;

    /// `then` hears of each node that they need, as soon as it has its value.
    ir::Values emit(const Nodes& nodes, const std::function<void(NodeId, ir::Value)>& then = {});
    ir::Value emit(NodeId node) { return emit(Nodes{node}).front(); }
    /// Writes what the nodes need that is the same at every point.
    void emit_invariants(const Nodes& nodes);
    /// All loads come before the first store.
    void emit(const std::vector<Output>& outputs);

    /// Narrows a range of one axis's index to where the bounds hold. It may come out reversed.
    std::pair<ir::Value, ir::Value> narrowed(const std::vector<Bound>& bounds, int axis, ir::Value begin,
                                             ir::Value end);
    /// Whether they hold for all these indices of one axis.
    ir::Value hold(const std::vector<Bound>& bounds, int axis, ir::Value begin, ir::Value end);

private:
    ir::Value value_of(const Node& node);

    ir::Builder& builder_;
    const Graph& graph_;
    int row_axis_;
    std::array<ir::Value, max_axes> indices_{};
    std::unordered_map<NodeId, ir::Value> values_;
};

/// The outputs, as the interior has them.
std::vector<Output> settled(Interior& interior, std::vector<Output> outputs);

}  // namespace layc::passes::stencils
