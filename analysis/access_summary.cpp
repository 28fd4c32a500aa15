#include "analysis/access_summary.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "analysis/effects.hpp"
#include "analysis/frequencies.hpp"
#include "analysis/index_motion.hpp"
#include "analysis/reductions.hpp"
#include "ir/list_operations.hpp"
#include "ir/numbers.hpp"

namespace layc::analysis {
namespace {

using namespace ir;
using Lanes = Traversal::Lanes;

/// Elements further apart than this share no cache line under any layout.
constexpr double max_step = 64;
/// An array that every iteration of a parallel loop sweeps in full cannot be long.
constexpr double reach_of_inner_sweep = 16384;
/// The length taken for an array that is visited in no order. It is beyond the caches, but smaller rows still help.
constexpr double reach_of_scattering = 1 << 23;
/// Jumps that are short stay among this many times their mean length for a while.
constexpr double reach_of_jump = 4;
/// The part of a declared range that values are taken to fill, where the threshold for them is no constant.
constexpr double unknown_spread = 0.125;
/// An array that a profile saw swept no more often than this was not in a cache, and may have been only a sample.
constexpr double max_cold_sweeps = 2;
constexpr std::size_t max_link_search = 64;

/// Some of the values from which these are computed or chosen, themselves included.
std::set<Value> sources_of(const Function& function, const Op& loop, Values pending) {
    std::set<Value> seen;
    for (std::size_t next = 0; next < pending.size() && seen.size() < max_link_search; ++next) {
        const Value value = pending[next];
        const Op* op = function.definition(value);
        if (!seen.insert(value).second || op == nullptr || op == &loop) continue;
        pending.insert(pending.end(), op->operands.begin(), op->operands.end());
        for (const Region& side : op->regions) {
            const Values& yielded = side.ops.back().operands;
            pending.insert(pending.end(), yielded.begin(), yielded.end());
        }
    }
    return seen;
}

/// The loads whose place depends on one of the loop's carried values, and on which the next such value depends.
std::set<const Op*> find_links(const Function& function, const Op& loop) {
    const Op& last = loop.body().ops.back();
    std::set<const Op*> links;
    if (last.code != Opcode::Yield) return links;
    const std::span<const Value> carried = std::span(loop.body().arguments).last(last.operands.size());
    for (std::size_t index = 0; index < carried.size(); ++index) {
        for (const Value source : sources_of(function, loop, {last.operands[index]})) {
            const Op* load = function.defined_by(source, Opcode::Load);
            if (load != nullptr && sources_of(function, loop, load->operands).contains(carried[index]))
                links.insert(load);
        }
    }
    return links;
}

Frequencies::Trips trips_along_lists(const Function& function, const std::vector<ListEstimates>& lengths) {
    Frequencies::Trips trips;
    walk(function.body, [&](const Op& op) {
        const LengthEstimate* estimate = lengths_of_loop(function, op, lengths);
        if (estimate != nullptr && !op.trips) trips[&op] = estimate->mean();
    });
    return trips;
}

class Summarizer {
public:
    Summarizer(const Module& module, const Kernel& kernel, const std::vector<Order>& orders,
               const std::vector<ListEstimates>& lengths, const Profile* profile)
        : module_(module),
          orders_(orders),
          lengths_(lengths),
          kernel_(kernel),
          function_(*module.find_function(kernel.function)),
          profile_(profile),
          calls_(profile != nullptr ? static_cast<double>(profile->calls(kernel.name)) : 1),
          motions_(find_motions(function_)),
          frequencies_(function_, trips_along_lists(function_, lengths)),
          is_only_compared_(function_.values.size(), true),
          thresholds_(function_.values.size()) {}

