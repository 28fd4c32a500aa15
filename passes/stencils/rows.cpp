#include "passes/stencils/rows.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "ir/array_operations.hpp"
#include "passes/nests/strips.hpp"

namespace layc::passes::stencils {
namespace {

using namespace ir;

/// Each strip computes its buffers' ends anew, so strips are long, even where that takes more than the nearest cache.
constexpr std::int64_t buffer_bytes = 64 << 10;
constexpr std::int64_t shortest_strip = 64;
constexpr std::int64_t longest_strip = 512;

}  // namespace

RowTile::RowTile(Builder& builder, Stencil& stencil, const Point& extents, const Machine& machine)
    : builder_(builder),
      stencil_(stencil),
      graph_(stencil.graph),
      machine_(machine),
      lanes_(row_lanes(stencil, machine)),
      extents_(extents),
      axis_(stencil.row_axis()),
      is_single_(extents == single_point) {
    const std::vector<Output> outputs = tile_outputs(stencil, extents);
    const unsigned along_row = 1U << axis_;
    const unsigned across = is_single_ ? 0 : along_row - 1;
    Interior inside(stencil, across | along_row);
    Interior anywhere(stencil, across);
    outputs_ = settled(inside, outputs);
    bounds_ = inside.bounds();
    if (is_single_ && !bounds_.empty()) border_outputs_ = settled(anywhere, outputs);

    stages_ = stages_of(graph_, roots_of(outputs));
    Interior staged_inside(stencil, across | along_row, true);
    Interior staged_anywhere(stencil, across, true);
    contents_ = staged_inside.settled(contents_of(stages_));
    border_contents_ = staged_anywhere.settled(contents_of(stages_));
    stage_bounds_ = staged_inside.bounds();
    for (const Bound& bound : staged_anywhere.bounds()) stage_bounds_.push_back(bound);
    std::int64_t column_bytes = 1;
    for (const auto& [content, offsets] : stages_) {
        reach_ = {std::min(reach_.first, offsets.first), std::max(reach_.second, offsets.second)};
        column_bytes += byte_size(graph_[content].type);
    }
    strip_length_ = std::clamp<std::int64_t>(
        static_cast<std::int64_t>(std::bit_floor(static_cast<Bits>(buffer_bytes / column_bytes))), shortest_strip,
        longest_strip);
    prefetches_while_staging_ = graph_.schedule(contents_).size() > graph_.schedule(roots_of(outputs_)).size();

    Nodes roots = roots_of(outputs);
    for (const NodeId content : contents_of(stages_)) roots.push_back(content);
    find_prefetches(Interior(stencil, ~0U).settled(roots));
}

void RowTile::find_prefetches(const Nodes& roots) {
    // Leaves that share their lines with others are asked for once.
    std::set<std::tuple<StorageId, int, Nodes>> lines;
    const auto add = [&](Nodes& list, NodeId access) {
        const Node& node = graph_[access];
        const ArrayType& type = graph_.module().array_types[graph_.function().storage(node.storage).array_type];
        const int group = type.layout.placements[node.leaf].group;
        const auto count = type.layout.groups[group].planes > 1 ? std::ssize(node.operands) : type.rank;
        if (lines.emplace(node.storage, group, Nodes(node.operands.begin(), node.operands.begin() + count)).second)
            list.push_back(access);
    };
    std::set<NodeId> rows;
    for (const NodeId id : graph_.schedule(roots)) {
        const Node& node = graph_[id];
        if (node.is(Opcode::Load) && node.axes == low_bits(stencil_.rank()) &&
            graph_.function().storage(node.storage).is_array())
            rows.insert(graph_.shifted(id, axis_, -node.low[axis_]));
    }
    for (const NodeId row : rows) {
        bool is_new = true;
        for (int axis = 0; axis < axis_; ++axis) is_new &= !rows.contains(graph_.shifted(row, axis, extents_[axis]));
        if (is_new) add(new_rows_, row);
    }
    for (const Output& output : outputs_) {
        if (output.op->code != Opcode::Store) continue;
        add(output_rows_, graph_.make({.code = Opcode::Load,
                                       .operands = output.indices,
                                       .storage = output.op->storage,
                                       .leaf = output.op->leaf}));
    }
}

void RowTile::emit_invariants(Emitter& emitter) const {
    for (const Nodes& nodes : {roots_of(outputs_), roots_of(border_outputs_), contents_, border_contents_})
        emitter.emit_invariants(nodes);
}

Value RowTile::applies(Emitter& emitter, Value begin, Value end) const {
    Value all = emitter.hold(bounds_, axis_, begin, end);
    for (int axis = 0; axis < axis_; ++axis) {
        const Value next = builder_.add(emitter.index(axis), builder_.index(1));
        for (const auto* bounds : {&bounds_, &stage_bounds_})
            all = builder_.both(all, emitter.hold(*bounds, axis, emitter.index(axis), next));
    }
    return all;
}

void RowTile::emit(const Emitter& outer, const Emitter& ahead, Value begin, Value end) {
    if (stages_.empty()) return emit_strip(outer, ahead, {begin, end});
    const std::int64_t margin = lanes_ + std::max(-reach_.first, reach_.second);
    for (const NodeId content : contents_of(stages_))
        buffers_[content] = builder_.declare(graph_[content].type, {strip_length_ + 2 * margin}, "row");
    Emitter reader = outer;
    reader.read_stage = [&](const Node& node, Value column) {
        return builder_.load(buffers_.at(node.operands[0]), 0, {buffer_index(column, node.immediate)});
    };
    for_strips(builder_, rounded_down(begin), end, builder_.index(strip_length_), [&](Value, Value first, Value last) {
        origin_ = rounded_down(builder_.add(first, builder_.index(reach_.first)));
        const Columns strip{builder_.apply(Opcode::Max, {first, begin}), last};
        fill_buffers(outer, ahead, strip);
        emit_strip(reader, ahead, strip);
    });
}

void RowTile::emit_strip(const Emitter& outer, const Emitter& ahead, Columns strip) {
    Columns inside = strip;
    if (!border_outputs_.empty()) {
        inside = Emitter(outer).narrowed(bounds_, axis_, strip.first, strip.second);
        for_borders(outer, strip, inside, [&](Emitter& emitter) { emitter.emit(border_outputs_); });
    }
    const auto compute = [&](Emitter& emitter) {
        prefetch(ahead, emitter.index(axis_), output_rows_);
        emitter.emit(outputs_);
    };
    for_vectors(
        outer, inside,
        [&](Emitter& emitter) {
            if (!prefetches_while_staging_) prefetch(ahead, emitter.index(axis_), new_rows_);
            compute(emitter);
        },
        compute);
}

void RowTile::fill_buffers(const Emitter& outer, const Emitter& ahead, Columns strip) {
    const Columns needed{builder_.add(strip.first, builder_.index(reach_.first)),
                         builder_.add(strip.second, builder_.index(reach_.second))};
    const Columns inside =
        Emitter(outer).narrowed(stage_bounds_, axis_, rounded_down(needed.first), rounded_up(needed.second));
    // These come first, so that their narrow stores are done when wide loads want them.
    for_borders(outer, needed, inside, [&](Emitter& emitter) { store_stages(emitter, border_contents_); });
    const auto compute = [&](Emitter& emitter) { store_stages(emitter, contents_); };
    for_vectors(
        outer, inside,
        [&](Emitter& emitter) {
            if (prefetches_while_staging_) prefetch(ahead, emitter.index(axis_), new_rows_);
            compute(emitter);
        },
        compute);
}

void RowTile::store_stages(Emitter& emitter, const Nodes& contents) {
    const Value place = buffer_index(emitter.index(axis_), 0);
    std::multimap<NodeId, StorageId> targets;
    auto content = contents.begin();
    for (const auto& [stage, buffer] : buffers_) targets.emplace(*content++, buffer);
    // Each is stored as soon as it is known, which frees its register.
    emitter.emit(contents, [&](NodeId id, Value value) {
        for (auto [target, end] = targets.equal_range(id); target != end; ++target)
            builder_.store(target->second, 0, {place}, value);
    });
}

Value RowTile::buffer_index(Value column, std::int64_t offset) {
    return builder_.add(builder_.sub(column, origin_), builder_.index(offset));
}

void RowTile::for_borders(const Emitter& outer, Columns all, Columns inside, const Body& body) {
    const auto clamped = [&](Value column, Value least) {
        return builder_.apply(Opcode::Min, {builder_.apply(Opcode::Max, {column, least}), all.second});
    };
    const Value first = clamped(inside.first, all.first);
    const Value skipped = builder_.sub(clamped(inside.second, first), first);
    Op& loop = builder_.for_range(all.first, builder_.sub(all.second, skipped), [&](Value counted) {
        Emitter emitter = outer;
        emitter.set_index(axis_,
                          builder_.select(builder_.less(counted, first), counted, builder_.add(counted, skipped)));
        body(emitter);
    });
    loop.synthetic = loop.cold = true;
}

void RowTile::for_vectors(const Emitter& outer, Columns columns, const Body& body, const Body& on_edge) {
    const auto on_lanes = [&](Value begin, Value end, const Body& fill) -> Op& {
        Op& loop = builder_.for_range(begin, end, [&](Value column) {
            Emitter emitter = outer;
            emitter.set_index(axis_, column);
            fill(emitter);
        });
        loop.lanes = lanes_;
        loop.synthetic = true;
        return loop;
    };
    const Value begin = columns.first;
    const Value end = builder_.apply(Opcode::Max, {begin, columns.second});
    const Value first = rounded_up(begin);
    const Value last = builder_.apply(Opcode::Max, {first, rounded_down(end)});
    on_lanes(first, last, body).is_row = true;

    const Value lanes = builder_.index(lanes_);
    const Value from = builder_.convert(builder_.equal(begin, first), Scalar::I64);
    const Value to = builder_.select(builder_.less(last, end), builder_.index(2), builder_.index(1));
    Op& edges = builder_.for_range(from, to, [&](Value side) {
        const Value start = builder_.select(builder_.equal(side, builder_.index(0)), builder_.sub(first, lanes), last);
        on_lanes(start, builder_.add(start, lanes), [&](Emitter& emitter) {
            const Value column = emitter.index(axis_);
            builder_.when(builder_.both(builder_.less_equal(begin, column), builder_.less(column, end)),
                          [&] { on_edge(emitter); });
        });
    });
    edges.synthetic = true;
}

void RowTile::prefetch(const Emitter& ahead, Value column, const Nodes& accesses) {
    for (const NodeId id : accesses) {
        const Node& access = graph_[id];
        const Layout& layout = graph_.module().array_types[graph_.function().storage(access.storage).array_type].layout;
        const Group& group = layout.groups[layout.placements[access.leaf].group];
        const std::int64_t per_line =
            std::max<std::int64_t>(1, machine_.cache_line * byte_bits * group.block_length / group.block_bits);
        for (std::int64_t lane = 0; lane < lanes_; lane += per_line) {
            Emitter emitter = ahead;
            emitter.set_index(axis_, builder_.add(column, builder_.index(lane)));
            builder_.insert({.code = Opcode::Prefetch,
                             .operands = emitter.emit(access.operands),
                             .storage = access.storage,
                             .leaf = access.leaf});
        }
    }
}

Value RowTile::rounded_down(Value column) { return builder_.both(column, builder_.index(-lanes_)); }

Value RowTile::rounded_up(Value column) { return rounded_down(builder_.add(column, builder_.index(lanes_ - 1))); }

}  // namespace layc::passes::stencils
