#pragma once

#include "passes/stencils/graph.hpp"

namespace layc::passes::stencils {

/// A Store to the point's own element, or an Accumulate into a variable.
struct Output {
    const ir::Op* op = nullptr;
    Nodes indices;
    NodeId value = NodeId::None;
};

/// A nest over a box of points, none of which touches what another writes. Axes go from the slowest in the memory that
/// it writes to the fastest, whatever the order of the loops; a line along the fastest is a row.
struct Stencil {
    Graph graph;
    /// By axis, the bounds of the indices that are stored to.
    Nodes begins;
    Nodes ends;
    std::vector<Output> outputs;
    /// Every check that can fail runs at every point, with these conditions.
    std::map<const ir::Op*, Nodes> checks;
    bool is_parallel = false;
    bool is_fast = false;

    int rank() const { return static_cast<int>(begins.size()); }
    int row_axis() const { return rank() - 1; }
    const ir::Order& order_of(ir::StorageId storage) const;
    /// Of each output its value.
    Nodes values() const;
    bool writes(ir::StorageId storage, int leaf) const;
};

/// The nest as a stencil, if it is one of rank 2 or more. Inner loops with constant bounds are unrolled, and branches
/// become choices between values.
std::optional<Stencil> read_stencil(const ir::Module& module, const ir::Function& function, const ir::Op& nest);

}  // namespace layc::passes::stencils
