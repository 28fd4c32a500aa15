#include "passes/stencils/stencil.hpp"

#include <algorithm>
#include <ranges>

#include "analysis/effects.hpp"
#include "analysis/loop_cost.hpp"
#include "analysis/nests.hpp"
#include "ir/positions.hpp"

namespace layc::passes::stencils {
namespace {

using namespace ir;

/// A loop of more rounds is an axis of the nest. Up to twice as many are unrolled if it cannot be one, as in a loop
/// over the 19 or 27 directions of a lattice.
constexpr double max_unrolled_trips = 16;
constexpr int max_visited_ops = 30'000;
/// The graph is walked by recursion.
constexpr int max_node_depth = 1000;

bool is_short(const Function& function, const Op& loop, double max_trips) {
    return function.constant(loop.operands[0]) && function.constant(loop.operands[1]) &&
           analysis::expected_trips(function, loop) <= max_trips;
}

/// The loop inside this one that goes on with the nest.
const Op* next_level(const Function& function, const Op& loop, const analysis::Variation& nest) {
    const Op& last = loop.body().ops.size() > 1 ? *std::prev(loop.body().ops.end(), 2) : loop.body().ops.back();
    if (last.code != Opcode::For || !last.results.empty() || nest.is_inside(last.operands[0]) ||
        nest.is_inside(last.operands[1]))
        return nullptr;
    return is_short(function, last, max_unrolled_trips) ? nullptr : &last;
}

/// Runs a nest once, on expressions in place of numbers.
class NestReader {
public:
    /// `indices` are those of the levels.
    NestReader(Stencil& stencil, const std::vector<const Op*>& levels, const Nodes& indices)
        : stencil_(stencil),
          graph_(stencil.graph),
          function_(graph_.function()),
          levels_(levels),
          effects_(analysis::effects_of(*levels[0])) {
        for (std::size_t level = 0; level < levels.size(); ++level)
            nodes_[levels[level]->body().arguments[0]] = indices[level];
    }

    bool run() { return read(levels_[0]->body()) && has_own_elements(); }

private:
    /// A scalar of a variable that the nest declares.
    using Slot = std::pair<StorageId, Nodes>;

    NodeId node(Value value) { return nodes_.contains(value) ? nodes_[value] : graph_.outside(value); }

    Nodes nodes(std::span<const Value> values) {
        Nodes result;
        for (const Value value : values) result.push_back(node(value));
        return result;
    }

    Nodes yielded(const Region& region) { return nodes(region.ops.back().operands); }

    void define(std::span<const Value> values, const Nodes& given) {
        for (std::size_t index = 0; index < values.size(); ++index) nodes_[values[index]] = given[index];
    }

    bool are_constant(const Nodes& indices) const {
        return std::ranges::all_of(indices, [&](NodeId index) { return graph_.constant_of(index).has_value(); });
    }

    bool read(const Region& region) {
        return std::ranges::all_of(region.ops, [&](const Op& op) { return ++clock_ < max_visited_ops && read(op); });
    }

    bool read(const Op& op) {
        switch (op.code) {
            case Opcode::Yield: return true;
            case Opcode::Check: return read_check(op);
            case Opcode::Declare: return true;
            case Opcode::If: return read_branch(op);
            case Opcode::For: return std::ranges::count(levels_, &op) > 0 ? enter_level(op) : unroll(op);
            case Opcode::Load: return read_load(op);
            case Opcode::Store:
            case Opcode::Accumulate: return read_store(op);
            default: return (is_arithmetic(op.code) || op.code == Opcode::Extent) && read_value(op);
        }
    }

    bool enter_level(const Op& loop) { return stencil_.outputs.empty() && variables_.empty() && read(loop.body()); }

    bool read_check(const Op& check) {
        const NodeId condition = node(check.operands[0]);
        stencil_.checks[&check].push_back(condition);
        return guards_ == 0 || graph_.constant_of(condition).value_or(0) != 0;
    }

