// The arithmetic that reads the same in every instruction set, included in its namespace after the intrinsics.
// Where an operator names an instruction, the compiler can also fold a constant operand into it.

// clang-format off
template <class V> LAY_INLINE V add(V a, V b) { return V(Unsigned<V>(a) + Unsigned<V>(b)); }
template <class V> LAY_INLINE V sub(V a, V b) { return V(Unsigned<V>(a) - Unsigned<V>(b)); }
template <class V> LAY_INLINE V mul(V a, V b) { return V(Unsigned<V>(a) * Unsigned<V>(b)); }
template <class V> LAY_INLINE V neg(V x) { return V(-Unsigned<V>(x)); }
template <class V> LAY_INLINE V shl(V x, V count) { return V(Unsigned<V>(x) << Unsigned<V>(count)); }
template <class V> LAY_INLINE V shr(V x, V count) { return x >> count; }

// These take masks too.
template <class V> LAY_INLINE V bit_and(V a, V b) { return V(a & b); }
template <class V> LAY_INLINE V bit_or(V a, V b) { return V(a | b); }
template <class V> LAY_INLINE V bit_xor(V a, V b) { return V(a ^ b); }
template <class V> LAY_INLINE V bit_not(V x) { return V(~x); }

template <class To, class From> LAY_INLINE To bitcast(From x) { return To(x); }
// clang-format on

LAY_INLINE U32 abs(U32 x) { return x; }
LAY_INLINE U64 abs(U64 x) { return x; }
LAY_INLINE I32 popcount(I32 x) { return I32(popcount(U32(x))); }
LAY_INLINE I64 popcount(I64 x) { return I64(popcount(U64(x))); }

LAY_INLINE F32 neg(F32 x) { return -x; }
LAY_INLINE F64 neg(F64 x) { return -x; }
LAY_INLINE F32 abs(F32 x) { return F32(U32(x) & (~0U >> 1)); }
LAY_INLINE F64 abs(F64 x) { return F64(U64(x) & (~0ULL >> 1)); }
LAY_INLINE F32 copysign(F32 a, F32 b) { return F32(U32(abs(a)) | (U32(b) & (1U << 31))); }
LAY_INLINE F64 copysign(F64 a, F64 b) { return F64(U64(abs(a)) | (U64(b) & (1ULL << 63))); }

LAY_INLINE HalfI32 low_half(I32 x) { return HalfI32(low_half(U32(x))); }
LAY_INLINE HalfI32 high_half(I32 x) { return HalfI32(high_half(U32(x))); }
LAY_INLINE I32 concat(HalfI32 low, HalfI32 high) { return I32(concat(HalfU32(low), HalfU32(high))); }

/// Between any two types with as many lanes, rounding at most once.
template <class To, class From>
LAY_INLINE To convert(From x) {
    using Result = Lane<To>;
    if constexpr (std::is_same_v<To, From>) {
        return x;
    } else if constexpr (is_half<To> && is_half<From>) {
        return low_half(convert<decltype(concat(To{}, To{}))>(concat(x, x)));
    } else if constexpr (std::is_same_v<Result, float>) {
        return to_f32(x);
    } else if constexpr (std::is_same_v<Result, double>) {
        return to_f64(x);
    } else if constexpr (std::is_integral_v<Lane<From>>) {
        if constexpr (is_half<From>) {
            return To(extend(x));
        } else if constexpr (is_half<To>) {
            return To(low_words(U64(x)));
        } else {
            return To(x);
        }
    } else if constexpr (std::is_same_v<Result, scalar::I32>) {
        return to_i32(x);
    } else if constexpr (std::is_same_v<Result, scalar::U32>) {
        return to_u32(x);
    } else if constexpr (std::is_same_v<Result, scalar::I64>) {
        return to_i64(x);
    } else {
        return to_u64(x);
    }
}

/// The compiler turns this into multiplications if the divisor is a constant, and goes lane by lane if not.
template <class V>
LAY_INLINE V div_by_constant(V a, V b) {
    return a / b;
}

template <class V>
LAY_INLINE V rem_by_constant(V a, V b) {
    return a % b;
}

/// A quotient of 32-bit integers is never so near a whole number that rounding it to f64 would reach one.
template <class V>
LAY_INLINE V div(V a, V b) {
    if constexpr (sizeof(Lane<V>) == 8) {
        return a / b;
    } else {
        using Half = decltype(low_half(a));
        return concat(convert<Half>(to_f64(low_half(a)) / to_f64(low_half(b))),
                      convert<Half>(to_f64(high_half(a)) / to_f64(high_half(b))));
    }
}

template <class V>
LAY_INLINE V rem(V a, V b) {
    if constexpr (sizeof(Lane<V>) == 8) {
        return a % b;
    } else {
        return sub(a, mul(div(a, b), b));
    }
}
