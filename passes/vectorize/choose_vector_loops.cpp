#include "passes/vectorize/choose_vector_loops.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/dependences.hpp"
#include "analysis/effects.hpp"
#include "analysis/loop_cost.hpp"
#include "analysis/reductions.hpp"
#include "passes/vectorize/lane_warnings.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// Each lane needs its own copy of an iteration's fixed arrays.
constexpr std::int64_t max_private_bytes = 2048;
/// Analysing a loop walks all that is inside it, so only the innermost levels of a deep nest are tried.
constexpr int max_height = 5;
/// Entering a vector loop, its tail and its final reduction.
constexpr double vector_overhead = 12;

struct Plan {
    double cost = 0;
    int height = 0;
};

class Chooser {
public:
    Chooser(Module& module, Function& function, const Options& options)
        : module_(module), function_(function), options_(options), lanes_(options.machine.lanes()) {}

    void run() {
        plan(function_.body);
        report(function_.body, nullptr, false);
    }

    void run_again(Op& loop) {
        loop.lanes = 1;
        walk_inside(loop, [](Op& op) { op.lanes = 1; });
        plan_loop(loop);
    }

private:
    Plan plan(Region& region) {
        Plan total;
        for (Op& op : region.ops) {
            total.cost += analysis::scalar_cost(function_, op);
            for (Region& inner : op.regions) {
                if (op.cold && &inner == &op.regions[0]) continue;
                const Plan part = op.code == Opcode::For ? plan_loop(op) : plan(inner);
                total.cost += part.cost * (op.code == Opcode::For ? 1 : analysis::expected_runs(function_, op, inner));
                total.height = std::max(total.height, part.height);
            }
        }
        return total;
    }

    Plan plan_loop(Op& loop) {
        if (options_.vectorize == Vectorize::Never) loop.lanes = 1;
        // A register tile comes with its lanes, and no loop around it is tried.
        if (loop.lanes > 1) return {analysis::scalar_cost(function_, loop.body()), max_height};
        const Plan inside = plan(loop.body());
        const double trips = analysis::expected_trips(function_, loop);
        const Plan scalar{trips * (inside.cost + 1), inside.height + 1};
        std::string& note = notes_[&loop];
        note = inside.height >= max_height ? "it is too far out in a deep nest" : obstacle(loop);
        if (!note.empty()) return scalar;

        const analysis::LaneShapes shapes(function_, loop);
        const analysis::VectorCost vector = analysis::vector_cost(module_, function_, loop, shapes, options_.machine);
        const double cost = std::max<double>(trips, lanes_) * (vector.cost + 1.0 / lanes_) + vector_overhead;
        if (cost >= scalar.cost + trips * vector.saved && options_.vectorize != Vectorize::Always) {
            note = vector.scattered_accesses > 0 ? "its accesses are not contiguous, so vectors would not pay"
                                                 : "vectors would not pay";
            return scalar;
        }
        clear_lanes(loop.body());
        loop.lanes = lanes_ * unroll_factor(loop, shapes, vector);
        if (vector.scattered_accesses > 0)
            note = fmt::format(", {} of its accesses not contiguous", vector.scattered_accesses);
        return {cost, scalar.height};
    }

    /// What runs for one lane at a time may have vector loops of its own.
    static void clear_lanes(Region& region) {
        for (Op& op : region.ops) {
            op.lanes = 1;
            for (Region& inner : std::span(op.regions).subspan(analysis::runs_by_lane(op) ? 1 : 0)) clear_lanes(inner);
        }
    }

    /// Why the loop cannot run on lanes, or nothing.
    std::string obstacle(const Op& loop) const {
        if (lanes_ == 1) return "the target has no vectors";
        if (options_.vectorize == Vectorize::Never) return "vectorizing is turned off";
        const analysis::Effects effects = analysis::effects_of(loop.body());
        if (effects.prints) return "it prints";
        if (!effects.exits.empty() || loop.body().ops.back().code != Opcode::Yield) return "it can end early";
        if (!loop.parallel && effects.has_parallel_loop) return "it holds a parallel loop";
        if (!keeps_order_of_pushes(loop, effects)) return "it changes an array's length more than once an iteration";
        std::int64_t private_bytes = 0;
        for (const StorageId local : effects.declared) {
            private_bytes +=
                product(function_.storage(local).extents) * byte_size(function_.storage(local).type.scalar);
        }
        if (private_bytes > max_private_bytes) return "its fixed arrays are too large to keep for every lane";
        if (!analysis::find_reductions(function_, loop)) return "each iteration needs a value from the one before";
        if (loop.parallel) return {};
        if (!effects.reshaped.empty()) return "it changes an array's length";
        if (!analysis::accesses_allow_lockstep(module_, function_, loop))
            return "its iterations may touch the same elements";
        // With one check, the lowest failing lane is also the first failing iteration.
        return effects.checks > (effects.has_loop ? 0 : 1) ? "its run errors must come in order" : "";
    }

