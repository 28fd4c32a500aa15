#include "passes/stencils/march.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "passes/nests/strips.hpp"
#include "passes/stencils/emitter.hpp"
#include "passes/stencils/regroup_sums.hpp"
#include "passes/stencils/tile.hpp"

namespace layc::passes::stencils {
namespace {

using namespace ir;

constexpr std::int64_t warp_columns = 32;
constexpr std::int64_t rows_per_box = 8;

class Marcher {
public:
    Marcher(Builder& builder, Stencil& stencil, const Machine& machine)
        : builder_(builder), stencil_(stencil), tile_(choose_tile(stencil, machine)), box_(box_of_threads()) {
        Interior inside(stencil, ~0U);
        Interior anywhere(stencil, 0);
        outputs_ = settled(inside, tile_outputs(stencil, tile_));
        bounds_ = inside.bounds();
        border_outputs_ = settled(anywhere, stencil.outputs);
    }

    std::string run() {
        Emitter emitter(builder_, stencil_);
        begins_ = emitter.emit(stencil_.begins);
        ends_ = emitter.emit(stencil_.ends);
        Value count = builder_.index(1);
        for (int axis = 0; axis < stencil_.rank(); ++axis) {
            const Value length = builder_.index(box_[axis] * tile_[axis]);
            starts_.push_back(builder_.both(begins_[axis], builder_.index(-box_[axis] * tile_[axis])));
            boxes_.push_back(pieces_of(builder_, builder_.sub(ends_[axis], starts_[axis]), length));
            count = builder_.mul(count, builder_.mul(boxes_[axis], builder_.index(box_[axis])));
        }
        Op& threads = builder_.for_range(builder_.index(0), count, [&](Value thread) { emit_thread(emitter, thread); });
        threads.parallel = threads.synthetic = true;
        return fmt::format("a stencil on the GPU, in boxes of {} threads, each of which takes {} point{}",
                           fmt::join(std::span(box_).first(stencil_.rank()), "x"), tile_[0], tile_[0] > 1 ? "s" : "");
    }

private:
    /// Powers of two, in threads.
    Point box_of_threads() const {
        Point box = single_point;
        box[stencil_.row_axis()] = warp_columns;
        box[stencil_.row_axis() - 1] = rows_per_box;
        const Order& order = stencil_.order_of(stencil_.outputs.front().op->storage);
        for (int axis = 0; order.is_bricked() && std::ssize(order.tile) == stencil_.rank() && axis < stencil_.rank();
             ++axis)
            box[axis] = std::max<std::int64_t>(
                1, static_cast<std::int64_t>(std::bit_floor(static_cast<Bits>(order.tile[axis]))) / tile_[axis]);
        return box;
    }

    /// Gives the remainder, and leaves the quotient.
    Value split_off(Value& number, Value divisor) {
        const Value whole = number;
        number = builder_.bitcast(
            builder_.apply(Opcode::Div, {builder_.bitcast(whole, Scalar::U64), builder_.bitcast(divisor, Scalar::U64)}),
            Scalar::I64);
        return builder_.sub(whole, builder_.mul(number, divisor));
    }

    void emit_thread(Emitter emitter, Value thread) {
        Values within(stencil_.rank());
        for (int axis = stencil_.rank(); axis-- > 0;) within[axis] = split_off(thread, builder_.index(box_[axis]));
        Value is_whole = builder_.boolean(true);
        Value exists = is_whole;
        for (int axis = stencil_.rank(); axis-- > 0;) {
            const Value box = axis == 0 ? thread : split_off(thread, boxes_[axis]);
            const Value tile = builder_.add(builder_.mul(box, builder_.index(box_[axis])), within[axis]);
            const Value index = builder_.add(starts_[axis], builder_.mul(tile, builder_.index(tile_[axis])));
            emitter.set_index(axis, index);
            const auto between = [&](std::pair<Value, Value> range) {
                return builder_.both(builder_.less_equal(range.first, index), builder_.less(index, range.second));
            };
            const Value last_start = builder_.sub(ends_[axis], builder_.index(tile_[axis] - 1));
            is_whole = builder_.both(is_whole, between(emitter.narrowed(bounds_, axis, begins_[axis], last_start)));
            if (axis > 0) exists = builder_.both(exists, between({begins_[axis], ends_[axis]}));
        }
        builder_.branch(
            is_whole, {}, [&] { return Emitter(emitter).emit(outputs_), Values{}; },
            [&] { return builder_.when(exists, [&] { emit_points(emitter); }), Values{}; });
    }

    /// Near a border, one at a time.
    void emit_points(const Emitter& outer) {
        const Value first = builder_.apply(Opcode::Max, {outer.index(0), begins_[0]});
        const Value last =
            builder_.apply(Opcode::Min, {builder_.add(outer.index(0), builder_.index(tile_[0])), ends_[0]});
        Op& points = builder_.for_range(first, last, [&](Value index) {
            Emitter emitter = outer;
            emitter.set_index(0, index);
            emitter.emit(border_outputs_);
        });
        // Loads that were hoisted out of it would take the registers of every thread.
        points.cold = points.synthetic = true;
    }

    Builder& builder_;
    Stencil& stencil_;
    Point tile_;
    Point box_;
    std::vector<Output> outputs_;
    std::vector<Output> border_outputs_;
    std::vector<Bound> bounds_;
    /// By axis: the stencil's box, where the first box of threads starts, and how many there are.
    Values begins_, ends_, starts_, boxes_;
};

}  // namespace

std::string march_on_threads(Builder& builder, Stencil& stencil, const Machine& machine) {
    regroup_sums(stencil, 0, false);
    return Marcher(builder, stencil, machine).run();
}

}  // namespace layc::passes::stencils
