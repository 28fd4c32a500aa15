#include "analysis/access_summary.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "analysis/effects.hpp"
#include "analysis/index_motion.hpp"
#include "analysis/loop_cost.hpp"
#include "analysis/reductions.hpp"

namespace layc::analysis {
namespace {

using namespace ir;
using Lanes = Traversal::Lanes;

/// Keeps the counts of very deep nests finite.
constexpr double max_count = 1e30;
/// Elements further apart than this share no cache line under any layout.
constexpr double max_step = 64;

class Summarizer {
public:
    Summarizer(const Module& module, const Kernel& kernel, AccessSummary& summary)
        : module_(module),
          kernel_(kernel),
          function_(*module.find_function(kernel.function)),
          motions_(find_motions(function_)),
          summary_(summary) {}

    void run() { visit(function_.body, 1); }

private:
    struct Level {
        const Op* loop = nullptr;
        /// How often its body runs in one call.
        double rounds = 1;
        bool fills_lanes = false;
    };

    void visit(const Region& region, double count) {
        for (const Op& op : region.ops) {
            if (is_access(op.code) && function_.storage(op.storage).is_array()) record(op, count);
            const bool is_loop = op.code == Opcode::For || op.code == Opcode::Loop;
            for (const Region& inner : op.regions) {
                const double runs = std::min(count * expected_runs(function_, op, inner), max_count);
                if (runs == 0) continue;
                if (is_loop) levels_.push_back({&op, runs, may_fill_lanes(op)});
                visit(inner, runs);
                if (is_loop) levels_.pop_back();
            }
        }
    }

    bool may_fill_lanes(const Op& loop) const {
        if (loop.code != Opcode::For || loop.parallel) return loop.parallel;
        const Effects effects = effects_of(loop.body());
        return !effects.has_loop && !effects.prints && effects.exits.empty() && find_reductions(function_, loop);
    }

    Motion motion(Value value) const { return motions_[index_of(value)]; }

    /// Where the access goes from one element to the next. Arrays are row-major, so the last index decides.
    Traversal course(std::span<const Value> indices) const {
        const Motion last = motion(indices.back());
        const Level& level = levels_[last.depth];
        const double stride = std::abs(last.stride);
        const bool is_regular =
            last.depth > 0 && last.kind != Motion::Kind::Irregular && stride <= max_step &&
            std::ranges::none_of(indices, [&](Value index) {
                return motion(index).kind == Motion::Kind::Irregular && motion(index).depth >= last.depth;
            });
        Traversal traversal;
        if (is_regular) traversal.step = std::max(stride, 1.0);
        if (!level.fills_lanes) return traversal;
        traversal.lanes = Lanes::Anywhere;
        if (!is_regular || last.kind != Motion::Kind::Linear || stride != 1) return traversal;
        const bool is_aligned = indices.size() == 1 && indices[0] == level.loop->body().arguments[0] &&
                                function_.constant(level.loop->operands[0]) == Bits{0};
        traversal.lanes = is_aligned ? Lanes::Aligned : Lanes::Consecutive;
        return traversal;
    }

    void record(const Op& op, double count) {
        const int array_type = function_.storage(op.storage).array_type;
        const ArrayType& type = module_.array_types[array_type];
        const std::span<const Value> indices = op.indices().first(type.rank);
        int depth = 0;
        for (const Value index : indices) depth = std::max(depth, motion(index).depth);
        const Level& level = levels_[depth];

        // Neighbours in a sweep share their cache lines, and elements reached by different jumps do not.
        const Traversal found = course(indices);
        const Values jump = found.step ? Values{} : Values(indices.begin(), indices.end());
        const auto [entry, is_new] =
            traversals_.try_emplace({op.storage, level.loop, found.step, jump}, summary_.size());
        if (is_new) {
            summary_.push_back({array_type, kernel_.name, (level.loop != nullptr ? level.loop : &op)->location, 0,
                                found.step, found.lanes});
        }
        Traversal& traversal = summary_[entry->second];
        traversal.lanes = std::min(traversal.lanes, found.lanes);
        traversal.visits = std::max(traversal.visits, std::min(count, level.rounds));
        if (found.step) traversal.step = *found.step * level.rounds / traversal.visits;

        LeafUse use = inner_use(type.leaves[op.leaf], op.indices().subspan(type.rank));
        use.leaf = op.leaf;
        use.writes = op.code != Opcode::Load;
        // An access that an inner loop repeats at one place is made once.
        for (const Value index : op.indices()) depth = std::max(depth, motion(index).depth);
        use.count = std::min(count, levels_[depth].rounds);
        traversal.uses.push_back(use);
    }

    LeafUse inner_use(const Leaf& leaf, std::span<const Value> indices) const {
        LeafUse use{.slot = 0};
        for (std::size_t axis = 0; axis < indices.size() && use.slot; ++axis) {
            const auto index = function_.constant(indices[axis]);
            const bool is_known = index && *index < static_cast<Bits>(leaf.extents[axis]);
            use.slot = is_known ? std::optional(*use.slot * leaf.extents[axis] + static_cast<std::int64_t>(*index))
                                : std::nullopt;
        }
        if (use.slot) return use;
        const Motion last = motion(indices.back());
        if (levels_[last.depth].fills_lanes && last.kind == Motion::Kind::Linear && std::abs(last.stride) == 1) {
            use.inner_lanes = static_cast<double>(leaf.extents.back());
        }
        return use;
    }

    const Module& module_;
    const Kernel& kernel_;
    const Function& function_;
    std::vector<Motion> motions_;
    AccessSummary& summary_;
    std::vector<Level> levels_{Level{}};
    std::map<std::tuple<StorageId, const Op*, std::optional<double>, Values>, std::size_t> traversals_;
};

}  // namespace

AccessSummary summarize_accesses(const Module& module) {
    AccessSummary summary;
    for (const Kernel& kernel : module.kernels) Summarizer(module, kernel, summary).run();
    return summary;
}

}  // namespace layc::analysis