    /// Lanes push in order if each array has one Append, outside inner loops. Arenas have no order to keep.
    static bool keeps_order_of_pushes(const Op& loop, const analysis::Effects& effects) {
        if (effects.reshaped.empty()) return true;
        std::set<StorageId> appended;
        bool is_ordered = true;
        const std::function<void(const Region&, bool, bool)> visit = [&](const Region& region, bool repeats,
                                                                         bool is_by_lane) {
            for (const Op& op : region.ops) {
                if (op.code == Opcode::Append) {
                    is_ordered &= !repeats && !is_by_lane && appended.insert(op.storage).second;
                } else if (info(op.code).effect == Effect::Reshapes) {
                    is_ordered &= is_by_lane && (op.code == Opcode::Take || op.code == Opcode::Descriptor);
                }
                for (const Region& inner : op.regions) {
                    visit(inner, repeats || op.code == Opcode::For || op.code == Opcode::Loop,
                          is_by_lane || (&inner == &op.regions[0] && analysis::runs_by_lane(op)));
                }
            }
        };
        visit(loop.body(), false, false);
        return is_ordered;
    }

    /// Several vectors at once hide the latency of an accumulation, and share an inner loop's uniform work.
    int unroll_factor(const Op& loop, const analysis::LaneShapes& shapes, const analysis::VectorCost& vector) const {
        const auto registers_of = [&](Scalar scalar) { return byte_size(scalar) == 8 ? 2 : 1; };
        int carried = 0;
        bool is_plain = vector.scattered_accesses == 0;
        bool stores_half_lines = false;
        std::set<StorageId> totals;
        for (const Value result : loop.results) carried += registers_of(function_.type(result).scalar);
        walk_inside(loop, [&](const Op& op) {
            is_plain &= !shapes.diverges(op) && op.code != Opcode::Declare && op.code != Opcode::Append;
            for (const Value result : op.code == Opcode::For ? op.results : Values{}) {
                if (shapes.of(result).is_varying) carried += registers_of(function_.type(result).scalar);
            }
            // A place that an inner loop keeps updating is carried as well.
            if (op.code == Opcode::For && op.results.empty() && !op.cold) carried += 1;
            stores_half_lines |=
                op.code == Opcode::Store && function_.storage(op.storage).is_array() &&
                byte_size(function_.type(op.stored()).scalar) * lanes_ * 2 == options_.machine.cache_line;
            if (op.code != Opcode::Accumulate) return;
            is_plain &= op.indices().empty();
            if (totals.insert(op.storage).second) carried += registers_of(function_.type(op.stored()).scalar);
        });
        const analysis::Effects effects = analysis::effects_of(loop);
        const int size = effects.size;
        if (!is_plain || size > 80) return 1;
        const int budget = options_.machine.vector_registers();
        int factor = size <= 16 && carried * 16 <= budget * 2 ? 4 : carried * 5 <= budget ? 2 : 1;
        // Stores can bypass the cache only in whole lines.
        if (carried == 0) factor = stores_half_lines && !effects.has_loop ? 2 : 1;
        while (factor > 1 && analysis::expected_trips(function_, loop) < factor * lanes_) factor /= 2;
        return factor;
    }

    void report(const Region& region, const Op* vectorized, bool is_threaded) {
        for (const Op& op : region.ops) {
            if (op.code == Opcode::For && op.cold) continue;
            const bool gets_threads = op.parallel && !is_threaded;
            if (op.code == Opcode::For && !op.synthetic) {
                const std::string lanes =
                    op.lanes > 1 ? fmt::format("vectorized, {} lanes{}", op.lanes, notes_[&op])
                    : vectorized != nullptr
                        ? fmt::format("runs in each lane of the loop on line {}", vectorized->location.line)
                        : "not vectorized: " + (has_vector_loop(op) ? "a loop inside it is" : notes_[&op]);
                const bool is_left_scalar = op.lanes == 1 && vectorized == nullptr && !has_vector_loop(op) &&
                                            lanes_ > 1 && options_.vectorize != Vectorize::Never;
                module_.remarks.push_back({function_.name, op.location,
                                           fmt::format("{}{}{}", is_left_scalar ? "warning: " : "",
                                                       gets_threads ? "on threads; " : "", lanes)});
                if (op.lanes > 1) warn_of_gathers(module_, function_, op);
            }
            for (const Region& inner : op.regions)
                report(inner, op.lanes > 1 ? &op : vectorized, is_threaded || op.parallel);
        }
    }

    static bool has_vector_loop(const Op& loop) {
        bool found = false;
        walk_inside(loop, [&](const Op& op) { found |= op.lanes > 1; });
        return found;
    }

    Module& module_;
    Function& function_;
    const Options& options_;
    int lanes_;
    std::unordered_map<const Op*, std::string> notes_;
};

}  // namespace

void choose_vector_loops(Module& module, Function& function, const Options& options) {
    // Accessors are part of the host's code, which has no particular instruction set.
    if (function.kind != Function::Kind::Accessor) Chooser(module, function, options).run();
}

void choose_lanes_again(Module& module, Function& function, const Options& options, Op& loop) {
    Chooser(module, function, options).run_again(loop);
}

}  // namespace layc::passes
