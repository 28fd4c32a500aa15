#include "passes/stencils/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "passes/nests/strips.hpp"
#include "passes/stencils/regroup_sums.hpp"
#include "passes/stencils/rows.hpp"
#include "passes/stencils/stage_columns.hpp"

namespace layc::passes::stencils {
namespace {

using namespace ir;

/// In columns: several pages of each row, for the processor's prefetcher.
constexpr std::int64_t widest_block = 1024;
/// Blocks and tiles start at multiples of this, so that they share no brick and no fold.
constexpr std::int64_t block_granule = 8;
/// The planes around a block are read by its neighbour too, which finds them in the last cache if blocks are not deep.
constexpr std::int64_t deepest_block = 64;
/// A block is this many times as wide as the stencil even if that overflows the cache, or it would be mostly halo.
constexpr std::int64_t least_spans = 2;
/// Enough to keep many threads busy. It does not depend on their number, nor then does the order of a sum.
constexpr std::int64_t wanted_blocks = 32;
constexpr std::int64_t least_points_per_block = 16384;

class Sweeper {
public:
    Sweeper(Builder& builder, Stencil& stencil, const Machine& machine)
        : builder_(builder),
          stencil_(stencil),
          machine_(machine),
          row_axis_(stencil.row_axis()),
          tile_(choose_tile(stencil, machine)),
          single_(builder, stencil, single_point, machine) {
        if (tile_ != single_point) several_.emplace(builder, stencil, tile_, machine);
    }

    std::string run() {
        Emitter emitter(builder_, stencil_);
        begins_ = emitter.emit(stencil_.begins);
        ends_ = emitter.emit(stencil_.ends);
        single_.emit_invariants(emitter);
        if (several_) several_->emit_invariants(emitter);
        size_blocks();
        Value count = number(1);
        for (int axis = 0; axis <= row_axis_; ++axis) count = builder_.mul(count, blocks_along(axis));
        Op& blocks = builder_.for_range(number(0), count, [&](Value block) {
            locate(block);
            emit_tiles(emitter, 0);
        });
        blocks.parallel = stencil_.is_parallel;
        blocks.synthetic = true;

        std::string remark = fmt::format("vectorized as a stencil, {} lanes", single_.lanes());
        if (several_) remark += fmt::format(", {} rows at a time", fmt::join(std::span(tile_).first(row_axis_), "x"));
        const std::size_t buffers = single_.buffer_count();
        if (buffers > 0)
            remark += fmt::format("; neighbours in a row share {} buffered value{}", buffers, buffers > 1 ? "s" : "");
        return remark;
    }

private:
    Value number(std::int64_t value) { return builder_.index(value); }
    Value smaller(Value a, Value b) { return builder_.apply(Opcode::Min, {a, b}); }
    Value larger(Value a, Value b) { return builder_.apply(Opcode::Max, {a, b}); }
    Value divided(Value a, Value b) { return builder_.apply(Opcode::Div, {a, b}); }
    Value start_of(int axis) {
        return builder_.both(begins_[axis], number(axis == row_axis_ ? -single_.lanes() : -block_granule));
    }
    Value length_of(int axis) { return builder_.sub(ends_[axis], start_of(axis)); }
    Value blocks_along(int axis) { return pieces_of(builder_, length_of(axis), sizes_[axis]); }
    Value in_granules(Value size) { return builder_.both(larger(size, number(block_granule)), number(-block_granule)); }

    std::int64_t span_along(int axis) const {
        std::int64_t span = 0;
        for (const NodeId value : stencil_.values())
            span = std::max(span, stencil_.graph[value].high[axis] - stencil_.graph[value].low[axis]);
        return span;
    }

    /// What one column of one row keeps in the cache, from the first plane that reads it to the last.
    std::int64_t bytes_in_reach() const {
        const Graph& graph = stencil_.graph;
        Nodes roots = stencil_.values();
        for (const NodeId content : contents_of(stages_of(graph, roots))) roots.push_back(content);
        std::map<std::tuple<StorageId, int, Nodes>, std::pair<std::int64_t, std::int64_t>> planes;
        for (const NodeId id : graph.schedule(roots)) {
            const Node& node = graph[id];
            if (!node.is(Opcode::Load) || !node.moves_along(0)) continue;
            const int rank = graph.module().rank(graph.function().storage(node.storage));
            const Nodes inner(node.operands.begin() + rank, node.operands.end());
            auto& [low, high] =
                planes.try_emplace({node.storage, node.leaf, inner}, node.low[0], node.high[0]).first->second;
            low = std::min(low, node.low[0]);
            high = std::max(high, node.high[0]);
        }
        std::int64_t bytes = 1;
        for (const auto& [field, reach] : planes) {
            const Scalar scalar =
                graph.module().scalar(graph.function().storage(std::get<0>(field)), std::get<1>(field));
            bytes += (reach.second - reach.first + tile_[0]) * byte_size(scalar);
        }
        return bytes;
    }

