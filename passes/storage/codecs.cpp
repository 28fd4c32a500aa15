#include "passes/storage/codecs.hpp"

#include <algorithm>
#include <cmath>

#include "ir/fragments.hpp"
#include "ir/storage_limits.hpp"
#include "passes/storage/small_floats.hpp"

namespace layc::passes {

using namespace ir;

Codec::Codec(Builder& builder, const ArrayType& type, std::size_t cell, std::string place)
    : builder_(builder),
      leaf_(type.leaves[type.layout.plan.cells[cell].leaf]),
      encoding_(*type.layout.plan.cells[cell].encoding),
      placement_(type.layout.placements[cell]),
      code_(encoding_.code_for(leaf_.scalar)),
      stored_(type.layout.stored[cell].scalar),
      place_(std::move(place)) {}

Value Codec::encode(Value value) {
    switch (encoding_.kind) {
        case Encoding::Kind::Plain: break;
        case Encoding::Kind::Integer: value = encode_integer(value); break;
        case Encoding::Kind::Float: value = encode_rounded(value); break;
        case Encoding::Kind::Fixed: value = encode_fixed(value); break;
        case Encoding::Kind::Codec: value = inline_fragment(builder_, encoding_.encode, {value}).front(); break;
    }
    return to_stored(value);
}

Value Codec::decode(Value stored) {
    const Value code = from_stored(stored);
    switch (encoding_.kind) {
        case Encoding::Kind::Plain: return code;
        case Encoding::Kind::Integer: return decode_integer(code);
        case Encoding::Kind::Fixed: return within_limits(decode_fixed(code));
        case Encoding::Kind::Codec: return inline_fragment(builder_, encoding_.decode, {code}).front();
        case Encoding::Kind::Float: break;
    }
    const Value value = is_float(code_) ? code
                        : encoding_ == half_precision()
                            ? builder_.apply(Opcode::FromHalf, {builder_.convert(code, Scalar::U32)})
                            : decode_small_float(builder_, code, encoding_);
    return within_limits(builder_.convert(value, leaf_.scalar));
}

/// Integer codes stay in the stored type throughout, which spares vectors a detour through narrow lanes.
Value Codec::to_stored(Value code) {
    if (is_float(builder_.type(code).scalar) && placement_.is_bit_field) return builder_.bitcast(code, stored_);
    const bool has_sign_above = placement_.is_bit_field && is_signed(code_) && placement_.bits < bit_size(stored_);
    code = builder_.convert(code, stored_);
    return has_sign_above ? builder_.both(code, builder_.constant(stored_, low_bits(placement_.bits))) : code;
}

Value Codec::from_stored(Value stored) {
    if (!placement_.is_bit_field) return stored;
    if (is_float(code_)) return builder_.bitcast(stored, code_);
    if (is_signed(code_)) {
        const Scalar wide = integer_of(bit_size(stored_), true);
        const Value above = builder_.integer(wide, bit_size(wide) - placement_.bits);
        stored =
            builder_.apply(Opcode::Shr, {builder_.apply(Opcode::Shl, {builder_.convert(stored, wide), above}), above});
    }
    const bool needs_its_type = encoding_.kind == Encoding::Kind::Plain || encoding_.kind == Encoding::Kind::Codec;
    return needs_its_type ? builder_.convert(stored, code_) : stored;
}

void Codec::require(Value condition, Value value) {
    const std::string storage = to_string(encoding_, leaf_.scalar);
    builder_.check(condition, {"the value ", " does not fit '" + place_ + "', which is stored as " + storage}, {value});
}

Value Codec::encode_integer(Value value) {
    if (leaf_.scalar == Scalar::Bool) return value;
    if (const std::optional<Limits> limits = storage_limits(leaf_, encoding_)) {
        require(builder_.both(builder_.less_equal(builder_.constant(leaf_.scalar, limits->low), value),
                              builder_.less_equal(value, builder_.constant(leaf_.scalar, limits->high))),
                value);
    }
    if (encoding_.offset == 0) return value;
    const Value distance = builder_.sub(value, builder_.constant(leaf_.scalar, encoding_.offset));
    return builder_.convert(distance, integer_of(bit_size(leaf_.scalar), false));
}

Value Codec::decode_integer(Value code) {
    const Value value = builder_.convert(code, leaf_.scalar);
    return encoding_.offset == 0 ? value : builder_.add(value, builder_.constant(leaf_.scalar, encoding_.offset));
}

Value Codec::encode_rounded(Value value) {
    if (is_float(code_)) return builder_.convert(value, code_);
    if (keeps_tolerance(leaf_, encoding_)) {
        // Rounding up to infinity would break the promise.
        const int bias = (1 << (encoding_.exponent_bits - 1)) - 1;
        const Value largest =
            builder_.real(leaf_.scalar, std::ldexp(2 - std::ldexp(1, -encoding_.mantissa_bits()), bias));
        const Value size = builder_.apply(Opcode::Abs, {value});
        const Value is_above =
            builder_.both(builder_.less(largest, size), builder_.less(size, builder_.real(leaf_.scalar, HUGE_VAL)));
        value = builder_.select(is_above, builder_.apply(Opcode::CopySign, {largest, value}), value);
    }
    // From f64 the instruction would be a second rounding.
    if (encoding_ == half_precision() && leaf_.scalar == Scalar::F32) return builder_.apply(Opcode::ToHalf, {value});
    return encode_small_float(builder_, value, encoding_);
}

/// Where the compiler may have picked the storage, a loaded value must be one that can be stored again.
Value Codec::within_limits(Value value) {
    if (!leaf_.limits || !keeps_tolerance(leaf_, encoding_)) return value;
    value = builder_.apply(Opcode::Max, {value, builder_.constant(leaf_.scalar, leaf_.limits->low)});
    return builder_.apply(Opcode::Min, {value, builder_.constant(leaf_.scalar, leaf_.limits->high)});
}

Value Codec::encode_fixed(Value value) {
    const Limits limits = *storage_limits(leaf_, encoding_);
    require(builder_.both(builder_.less_equal(builder_.constant(leaf_.scalar, limits.low), value),
                          builder_.less_equal(value, builder_.constant(leaf_.scalar, limits.high))),
            value);
    const auto real = [&](double number) { return builder_.real(Scalar::F64, number); };
    const auto steps = static_cast<double>(low_bits(encoding_.bits));
    const Value distance = builder_.sub(builder_.convert(value, Scalar::F64), real(encoding_.low));
    const Value exact =
        builder_.apply(Opcode::Div, {builder_.mul(distance, real(steps)), real(encoding_.high - encoding_.low)});
    const Value step = builder_.apply(
        Opcode::Round, {builder_.apply(Opcode::Min, {builder_.apply(Opcode::Max, {exact, real(0)}), real(steps)})});
    return builder_.convert(step, encoding_.bits < 32 ? Scalar::I32 : Scalar::I64);
}

Value Codec::decode_fixed(Value code) {
    const auto real = [&](double number) { return builder_.real(Scalar::F64, number); };
    const auto steps = static_cast<double>(low_bits(encoding_.bits));
    const double span = encoding_.high - encoding_.low;
    const Value step =
        builder_.convert(builder_.convert(code, encoding_.bits < 32 ? Scalar::I32 : Scalar::I64), Scalar::F64);
    Value value =
        builder_.add(builder_.apply(Opcode::Div, {builder_.mul(step, real(span)), real(steps)}), real(encoding_.low));
    if (steps * span / steps + encoding_.low != encoding_.high) {
        value = builder_.select(builder_.equal(step, real(steps)), real(encoding_.high), value);
    }
    return builder_.convert(value, leaf_.scalar);
}

}  // namespace layc::passes