    bool read_value(const Op& op) {
        const NodeId id = nodes_[op.result()] = graph_.make({.code = op.code,
                                                             .type = function_.type(op.result()).scalar,
                                                             .operands = nodes(op.operands),
                                                             .immediate = op.immediate,
                                                             .storage = op.storage,
                                                             .leaf = op.leaf,
                                                             .fast = op.fast,
                                                             .is_guarded = op.code == Opcode::Load && guards_ > 0},
                                                            clock_);
        return !op.unordered && graph_[id].depth < max_node_depth;
    }

    bool read_branch(const Op& branch) {
        const NodeId condition = node(branch.operands[0]);
        if (const auto bits = graph_.constant_of(condition)) {
            const Region& taken = branch.regions[*bits != 0 ? 0 : 1];
            return read(taken) && (define(branch.results, yielded(taken)), true);
        }
        ++guards_;
        if (!read(branch.regions[0]) || !read(branch.regions[1])) return false;
        --guards_;
        const Nodes first = yielded(branch.regions[0]);
        const Nodes second = yielded(branch.regions[1]);
        for (std::size_t index = 0; index < first.size(); ++index)
            nodes_[branch.results[index]] = graph_.apply(Opcode::Select, {condition, first[index], second[index]});
        return true;
    }

    bool unroll(const Op& loop) {
        const auto begin = graph_.constant_of(node(loop.operands[0]));
        const auto end = graph_.constant_of(node(loop.operands[1]));
        if (!begin || !end || loop.parallel) return false;
        Nodes carried = nodes(std::span(loop.operands).subspan(2));
        for (auto trip = static_cast<std::int64_t>(*begin); trip < static_cast<std::int64_t>(*end); ++trip) {
            nodes_[loop.body().arguments[0]] = graph_.integer(trip);
            define(std::span(loop.body().arguments).subspan(1), carried);
            if (!read(loop.body())) return false;
            carried = yielded(loop.body());
        }
        define(loop.results, carried);
        return true;
    }

    bool read_load(const Op& load) {
        const Nodes indices = nodes(load.operands);
        if (effects_.declared.contains(load.storage)) {
            const auto stored = variables_.find({load.storage, indices});
            return stored != variables_.end() && (nodes_[load.result()] = stored->second, true);
        }
        if (!effects_.changes({load.storage, load.leaf})) return read_value(load);
        reread_.push_back({&load, indices});
        const auto earlier = std::ranges::find_if(stencil_.outputs, [&](const Output& output) {
            return is_same_place(output, reread_.back()) && output.indices == indices;
        });
        if (earlier == stencil_.outputs.end()) return read_value(load);
        nodes_[load.result()] = earlier->value;
        return true;
    }

    bool read_store(const Op& store) {
        const Output output{&store, nodes(store.indices()), node(store.stored())};
        if (guards_ > 0) return false;
        if (effects_.declared.contains(store.storage)) {
            variables_[{store.storage, output.indices}] = output.value;
            return store.code == Opcode::Store && are_constant(output.indices);
        }
        if (store.code == Opcode::Store) {
            std::erase_if(stencil_.outputs, [&](const Output& earlier) {
                return is_same_place(earlier, output) && earlier.indices == output.indices;
            });
        }
        stencil_.outputs.push_back(output);
        const bool is_array = function_.storage(store.storage).is_array();
        return store.code == Opcode::Store ? is_array
                                           : !is_array && levels_[0]->parallel && are_constant(output.indices);
    }

    static bool is_same_place(const Output& first, const Output& second) {
        return first.op->storage == second.op->storage && first.op->leaf == second.op->leaf;
    }

    /// Whether each point has one element of each written leaf to itself, and touches no other.
    bool has_own_elements() const {
        const auto is_own = [&](const Output& store, const Output& other) {
            const int rank = graph_.module().rank(function_.storage(store.op->storage));
            return !is_same_place(store, other) ||
                   (store.op->code == Opcode::Store &&
                    std::ranges::equal(std::span(store.indices).first(rank), std::span(other.indices).first(rank)) &&
                    are_constant({other.indices.begin() + rank, other.indices.end()}));
        };
        return std::ranges::all_of(stencil_.outputs, [&](const Output& store) {
            const auto is_kept = [&](const Output& other) { return is_own(store, other); };
            if (!std::ranges::all_of(reread_, is_kept)) return false;
            if (store.op->code == Opcode::Accumulate) return true;
            unsigned axes = 0;
            for (const NodeId index : store.indices) {
                if (graph_[index].axes != 0 && graph_[index].kind != Expression::Kind::Index) return false;
                axes |= graph_[index].axes;
            }
            return axes == low_bits(static_cast<int>(levels_.size())) && std::ranges::all_of(stencil_.outputs, is_kept);
        });
    }

