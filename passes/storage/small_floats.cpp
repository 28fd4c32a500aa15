#include "passes/storage/small_floats.hpp"

#include <cmath>

namespace layc::passes {

using namespace ir;

namespace {

/// The hardware format in which the work is done, beside the small one.
class FloatFormats {
public:
    FloatFormats(Builder& builder, const Encoding& small, bool may_be_single)
        : builder_(builder),
          small_(small),
          is_single_(may_be_single && small.exponent_bits <= 8 && small.mantissa_bits() <= 23),
          real_(is_single_ ? Scalar::F32 : Scalar::F64),
          word_(is_single_ ? Scalar::U32 : Scalar::U64),
          mantissa_bits_(is_single_ ? 23 : 52),
          dropped_bits_(mantissa_bits_ - small.mantissa_bits()),
          bias_((1 << (small.exponent_bits - 1)) - 1),
          extra_bias_((is_single_ ? 127 : 1023) - bias_) {}

    Value encode(Value value) {
        value = builder_.convert(value, real_);
        const Value size = builder_.apply(Opcode::Abs, {value});
        const Bits infinity = low_bits(small_.exponent_bits) << small_.mantissa_bits();
        Value code = builder_.sub(rounded(builder_.bitcast(size, word_)),
                                  word(static_cast<Bits>(extra_bias_) << small_.mantissa_bits()));
        if (extra_bias_ != 0) {
            // Adding a power of two whose last place is the smallest subnormal makes the hardware round.
            const Value power = power_of_two(1 - bias_ + dropped_bits_);
            const Value subnormal =
                builder_.sub(builder_.bitcast(builder_.add(size, power), word_), builder_.bitcast(power, word_));
            code = builder_.select(builder_.less(size, power_of_two(1 - bias_)), subnormal,
                                   builder_.apply(Opcode::Min, {code, word(infinity)}));
        }
        code =
            builder_.select(builder_.equal(size, size), code, word(infinity | Bits{1} << (small_.mantissa_bits() - 1)));
        const Value sign = shifted(Opcode::Shr, builder_.bitcast(value, word_), bit_size(word_) - small_.bits);
        return builder_.either(code, builder_.both(sign, word(Bits{1} << (small_.bits - 1))));
    }

    Value decode(Value code) {
        const Value at_top = shifted(Opcode::Shl, builder_.convert(code, word_), bit_size(word_) - small_.bits);
        if (extra_bias_ == 0) return builder_.bitcast(at_top, real_);
        // A signed shift widens the exponent and keeps the sign; its copies are then cleared.
        const int extra_bits = bit_size(word_) - 1 - mantissa_bits_ - small_.exponent_bits;
        const Value spread =
            shifted(Opcode::Shr, builder_.convert(at_top, integer_of(bit_size(word_), true)), extra_bits);
        const Bits top_of_exponent = low_bits(extra_bits) << (mantissa_bits_ + small_.exponent_bits);
        const Value bits = builder_.convert(spread, word_);
        const Value unscaled = builder_.bitcast(builder_.both(bits, word(~top_of_exponent)), real_);
        const Value finite = builder_.mul(unscaled, power_of_two(extra_bias_));
        // Scaling up once more overflows just where the exponent is all ones, and scaling back changes nothing else.
        const Value or_infinite =
            builder_.mul(builder_.mul(finite, power_of_two(extra_bias_)), power_of_two(-extra_bias_));
        return builder_.bitcast(builder_.either(builder_.bitcast(finite, word_), builder_.bitcast(or_infinite, word_)),
                                real_);
    }

private:
    Value word(Bits bits) { return builder_.constant(word_, wrap(word_, bits)); }
    Value power_of_two(int exponent) { return builder_.real(real_, std::ldexp(1, exponent)); }
    Value shifted(Opcode code, Value value, int count) {
        return builder_.apply(code, {value, builder_.integer(builder_.type(value), count)});
    }

    Value rounded(Value bits) {
        if (dropped_bits_ == 0) return bits;
        const Value is_odd = builder_.both(shifted(Opcode::Shr, bits, dropped_bits_), word(1));
        return shifted(Opcode::Shr, builder_.add(builder_.add(bits, is_odd), word(low_bits(dropped_bits_ - 1))),
                       dropped_bits_);
    }

    Builder& builder_;
    const Encoding& small_;
    bool is_single_;
    Scalar real_;
    Scalar word_;
    int mantissa_bits_;
    int dropped_bits_;
    int bias_;
    int extra_bias_;
};

}  // namespace

Value encode_small_float(Builder& builder, Value value, const Encoding& encoding) {
    return FloatFormats(builder, encoding, builder.type(value).scalar == Scalar::F32).encode(value);
}

Value decode_small_float(Builder& builder, Value code, const Encoding& encoding) {
    return FloatFormats(builder, encoding, true).decode(code);
}

}  // namespace layc::passes
