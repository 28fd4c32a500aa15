#include "passes/vectorize/vectorize.hpp"

#include <bit>

#include "analysis/effects.hpp"
#include "analysis/reductions.hpp"
#include "ir/evaluate.hpp"
#include "passes/rewrite.hpp"
#include "passes/vectorize/lane_emitter.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// Past this many operations masks cost little beside the work, and one copy of the body compiles twice as fast.
constexpr int max_size_with_unmasked_copy = 1000;

class LoopVectorizer {
public:
    LoopVectorizer(Builder& builder, const Op& loop, std::vector<Opcode> combines)
        : builder_(builder),
          loop_(loop),
          shapes_(builder.function(), loop),
          combines_(std::move(combines)),
          totals_(loop.operands.begin() + 2, loop.operands.end()) {}

    Values run(int register_lanes) {
        const Value begin = loop_.operands[0];
        const Value end = loop_.operands[1];
        const Value count = builder_.select(builder_.less(begin, end), builder_.sub(end, begin), builder_.index(0));
        Value whole = builder_.index(0);
        if (analysis::effects_of(loop_).size <= max_size_with_unmasked_copy) {
            whole = builder_.both(count, builder_.index(-loop_.lanes));
            emit_part(begin, whole, loop_.lanes, false);
        }
        emit_part(builder_.add(begin, whole), builder_.sub(count, whole), register_lanes, true);
        return totals_;
    }

private:
    void emit_part(Value begin, Value count, int lanes, bool is_masked) {
        builder_.location = loop_.location;
        std::vector<Type> types;
        for (const Value total : totals_) types.push_back(builder_.type(total));
        const auto emit = [&] {
            Values neutral;
            for (std::size_t index = 0; index < types.size(); ++index) {
                const Scalar scalar = types[index].scalar;
                neutral.push_back(builder_.constant({scalar, lanes}, neutral_element(combines_[index], scalar)));
            }
            const Value rounded = builder_.add(count, builder_.index(is_masked ? lanes - 1 : 0));
            const Value steps =
                builder_.apply(Opcode::Shr, {rounded, builder_.index(std::countr_zero(static_cast<unsigned>(lanes)))});
            Op& part = builder_.for_range(builder_.index(0), steps, neutral, [&](Value step, const Values& carried) {
                const Value offset = builder_.mul(step, builder_.index(lanes));
                const Value mask = is_masked ? first_lanes(builder_.sub(count, offset), lanes) : Value::None;
                return LaneEmitter(builder_, shapes_, lanes, mask)
                    .emit_body(loop_, builder_.add(begin, offset), carried);
            });
            part.fast = loop_.fast;
            part.synthetic = loop_.synthetic;
            builder_.location = loop_.location;
            return add_lanes(part.results, lanes);
        };
        totals_ =
            builder_.branch(builder_.less(builder_.index(0), count), types, emit, [&] { return totals_; }).results;
    }

    Value first_lanes(Value count, int lanes) {
        const Value live = builder_.convert(builder_.apply(Opcode::Min, {count, builder_.index(lanes)}), Scalar::I32);
        return builder_.less(builder_.ramp(builder_.integer(Scalar::I32, 0), 1, lanes), builder_.splat(live, lanes));
    }

    /// The totals with every lane's partial result added, in lane order.
    Values add_lanes(const Values& partials, int lanes) {
        std::vector<StorageId> buffers;
        for (const Value partial : partials) {
            buffers.push_back(builder_.declare(builder_.type(partial).scalar, {lanes}, "partials"));
            builder_.store(buffers.back(), 0, {builder_.ramp(builder_.index(0), 1, lanes)}, partial);
        }
        Op& loop =
            builder_.for_range(builder_.index(0), builder_.index(lanes), totals_, [&](Value lane, Values totals) {
                for (std::size_t index = 0; index < totals.size(); ++index) {
                    totals[index] =
                        builder_.apply(combines_[index], {totals[index], builder_.load(buffers[index], 0, {lane})});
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
        return LoopVectorizer(builder, op, std::move(*combines)).run(machine.lanes());
    });
}

}  // namespace layc::passes
