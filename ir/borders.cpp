#include "ir/borders.hpp"

namespace layc::ir {

Value is_inside(Builder& builder, Value index, Value extent) {
    const Value from_zero = builder.less_equal(builder.index(0), index);
    return builder.both(from_zero, builder.less(index, extent));
}

Value clamped_index(Builder& builder, Value index, Value extent) {
    const Value zero = builder.index(0);
    const Value last = builder.sub(extent, builder.index(1));
    const Value outside = builder.select(builder.less_equal(zero, index), last, zero);
    return builder.select(is_inside(builder, index, extent), index, outside);
}

Value periodic_index(Builder& builder, Value index, Value extent) {
    const Value remainder = builder.apply(Opcode::Rem, {index, extent});
    const Value is_negative = builder.less(remainder, builder.index(0));
    const Value outside = builder.select(is_negative, builder.add(remainder, extent), remainder);
    return builder.select(is_inside(builder, index, extent), index, outside);
}

}  // namespace layc::ir
