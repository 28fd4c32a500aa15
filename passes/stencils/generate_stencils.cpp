#include "passes/stencils/generate_stencils.hpp"

#include <algorithm>
#include <set>

#include "analysis/effects.hpp"
#include "analysis/loop_cost.hpp"
#include "ir/array_operations.hpp"
#include "passes/loops/version_checked_loops.hpp"
#include "passes/stencils/emitter.hpp"
#include "passes/stencils/march.hpp"
#include "passes/stencils/sweep.hpp"

namespace layc::passes {
namespace {

using namespace ir;
using namespace stencils;

/// Those that are the same at every point once inner loops are unrolled, such as of `weights[a * a + b * b]`. Gives
/// whether they pass.
Value remove_invariant_checks(Builder& builder, Op& nest) {
    Value passes = builder.boolean(true);
    const std::optional<Stencil> stencil = read_stencil(builder.module(), builder.function(), nest);
    if (!stencil) return passes;
    const Graph& graph = stencil->graph;
    Emitter emitter(builder, *stencil);
    const auto varies = [&](NodeId id) { return graph[id].axes != 0 || graph[id].is(Opcode::Load); };
    const auto is_tested = [&](const Op& op) {
        const auto check = stencil->checks.find(&op);
        if (check == stencil->checks.end() || std::ranges::any_of(graph.schedule(check->second), varies)) return false;
        for (const Value holds : emitter.emit(check->second)) passes = builder.both(passes, holds);
        return true;
    };
    const std::function<void(Op&)> visit = [&](Op& owner) {
        for (Region& region : owner.regions) {
            region.ops.remove_if(is_tested);
            for (Op& op : region.ops) visit(op);
        }
    };
    visit(nest);
    return passes;
}

class StencilGenerator {
public:
    StencilGenerator(Module& module, Function& function, const Machine& machine)
        : module_(module), function_(function), machine_(machine) {}

    bool visit(Region& region, bool is_threaded) {
        bool found = false;
        for (auto next = region.ops.begin(); next != region.ops.end();) {
            const auto op = next++;
            if (op->code == Opcode::For && replace(region, op, is_threaded)) {
                found = true;
                continue;
            }
            if (op->parallel && is_gpu()) continue;
            for (Region& inner : op->regions) found |= visit(inner, is_threaded || op->parallel);
        }
        return found;
    }

private:
    bool is_gpu() const { return machine_.target == Target::Cuda; }

    /// Whether rows of the stencil are rows in the memory of this access.
    bool follows_rows(Stencil& stencil, StorageId id, const Nodes& indices) const {
        const Storage& storage = function_.storage(id);
        const Order& order = stencil.order_of(id);
        const int rank = module_.rank(storage);
        const int fastest =
            storage.is_array() ? order.fastest_axis(rank).value_or(0) : static_cast<int>(indices.size()) - 1;
        for (int position = 0; position < std::ssize(indices); ++position) {
            if (position != fastest && stencil.graph[indices[position]].moves_along(stencil.row_axis())) return false;
        }
        return order.is_strided() || order.is_bricked();
    }

    /// Such a store keeps its threads only while its index is plainly the parallel loop's own.
    bool straddles_words(const Op& store) const {
        const Storage& storage = function_.storage(store.storage);
        return storage.is_array() && module_.array_types[storage.array_type].layout.may_straddle_words(store.leaf);
    }

    bool is_worthwhile(Stencil& stencil) const {
        const Graph& graph = stencil.graph;
        bool has_bricks = false;
        std::map<StorageId, std::set<Point>> steps;
        for (const Output& output : stencil.outputs) {
            if (!follows_rows(stencil, output.op->storage, output.indices) || straddles_words(*output.op)) return false;
            has_bricks |= stencil.order_of(output.op->storage).is_bricked();
        }
        for (const NodeId id : graph.schedule(stencil.values())) {
            const Node& node = graph[id];
            if (!node.is(Opcode::Load) || node.axes == 0) continue;
            const std::optional<Point> step = step_of(stencil, id);
            if (!step || !follows_rows(stencil, node.storage, node.operands)) return false;
            if (node.axes == low_bits(stencil.rank())) steps[node.storage].insert(*step);
            has_bricks |= stencil.order_of(node.storage).is_bricked();
        }
        const auto has_neighbours = [](const auto& array) { return array.second.size() > 1; };
        return !stencil.outputs.empty() && (std::ranges::any_of(steps, has_neighbours) || (has_bricks && !is_gpu()));
    }

    /// Loads that the source guards or does not make are moved to some element, so there has to be one.
    Value has_elements(Builder& builder, const Stencil& stencil, const Op& nest) const {
        Value all = builder.boolean(true);
        for (const auto& [storage, leaf] : analysis::effects_of(nest).read) {
            if (!function_.storage(storage).is_array()) continue;
            for (const Value extent : extents_of(builder, storage))
                all = builder.both(all, builder.less(builder.index(0), extent));
        }
        Emitter emitter(builder, stencil);
        for (int axis = 0; axis < stencil.rank(); ++axis) {
            const Value begin = emitter.emit(stencil.begins[axis]);
            const Value end = emitter.emit(stencil.ends[axis]);
            const Value is_near = builder.both(builder.less(builder.index(-farthest_index), begin),
                                               builder.less(end, builder.index(farthest_index)));
            all = builder.both(all, builder.both(builder.less(begin, end), is_near));
        }
        return all;
    }

    bool replace(Region& region, Builder::Position nest, bool is_threaded) {
        std::optional<Stencil> stencil = read_stencil(module_, function_, *nest);
        if (!stencil || !is_worthwhile(*stencil)) return false;
        Region tests;
        Region scratch;
        Builder tester(module_, function_, tests);
        tester.location = nest->location;
        ValueMap copied;
        Op& unchecked = Builder(module_, function_, scratch).clone(*nest, copied);
        const Value unrolled_ones_pass = remove_invariant_checks(tester, unchecked);
        const Value passes = tester.both(unrolled_ones_pass, remove_predictable_checks(tester, unchecked));
        if (analysis::effects_of(unchecked).checks > 0) return false;

        region.ops.splice(nest, tests.ops);
        Builder builder(module_, function_, region, nest);
        builder.location = nest->location;
        const Value applies = builder.both(passes, has_elements(builder, *stencil, *nest));
        Op& branch = builder.when(builder.invert(applies), [] {});
        branch.cold = true;
        Builder inside(module_, function_, branch.regions[1], branch.regions[1].ops.begin());
        inside.location = nest->location;
        inside.fast = stencil->is_fast;
        const std::string remark =
            is_gpu() ? march_on_threads(inside, *stencil, machine_) : sweep_in_blocks(inside, *stencil, machine_);
        if (!nest->synthetic) {
            const bool gets_threads = stencil->is_parallel && !is_threaded && !is_gpu();
            module_.remarks.push_back({function_.name, nest->location, (gets_threads ? "on threads; " : "") + remark});
        }
        nest->cold = nest->synthetic = true;
        walk_inside(*nest, [](Op& op) { op.synthetic |= op.code == Opcode::For; });
        branch.regions[0].ops.splice(branch.regions[0].ops.begin(), region.ops, nest);
        return true;
    }

    Module& module_;
    Function& function_;
    const Machine& machine_;
};

}  // namespace

bool generate_stencils(Module& module, Function& function, const Options& options) {
    const bool has_lanes = options.machine.lanes() > 1 && options.vectorize != Vectorize::Never;
    return (has_lanes || options.machine.target == Target::Cuda) &&
           StencilGenerator(module, function, options.machine).visit(function.body, false);
}

}  // namespace layc::passes
