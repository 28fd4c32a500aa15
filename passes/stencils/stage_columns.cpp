#include "passes/stencils/stage_columns.hpp"

#include <algorithm>
#include <set>

#include "passes/stencils/interior.hpp"

namespace layc::passes::stencils {
namespace {

using namespace ir;

/// Fewer operations are as quickly repeated as stored.
constexpr std::ptrdiff_t min_staged_work = 2;

class ColumnStager {
public:
    explicit ColumnStager(Stencil& stencil) : stencil_(stencil), graph_(stencil.graph), axis_(stencil.row_axis()) {
        for (const NodeId id : graph_.schedule(stencil.values())) {
            const Node& node = graph_[id];
            const auto is_pinned = [&](NodeId operand) { return pinned_.contains(operand); };
            if (node.kind == Expression::Kind::Staged ||
                (node.is(Opcode::Load) && stencil.writes(node.storage, node.leaf)) ||
                std::ranges::any_of(node.operands, is_pinned)) {
                pinned_.insert(id);
            } else if (is_column(id)) {
                ++offsets_[centred(id)];
            }
        }
    }

    NodeId staged(NodeId id) {
        const Node& node = graph_[id];
        if (!node.reads || node.kind == Expression::Kind::Staged) return id;
        if (const auto found = memo_.find(id); found != memo_.end()) return found->second;
        const NodeId result = is_column(id) && pays(id)
                                  ? graph_.make({.kind = Expression::Kind::Staged,
                                                 .type = node.type,
                                                 .operands = {centred(id)},
                                                 .immediate = node.low[axis_]},
                                                node.time)
                                  : graph_.rebuilt(id, [&](NodeId operand) { return staged(operand); });
        return memo_[id] = result;
    }

private:
    bool is_column(NodeId id) const {
        return graph_[id].reads && graph_[id].has_one_offset(axis_) && !pinned_.contains(id);
    }
    NodeId centred(NodeId id) { return graph_.shifted(id, axis_, -graph_[id].low[axis_]); }

    /// Whether a vector of it is one load at any offset.
    bool is_direct(const Node& node) const {
        if (!node.is(Opcode::Load) || node.is_guarded) return false;
        const auto is_plain = [&](NodeId index) {
            return !graph_[index].moves_along(axis_) || graph_[index].kind == Expression::Kind::Index;
        };
        const Storage& storage = graph_.function().storage(node.storage);
        if (!storage.is_array()) return std::ranges::all_of(node.operands, is_plain);
        const Layout& layout = graph_.module().array_types[storage.array_type].layout;
        const Placement& placement = layout.placements[node.leaf];
        const Group& group = layout.groups[placement.group];
        return layout.order().is_strided() && group.block_length == 1 && group.block_bits == placement.bits &&
               !placement.is_bit_field && std::ranges::all_of(node.operands, is_plain);
    }

    bool pays(NodeId id) {
        const bool is_shared = offsets_[centred(id)] > 1;
        if (!is_shared && graph_[id].low[axis_] == 0) return false;
        const NodeId inside = Interior(stencil_, ~0U).settled(id);
        if (graph_[inside].is(Opcode::Load)) return !is_direct(graph_[id]);
        const auto is_work = [&](NodeId part) { return graph_[part].reads && !graph_[part].is(Opcode::Load); };
        return is_shared && graph_[id].type != Scalar::Bool &&
               std::ranges::count_if(graph_.schedule({inside}), is_work) >= min_staged_work;
    }

    Stencil& stencil_;
    Graph& graph_;
    int axis_;
    /// Those that can be computed only at their own point.
    std::set<NodeId> pinned_;
    /// For an expression in the point's own column, at how many offsets it is used.
    std::unordered_map<NodeId, int> offsets_;
    Graph::Memo memo_;
};

}  // namespace

void stage_columns(Stencil& stencil) {
    ColumnStager stager(stencil);
    for (Output& output : stencil.outputs) output.value = stager.staged(output.value);
}

}  // namespace layc::passes::stencils
