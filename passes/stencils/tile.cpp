#include "passes/stencils/tile.hpp"

#include <algorithm>
#include <set>

#include "passes/stencils/interior.hpp"

namespace layc::passes::stencils {
namespace {

using namespace ir;

/// In simple operations. Most rows come from the second cache.
constexpr double row_load_cost = 3;
constexpr double division_cost = 8;
/// A larger tile must save this part of the work, since it also takes more registers and longer to compile.
constexpr double clear_saving = 0.11;
constexpr double max_tile_work = 2500;
constexpr std::int64_t max_rows = 4;
constexpr std::int64_t max_points_of_thread = 8;
constexpr int spare_registers = 4;

/// The factor that is the same at every point, if this is a product with one.
std::optional<NodeId> weight_of(const Graph& graph, const Node& node) {
    if (!node.is(Opcode::Mul) || !node.reads) return std::nullopt;
    const auto weight = std::ranges::find_if(node.operands, [&](NodeId id) { return graph[id].axes == 0; });
    return weight == node.operands.end() ? std::nullopt : std::optional(*weight);
}

/// Of one point in each row of the tile.
double work_of(Stencil& stencil, const Point& extents) {
    Graph& graph = stencil.graph;
    Nodes roots = roots_of(tile_outputs(stencil, extents));
    const Nodes staged = contents_of(stages_of(graph, roots));
    roots.insert(roots.end(), staged.begin(), staged.end());
    double work = 0;
    std::set<NodeId> rows;
    for (const NodeId id : graph.schedule(Interior(stencil, ~0U).settled(roots))) {
        const Node& node = graph[id];
        // Weighting is part of the addition that follows.
        if (!node.reads || (node.fast && weight_of(graph, node))) continue;
        const int axis = stencil.row_axis();
        const bool is_new_row = node.is(Opcode::Load) && rows.insert(graph.shifted(id, axis, -node.low[axis])).second;
        work += is_new_row ? row_load_cost : node.is(Opcode::Div) || node.is(Opcode::Sqrt) ? division_cost : 1;
    }
    return work;
}

/// As many as leave registers for the results that a loop builds at once.
std::int64_t most_points(const Stencil& stencil, const Machine& machine) {
    if (machine.target == Target::Cuda) return max_points_of_thread;
    const int registers_of_long = 2 * row_lanes(stencil, machine) / machine.lanes();
    const auto registers_of = [&](const Nodes& results) {
        int registers = 0;
        for (const NodeId id : results) registers += byte_size(stencil.graph[id].type) == 8 ? registers_of_long : 1;
        return registers;
    };
    const Nodes values = stencil.values();
    const int per_point = std::max(registers_of(values), registers_of(contents_of(stages_of(stencil.graph, values))));
    return std::min<std::int64_t>(max_rows, (machine.vector_registers() - spare_registers) / per_point);
}

/// How many of the slowest. A GPU's threads lie side by side along all the others. Padded rows of one plane are still
/// in the nearest cache when the next tile wants them, so there only planes are worth sharing.
int tiled_axes(const Stencil& stencil, bool is_gpu) {
    if (is_gpu) return 1;
    const bool is_bricked = stencil.order_of(stencil.outputs.front().op->storage).is_bricked();
    return is_bricked ? stencil.row_axis() : std::max(1, stencil.row_axis() - 1);
}

/// The smallest tile that holds whole folds, whose registers are then read and written whole.
Point fold_of(const Stencil& stencil) {
    Point extents = single_point;
    for (const Output& output : stencil.outputs) {
        const Order& order = stencil.order_of(output.op->storage);
        for (std::size_t position = 0; position + 1 < order.fold.size(); ++position) {
            const Node& index = stencil.graph[output.indices[position]];
            if (index.axes != 0 && order.fold[position] % 2 == 0)
                extents[index.leaf] = order.fold[position] % 4 == 0 ? 4 : 2;
        }
    }
    return extents[0] * extents[1] * extents[2] <= 4 ? extents : single_point;
}

}  // namespace

std::vector<Output> tile_outputs(Stencil& stencil, const Point& extents) {
    std::vector<Output> outputs = stencil.outputs;
    for (int axis = stencil.rank(); axis-- > 0;) {
        const std::size_t count = outputs.size();
        for (std::int64_t step = 1; step < extents[axis]; ++step) {
            for (std::size_t index = 0; index < count; ++index) {
                Output moved = outputs[index];
                moved.value = stencil.graph.shifted(moved.value, axis, step);
                for (NodeId& each : moved.indices) each = stencil.graph.shifted(each, axis, step);
                outputs.push_back(std::move(moved));
            }
        }
    }
    return outputs;
}

Nodes roots_of(const std::vector<Output>& outputs) {
    Nodes roots;
    for (const Output& output : outputs) {
        roots.push_back(output.value);
        roots.insert(roots.end(), output.indices.begin(), output.indices.end());
    }
    return roots;
}

Stages stages_of(const Graph& graph, const Nodes& roots) {
    Stages stages;
    for (const NodeId id : graph.schedule(roots)) {
        const Node& node = graph[id];
        if (node.kind != Expression::Kind::Staged) continue;
        auto& [least, greatest] = stages.try_emplace(node.operands[0], node.immediate, node.immediate).first->second;
        least = std::min(least, node.immediate);
        greatest = std::max(greatest, node.immediate);
    }
    return stages;
}

Nodes contents_of(const Stages& stages) {
    Nodes contents;
    for (const auto& [content, offsets] : stages) contents.push_back(content);
    return contents;
}

int row_lanes(const Stencil& stencil, const Machine& machine) {
    const Graph& graph = stencil.graph;
    Nodes roots = stencil.values();
    for (const NodeId content : contents_of(stages_of(graph, roots))) roots.push_back(content);
    const auto is_narrow = [&](NodeId id) { return byte_size(graph[id].type) < 8; };
    const auto needs_narrow_lanes = [&](NodeId id) {
        const bool is_mask = graph[id].type == Scalar::Bool && !graph[id].is(Opcode::Load);
        return graph[id].moves_along(stencil.row_axis()) && is_narrow(id) && !is_mask;
    };
    const bool is_all_long =
        std::ranges::none_of(roots, is_narrow) && std::ranges::none_of(graph.schedule(roots), needs_narrow_lanes);
    const int lanes = machine.lanes();
    std::set<NodeId> weights;
    for (const NodeId id : graph.schedule(roots)) {
        if (const auto weight = weight_of(graph, graph[id])) weights.insert(*weight);
    }
    // A weight that has no register is loaded at every step, and should then serve two registers of points.
    if (std::ssize(weights) > machine.vector_registers()) return lanes;
    return is_all_long && lanes / 2 * byte_size(Scalar::F64) >= machine.cache_line ? lanes / 2 : lanes;
}

Point choose_tile(Stencil& stencil, const Machine& machine) {
    const bool is_gpu = machine.target == Target::Cuda;
    const std::int64_t limit = most_points(stencil, machine);
    Point best = is_gpu ? single_point : fold_of(stencil);
    if (work_of(stencil, best) > max_tile_work) best = single_point;
    // Each round doubles the extent that saves most.
    for (std::int64_t points = best[0] * best[1] * best[2]; 2 * points <= limit; points *= 2) {
        const Point smaller = best;
        double least = std::min(2 * work_of(stencil, smaller) * (1 - clear_saving), max_tile_work);
        for (int axis = tiled_axes(stencil, is_gpu); axis-- > 0;) {
            Point larger = smaller;
            larger[axis] *= 2;
            if (const double work = work_of(stencil, larger); work < least) {
                least = work;
                best = larger;
            }
        }
        if (best == smaller) break;
    }
    return best;
}

}  // namespace layc::passes::stencils
