#include "passes/storage/slicing.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace layc::passes {

using namespace ir;

namespace {

Value shift_down(Builder& builder, Value value, int count) {
    return builder.apply(Opcode::Shr, {value, builder.integer(builder.type(value), count)});
}

Value integer_key(Builder& builder, const Leaf& leaf, int bits, Value value) {
    const Limits limits = leaf.limits.value_or(Limits{lowest(leaf.scalar), highest(leaf.scalar)});
    const Value low = builder.constant(leaf.scalar, limits.low);
    if (leaf.limits) {
        value = builder.apply(Opcode::Min,
                              {builder.apply(Opcode::Max, {value, low}), builder.constant(leaf.scalar, limits.high)});
    }
    const Value distance = builder.convert(builder.sub(value, low), integer_of(bit_size(leaf.scalar), false));
    return shift_down(builder, distance,
                      std::max(0, static_cast<int>(std::bit_width(limits.high - limits.low)) - bits));
}

/// Equal steps over a declared range tell far more values apart than a few bits of exponent do.
Value stepped_key(Builder& builder, Scalar scalar, double low, double scale, int bits, Value value) {
    const Value step = builder.mul(builder.sub(value, builder.real(scalar, low)), builder.real(scalar, scale));
    const Value top = builder.real(scalar, static_cast<double>(low_bits(bits)));
    return builder.convert(
        builder.apply(Opcode::Max, {builder.apply(Opcode::Min, {top, step}), builder.real(scalar, 0)}), Scalar::I32);
}

Value float_key(Builder& builder, const Leaf& leaf, int bits, Value value) {
    if (leaf.limits) {
        const double low = float_value(leaf.scalar, leaf.limits->low);
        const double scale = std::ldexp(1, bits) / (float_value(leaf.scalar, leaf.limits->high) - low);
        if (std::isnormal(static_cast<float>(scale))) return stepped_key(builder, leaf.scalar, low, scale, bits, value);
    }
    const int size = bit_size(leaf.scalar);
    const Scalar word = integer_of(size, false);
    const Value pattern = builder.bitcast(builder.add(value, builder.real(leaf.scalar, 0)), integer_of(size, true));
    const Value flipped = builder.either(shift_down(builder, pattern, size - 1),
                                         builder.constant(builder.type(pattern), lowest(builder.type(pattern).scalar)));
    const Value key =
        shift_down(builder, builder.convert(builder.apply(Opcode::Xor, {pattern, flipped}), word), size - bits);
    return builder.select(builder.equal(value, value), key, builder.constant(word, low_bits(bits)));
}

}  // namespace

Value slice_key(Builder& builder, const Leaf& leaf, int bits, Value value) {
    if (leaf.scalar != Scalar::Bool)
        value = (is_float(leaf.scalar) ? float_key : integer_key)(builder, leaf, bits, value);
    return builder.convert(value, Scalar::U32);
}

Value compare_by_key(Builder& builder, const Leaf& leaf, int bits, const Op& comparison, std::size_t side, Value key,
                     const std::function<Value()>& exact) {
    const Value other = comparison.operands[1 - side];
    // Signed comparisons are the ones that every instruction set has.
    const Value own_key = builder.convert(key, Scalar::I32);
    const Value other_key = builder.convert(slice_key(builder, leaf, bits, other), Scalar::I32);
    Value is_open = builder.equal(own_key, other_key);
    Value decided = builder.boolean(false);
    if (comparison.code == Opcode::NotEqual) decided = builder.invert(is_open);
    if (comparison.code == Opcode::Less || comparison.code == Opcode::LessEqual) {
        decided = side == 0 ? builder.less(own_key, other_key) : builder.less(other_key, own_key);
        if (is_float(leaf.scalar) && side == 0) decided = builder.both(decided, builder.equal(other, other));
        if (is_float(leaf.scalar) && side == 1 && !leaf.limits) {
            is_open = builder.either(is_open, builder.equal(own_key, builder.constant(Scalar::I32, low_bits(bits))));
            decided = builder.both(decided, builder.invert(is_open));
        }
    }
    const Value no = builder.boolean(false);
    Op& branch = builder.branch(is_open, {Scalar::Bool}, [&] { return Values{exact()}; }, [&] { return Values{no}; });
    branch.cold = true;
    return builder.either(decided, branch.result());
}

}  // namespace layc::passes
