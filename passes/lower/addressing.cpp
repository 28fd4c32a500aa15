#include "passes/lower/addressing.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "analysis/multiples.hpp"

namespace layc::passes {

using namespace ir;

namespace {

constexpr Bits max_lanes_ahead = 64;
constexpr int max_pieces = 4;

std::int64_t wrapping_product(std::int64_t a, Bits b) { return static_cast<std::int64_t>(static_cast<Bits>(a) * b); }

}  // namespace

Addressing::Addressing(Builder& builder, const Op& access, int lanes)
    : builder_(builder),
      lanes_(lanes),
      storage_(access.storage),
      is_masked_(access.masked),
      order_(order_of(builder.module(), builder.function().storage(access.storage))),
      position_{builder.index(0)},
      offset_{position_.base} {
    const Storage& storage = builder.function().storage(access.storage);
    const std::span<const Value> indices = is_access(access.code) ? access.indices() : access.operands;
    if (!storage.is_array()) {
        for (std::size_t axis = 0; axis < indices.size(); ++axis) {
            offset_ = added(scaled(offset_, builder.index(storage.extents[axis])), sum_of(indices[axis]));
        }
        offset_ = scaled(offset_, builder.index(byte_size(storage.type.scalar)));
        return;
    }

    const ArrayType& type = builder.module().array_types[storage.array_type];
    const Placement& placement = type.layout.placements[access.leaf];
    const Group& group = type.layout.groups[placement.group];
    const int unit = placement.is_bit_field ? 1 : byte_bits;
    block_length_ = group.block_length;
    block_size_ = group.block_bits / unit;
    lane_stride_ = placement.lane_stride / unit;
    leaf_offset_ = placement.offset / unit;
    is_dense_in_blocks_ = placement.lane_stride == placement.bits;

    if (order_.kind != Order::Kind::User) geometry_ = geometry_of(builder, storage_);
    // A prefetch may be of anything, so it guesses where its brick is.
    if (order_.is_bricked() && access.code != Opcode::Prefetch)
        geometry_.brick_table = [this, is_store = access.code == Opcode::Store](Value brick) {
            const Value shift = read_brick_table(brick);
            // This clears no bit, but shows that a store is aligned well enough to stream.
            const std::int64_t unit = order_.brick_positions() & -order_.brick_positions();
            return is_store ? builder_.both(shift, builder_.integer(builder_.type(shift), -unit)) : shift;
        };
    find_position(type, indices);
    is_dense_in_tiles_ = tile_row_length(type, access.leaf) > 1;
    for (std::size_t axis = 0; axis < placement.inner_strides.size(); ++axis) {
        const std::int64_t stride = placement.inner_strides[axis] / (group.planes > 1 ? 1 : unit);
        offset_ = added(offset_, scaled(sum_of(indices[type.rank + axis]), builder.index(stride)));
    }
    if (group.planes > 1) {
        const Value capacity = builder.insert({.code = Opcode::Capacity, .storage = storage_}, Scalar::I64);
        const std::int64_t blocks = group.blocks_per_unit();
        const Value rounded = builder.both(builder.add(capacity, builder.index(blocks - 1)), builder.index(-blocks));
        offset_ = scaled(offset_, builder.mul(rounded, builder.index(block_size_)));
    }
    inner_ = offset_;
    if (block_length_ == 1) offset_ = added(offset_, scaled(position_, builder.index(block_size_)));
}

void Addressing::find_position(const ArrayType& type, std::span<const Value> indices) {
    if (order_.kind == Order::Kind::User) {
        position_ = sum_of(indices[type.rank - 1]);
        return;
    }
    if (order_.is_strided()) {
        const std::vector<int> axes = order_.slowest_first(type.rank);
        for (const int axis : axes) {
            const LaneSum index = sum_of(indices[axis]);
            const LaneSum part = axis == axes.back() ? index : scaled(index, geometry_.strides[axis]);
            position_ = axis == axes.front() ? part : added(position_, part);
        }
        return;
    }
    Values first_lane;
    for (const Value index : indices.first(type.rank)) first_lane.push_back(curved_.emplace_back(sum_of(index)).base);
    position_ = {curved_position(first_lane)};
    const auto moves = [](const LaneSum& index) { return index.stride != 0 || !index.terms.empty(); };
    const auto moving = std::ranges::count_if(curved_, moves);
    if (moving == 0) curved_.clear();
    if (moving == 1 && curved_.back().stride == 1 && order_.fastest_axis(type.rank)) {
        tile_row_ = order_.run_length();
        position_.stride = 1;
    }
}

Value Addressing::curved_position(Values indices) {
    // Neighbours that provably share a brick then share its look-up, and their addresses differ by constants.
    std::int64_t ahead = 0;
    for (int axis = 0; order_.is_bricked() && axis < std::ssize(indices); ++axis) {
        Value aligned = indices[axis];
        Bits offset = 0;
        while (const Op* sum = builder_.function().defined_by(aligned, Opcode::Add)) {
            const auto more = builder_.function().constant(sum->operands[1]);
            if (!more) break;
            offset += *more;
            aligned = sum->operands[0];
        }
        std::int64_t multiple = std::has_single_bit(static_cast<Bits>(order_.tile[axis])) ? order_.tile[axis] : 1;
        while (!analysis::is_multiple_of(builder_.function(), aligned, multiple)) multiple /= 2;
        const auto rest = static_cast<std::int64_t>(offset % static_cast<Bits>(multiple));
        indices[axis] = builder_.add(aligned, builder_.constant(Scalar::I64, offset - rest));
        ahead += order_.place_in_brick(axis, rest);
    }
    return builder_.add(position_of(builder_, order_, geometry_, indices), builder_.index(ahead));
}

Value Addressing::read_brick_table(Value brick) {
    const Layout& layout = builder_.module().array_types[builder_.function().storage(storage_).array_type].layout;
    const Value table = builder_.insert(
        {.code = Opcode::Block, .immediate = std::ssize(layout.groups) - 1, .storage = storage_}, Scalar::Pointer);
    const Type type = builder_.type(brick);
    const Value bytes = builder_.mul(brick, builder_.integer(type, byte_size(Scalar::I64)));
    const auto read = [&] {
        const Value entry = builder_.apply(Opcode::Offset, {table, bytes});
        return Values{builder_.insert(
            {.code = Opcode::Read, .operands = {entry}, .memory = Scalar::I64, .read_only = true}, type)};
    };
    // Lanes that are masked off may be anywhere. So may the first one's base, where each lane has an index of its own.
    const auto has_own_index = [](const LaneSum& index) { return !index.terms.empty(); };
    if (!type.is_vector() && !is_masked_ && std::ranges::none_of(curved_, has_own_index)) return read().front();
    const Value layers = builder_.apply(
        Opcode::Div,
        {builder_.add(geometry_.extents[0], builder_.index(order_.tile[0] - 1)), builder_.index(order_.tile[0])});
    const Value count = builder_.splat(builder_.mul(layers, geometry_.strides[0]), type.lanes);
    const Value zero = builder_.constant(type, 0);
    const Value exists = builder_.both(builder_.less_equal(zero, brick), builder_.less(brick, count));
    if (!type.is_vector()) return builder_.branch(exists, {type}, read, [&] { return Values{zero}; }).result();
    return builder_.insert(
        {.code = Opcode::Gather, .operands = {table, bytes, exists}, .memory = Scalar::I64, .masked = true}, type);
}

LaneSum Addressing::sum_of(Value index) {
    if (!builder_.type(index).is_vector()) return {index};
    if (const Op* ramp = builder_.function().defined_by(index, Opcode::Ramp))
        return {ramp->operands[0], ramp->immediate};
    return {builder_.index(0), 0, {{index, builder_.index(1)}}};
}

LaneSum Addressing::scaled(LaneSum sum, Value factor) {
    sum.base = builder_.mul(sum.base, factor);
    for (LaneSum::Term& term : sum.terms) term.factor = builder_.mul(term.factor, factor);
    if (const auto constant = builder_.function().constant(factor)) {
        sum.stride = wrapping_product(sum.stride, *constant);
    } else if (sum.stride != 0) {
        sum.terms.push_back({Value::None, builder_.mul(factor, builder_.index(std::exchange(sum.stride, 0)))});
    }
    return sum;
}

LaneSum Addressing::added(LaneSum sum, const LaneSum& other) {
    sum.base = builder_.add(sum.base, other.base);
    sum.stride = static_cast<std::int64_t>(static_cast<Bits>(sum.stride) + static_cast<Bits>(other.stride));
    sum.terms.insert(sum.terms.end(), other.terms.begin(), other.terms.end());
    return sum;
}

Value Addressing::is_evenly_spaced() {
    if (!offset_.terms.empty() || !position_.terms.empty()) return builder_.boolean(false);
    const Value is_in_row = curved_.empty() ? builder_.boolean(true) : fits_in_run(curved_.back().base, tile_row_);
    const auto is_known = builder_.function().constant(is_in_row);
    if (position_.stride == 0 || block_length_ == 1 || is_known == Bits{0}) return is_in_row;
    if (position_.stride != 1) return builder_.boolean(false);
    const Value is_in_block = fits_in_run(position_.base, block_length_);
    return is_known ? is_in_block : builder_.both(is_in_row, is_in_block);
}

Value Addressing::fits_in_run(Value start, std::int64_t length) {
    if (length < lanes_) return builder_.boolean(false);
    if (length % lanes_ == 0 && analysis::is_multiple_of(builder_.function(), start, lanes_))
        return builder_.boolean(true);
    const Value lane =
        builder_.apply(Opcode::Rem, {builder_.bitcast(start, Scalar::U64), builder_.integer(Scalar::U64, length)});
    const Value is_in_one_run = builder_.less_equal(lane, builder_.integer(Scalar::U64, length - lanes_));
    // Lane 0 may be masked off and lie before the array.
    return builder_.both(is_in_one_run, builder_.less_equal(builder_.index(0), start));
}

Value Addressing::offset_of(Value position) {
    const Type type = builder_.type(position).with(Scalar::U64);
    const Value unsigned_position = builder_.bitcast(position, Scalar::U64);
    // A signed shift also serves a position before the array, from which `first` goes on into it.
    const auto length = static_cast<Bits>(block_length_);
    const Value block =
        std::has_single_bit(length)
            ? builder_.bitcast(builder_.apply(Opcode::Shr, {position, builder_.integer(builder_.type(position),
                                                                                       std::countr_zero(length))}),
                               Scalar::U64)
            : builder_.apply(Opcode::Div, {unsigned_position, builder_.integer(type, block_length_)});
    const Value skipped = builder_.integer(type, block_size_ - block_length_ * lane_stride_);
    const Value bytes = builder_.add(builder_.mul(block, skipped),
                                     builder_.mul(unsigned_position, builder_.integer(type, lane_stride_)));
    return builder_.bitcast(bytes, Scalar::I64);
}

int Addressing::run_length() const {
    if (!curved_.empty()) {
        // Bricks may lie anywhere, so only runs within one are evenly spaced.
        const bool are_even = order_.is_bricked()
                                  ? order_.tile.back() % lanes_ == 0 &&
                                        analysis::is_multiple_of(builder_.function(), curved_.back().base, lanes_)
                                  : !order_.tile.empty() && std::ranges::max(order_.tile) <= Order::max_padded_tile;
        return are_even && is_in_whole_rows() ? static_cast<int>(tile_row_) : 0;
    }
    const bool is_plain = offset_.terms.empty() && offset_.stride == 0 && position_.terms.empty();
    const bool is_in_runs = is_plain && is_dense_in_blocks_ && position_.stride == 1 && block_length_ > 1 &&
                            block_length_ < lanes_ &&
                            analysis::is_multiple_of(builder_.function(), position_.base, block_length_);
    return is_in_runs ? static_cast<int>(block_length_) : 0;
}

bool Addressing::is_in_whole_rows() const {
    return is_dense_in_tiles_ && tile_row_ > 1 && tile_row_ < lanes_ && inner_.terms.empty() && inner_.stride == 0 &&
           analysis::is_multiple_of(builder_.function(), curved_.back().base, tile_row_);
}

std::int64_t Addressing::run_stride() const {
    return block_size_ * (curved_.empty() ? 1 : product(order_.is_bricked() ? order_.fold : order_.tile));
}

int Addressing::piece_length() const {
    return is_in_whole_rows() && tile_row_ * max_pieces >= lanes_ ? static_cast<int>(tile_row_) : 0;
}

Value Addressing::start_of_piece(int lane) {
    Values indices;
    for (const LaneSum& index : curved_) indices.push_back(index.base);
    indices.back() = builder_.add(indices.back(), builder_.index(lane));
    return builder_.add(builder_.add(offset_of(curved_position(indices)), inner_.base), builder_.index(leaf_offset_));
}

Value Addressing::first() {
    Value position = position_.base;
    // The registers of one wide vector then have addresses that differ by constants.
    Bits ahead = 0;
    while (const Op* sum = block_length_ > 1 ? builder_.function().defined_by(position, Opcode::Add) : nullptr) {
        const Bits more = builder_.function().constant(sum->operands[1]).value_or(~Bits{0});
        if (more > max_lanes_ahead) break;
        const auto alignment = std::min(block_length_, static_cast<std::int64_t>(std::bit_ceil(ahead + more + 1)));
        if (!std::has_single_bit(static_cast<Bits>(block_length_)) ||
            !analysis::is_multiple_of(builder_.function(), sum->operands[0], alignment))
            break;
        ahead += more;
        position = sum->operands[0];
    }
    const auto lanes = static_cast<std::int64_t>(ahead);
    const std::int64_t fixed =
        leaf_offset_ + lanes / block_length_ * block_size_ + lanes % block_length_ * lane_stride_;
    const Value element = block_length_ == 1 ? builder_.index(0) : offset_of(position);
    return builder_.add(builder_.add(element, offset_.base), builder_.index(fixed));
}

std::int64_t Addressing::stride() const {
    return offset_.stride + (block_length_ == 1 ? 0 : position_.stride * lane_stride_);
}

Value Addressing::starts_on_byte() {
    const Value bit = first();
    if (analysis::is_multiple_of(builder_.function(), bit, byte_bits)) return builder_.boolean(true);
    return builder_.equal(builder_.both(bit, builder_.index(byte_bits - 1)), builder_.index(0));
}

Value Addressing::has_memory_for_all_lanes() {
    if (position_.stride != 1 || !order_.is_strided()) return builder_.boolean(false);
    // Not the capacity, which in a subrange is that of the whole array.
    const int slowest = order_.axes.empty() ? 0 : order_.axes.front();
    const Value count = builder_.mul(geometry_.extents[slowest], geometry_.strides[slowest]);
    const Value exists =
        builder_.less(builder_.bitcast(position_.base, Scalar::U64), builder_.bitcast(count, Scalar::U64));
    if (block_length_ > 1 || analysis::is_multiple_of(builder_.function(), position_.base, lanes_)) return exists;
    return builder_.both(exists,
                         builder_.equal(builder_.both(position_.base, builder_.index(lanes_ - 1)), builder_.index(0)));
}

Value Addressing::vector_part(const LaneSum& sum, int first_lane, int count) {
    const auto multiples = [&](std::int64_t stride) {
        std::vector<std::int64_t> numbers(count);
        for (int lane = 0; lane < count; ++lane) numbers[lane] = wrapping_product(stride, first_lane + lane);
        return builder_.lanes(Scalar::I64, std::move(numbers));
    };
    Value total = sum.stride == 0 ? builder_.constant({Scalar::I64, count}, 0) : multiples(sum.stride);
    for (const LaneSum::Term& term : sum.terms) {
        const Value vector = term.vector == Value::None ? multiples(1) : term.vector;
        total = builder_.add(total, builder_.mul(vector, builder_.splat(term.factor, count)));
    }
    return total;
}

std::pair<Value, Value> Addressing::scattered(int first_lane, int count) {
    if (!curved_.empty()) {
        Values indices;
        for (const LaneSum& index : curved_)
            indices.push_back(builder_.add(builder_.splat(index.base, count), vector_part(index, first_lane, count)));
        const Value offsets = offset_of(position_of(builder_, order_, geometry_, indices));
        return {builder_.add(inner_.base, builder_.index(leaf_offset_)),
                builder_.add(offsets, vector_part(inner_, first_lane, count))};
    }
    Value offsets = vector_part(offset_, first_lane, count);
    if (block_length_ > 1) {
        const Value positions =
            builder_.add(builder_.splat(position_.base, count), vector_part(position_, first_lane, count));
        offsets = builder_.add(offsets, offset_of(positions));
    }
    return {builder_.add(offset_.base, builder_.index(leaf_offset_)), offsets};
}

}  // namespace layc::passes