    AccessSummary run() {
        walk(function_.body, [&](const Op& op) { note_uses(op); });
        visit(function_.body);
        for (Traversal& traversal : summary_) {
            std::set<int> leaves;
            for (const LeafUse& use : traversal.uses) leaves.insert(use.leaf);
            traversal.fills &= 2 * leaves.size() > module_.array_types[traversal.array_type].leaves.size();
            traversal.visits *= std::max(calls_, weight_of_set_up) * (traversal.fills ? weight_of_set_up : 1);
        }
        return std::move(summary_);
    }

private:
    struct Level {
        const Op* loop = nullptr;
        /// How often it starts in one call, and how often its body runs.
        double entries = 1;
        double rounds = 1;
        bool fills_lanes = false;
        bool is_parallel = false;
        /// Of the outermost loop around it.
        bool reads_arrays = true;
        std::set<const Op*> links;
    };

    void note_uses(const Op& op) {
        for (std::size_t side = 0; side < op.operands.size(); ++side) {
            const Value value = op.operands[side];
            if (is_comparison(op.code) && motion(op.operands[1 - side]).depth < motion(value).depth) {
                thresholds_[index_of(value)].push_back(op.operands[1 - side]);
            } else {
                is_only_compared_[index_of(value)] = false;
            }
        }
    }

    /// Declared ranges are often loose, and values crowd near zero and at the ends. So a threshold that is close to one
    /// of those tells of a narrow spread.
    std::optional<double> spread_of(const Op& load, const Leaf& leaf) const {
        if (!is_only_compared_[index_of(load.result())]) return std::nullopt;
        if (!leaf.limits) return 0;
        const double low = real_value(leaf.scalar, leaf.limits->low);
        const double high = real_value(leaf.scalar, leaf.limits->high);
        double spread = std::min(high - low, width_seen(load, leaf));
        for (const Value threshold : thresholds_[index_of(load.result())]) {
            const std::optional<Bits> bits = function_.constant(threshold);
            const double at = real_value(leaf.scalar, bits.value_or(0));
            spread = std::min(spread, bits ? 2 * std::min({std::abs(at - low), std::abs(high - at), std::abs(at)})
                                           : (high - low) * unknown_spread);
        }
        return std::isfinite(high - low) && high > low ? spread / (high - low) : 0;
    }

    /// Of the values that the profile saw in the load's leaf.
    double width_seen(const Op& load, const Leaf& leaf) const {
        if (profile_ == nullptr || !load.visit) return HUGE_VAL;
        const std::optional<Limits>& seen = profile_->arrays[profile_->visits[*load.visit].array].ranges[load.leaf];
        return seen ? real_value(leaf.scalar, seen->high) - real_value(leaf.scalar, seen->low) : HUGE_VAL;
    }

    void visit(const Region& region) {
        for (const Op& op : region.ops) {
            if (is_access(op.code) && function_.storage(op.storage).is_array()) record(op);
            const bool is_loop = op.code == Opcode::For || op.code == Opcode::Loop;
            for (const Region& inner : op.regions) {
                if (frequencies_.runs(inner) == 0) continue;
                if (is_loop) levels_.push_back(level_for(op));
                visit(inner);
                if (is_loop) levels_.pop_back();
            }
        }
    }

    Level level_for(const Op& loop) const {
        const Effects effects = effects_of(loop.body());
        const bool is_simple =
            loop.code == Opcode::For && !effects.has_loop && !effects.prints && effects.exits.empty();
        const auto is_array = [&](Place place) { return function_.storage(place.first).is_array(); };
        return {&loop,
                frequencies_.runs(loop),
                frequencies_.runs(loop.body()),
                loop.parallel || (is_simple && find_reductions(function_, loop)),
                loop.parallel || levels_.back().is_parallel,
                levels_.size() > 1 ? levels_.back().reads_arrays : std::ranges::any_of(effects.read, is_array),
                find_links(function_, loop)};
    }

    Motion motion(Value value) const { return motions_[index_of(value)]; }

    std::size_t depth_of(std::span<const Value> indices) const {
        int depth = 0;
        for (const Value index : indices) depth = std::max(depth, motion(index).depth);
        return std::min<std::size_t>(depth, levels_.size() - 1);
    }

