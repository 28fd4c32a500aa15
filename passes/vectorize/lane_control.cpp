#include <algorithm>
#include <utility>

#include "analysis/effects.hpp"
#include "passes/vectorize/lane_emitter.hpp"

namespace layc::passes {

using namespace ir;

namespace {

/// Up to this many operations are cheaper to run for nothing than to branch around.
constexpr std::size_t max_unskipped_ops = 10;

}  // namespace

LaneEmitter::LaneEmitter(Builder& builder, const analysis::LaneShapes& shapes, int lanes, Value mask)
    : builder_(builder),
      function_(builder.function()),
      shapes_(shapes),
      lanes_(lanes),
      active_(builder.declare(mask_type(), {}, "active")),
      all_active_(mask == Value::None) {
    builder_.store(active_, all_active_ ? builder_.constant(mask_type(), 1) : mask);
}

Values LaneEmitter::emit_body(const Op& loop, Value first, const Values& carried) {
    const Values& arguments = loop.body().arguments;
    values_[arguments[0]] = first;
    if (function_.constant(loop.operands[0]) == Bits{0}) common_indices_.insert(arguments[0]);
    function_.values[index_of(first)].name = function_.values[index_of(arguments[0])].name;
    for (std::size_t index = 0; index < carried.size(); ++index) values_[arguments[index + 1]] = carried[index];
    Values next;
    emit_region(loop.body(), [&](const Values& yielded) {
        for (std::size_t index = 0; index < carried.size(); ++index) {
            next.push_back(builder_.select(active(), vector(yielded[index]), carried[index]));
        }
    });
    return next;
}

Value LaneEmitter::active() { return all_active_ ? builder_.constant(mask_type(), 1) : builder_.load(active_); }

Value LaneEmitter::nothing_active() { return builder_.invert(builder_.apply(Opcode::Any, {active()})); }

LaneEmitter::Variables LaneEmitter::declare(std::span<const Value> sources) {
    Variables variables{{sources.begin(), sources.end()}, {}};
    for (const Value source : sources) {
        const Type type(function_.type(source).scalar, shapes_.of(source).is_varying ? lanes_ : 1);
        variables.locals.push_back(builder_.declare(type, {}, function_.values[index_of(source)].name));
    }
    return variables;
}

void LaneEmitter::assign(const Variables& variables, std::span<const Value> sources, bool only_active) {
    for (std::size_t index = 0; index < sources.size(); ++index) {
        const StorageId local = variables.locals[index];
        Value next = function_.storage(local).type.is_vector() ? vector(sources[index]) : value(sources[index]);
        if (only_active) next = builder_.select(active(), next, builder_.load(local));
        builder_.store(local, next);
    }
}

void LaneEmitter::bind(const Variables& variables) {
    for (std::size_t index = 0; index < variables.sources.size(); ++index) {
        values_[variables.sources[index]] = builder_.load(variables.locals[index]);
    }
}

bool LaneEmitter::narrows(const Op& op) const {
    if (op.regions.empty()) return false;
    const std::set<Label> exits = analysis::effects_of(op).exits;
    return std::any_of(exits.begin(), exits.end(), [&](Label label) { return shapes_.diverges(label); });
}

bool LaneEmitter::needs_live_lane(const Region& region) const {
    return region.ops.size() > max_unskipped_ops ||
           std::any_of(region.ops.begin(), region.ops.end(), [&](const Op& op) {
               if (is_terminator(op.code)) return false;
               if (op.code == Opcode::Load) return !shapes_.of(op.result()).is_varying;
               return !analysis::is_speculable(function_, op) || op.code == Opcode::Sqrt || op.code == Opcode::Div;
           });
}

void LaneEmitter::emit_region(const Region& region, const OnYield& on_yield) {
    if (std::none_of(region.ops.begin(), region.ops.end(), [&](const Op& op) { return narrows(op); })) {
        return emit_ops(region, on_yield, Label::None);
    }
    builder_.scope({}, [&](Label skip) { return emit_ops(region, on_yield, skip), Values{}; });
}

void LaneEmitter::emit_ops(const Region& region, const OnYield& on_yield, Label skip) {
    for (const Op& op : region.ops) {
        builder_.location = op.location;
        const bool is_narrowing = narrows(op);
        const bool was_all_active = all_active_;
        switch (op.code) {
            case Opcode::Yield: on_yield(op.operands); break;
            case Opcode::Leave: emit_leave(op.label, op.operands); break;
            case Opcode::If: shapes_.diverges(op) ? emit_divergent_if(op) : emit_uniform_if(op); break;
            case Opcode::Scope: emit_scope(op); break;
            case Opcode::For:
            case Opcode::Loop: shapes_.diverges(op) ? emit_divergent_for(op) : emit_uniform_loop(op); break;
            default: emit_operation(op);
        }
        all_active_ = was_all_active && !is_narrowing;
        const bool has_more = is_narrowing && &op != &*std::prev(region.ops.end(), 2);
        // Lanes that have all left by a divergent exit must not take a uniform one as well.
        if (has_more || (is_narrowing && region.ops.back().code == Opcode::Leave)) {
            builder_.when(nothing_active(), [&] { builder_.leave(skip); });
        }
    }
}

void LaneEmitter::emit_leave(Label label, const Values& values) {
    const Exit& exit = exits_.at(label);
    assign(exit.results, values, shapes_.diverges(label));
    if (!shapes_.diverges(label)) return builder_.leave(exit.label);
    builder_.store(exit.arrived, builder_.either(builder_.load(exit.arrived), active()));
    builder_.store(active_, builder_.constant(mask_type(), 0));
}

void LaneEmitter::emit_uniform_if(const Op& op) {
    const Variables results = declare(op.results);
    const bool was_all_active = all_active_;
    const auto side = [&](const Region& region) {
        all_active_ = was_all_active;
        emit_region(region, [&](const Values& values) { assign(results, values); });
        return Values{};
    };
    builder_.branch(
                value(op.operands[0]), {}, [&] { return side(op.regions[0]); }, [&] { return side(op.regions[1]); })
        .cold = op.cold;
    bind(results);
}

void LaneEmitter::emit_divergent_if(const Op& op) {
    const Value condition = vector(op.operands[0]);
    const Value entering = active();
    const Value masks[] = {builder_.both(entering, condition), builder_.both(entering, builder_.invert(condition))};
    const Variables results[] = {declare(op.results), declare(op.results)};
    Value remaining[2];
    all_active_ = false;
    for (const std::size_t side : {0, 1}) {
        const bool is_by_lane = side == 0 && analysis::runs_by_lane(op);
        const auto emit = [&] {
            if (is_by_lane) return emit_per_lane(op.regions[side], results[side]);
            emit_region(op.regions[side], [&](const Values& values) { assign(results[side], values); });
        };
        builder_.store(active_, masks[side]);
        if (is_by_lane || needs_live_lane(op.regions[side])) {
            builder_.when(builder_.apply(Opcode::Any, {masks[side]}), emit).cold = op.cold && side == 0;
        } else {
            emit();
        }
        remaining[side] = active();
    }
    builder_.store(active_, narrows(op) ? builder_.either(remaining[0], remaining[1]) : entering);
    for (std::size_t index = 0; index < op.results.size(); ++index) {
        const Value first = builder_.load(results[0].locals[index]);
        const Value second = builder_.load(results[1].locals[index]);
        const auto yields = [&](std::size_t side) { return op.regions[side].ops.back().code == Opcode::Yield; };
        values_[op.results[index]] = !yields(0)   ? second
                                     : !yields(1) ? first
                                                  : builder_.select(condition, first, second);
    }
}

void LaneEmitter::emit_scope(const Op& op) {
    Exit& exit = exits_[op.label] = {declare(op.results), Label::None, StorageId::None};
    if (shapes_.diverges(op)) {
        const Value entering = active();
        exit.arrived = builder_.declare(mask_type(), {}, "arrived");
        builder_.store(exit.arrived, builder_.constant(mask_type(), 0));
        emit_region(op.body(), [&](const Values& values) { emit_leave(op.label, values); });
        builder_.store(active_, narrows(op) ? builder_.load(exit.arrived) : entering);
    } else {
        builder_.scope({}, [&](Label label) {
            exit.label = label;
            emit_region(op.body(), [&](const Values& values) { assign(exit.results, values); });
            return Values{};
        });
    }
    bind(exit.results);
}

void LaneEmitter::emit_uniform_loop(const Op& op) {
    const bool is_counted = op.code == Opcode::For;
    const Variables carried = declare(std::span(op.body().arguments).subspan(is_counted ? 1 : 0));
    assign(carried, std::span(op.operands).subspan(is_counted ? 2 : 0));
    const bool is_narrowing = narrows(op);
    all_active_ &= !is_narrowing;
    builder_.scope({}, [&](Label done) {
        const auto round = [&] {
            bind(carried);
            // Once no lane is live the loop is over, which keeps that test out of the chain of carried values.
            emit_ops(op.body(), [&](const Values& values) { assign(carried, values); }, done);
            if (is_narrowing && !builder_.terminated()) builder_.when(nothing_active(), [&] { builder_.leave(done); });
        };
        builder_.location = op.location;
        if (!is_counted) return builder_.loop({}, [&](const Values&) { return round(), Values{}; }), Values{};
        Op& loop = builder_.for_range(value(op.operands[0]), value(op.operands[1]), [&](Value index) {
            values_[op.body().arguments[0]] = index;
            function_.values[index_of(index)].name = function_.values[index_of(op.body().arguments[0])].name;
            round();
        });
        loop.cold = op.cold;
        loop.fast = op.fast;
        loop.synthetic = op.synthetic;
        return Values{};
    });
    if (is_counted) bind({op.results, carried.locals});
}

void LaneEmitter::emit_divergent_for(const Op& op) {
    const Value index = op.body().arguments[0];
    if (all_active_) common_indices_.insert(index);
    const Variables counter = declare(std::span(&index, 1));
    const Variables carried = declare(std::span(op.body().arguments).subspan(1));
    const Variables results = declare(op.results);
    assign(counter, std::span(op.operands).first(1));
    assign(carried, std::span(op.operands).subspan(2));
    // The counter never passes the last end, so from a small start it fits the type that the ends have.
    const Op* widening = function_.defined_by(op.operands[1], Opcode::Convert);
    const bool is_narrow = widening != nullptr && function_.type(widening->operands[0]) == Scalar::I32 &&
                           function_.constant(op.operands[0]).value_or(~Bits{0}) <= highest(Scalar::I32);
    const Value end = vector(is_narrow ? widening->operands[0] : op.operands[1]);
    const Value entering = active();
    const StorageId finished = builder_.declare(mask_type(), {}, "finished");
    builder_.store(finished, builder_.constant(mask_type(), 0));
    all_active_ = false;
    builder_.scope({}, [&](Label done) {
        builder_.loop({}, [&](const Values&) {
            bind(counter);
            bind(carried);
            assign(results, carried.sources, true);
            const Value goes_on = builder_.less(
                is_narrow ? builder_.splat(builder_.convert(value(index), Scalar::I32), lanes_) : vector(index), end);
            builder_.store(finished,
                           builder_.either(builder_.load(finished), builder_.both(active(), builder_.invert(goes_on))));
            builder_.store(active_, builder_.both(active(), goes_on));
            builder_.when(nothing_active(), [&] { builder_.leave(done); });
            builder_.store(counter.locals[0],
                           builder_.add(value(index), builder_.integer(builder_.type(value(index)), 1)));
            emit_region(op.body(), [&](const Values& values) { assign(carried, values); });
            return Values{};
        });
        return Values{};
    });
    builder_.store(active_, narrows(op) ? builder_.load(finished) : entering);
    bind(results);
}

}  // namespace layc::passes
