#include "ir/words.hpp"

namespace layc::ir {
namespace {

/// The integer type that has a float's bits; any other type itself.
Scalar word_pattern(Scalar scalar) {
    return scalar == Scalar::F32 ? Scalar::U32 : scalar == Scalar::F64 ? Scalar::I64 : scalar;
}

}  // namespace

Value to_word(Builder& builder, Value value) {
    return builder.convert(builder.bitcast(value, word_pattern(builder.type(value).scalar)), Scalar::I64);
}

Value from_word(Builder& builder, Value word, Scalar scalar) {
    if (scalar == Scalar::Bool) return builder.equal(word, builder.index(1));
    return builder.bitcast(builder.convert(word, word_pattern(scalar)), scalar);
}

}  // namespace layc::ir
