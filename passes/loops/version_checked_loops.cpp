#include "passes/loops/version_checked_loops.hpp"

#include "analysis/effects.hpp"
#include "passes/cleanup/use_ranges.hpp"
#include "passes/loops/check_prediction.hpp"

namespace layc::passes {
namespace {

using namespace ir;
using Position = Builder::Position;

struct PredictedCheck {
    Region* region;
    Position check;
    CheckPredictor::Prediction prediction;
    bool always_runs;
};

template <class Visit>
void for_each_op(const Builder& outer, Region& region, Position first, const Visit& visit) {
    for (auto op = first; op != region.ops.end(); ++op) {
        Builder builder(outer.module(), outer.function(), region, op);
        builder.location = op->location;
        visit(*op, builder);
        for (Region& inner : op->regions) for_each_op(outer, inner, inner.ops.begin(), visit);
    }
}

/// What follows the check also gets its narrow index arithmetic in i64, now that it is known not to wrap.
void remove_check(const Builder& outer, const PredictedCheck& found) {
    const Function& function = outer.function();
    const auto is_exact = [&](const Op& op) { return found.prediction.unwrapped.contains(&op); };
    const auto widen = [&](Op& op, Builder& builder) {
        if (!is_access(op.code)) return;
        for (Value& index : std::span(op.operands).first(op.indices().size())) {
            const Op* cast = function.defined_by(index, Opcode::Convert);
            if (cast == nullptr || !found.prediction.unwrapped.contains(function.definition(cast->operands[0])))
                continue;
            index = widen_index(builder, cast->operands[0], is_exact);
        }
    };
    const Position next = found.region->ops.erase(found.check);
    if (!found.prediction.unwrapped.empty()) for_each_op(outer, *found.region, next, widen);
}

void predict_all(CheckPredictor& predictor, Op& owner, std::vector<const Op*> nest,
                 std::vector<PredictedCheck>& checks) {
    if (owner.code == Opcode::For) nest.push_back(&owner);
    for (Region& region : owner.regions) {
        for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
            if (!op->regions.empty()) predict_all(predictor, *op, nest, checks);
            if (op->code != Opcode::Check) continue;
            auto prediction = predictor.predict(op->operands[0], nest);
            if (prediction.passes != Value::None) checks.push_back({&region, op, std::move(prediction), false});
        }
    }
}

class Versioner {
public:
    Versioner(const Module& module, Function& function, Region& outer, Position loop)
        : module_(module),
          function_(function),
          outer_(outer),
          loop_(loop),
          builder_(module, function, outer, loop),
          predictor_(builder_, *loop) {
        builder_.location = loop->location;
    }

    /// Returns what now stands where the loop did.
    Position run() {
        nest_ = {&*loop_};
        collect(loop_->body(), true, true);
        Value all_pass = Value::None;
        for (const PredictedCheck& found : checks_) {
            if (!found.always_runs) continue;
            all_pass =
                all_pass == Value::None ? found.prediction.passes : builder_.both(all_pass, found.prediction.passes);
        }
        const Position place = all_pass == Value::None ? loop_ : add_checked_version(all_pass);
        for (const PredictedCheck& found : checks_)
            found.always_runs ? remove_check(builder_, found) : put_behind_branch(found);
        return place;
    }

private:
    void collect(Region& region, bool always_runs, bool is_own) {
        for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
            if (op->code == Opcode::Check && !op->cold) {
                auto prediction = predictor_.predict(op->operands[0], nest_);
                const bool is_removable = always_runs && prediction.is_tight;
                // An inner loop gets its own turn, with sharper bounds.
                if (prediction.passes != Value::None && (is_removable || is_own)) {
                    checks_.push_back({&region, op, std::move(prediction), is_removable});
                }
            }
            if (op->regions.empty()) continue;
            const bool exits = always_runs && !analysis::effects_of(*op).exits.empty();
            if (op->code == Opcode::For) {
                nest_.push_back(&*op);
                if (always_runs && !exits) collect(op->body(), true, false);
                nest_.pop_back();
            } else if (is_own) {
                for (Region& inner : op->regions) collect(inner, always_runs && op->code == Opcode::Scope, true);
            }
            always_runs &= !exits;
        }
    }

    Position add_checked_version(Value all_pass) {
        ValueMap copied;
        Op& branch = builder_.branch(
            builder_.invert(all_pass), {},
            [&] {
                Op& checked = builder_.clone(*loop_, copied);
                checked.cold = true;
                return checked.results;
            },
            [&] { return Values{}; });
        const Position place = std::prev(loop_);
        branch.cold = true;
        branch.results = loop_->results;
        for (Value& result : loop_->results) result = function_.new_value(function_.type(result));
        branch.regions[1].ops.back().operands = loop_->results;
        branch.regions[1].ops.splice(branch.regions[1].ops.begin(), outer_.ops, loop_);
        function_.define(branch);
        function_.define(*loop_);
        return place;
    }

    void put_behind_branch(const PredictedCheck& found) {
        Builder builder(module_, function_, *found.region, found.check);
        builder.location = found.check->location;
        found.check->cold = true;
        Op& branch = builder.when(builder.invert(found.prediction.passes), [] {});
        branch.cold = true;
        branch.regions[0].ops.splice(branch.regions[0].ops.begin(), found.region->ops, found.check);
    }

    const Module& module_;
    Function& function_;
    Region& outer_;
    Position loop_;
    Builder builder_;
    CheckPredictor predictor_;
    std::vector<const Op*> nest_;
    std::vector<PredictedCheck> checks_;
};

void version_in(const Module& module, Function& function, Region& region) {
    for (auto op = region.ops.begin(); op != region.ops.end(); ++op) {
        Op& original = *op;
        if (op->code == Opcode::For) {
            // A loop that can stop early may never reach its bad index. One around parallel loops, or that
            // prints, gains nothing that the loops inside it do not.
            const analysis::Effects effects = analysis::effects_of(op->body());
            const bool is_outer_control = !op->parallel && (effects.has_parallel_loop || effects.prints);
            if (effects.checks > 0 && effects.exits.empty() && !is_outer_control) {
                op = Versioner(module, function, region, op).run();
            }
        }
        for (Region& inner : original.regions) version_in(module, function, inner);
    }
}

}  // namespace

void version_checked_loops(const Module& module, Function& function) { version_in(module, function, function.body); }

Value remove_predictable_checks(Builder& builder, Op& loop) {
    CheckPredictor predictor(builder, loop);
    std::vector<PredictedCheck> checks;
    predict_all(predictor, loop, {}, checks);
    Value all_pass = builder.boolean(true);
    for (const PredictedCheck& found : checks) {
        all_pass = builder.both(all_pass, found.prediction.passes);
        remove_check(builder, found);
    }
    return all_pass;
}

}  // namespace layc::passes