    /// Where the access goes from one element to the next. The indices come slowest first, so the last decides.
    Traversal course(std::span<const Value> indices) const {
        const Motion last = motion(indices.back());
        const std::size_t depth = depth_of(indices.last(1));
        const Level& level = levels_[depth];
        const double stride = std::abs(last.stride);
        const bool is_regular =
            depth > 0 && last.kind != Motion::Kind::Irregular && stride <= max_step &&
            std::ranges::none_of(indices, [&](Value index) {
                return motion(index).kind == Motion::Kind::Irregular && motion(index).depth >= last.depth;
            });
        const bool is_whole_sweep = is_regular && indices.size() == 1 && level.loop->code == Opcode::For &&
                                    indices[0] == level.loop->body().arguments[0] &&
                                    function_.constant(level.loop->operands[0]) == Bits{0};
        Traversal traversal;
        if (is_regular) traversal.step = std::max(stride, 1.0);
        if (!is_regular) traversal.reach = reach_of_scattering;
        if (is_whole_sweep && levels_[depth - 1].is_parallel) traversal.reach = reach_of_inner_sweep;
        if (!level.fills_lanes) return traversal;
        traversal.lanes = Lanes::Anywhere;
        if (!is_regular || last.kind != Motion::Kind::Linear || stride != 1) return traversal;
        traversal.lanes = is_whole_sweep ? Lanes::Aligned : Lanes::Consecutive;
        return traversal;
    }

    /// Indices that look irregular may still have come in order, or close to each other.
    void refine(Traversal& traversal, const Op& access) const {
        if (profile_ == nullptr) return;
        if (const auto elements = profile_->elements(traversal.array_type))
            traversal.reach = static_cast<double>(*elements);
        // Steps are counted between row-major positions.
        if (traversal.step || !access.visit || !orders_[traversal.array_type].is_row_major()) return;
        const Profile::Steps& steps = profile_->visits[*access.visit].steps;
        const double distance = std::max(steps.mean_distance(), 1.0);
        if (steps.pattern() == Profile::Pattern::Dense) {
            traversal.step = 1;
        } else if (steps.pattern() != Profile::Pattern::Random && distance <= max_step) {
            traversal.step = distance;
        } else if (reach_of_jump * distance < Profile::Steps::far) {
            traversal.reach = std::min(traversal.reach.value_or(HUGE_VAL), reach_of_jump * distance);
        }
    }

    Traversal& traversal_for(const Op& op, std::span<const Value> indices) {
        const Level& level = levels_[depth_of(indices)];
        Traversal found = course(indices);
        // Neighbours in a sweep share their cache lines, and elements reached by different jumps do not.
        const Values jump = found.step ? Values{} : Values(indices.begin(), indices.end());
        const auto [entry, is_new] =
            traversals_.try_emplace({op.storage, level.loop, found.step, jump}, summary_.size());
        if (is_new) {
            found.array_type = function_.storage(op.storage).array_type;
            found.lengths = &lengths_[found.array_type];
            found.kernel = kernel_.name;
            found.location = (level.loop != nullptr ? level.loop : &op)->location;
            found.visits = level.rounds;
            found.is_parallel = level.is_parallel;
            found.fills = !level.reads_arrays && depth_of(indices) <= indices.size();
            refine(found, op);
            if (found.step == 1 && profile_ != nullptr && calls_ * level.entries <= max_cold_sweeps)
                found.reach.reset();
            summary_.push_back(found);
        }
        Traversal& traversal = summary_[entry->second];
        traversal.lanes = std::min(traversal.lanes, found.lanes);
        return traversal;
    }

