#include "passes/lower/addressing.hpp"

#include <utility>

#include "analysis/multiples.hpp"

namespace layc::passes {

using namespace ir;

namespace {

std::int64_t wrapping_product(std::int64_t a, Bits b) { return static_cast<std::int64_t>(static_cast<Bits>(a) * b); }

}  // namespace

Addressing::Addressing(Builder& builder, const Op& access, Value memory, int lanes)
    : builder_(builder), lanes_(lanes), start_(memory), position_{builder.index(0)}, bytes_{position_.base} {
    const Storage& storage = builder.function().storage(access.storage);
    const std::span<const Value> indices = access.code == Opcode::Address ? access.operands : access.indices();
    if (!storage.is_array()) {
        for (std::size_t axis = 0; axis < indices.size(); ++axis) {
            bytes_ = added(scaled(bytes_, builder.index(storage.extents[axis])), sum_of(indices[axis]));
        }
        bytes_ = scaled(bytes_, builder.index(byte_size(storage.type.scalar)));
        return;
    }

    const ArrayType& type = builder.module().array_types[storage.array_type];
    const Placement& placement = type.layout.placements[access.leaf];
    group_ = type.layout.groups[placement.group];
    lane_stride_ = placement.lane_stride;
    start_ = builder.apply(Opcode::Offset, {memory, builder.index(placement.offset)});

    LaneSum position = sum_of(indices[0]);
    for (int axis = 1; axis < type.rank; ++axis) {
        position = added(scaled(position, builder.extent(access.storage, axis)), sum_of(indices[axis]));
    }
    for (std::size_t axis = 0; axis < placement.inner_strides.size(); ++axis) {
        const LaneSum inner = sum_of(indices[type.rank + axis]);
        bytes_ = added(bytes_, scaled(inner, builder.index(placement.inner_strides[axis])));
    }
    if (group_.planes > 1) {
        const Value capacity = builder.insert({.code = Opcode::Capacity, .storage = access.storage}, Scalar::I64);
        bytes_ = scaled(bytes_, builder.mul(capacity, builder.index(group_.block_bytes)));
    }
    if (group_.block_length == 1) {
        bytes_ = added(bytes_, scaled(position, builder.index(group_.block_bytes)));
    } else {
        position_ = position;
    }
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
    if (!bytes_.terms.empty() || !position_.terms.empty()) return builder_.boolean(false);
    if (position_.stride == 0) return builder_.boolean(true);
    if (position_.stride != 1 || group_.block_length < lanes_) return builder_.boolean(false);
    if (group_.block_length % lanes_ == 0 && analysis::is_multiple_of(builder_.function(), position_.base, lanes_)) {
        return builder_.boolean(true);
    }
    const Value lane = builder_.apply(Opcode::Rem, {builder_.bitcast(position_.base, Scalar::U64),
                                                    builder_.integer(Scalar::U64, group_.block_length)});
    const Value is_in_one_block =
        builder_.less_equal(lane, builder_.integer(Scalar::U64, group_.block_length - lanes_));
    // Lane 0 may be masked off and lie before the array.
    return builder_.both(is_in_one_block, builder_.less_equal(builder_.index(0), position_.base));
}

Value Addressing::bytes_to(Value position) {
    const Type type = builder_.type(position).with(Scalar::U64);
    const Value unsigned_position = builder_.bitcast(position, Scalar::U64);
    const Value block = builder_.apply(Opcode::Div, {unsigned_position, builder_.integer(type, group_.block_length)});
    const Value skipped = builder_.integer(type, group_.block_bytes - group_.block_length * lane_stride_);
    const Value bytes = builder_.add(builder_.mul(block, skipped),
                                     builder_.mul(unsigned_position, builder_.integer(type, lane_stride_)));
    return builder_.bitcast(bytes, Scalar::I64);
}

Value Addressing::first_address() {
    const Value element = group_.block_length == 1 ? builder_.index(0) : bytes_to(position_.base);
    return builder_.apply(Opcode::Offset, {start_, builder_.add(element, bytes_.base)});
}

std::int64_t Addressing::byte_stride() const { return bytes_.stride + position_.stride * lane_stride_; }

Value Addressing::vector_part(const LaneSum& sum, int first_lane, int count, Value lane_numbers) {
    const Type type(Scalar::I64, count);
    const Value lanes = builder_.add(lane_numbers, builder_.integer(type, first_lane));
    Value total = builder_.mul(lanes, builder_.integer(type, sum.stride));
    for (const LaneSum::Term& term : sum.terms) {
        const Value vector = term.vector == Value::None ? lanes : term.vector;
        total = builder_.add(total, builder_.mul(vector, builder_.splat(term.factor, count)));
    }
    return total;
}

std::pair<Value, Value> Addressing::scattered(int first_lane, int count, Value lane_numbers) {
    Value offsets = vector_part(bytes_, first_lane, count, lane_numbers);
    if (group_.block_length > 1) {
        const Value positions = builder_.add(builder_.splat(position_.base, count),
                                             vector_part(position_, first_lane, count, lane_numbers));
        offsets = builder_.add(offsets, bytes_to(positions));
    }
    return {builder_.apply(Opcode::Offset, {start_, bytes_.base}), offsets};
}

}  // namespace layc::passes
