#include "passes/vectorize/vectorize.hpp"

#include <algorithm>
#include <bit>

#include "analysis/effects.hpp"
#include "analysis/loop_cost.hpp"
#include "analysis/multiples.hpp"
#include "analysis/reductions.hpp"
#include "analysis/small_sums.hpp"
#include "ir/evaluate.hpp"
#include "passes/rewrite.hpp"
#include "passes/vectorize/lane_emitter.hpp"

namespace layc::passes {
namespace {

using namespace ir;
using analysis::Addend;

/// Past this many operations masks cost little beside the work, and one copy of the body compiles twice as fast.
constexpr int max_size_with_unmasked_copy = 1000;

constexpr int max_short_rounds = 4;

/// From this cost on, a round that has few live lanes wastes more than another round's start would.
constexpr double min_cost_for_finer_tail = 200;

class LoopVectorizer {
public:
    LoopVectorizer(Builder& builder, const Op& loop, std::vector<Opcode> combines)
        : builder_(builder),
          loop_(loop),
          shapes_(builder.function(), loop),
          combines_(std::move(combines)),
          addends_(analysis::classify_addends(builder.module(), builder.function(), loop)),
          totals_(loop.operands.begin() + 2, loop.operands.end()) {}

    Values run(const Machine& machine) {
        const int register_lanes = machine.lanes();
        const Value begin = loop_.operands[0];
        const Value end = loop_.operands[1];
        const Value count = builder_.select(builder_.less(begin, end), builder_.sub(end, begin), builder_.index(0));
        const auto is_aligned = [&](Value bound) {
            return analysis::is_multiple_of(builder_.function(), bound, loop_.lanes);
        };
        if (is_aligned(begin) && is_aligned(end)) {
            emit_part({begin, count, loop_.lanes, false});
            return totals_;
        }
        Value whole = builder_.index(0);
        // With two loops, a short one of varying length would have two ends to mispredict.
        const int short_trips = register_lanes * (machine.has_mask_registers() ? max_short_rounds : 1);
        const bool is_short =
            loop_.trips && *loop_.trips <= static_cast<float>(short_trips) && !builder_.function().constant(end);
        if (!is_short && analysis::effects_of(loop_).size <= max_size_with_unmasked_copy) {
            whole = builder_.both(count, builder_.index(-loop_.lanes));
            emit_part({begin, whole, loop_.lanes, false});
        }
        emit_part({builder_.add(begin, whole), builder_.sub(count, whole), tail_lanes(machine), true});
        return totals_;
    }

private:
    /// A run of iterations, and how many of them each step takes.
    struct Part {
        Value begin;
        Value count;
        int lanes;
        bool is_masked;
    };

    /// A long body of 64-bit work ends in steps of one register each.
    int tail_lanes(const Machine& machine) const {
        const Function& function = builder_.function();
        int wide = 0;
        int narrow = 0;
        walk_inside(loop_, [&](const Op& op) {
            if (op.results.size() != 1 || !shapes_.of(op.result()).is_varying) return;
            const Scalar scalar = function.type(op.result()).scalar;
            if (scalar != Scalar::Bool) ++(byte_size(scalar) == 8 ? wide : narrow);
        });
        const bool is_finer = machine.has_mask_registers() && wide > 8 * narrow &&
                              analysis::scalar_cost(function, loop_.body()) >= min_cost_for_finer_tail;
        return machine.lanes() / (is_finer ? 2 : 1);
    }

    void emit_part(const Part& part) {
        builder_.location = loop_.location;
        std::vector<Type> types;
        for (const Value total : totals_) types.push_back(builder_.type(total));
        const auto emit = [&] {
            Values neutral;
            for (std::size_t index = 0; index < types.size(); ++index) {
                const Scalar scalar = types[index].scalar;
                neutral.push_back(
                    addends_[index] == Addend::Bit
                        ? builder_.constant(Scalar::U64, 0)
                        : builder_.constant({scalar, part.lanes}, neutral_element(combines_[index], scalar)));
            }
            const Value steps = quotient_rounded_up(part.count, part.lanes, part.is_masked);
            const bool has_blocks = !part.is_masked && std::ranges::count(addends_, Addend::Short) > 0;
            const Values partials =
                has_blocks ? run_blocks(part, steps, neutral) : run_steps(part, builder_.index(0), steps, neutral);
            builder_.location = loop_.location;
            return add_lanes(partials, part.lanes);
        };
        totals_ =
            builder_.branch(builder_.less(builder_.index(0), part.count), types, emit, [&] { return totals_; }).results;
    }

    Value quotient_rounded_up(Value count, int power_of_two, bool may_be_inexact) {
        const Value rounded = builder_.add(count, builder_.index(may_be_inexact ? power_of_two - 1 : 0));
        return builder_.apply(Opcode::Shr,
                              {rounded, builder_.index(std::countr_zero(static_cast<unsigned>(power_of_two)))});
    }