    void record(const Op& op) {
        const int array_type = function_.storage(op.storage).array_type;
        const ArrayType& type = module_.array_types[array_type];
        Values element;
        for (const int axis : orders_[array_type].slowest_first(type.rank)) element.push_back(op.indices()[axis]);
        const std::size_t depth = depth_of(element);
        const double rounds = levels_[depth].rounds;

        LeafUse use = inner_use(type.leaves[op.leaf], op.indices().subspan(type.rank));
        use.leaf = op.leaf;
        use.writes = op.code != Opcode::Load;
        if (!use.writes) use.spread = spread_of(op, type.leaves[op.leaf]);
        use.is_link = !use.writes && levels_[depth].links.contains(&op);
        use.is_shared_total = op.code == Opcode::Accumulate;
        use.grows = op.code == Opcode::Grow;
        const bool is_push = type.leaves[op.leaf].list && is_part_of_push(module_, function_, op);
        if (type.leaves[op.leaf].is_item())
            note_item(use, op.indices()[type.rank + type.leaves[op.leaf].list->axis], depth);
        // An access that an inner loop repeats at one place is made once.
        const double count =
            std::min(frequencies_.needs(op), is_push ? HUGE_VAL : levels_[depth_of(op.indices())].rounds);
        const double entries = depth + 1 < levels_.size() ? levels_[depth + 1].entries : rounds;
        if (count == 0) return;
        use.share = std::min({count, entries, rounds}) / rounds;
        use.repeats = count / (rounds * use.share);
        // Elements that are pushed lie side by side, however few of the iterations push.
        if (function_.defined_by(element[0], Opcode::Append) != nullptr) use.repeats *= std::exchange(use.share, 1);

        Traversal& traversal = traversal_for(op, element);
        traversal.fills &= !use.is_shared_total;
        traversal.uses.push_back(use);
    }

    /// The element moves with the loop at this depth.
    void note_item(LeafUse& use, Value slot, std::size_t depth) const {
        const std::optional<Bits> constant = function_.constant(slot);
        if (constant && *constant < max_list_length) use.item = static_cast<std::int64_t>(*constant);
        const std::size_t own_depth = depth_of({&slot, 1});
        use.is_along_list =
            own_depth > depth && motion(slot).kind == Motion::Kind::Linear && std::abs(motion(slot).stride) == 1;
        use.inner_lanes = use.is_along_list && levels_[own_depth].fills_lanes ? max_list_length : 1;
    }

    LeafUse inner_use(const Leaf& leaf, std::span<const Value> indices) const {
        LeafUse use{.slot = 0};
        for (std::size_t axis = 0; axis < indices.size() && use.slot; ++axis) {
            const bool is_in_list = leaf.is_item() && static_cast<int>(axis) == leaf.list->axis;
            const auto index = is_in_list ? std::optional(Bits{0}) : function_.constant(indices[axis]);
            const bool is_known = index && *index < static_cast<Bits>(leaf.extents[axis]);
            use.slot = is_known ? std::optional(*use.slot * leaf.extents[axis] + static_cast<std::int64_t>(*index))
                                : std::nullopt;
        }
        if (use.slot) return use;
        const Motion last = motion(indices.back());
        if (levels_[depth_of(indices.last(1))].fills_lanes && last.kind == Motion::Kind::Linear &&
            std::abs(last.stride) == 1) {
            use.inner_lanes = static_cast<double>(leaf.extents.back());
        }
        return use;
    }

    const Module& module_;
    const std::vector<Order>& orders_;
    const std::vector<ListEstimates>& lengths_;
    const Kernel& kernel_;
    const Function& function_;
    const Profile* profile_;
    double calls_;
    std::vector<Motion> motions_;
    Frequencies frequencies_;
    /// By value.
    std::vector<bool> is_only_compared_;
    std::vector<Values> thresholds_;
    AccessSummary summary_;
    std::vector<Level> levels_{Level{}};
    std::map<std::tuple<StorageId, const Op*, std::optional<double>, Values>, std::size_t> traversals_;
};

}  // namespace

AccessSummary summarize_accesses(const Module& module, const std::vector<Order>& orders,
                                 const std::vector<ListEstimates>& lengths, const Profile* profile) {
    AccessSummary summary;
    for (const Kernel& kernel : module.kernels) {
        for (Traversal& traversal : Summarizer(module, kernel, orders, lengths, profile).run())
            summary.push_back(std::move(traversal));
    }
    return summary;
}

}  // namespace layc::analysis
