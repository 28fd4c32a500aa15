#include "passes/races/resolve_races.hpp"

#include <set>
#include <unordered_map>
#include <unordered_set>

#include "analysis/races.hpp"
#include "ir/array_operations.hpp"
#include "passes/races/race_report.hpp"
#include "passes/races/wrap_check.hpp"

namespace layc::passes {

using namespace ir;

namespace {

using Place = std::pair<StorageId, int>;

bool is_parallel_loop(const Op& op) { return op.code == Opcode::For && op.parallel; }

class Resolver {
public:
    Resolver(const Module& module, Function& function, Diagnostics& diagnostics)
        : module_(module), function_(function), diagnostics_(diagnostics) {}

    void run() {
        judge(function_.body, false);
        rewrite(function_.body);
    }

private:
    void judge(const Region& region, bool is_in_parallel) {
        for (const Op& op : region.ops) {
            if (is_parallel_loop(op)) {
                if (!is_in_parallel) {
                    reported_places_.clear();
                    reported_writes_.clear();
                }
                const analysis::LoopVerdict verdict = analysis::judge_parallel_loop(module_, function_, op);
                for (const analysis::Race& race : verdict.races) report_once(op, race);
                accumulations_.insert(verdict.accumulations.begin(), verdict.accumulations.end());
                shared_pushes_.insert(verdict.shared_pushes.begin(), verdict.shared_pushes.end());
                for (const auto& assumption : verdict.assumptions)
                    assumptions_[assumption.access].push_back(assumption);
            }
            for (const Region& inner : op.regions) judge(inner, is_in_parallel || is_parallel_loop(op));
        }
    }

    /// One assignment of a record races on each leaf, and on each level of a nest.
    void report_once(const Op& loop, const analysis::Race& race) {
        const bool is_new_place = reported_places_.insert({race.write->storage, race.write->leaf}).second;
        const bool is_new_write = reported_writes_.insert(race.write->location).second;
        if (is_new_place && is_new_write) report_race(module_, function_, loop, race, diagnostics_);
    }

    void rewrite(Region& region) {
        std::vector<const Op*> checked_here;
        for (auto next = region.ops.begin(); next != region.ops.end();) {
            const auto position = next++;
            Op& op = *position;
            for (Region& inner : op.regions) rewrite(inner);
            if (!is_access(op.code)) continue;

            Builder builder(module_, function_, region, position);
            builder.location = op.location;
            if (const auto found = assumptions_.find(&op); found != assumptions_.end()) {
                for (const analysis::NoWrap& assumption : found->second) {
                    if (!checked_.insert(assumption.operation).second) continue;
                    checked_here.push_back(assumption.operation);
                    check_no_wrap(builder, assumption);
                }
            }
            op.shared = shared_pushes_.contains(&op);
            if (op.code != Opcode::Update) continue;
            builder.fast = op.fast;
            accumulations_.contains(&op) ? make_accumulate(builder, op) : make_store(builder, op);
        }
        for (const Op* operation : checked_here) checked_.erase(operation);
    }

    static void make_accumulate(Builder& builder, Op& update) {
        update.code = Opcode::Accumulate;
        if (update.combine == Opcode::Sub) {
            update.combine = Opcode::Add;
            update.operands.back() = builder.apply(Opcode::Neg, {update.stored()});
        }
    }

    static void make_store(Builder& builder, Op& update) {
        const Values indices(update.indices().begin(), update.indices().end());
        const Value before = builder.load(update.storage, update.leaf, indices);
        const Value after = builder.apply(update.combine, {before, update.stored()});
        check_limits(builder, update.storage, update.leaf, after);
        update = {.code = Opcode::Store,
                  .operands = joined(indices, {after}),
                  .location = update.location,
                  .storage = update.storage,
                  .leaf = update.leaf};
    }

    const Module& module_;
    Function& function_;
    Diagnostics& diagnostics_;
    std::unordered_set<const Op*> accumulations_;
    std::unordered_set<const Op*> shared_pushes_;
    std::unordered_map<const Op*, std::vector<analysis::NoWrap>> assumptions_;
    /// The operations that are certain to have been checked at the point being rewritten.
    std::unordered_set<const Op*> checked_;
    // These two are about the current nest of parallel loops.
    std::set<Place> reported_places_;
    std::set<Location> reported_writes_;
};

}  // namespace

void resolve_races(Module& module, Function& function, Diagnostics& diagnostics) {
    Resolver(module, function, diagnostics).run();
}

}  // namespace layc::passes
