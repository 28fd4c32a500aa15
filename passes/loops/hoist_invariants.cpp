#include "passes/loops/hoist_invariants.hpp"

#include <algorithm>
#include <memory_resource>
#include <unordered_set>
#include "analysis/effects.hpp"
#include "ir/builder.hpp"

namespace layc::passes {
namespace {

using namespace ir;

class Hoister {
public:
    Hoister(const Module& module, Function& function, Region& outer, Builder::Position loop)
        : module_(module), function_(function), outer_(outer), loop_(loop) {}

    void run() { hoist(loop_->body(), true); }

private:
    /// It takes a walk, which a loop with no invariant read is spared.
    const analysis::Effects& effects() {
        if (!effects_) effects_ = analysis::effects_of(*loop_);
        return *effects_;
    }

    bool has_invariant_operands(const Op& op) const {
        return std::none_of(op.operands.begin(), op.operands.end(),
                            [&](Value value) { return varying_.contains(value); });
    }

    void hoist(Region& region, bool is_body) {
        varying_.insert(region.arguments.begin(), region.arguments.end());
        // A parallel loop is about to be cut into chunks, which are better off loading for themselves.
        bool surely_runs = is_body && loop_->code == Opcode::For && !loop_->parallel && !loop_->cold;
        for (auto next = region.ops.begin(); next != region.ops.end();) {
            const auto op = next++;
            const Effect effect = info(op->code).effect;
            if (has_invariant_operands(*op)) {
                const bool is_stable = effect != Effect::ReadsShape || !effects().reshaped.contains(op->storage);
                if (is_stable && (analysis::is_speculable(function_, *op) || (is_body && effect == Effect::None))) {
                    outer_.ops.splice(loop_, region.ops, op);
                    continue;
                }
                if (surely_runs && op->code == Opcode::Load && !effects().changes({op->storage, op->leaf})) {
                    hoist_load(*op);
                    region.ops.erase(op);
                    continue;
                }
            }
            if (op->code == Opcode::Check) surely_runs = false;
            if (surely_runs && !op->regions.empty()) {
                const analysis::Effects inner = analysis::effects_of(*op);
                surely_runs = inner.checks == 0 && inner.exits.empty();
            }
            if (!is_outlined(op->code) && !op->regions.empty()) {
                for (Region& inner : std::span(op->regions).subspan(op->cold ? 1 : 0)) hoist(inner, false);
            }
            varying_.insert(op->results.begin(), op->results.end());
        }
    }

    void hoist_load(const Op& load) {
        Builder builder(module_, function_, outer_, loop_);
        builder.location = load.location;
        ValueMap unchanged;
        Op& guarded = builder.branch(
            builder.less(loop_->operands[0], loop_->operands[1]), {},
            [&] { return builder.clone(load, unchanged).results; },
            [&] { return Values{builder.constant(function_.type(load.result()), 0)}; });
        guarded.results = load.results;
        function_.define(guarded);
    }

    const Module& module_;
    Function& function_;
    Region& outer_;
    Builder::Position loop_;
    std::optional<analysis::Effects> effects_;
    std::pmr::monotonic_buffer_resource memory_;
    std::pmr::unordered_set<Value> varying_{&memory_};
};

}  // namespace

void hoist_invariants(const Module& module, Function& function, Region& region) {
    for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
        for (Region& inner : op->regions) hoist_invariants(module, function, inner);
        if (op->code == Opcode::For || op->code == Opcode::Loop) Hoister(module, function, region, op).run();
    }
}

void hoist_invariants(const Module& module, Function& function) { hoist_invariants(module, function, function.body); }

}  // namespace layc::passes