    Stencil& stencil_;
    Graph& graph_;
    const Function& function_;
    const std::vector<const Op*>& levels_;
    analysis::Effects effects_;
    std::unordered_map<Value, NodeId> nodes_;
    std::map<Slot, NodeId> variables_;
    /// The loads of leaves that the nest writes.
    std::vector<Output> reread_;
    int guards_ = 0;
    int clock_ = 0;
};

/// Reads it with level k as axis `axes[k]`, whose index is the loop's plus `offsets[k]`.
std::optional<Stencil> read_along(const Module& module, const Function& function, const std::vector<const Op*>& levels,
                                  const Point& axes, const Point& offsets) {
    Stencil stencil{{module, function}, Nodes(levels.size()), Nodes(levels.size())};
    Graph& graph = stencil.graph;
    Nodes indices;
    for (std::size_t level = 0; level < levels.size(); ++level) {
        const auto bound = [&](std::size_t which) {
            return graph.apply(Opcode::Add,
                               {graph.outside(levels[level]->operands[which]), graph.integer(offsets[level])});
        };
        indices.push_back(graph.index(static_cast<int>(axes[level]), -offsets[level]));
        stencil.begins[axes[level]] = bound(0);
        stencil.ends[axes[level]] = bound(1);
        stencil.is_parallel |= levels[level]->parallel;
        stencil.is_fast |= levels[level]->fast;
    }
    return NestReader(stencil, levels, indices).run() ? std::optional(std::move(stencil)) : std::nullopt;
}

std::optional<Stencil> read_levels(const Module& module, const Function& function,
                                   const std::vector<const Op*>& levels) {
    if (levels.size() < 2 || levels.size() > max_axes) return std::nullopt;

    std::optional<Stencil> as_written = read_along(module, function, levels, {0, 1, 2, 3}, {});
    if (!as_written) return std::nullopt;
    const auto store =
        std::ranges::find(as_written->outputs, Opcode::Store, [](const Output& each) { return each.op->code; });
    if (store == as_written->outputs.end()) return as_written;
    Point axes{};
    Point offsets{};
    std::int64_t next = 0;
    for (const int position :
         as_written->order_of(store->op->storage).slowest_first(module.rank(function.storage(store->op->storage)))) {
        const Node& index = as_written->graph[store->indices[position]];
        if (index.axes == 0) continue;
        axes[index.leaf] = next++;
        offsets[index.leaf] = index.immediate;
    }
    return next == std::ssize(levels) ? read_along(module, function, levels, axes, offsets) : std::nullopt;
}

}  // namespace

const Order& Stencil::order_of(StorageId storage) const {
    return ir::order_of(graph.module(), graph.function().storage(storage));
}

Nodes Stencil::values() const {
    Nodes all;
    for (const Output& output : outputs) all.push_back(output.value);
    return all;
}

bool Stencil::writes(StorageId storage, int leaf) const {
    return std::ranges::any_of(
        outputs, [&](const Output& each) { return each.op->storage == storage && each.op->leaf == leaf; });
}

std::optional<Stencil> read_stencil(const Module& module, const Function& function, const Op& nest) {
    if (!nest.results.empty()) return std::nullopt;
    const analysis::Variation inside(nest, {});
    std::vector<const Op*> levels;
    for (const Op* loop = &nest; loop != nullptr; loop = next_level(function, *loop, inside)) levels.push_back(loop);
    std::optional<Stencil> stencil = read_levels(module, function, levels);
    if (stencil || !is_short(function, *levels.back(), 2 * max_unrolled_trips)) return stencil;
    levels.pop_back();
    return read_levels(module, function, levels);
}

}  // namespace layc::passes::stencils
