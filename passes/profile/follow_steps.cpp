#include "passes/profile/follow_steps.hpp"

#include "passes/profile/counting.hpp"
#include "passes/profile/sites.hpp"

namespace layc::passes {
namespace {

using namespace ir;

/// Runs are long enough to see the steps of a rare branch, where that leaves enough of them for all threads.
constexpr std::int64_t shortest_run = 16;
constexpr std::int64_t longest_run = 4096;
constexpr std::int64_t wanted_runs = 256;
/// A mark of a move holds this many low bits of each index, which is enough to tell near from far.
constexpr std::int64_t bits_per_axis = 15;
constexpr std::int64_t axis_mask = (1 << bits_per_axis) - 1;

class StepFollower {
public:
    StepFollower(const Module& module, Function& function, StorageId sums)
        : module_(module), function_(function), sums_(sums) {}

    void run() {
        Region state;
        follow(function_.body, state, false);
        function_.body.ops.splice(function_.body.ops.begin(), state.ops);
    }

private:
    /// Adds to `state` the declarations of what the region's marks remember.
    void follow(Region& region, Region& state, bool is_in_loop) {
        for (auto next = region.ops.begin(); next != region.ops.end();) {
            const auto op = next++;
            Builder builder(module_, function_, region, op);
            builder.location = op->location;
            if (op->storage == sums_ && op->visit) {
                if (is_in_loop) op->immediate == 0 ? count_step(builder, *op, state) : count_move(builder, *op, state);
                region.ops.erase(op);
            } else if (op->code == Opcode::For && op->parallel) {
                Region own_state;
                follow(op->body(), own_state, true);
                if (!own_state.ops.empty()) cut_into_runs(builder, op, own_state);
            } else {
                const bool is_loop = op->code == Opcode::For || op->code == Opcode::Loop;
                for (Region& inner : op->regions) follow(inner, state, is_in_loop || is_loop);
            }
        }
    }

    StorageId declare(Region& state, Location location, const std::string& name, std::int64_t initial) const {
        Builder builder(module_, function_, state);
        builder.location = location;
        const StorageId local = builder.declare(Scalar::I64, {}, name);
        builder.store(local, builder.index(initial));
        return local;
    }

    void count_step(Builder& builder, const Op& mark, Region& state) const {
        const StorageId last_position = declare(state, mark.location, "last_position", -1);
        const StorageId last_step = declare(state, mark.location, "last_step", 0);
        const Value zero = builder.index(0);
        const Value position = builder.convert(mark.stored(), Scalar::I64);
        const Value is_first = builder.less(builder.load(last_position), zero);
        const Value step = builder.select(is_first, zero, builder.sub(position, builder.load(last_position)));
        const Value length = builder.apply(Opcode::Abs, {step});
        const Value stays = builder.equal(step, zero);

        Value kind = builder.index(Sites::Forward);
        const auto unless = [&](Value condition, Sites::Step other) {
            kind = builder.select(condition, builder.index(other), kind);
        };
        unless(builder.less(step, zero), Sites::Backward);
        unless(builder.equal(step, builder.load(last_step)), Sites::Repeated);
        unless(builder.equal(length, builder.index(1)), Sites::Adjacent);
        unless(stays, Sites::None);
        unless(is_first, Sites::First);
        count_at(builder, sums_, *mark.visit, kind);
        add_to(builder, sums_, builder.index(std::int64_t{*mark.visit} + Sites::Distance),
               builder.apply(Opcode::Min, {length, builder.index(Profile::Steps::far)}));
        builder.store(last_step, builder.select(stays, builder.load(last_step), step));
        builder.store(last_position, position);
    }

    /// A first visit counts as no move.
    void count_move(Builder& builder, const Op& mark, Region& state) const {
        using Length = Profile::Move::Length;
        const StorageId last_indices = declare(state, mark.location, "last_indices", -1);
        const Value now = builder.convert(mark.stored(), Scalar::I64);
        const Value last = builder.load(last_indices);
        const Value before = builder.select(builder.less(last, builder.index(0)), now, last);
        Value kind = builder.index(0);
        for (std::int64_t axis = mark.immediate - 1; axis >= 0; --axis) {
            const auto index_in = [&](Value packed) {
                return builder.apply(Opcode::Shr, {packed, builder.index(axis * bits_per_axis)});
            };
            const Value difference = builder.sub(index_in(now), index_in(before));
            const Value shifted =
                builder.both(builder.add(difference, builder.index(Profile::max_near_move)), builder.index(axis_mask));
            const auto digit = [&](Length length) { return builder.index(static_cast<std::int64_t>(length)); };
            Value length = builder.select(builder.less(builder.index(2 * Profile::max_near_move), shifted),
                                          digit(Length::Far), digit(Length::Near));
            for (const auto& [by, exact] : {std::pair{0, Length::None}, {1, Length::Next}, {-1, Length::Previous}})
                length = builder.select(builder.equal(shifted, builder.index(Profile::max_near_move + by)),
                                        digit(exact), length);
            kind = builder.add(builder.mul(kind, builder.index(Profile::Move::lengths)), length);
        }
        count_at(builder, sums_, *mark.visit, kind);
        builder.store(last_indices, now);
    }

    static void cut_into_runs(Builder& builder, Builder::Position loop, Region& state) {
        Region& outer = builder.region();
        const auto least = [&](Value a, Value b) { return builder.apply(Opcode::Min, {a, b}); };
        const auto divide = [&](Value a, Value b) { return builder.apply(Opcode::Div, {a, b}); };
        const Value begin = loop->operands[0];
        const Value end = loop->operands[1];
        const Value trips = builder.select(builder.less(begin, end), builder.sub(end, begin), builder.index(0));
        const Value even = least(divide(trips, builder.index(wanted_runs)), builder.index(longest_run));
        const Value length = builder.apply(Opcode::Max, {even, builder.index(shortest_run)});
        const Value count = divide(builder.add(trips, builder.sub(length, builder.index(1))), length);
        Op& runs = builder.for_range(builder.index(0), count, [&](Value run) {
            const Value done = builder.mul(run, length);
            loop->operands[0] = builder.add(begin, done);
            loop->operands[1] = builder.add(loop->operands[0], least(length, builder.sub(trips, done)));
        });
        runs.parallel = runs.synthetic = true;
        loop->parallel = false;
        std::list<Op>& body = runs.body().ops;
        body.splice(std::prev(body.end()), state.ops);
        body.splice(std::prev(body.end()), outer.ops, loop);
    }

    const Module& module_;
    Function& function_;
    StorageId sums_;
};

}  // namespace

void mark_step(Builder& builder, StorageId sums, std::int64_t base, Value position) {
    add_to(builder, sums, builder.index(base), position).visit = static_cast<int>(base);
}

void mark_move(Builder& builder, StorageId sums, std::int64_t base, std::span<const Value> indices) {
    Value packed = builder.index(0);
    for (auto index = indices.rbegin(); index != indices.rend(); ++index) {
        packed = builder.either(builder.apply(Opcode::Shl, {packed, builder.index(bits_per_axis)}),
                                builder.both(*index, builder.index(axis_mask)));
    }
    Op& mark = add_to(builder, sums, builder.index(base), packed);
    mark.visit = static_cast<int>(base);
    mark.immediate = std::ssize(indices);
}

void follow_steps(const Module& module, Function& function, StorageId sums) {
    StepFollower(module, function, sums).run();
}

}  // namespace layc::passes