    void size_blocks() {
        sizes_.assign(stencil_.rank(), number(block_granule));
        sizes_[row_axis_] = number(widest_block);
        Value plane = smaller(length_of(row_axis_), sizes_[row_axis_]);
        Value blocks = blocks_along(row_axis_);
        for (int axis = row_axis_ - 1; axis > 0; --axis) {
            const Value fitting = divided(number(machine_.caches[1] / 2 / bytes_in_reach()), plane);
            sizes_[axis] = in_granules(larger(fitting, number(least_spans * span_along(axis))));
            plane = builder_.mul(plane, smaller(length_of(axis), sizes_[axis]));
            blocks = builder_.mul(blocks, blocks_along(axis));
        }
        const Value even = divided(builder_.mul(length_of(0), blocks), number(wanted_blocks));
        sizes_[0] =
            in_granules(larger(smaller(even, number(deepest_block)), divided(number(least_points_per_block), plane)));
    }

    void locate(Value block) {
        firsts_.resize(stencil_.rank());
        lasts_.resize(stencil_.rank());
        for (int axis = row_axis_; axis >= 0; --axis) {
            const Value rest = axis == 0 ? number(0) : divided(block, blocks_along(axis));
            const Value own = builder_.sub(block, builder_.mul(rest, blocks_along(axis)));
            const Value start = builder_.add(start_of(axis), builder_.mul(own, sizes_[axis]));
            firsts_[axis] = larger(start, begins_[axis]);
            lasts_[axis] = smaller(builder_.add(start, sizes_[axis]), ends_[axis]);
            block = rest;
        }
    }

    Value first_tile(int axis) { return builder_.both(firsts_[axis], number(-tile_[axis])); }

    void emit_tiles(const Emitter& outer, int axis) {
        if (axis == row_axis_) return emit_tile(outer);
        for_strips(builder_, first_tile(axis), lasts_[axis], number(tile_[axis]), [&](Value, Value first, Value) {
            Emitter emitter = outer;
            emitter.set_index(axis, first);
            emit_tiles(emitter, axis + 1);
        });
    }

    /// The rows that a tile of these extents goes on with.
    Emitter ahead_of(const Emitter& here, const Point& extents) {
        Emitter ahead = here;
        Value moves = builder_.boolean(true);
        for (int axis = row_axis_; axis-- > 0;) {
            const Value next = builder_.add(here.index(axis), builder_.select(moves, number(extents[axis]), number(0)));
            moves = axis == 0 ? builder_.boolean(false) : builder_.less_equal(lasts_[axis], next);
            ahead.set_index(axis, builder_.select(moves, first_tile(axis), next));
        }
        return ahead;
    }

    void emit_tile(Emitter emitter) {
        if (!several_) return emit_rows(emitter, row_axis_);
        Value is_whole = several_->applies(emitter, firsts_[row_axis_], lasts_[row_axis_]);
        for (int axis = 0; axis < row_axis_; ++axis) {
            const Value last = builder_.add(emitter.index(axis), number(tile_[axis]));
            is_whole = builder_.both(is_whole, builder_.both(builder_.less_equal(firsts_[axis], emitter.index(axis)),
                                                             builder_.less_equal(last, lasts_[axis])));
        }
        builder_.branch(
            is_whole, {},
            [&] {
                return several_->emit(emitter, ahead_of(emitter, tile_), firsts_[row_axis_], lasts_[row_axis_]),
                       Values{};
            },
            [&] { return emit_rows(emitter, 0), Values{}; });
    }

    /// The rows of a tile one by one, from this axis on.
    void emit_rows(const Emitter& outer, int axis) {
        if (axis == row_axis_)
            return single_.emit(outer, ahead_of(outer, tile_), firsts_[row_axis_], lasts_[row_axis_]);
        const Value last = smaller(builder_.add(outer.index(axis), number(tile_[axis])), lasts_[axis]);
        Op& rows = builder_.for_range(larger(outer.index(axis), firsts_[axis]), last, [&](Value index) {
            Emitter emitter = outer;
            emitter.set_index(axis, index);
            emit_rows(emitter, axis + 1);
        });
        rows.synthetic = true;
    }

    Builder& builder_;
    Stencil& stencil_;
    const Machine& machine_;
    int row_axis_;
    Point tile_;
    RowTile single_;
    std::optional<RowTile> several_;
    /// By axis: the stencil's box, the extents of a block, and the box of the current one.
    Values begins_, ends_, sizes_, firsts_, lasts_;
};

}  // namespace

std::string sweep_in_blocks(Builder& builder, Stencil& stencil, const Machine& machine) {
    regroup_sums(stencil, stencil.row_axis(), true);
    stage_columns(stencil);
    return Sweeper(builder, stencil, machine).run();
}

}  // namespace layc::passes::stencils