    /// Short sums run in 32-bit lanes for as long as those cannot overflow.
    Values run_blocks(const Part& part, Value steps, const Values& initial) {
        const Value size = builder_.index(analysis::max_short_addends);
        const Value blocks = quotient_rounded_up(steps, analysis::max_short_addends, true);
        Op& loop = builder_.for_range(builder_.index(0), blocks, initial, [&](Value block, const Values& wide) {
            Values partials = wide;
            for (std::size_t index = 0; index < wide.size(); ++index) {
                if (addends_[index] == Addend::Short) partials[index] = builder_.constant({Scalar::I32, part.lanes}, 0);
            }
            const Value first = builder_.mul(block, size);
            partials =
                run_steps(part, first, builder_.apply(Opcode::Min, {builder_.add(first, size), steps}), partials);
            for (std::size_t index = 0; index < wide.size(); ++index) {
                if (addends_[index] == Addend::Short) partials[index] = add_converted(wide[index], partials[index]);
            }
            return partials;
        });
        loop.synthetic = true;
        return loop.results;
    }

    Values run_steps(const Part& part, Value first, Value last, const Values& initial) {
        Op& loop = builder_.for_range(first, last, initial, [&](Value step, const Values& partials) {
            const Value offset = builder_.mul(step, builder_.index(part.lanes));
            const Value mask = part.is_masked ? first_lanes(builder_.sub(part.count, offset), part.lanes) : Value::None;
            // A small sum starts each step from zero, so that the body gives just its addends.
            Values carried = partials;
            for (std::size_t index = 0; index < carried.size(); ++index) {
                if (addends_[index] != Addend::Any)
                    carried[index] = builder_.constant({builder_.type(totals_[index]).scalar, part.lanes}, 0);
            }
            Values next = LaneEmitter(builder_, shapes_, part.lanes, mask)
                              .emit_body(loop_, builder_.add(part.begin, offset), carried);
            for (std::size_t index = 0; index < next.size(); ++index) {
                if (addends_[index] == Addend::Bit) {
                    const Value ones = builder_.apply(Opcode::NotEqual, {next[index], carried[index]});
                    next[index] = builder_.apply(Opcode::Popcount, {builder_.apply(Opcode::MaskBits, {ones})});
                }
                if (addends_[index] != Addend::Any) next[index] = add_converted(partials[index], next[index]);
            }
            return next;
        });
        loop.fast = loop_.fast;
        loop.synthetic = loop_.synthetic;
        loop.is_row = loop_.is_row;
        return loop.results;
    }

    Value add_converted(Value total, Value addend) {
        return builder_.add(total, builder_.convert(addend, builder_.type(total).scalar));
    }

    Value first_lanes(Value count, int lanes) {
        const Value live = builder_.convert(builder_.apply(Opcode::Min, {count, builder_.index(lanes)}), Scalar::I32);
        return builder_.less(builder_.ramp(builder_.integer(Scalar::I32, 0), 1, lanes), builder_.splat(live, lanes));
    }

    /// The totals with every lane's partial result added. Four are combined at a time, since a short loop may
    /// otherwise spend longer waiting for this than working.
    Values add_lanes(const Values& partials, int lanes) {
        Values initial = totals_;
        std::vector<StorageId> buffers(partials.size(), StorageId::None);
        for (std::size_t index = 0; index < partials.size(); ++index) {
            if (addends_[index] == Addend::Bit) {
                initial[index] = add_converted(initial[index], partials[index]);
                continue;
            }
            buffers[index] = builder_.declare(builder_.type(partials[index]).scalar, {lanes}, "partials");
            builder_.store(buffers[index], 0, {builder_.ramp(builder_.index(0), 1, lanes)}, partials[index]);
        }
        Op& loop =
            builder_.for_range(builder_.index(0), builder_.index(lanes / 4), initial, [&](Value lane, Values totals) {
                for (std::size_t index = 0; index < totals.size(); ++index) {
                    if (buffers[index] == StorageId::None) continue;
                    const auto combined = [&](Value a, Value b) { return builder_.apply(combines_[index], {a, b}); };
                    Values parts;
                    for (std::int64_t offset = 0; offset < lanes; offset += lanes / 4)
                        parts.push_back(builder_.load(buffers[index], 0, {builder_.add(lane, builder_.index(offset))}));
                    const Value low = combined(parts[0], parts[1]);
                    totals[index] = combined(totals[index], combined(low, combined(parts[2], parts[3])));
                }
                return totals;
            });
        loop.synthetic = true;
        return loop.results;
    }

    Builder& builder_;
    const Op& loop_;
    analysis::LaneShapes shapes_;
    std::vector<Opcode> combines_;
    std::vector<Addend> addends_;
    Values totals_;
};

}  // namespace

void vectorize(const Module& module, Function& function, const Machine& machine) {
    rewrite(module, function, [&](Builder& builder, Op& op) -> std::optional<Values> {
        if (op.code != Opcode::For || op.lanes == 1) return std::nullopt;
        // Clean-up since the choice may have made carried values of accumulations, or folded one out of shape.
        auto combines = analysis::find_reductions(function, op);
        if (!combines || op.body().ops.back().code != Opcode::Yield) {
            op.lanes = 1;
            return std::nullopt;
        }
        return LoopVectorizer(builder, op, std::move(*combines)).run(machine);
    });
}

}  // namespace layc::passes
