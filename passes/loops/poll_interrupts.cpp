#include "passes/loops/poll_interrupts.hpp"

#include <algorithm>

#include "ir/array_operations.hpp"
#include "passes/lower/memory_builder.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// Some milliseconds even of a heavy body, and far too many rounds for the test to show in a light one.
constexpr std::int64_t rounds_between_polls = 1 << 14;

bool repeats(const Op& op) { return op.code == Opcode::For || op.code == Opcode::Loop || op.code == Opcode::Chunks; }

class InterruptPoller {
public:
    InterruptPoller(const Module& module, Function& function, const LoopLocations& loops, const std::uint64_t* flag)
        : module_(module), function_(function), loops_(loops), flag_(flag) {}

    /// Returns the most rounds of loops that one run of the region can take, up to the limit.
    std::int64_t visit(Region& region) {
        std::int64_t most = 1;
        for (auto next = region.ops.begin(); next != region.ops.end();) {
            const auto op = next++;
            if (merges_spares(*op)) continue;
            std::int64_t rounds = 1;
            for (Region& inner : op->regions) rounds = std::max(rounds, visit(inner));
            const std::int64_t inner_rounds = rounds;
            if (repeats(*op)) rounds = std::min(rounds_of(*op) * inner_rounds, rounds_between_polls);
            if (repeats(*op) && rounds == rounds_between_polls && loops_.contains(op->location))
                guard(region, op, inner_rounds);
            most = std::max(most, rounds);
        }
        return most;
    }

private:
    /// After a parallel loop, whose location it has. It lengthens an array and then fills it.
    static bool merges_spares(const Op& op) {
        return op.code == Opcode::For && std::ranges::count(op.body().ops, Opcode::Bind, &Op::code) > 0;
    }

    /// The limit, unless they are constant and fewer.
    std::int64_t rounds_of(const Op& loop) const {
        if (loop.code != Opcode::For) return rounds_between_polls;
        const auto begin = function_.constant(loop.operands[0]);
        const auto end = function_.constant(loop.operands[1]);
        return begin && end ? static_cast<std::int64_t>(std::min<Bits>(*end - *begin, rounds_between_polls))
                            : rounds_between_polls;
    }

    void guard(Region& outer, Builder::Position loop, std::int64_t inner_rounds) const {
        if (loop->code == Opcode::For && inner_rounds < rounds_between_polls) {
            cut_into_strips(outer, loop, rounds_between_polls / inner_rounds);
        } else {
            Builder builder(module_, function_, loop->body(), loop->body().ops.begin());
            builder.location = loop->location;
            poll(builder);
        }
    }

    void poll(Builder& builder) const {
        const Value address = builder.constant(Scalar::Pointer, reinterpret_cast<Bits>(flag_));
        const Value word = call(builder, Routine::ReadWord, {address});
        builder.check(builder.equal(word, builder.constant(Scalar::U64, 0)), {"interrupted"});
    }

    void cut_into_strips(Region& outer, Builder::Position loop, std::int64_t length) const {
        Builder builder(module_, function_, outer, loop);
        builder.location = loop->location;
        const Value end = loop->operands[1];
        const Values initial = joined({loop->operands[0]}, {loop->operands.begin() + 2, loop->operands.end()});
        const Values results = loop->results;
        for (Value& result : loop->results) result = function_.new_value(function_.type(result));
        function_.define(*loop);

        const auto run_strip = [&](Label done, const Values& carried) {
            const Value first = carried[0];
            const Value left = builder.bitcast(builder.sub(end, first), Scalar::U64);
            const Value goes_on =
                builder.both(builder.less(first, end), builder.less(builder.integer(Scalar::U64, length), left));
            const Value stop = builder.select(goes_on, builder.add(first, builder.index(length)), end);
            loop->operands = joined({first, stop}, {carried.begin() + 1, carried.end()});
            builder.region().ops.splice(builder.region().ops.end(), outer.ops, loop);
            builder.when(builder.invert(goes_on), [&] { builder.leave(done, loop->results); });
            poll(builder);
            return joined({stop}, loop->results);
        };
        Op& scope = builder.scope({}, [&](Label done) {
            builder.loop(initial, [&](const Values& carried) { return run_strip(done, carried); });
            // Never reached, but a region has to end.
            return Values(initial.begin() + 1, initial.end());
        });
        scope.results = results;
        function_.define(scope);
    }

    const Module& module_;
    Function& function_;
    const LoopLocations& loops_;
    const std::uint64_t* flag_;
};

}  // namespace

LoopLocations find_interruptible_loops(Module& module) {
    LoopLocations loops;
    for (Function& function : module.functions) {
        walk(function.body, [&](Op& op) {
            if (!repeats(op)) return;
            // Messages still get the line and column.
            if (op.synthetic) op.location.length = 0;
            if (!op.synthetic && op.location.line != 0) loops.insert(op.location);
        });
    }
    return loops;
}

void poll_interrupts(const Module& module, Function& function, const LoopLocations& loops, const std::uint64_t* flag) {
    InterruptPoller(module, function, loops, flag).visit(function.body);
}

}  // namespace layc::passes
