#include "passes/gpu/warp_loops.hpp"

#include <algorithm>

#include "analysis/dependences.hpp"
#include "analysis/effects.hpp"
#include "analysis/lane_shapes.hpp"
#include "passes/gpu/uses.hpp"

namespace layc::passes::gpu {
namespace {

using namespace ir;

constexpr int warp_shift = 5;
constexpr std::int64_t warp_size = 1 << warp_shift;
/// Shorter loops would leave most of a warp idle.
constexpr float min_warp_trips = warp_size / 2.0F;

class WarpPlanner {
public:
    WarpPlanner(const Module& module, const Function& function, Op& loop)
        : module_(module), function_(function), loop_(loop), shapes_(function, loop) {}

    /// None if the loop is not of that kind.
    std::vector<Op*> inner_loops() {
        if (!visit(loop_.body()) || !has_long_loop_) return {};
        // No thread waits for the others, so none may use what another writes.
        for (const analysis::Effects& writer : parts_) {
            for (const analysis::Place& place : writer.written) {
                const auto reads = [&](const analysis::Effects& other) {
                    return &other != &writer && other.read.contains(place);
                };
                const auto writes = [&](const analysis::Effects& other) {
                    return &other != &writer && other.written.contains(place);
                };
                if (is_only_accumulated(place)) continue;
                if (std::ranges::any_of(parts_, reads) || std::ranges::any_of(parts_, writes)) return {};
            }
        }
        return shared_;
    }

private:
    bool is_only_accumulated(analysis::Place place) const {
        const auto uses = uses_in(loop_.body());
        return uses.contains(place) && uses.at(place).is_one_accumulation();
    }

    bool visit(Region& region) {
        for (Op& op : region.ops) {
            const analysis::Effects effects = analysis::effects_of(op);
            if (!effects.reshaped.empty() || op.code == Opcode::Atomic || op.code == Opcode::Declare) return false;
            if (op.code == Opcode::For && !effects.written.empty()) {
                if (!can_share(op, effects)) return false;
                shared_.push_back(&op);
                has_long_loop_ |= op.trips.value_or(0) >= min_warp_trips && shapes_.diverges(op) && walks_memory(op);
            } else if (op.code == Opcode::If || op.code == Opcode::Scope) {
                if (!std::ranges::all_of(op.regions, [&](Region& inner) { return visit(inner); })) return false;
                continue;
            } else if (!effects.written.empty()) {
                return false;
            }
            parts_.push_back(effects);
        }
        return true;
    }

    bool can_share(Op& inner, const analysis::Effects& effects) const {
        // An Accumulate is the outer loop's to merge, and any of its iterations may make it.
        return inner.results.empty() && effects.exits.empty() && effects.declared.empty() &&
               analysis::accesses_allow_any_order(function_, inner) &&
               std::ranges::all_of(uses_in(inner.body()), [&](const auto& entry) {
                   const Uses& uses = entry.second;
                   return !uses.has(Opcode::Accumulate) || is_only_accumulated(entry.first);
               });
    }

    bool walks_memory(const Op& inner) const {
        const analysis::LaneShapes along(function_, inner);
        bool found = false;
        walk_inside(inner, [&](const Op& op) {
            if (!is_access(op.code) || !function_.storage(op.storage).is_array()) return;
            const ArrayType& type = module_.array_types[function_.storage(op.storage).array_type];
            const Placement& placement = type.layout.placements[op.leaf];
            const Group& group = type.layout.groups[placement.group];
            for (int axis = 0; axis < std::ssize(op.indices()); ++axis) {
                // Split slots are a plane or a run of lanes apart.
                const bool is_near =
                    axis < type.rank
                        ? type.rank == 1
                        : group.planes == 1 && (group.block_length == 1 ||
                                                placement.inner_strides[axis - type.rank] < placement.lane_stride);
                found |= is_near && along.of(op.indices()[axis]) == analysis::Shape{false, 1};
            }
        });
        return found;
    }

    const Module& module_;
    const Function& function_;
    Op& loop_;
    analysis::LaneShapes shapes_;
    std::vector<Op*> shared_;
    /// Of the shared loops and of the operations around them.
    std::vector<analysis::Effects> parts_;
    bool has_long_loop_ = false;
};

/// Makes the loop count from 0 to `count`, and its body compute the index that it had.
void recount(const Builder& outer, Op& loop, Value count, const std::function<Value(Builder&, Value)>& index_of) {
    Function& function = outer.function();
    Builder inside(outer.module(), function, loop.body(), loop.body().ops.begin());
    inside.location = loop.location;
    const Value old_index = std::exchange(loop.body().arguments[0], function.new_value(Scalar::I64, "item"));
    function.define(loop);
    rename_operands(loop, {{old_index, index_of(inside, loop.body().arguments[0])}});
    loop.operands[1] = count;
}

Value trips_of(Builder& builder, Value begin, Value end) {
    return builder.select(builder.less(begin, end), builder.sub(end, begin), builder.index(0));
}

void share_rounds(const Builder& outer, Region& region, const std::vector<Op*>& shared, Value lane) {
    for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
        if (std::ranges::count(shared, &*op) == 0) {
            for (Region& inner : op->regions) share_rounds(outer, inner, shared, lane);
            continue;
        }
        Builder builder(outer.module(), outer.function(), region, op);
        builder.location = op->location;
        const Value first = builder.add(op->operands[0], lane);
        const Value rounded = builder.add(trips_of(builder, first, op->operands[1]), builder.index(warp_size - 1));
        op->operands[0] = builder.index(0);
        recount(builder, *op, builder.apply(Opcode::Shr, {rounded, builder.index(warp_shift)}),
                [&](Builder& inside, Value round) {
                    return inside.add(first, inside.mul(round, inside.index(warp_size)));
                });
    }
}

}  // namespace

bool give_iterations_warps(Builder& before, Op& loop) {
    const std::vector<Op*> shared = WarpPlanner(before.module(), before.function(), loop).inner_loops();
    if (shared.empty()) return false;
    Value lane = Value::None;
    // More iterations than this never end, and must not wrap around to few.
    const Value count = before.apply(Opcode::Min, {loop.operands[1], before.index(std::int64_t{1} << 56)});
    recount(before, loop, before.mul(count, before.index(warp_size)), [&](Builder& inside, Value item) {
        lane = inside.both(item, inside.index(warp_size - 1));
        return inside.apply(Opcode::Shr, {item, inside.index(warp_shift)});
    });
    share_rounds(before, loop.body(), shared, lane);
    return true;
}

}  // namespace layc::passes::gpu
