// Lay's operations on AVX2 registers. Use them between LAY_BEGIN_AVX2 and LAY_END_TARGET.
#ifndef LAY_SIMD_AVX2_HPP
#define LAY_SIMD_AVX2_HPP

#include <immintrin.h>

#include <type_traits>
#include <utility>

#include "lay/simd/scalar.hpp"
#include "lay/simd/x86.hpp"

LAY_BEGIN_AVX2
namespace lay::simd::avx2 {

inline constexpr int register_bytes = 32;
#include "lay/simd/vector_types.inc"

LAY_INLINE F32 splat(float x) { return _mm256_set1_ps(x); }
LAY_INLINE F64 splat(double x) { return _mm256_set1_pd(x); }
LAY_INLINE I32 splat(scalar::I32 x) { return I32(_mm256_set1_epi32(x)); }
LAY_INLINE U32 splat(scalar::U32 x) { return U32(_mm256_set1_epi32(scalar::I32(x))); }
LAY_INLINE I64 splat(scalar::I64 x) { return _mm256_set1_epi64x(x); }
LAY_INLINE U64 splat(scalar::U64 x) { return U64(_mm256_set1_epi64x(scalar::I64(x))); }

LAY_INLINE HalfF32 low_half(F32 x) { return _mm256_castps256_ps128(x); }
LAY_INLINE HalfF32 high_half(F32 x) { return _mm256_extractf128_ps(x, 1); }
LAY_INLINE F32 concat(HalfF32 low, HalfF32 high) { return _mm256_set_m128(high, low); }
LAY_INLINE HalfU32 low_half(U32 x) { return HalfU32(_mm256_castsi256_si128(I64(x))); }
LAY_INLINE HalfU32 high_half(U32 x) { return HalfU32(_mm256_extracti128_si256(I64(x), 1)); }
LAY_INLINE U32 concat(HalfU32 low, HalfU32 high) { return U32(_mm256_set_m128i(__m128i(high), __m128i(low))); }

// Masks. Each lane is all ones or all zeros.

#include "lay/simd/vector_masks.inc"

LAY_INLINE scalar::U64 mask_bits(Mask32 mask) { return scalar::U32(_mm256_movemask_ps(F32(mask))); }
LAY_INLINE scalar::U64 mask_bits(Mask64 mask) { return scalar::U32(_mm256_movemask_pd(F64(mask))); }
LAY_INLINE bool any(Mask32 mask) { return _mm256_movemask_ps(F32(mask)) != 0; }
LAY_INLINE bool any(Mask64 mask) { return _mm256_movemask_pd(F64(mask)) != 0; }
LAY_INLINE Mask64 low_mask(Mask32 mask) { return _mm256_cvtepi32_epi64(__m128i(low_half(U32(mask)))); }
LAY_INLINE Mask64 high_mask(Mask32 mask) { return _mm256_cvtepi32_epi64(__m128i(high_half(U32(mask)))); }
LAY_INLINE Mask32 concat_masks(Mask64 low, Mask64 high) {
    return Mask32(_mm256_permute4x64_epi64(I64(_mm256_shuffle_ps(F32(low), F32(high), 0x88)), 0xd8));
}
LAY_INLINE Mask32 reverse_mask(Mask32 mask) {
    return Mask32(_mm256_permutevar8x32_epi32(I64(mask), _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0)));
}
LAY_INLINE Mask64 reverse_mask(Mask64 mask) { return _mm256_permute4x64_epi64(mask, 0x1b); }

// clang-format off
template <class V> LAY_INLINE V select(Mask32 mask, V a, V b) { return V(_mm256_blendv_ps(F32(b), F32(a), F32(mask))); }
template <class V> LAY_INLINE V select(Mask64 mask, V a, V b) { return V(_mm256_blendv_pd(F64(b), F64(a), F64(mask))); }
// clang-format on

// Floats. An fma is hidden like a product, which it becomes if it adds zero.

/// As scalar::rounded.
template <class V>
LAY_INLINE V rounded(V x) {
    __asm__("" : "+x"(x));
    return x;
}

LAY_INLINE F32 add(F32 a, F32 b) { return _mm256_add_ps(a, b); }
LAY_INLINE F32 sub(F32 a, F32 b) { return _mm256_sub_ps(a, b); }
LAY_INLINE F32 mul(F32 a, F32 b) { return rounded<F32>(_mm256_mul_ps(a, b)); }
LAY_INLINE F32 div(F32 a, F32 b) { return rounded<F32>(_mm256_div_ps(a, b)); }
LAY_INLINE F32 min(F32 a, F32 b) { return _mm256_min_ps(b, a); }
LAY_INLINE F32 max(F32 a, F32 b) { return _mm256_max_ps(b, a); }
LAY_INLINE F32 sqrt(F32 x) { return _mm256_sqrt_ps(x); }
LAY_INLINE F32 rsqrt_estimate(F32 x) { return _mm256_rsqrt_ps(x); }
LAY_INLINE F32 floor(F32 x) { return _mm256_round_ps(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC); }
LAY_INLINE F32 ceil(F32 x) { return _mm256_round_ps(x, _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC); }
LAY_INLINE F32 round(F32 x) { return _mm256_round_ps(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC); }
LAY_INLINE F32 trunc(F32 x) { return _mm256_round_ps(x, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC); }
LAY_INLINE F32 fast_fma(F32 a, F32 b, F32 c) { return _mm256_fmadd_ps(a, b, c); }
LAY_INLINE F32 fma(F32 a, F32 b, F32 c) { return rounded(fast_fma(a, b, c)); }
LAY_INLINE Mask32 equal(F32 a, F32 b) { return Mask32(_mm256_cmp_ps(a, b, _CMP_EQ_OQ)); }
LAY_INLINE Mask32 not_equal(F32 a, F32 b) { return Mask32(_mm256_cmp_ps(a, b, _CMP_NEQ_UQ)); }
LAY_INLINE Mask32 less(F32 a, F32 b) { return Mask32(_mm256_cmp_ps(a, b, _CMP_LT_OQ)); }
LAY_INLINE Mask32 less_equal(F32 a, F32 b) { return Mask32(_mm256_cmp_ps(a, b, _CMP_LE_OQ)); }

LAY_INLINE F64 add(F64 a, F64 b) { return _mm256_add_pd(a, b); }
LAY_INLINE F64 sub(F64 a, F64 b) { return _mm256_sub_pd(a, b); }
LAY_INLINE F64 mul(F64 a, F64 b) { return rounded<F64>(_mm256_mul_pd(a, b)); }
LAY_INLINE F64 div(F64 a, F64 b) { return rounded<F64>(_mm256_div_pd(a, b)); }
LAY_INLINE F64 min(F64 a, F64 b) { return _mm256_min_pd(b, a); }
LAY_INLINE F64 max(F64 a, F64 b) { return _mm256_max_pd(b, a); }
LAY_INLINE F64 sqrt(F64 x) { return _mm256_sqrt_pd(x); }
LAY_INLINE F64 floor(F64 x) { return _mm256_round_pd(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC); }
LAY_INLINE F64 ceil(F64 x) { return _mm256_round_pd(x, _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC); }
LAY_INLINE F64 round(F64 x) { return _mm256_round_pd(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC); }
LAY_INLINE F64 trunc(F64 x) { return _mm256_round_pd(x, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC); }
LAY_INLINE F64 fast_fma(F64 a, F64 b, F64 c) { return _mm256_fmadd_pd(a, b, c); }
LAY_INLINE F64 fma(F64 a, F64 b, F64 c) { return rounded(fast_fma(a, b, c)); }
LAY_INLINE Mask64 equal(F64 a, F64 b) { return Mask64(_mm256_cmp_pd(a, b, _CMP_EQ_OQ)); }
LAY_INLINE Mask64 not_equal(F64 a, F64 b) { return Mask64(_mm256_cmp_pd(a, b, _CMP_NEQ_UQ)); }
LAY_INLINE Mask64 less(F64 a, F64 b) { return Mask64(_mm256_cmp_pd(a, b, _CMP_LT_OQ)); }
LAY_INLINE Mask64 less_equal(F64 a, F64 b) { return Mask64(_mm256_cmp_pd(a, b, _CMP_LE_OQ)); }

// Integers.

LAY_INLINE I32 min(I32 a, I32 b) { return I32(_mm256_min_epi32(I64(a), I64(b))); }
LAY_INLINE I32 max(I32 a, I32 b) { return I32(_mm256_max_epi32(I64(a), I64(b))); }
LAY_INLINE U32 min(U32 a, U32 b) { return U32(_mm256_min_epu32(I64(a), I64(b))); }
LAY_INLINE U32 max(U32 a, U32 b) { return U32(_mm256_max_epu32(I64(a), I64(b))); }
LAY_INLINE I64 min(I64 a, I64 b) { return select(less(b, a), b, a); }
LAY_INLINE I64 max(I64 a, I64 b) { return select(less(a, b), b, a); }
LAY_INLINE U64 min(U64 a, U64 b) { return select(less(b, a), b, a); }
LAY_INLINE U64 max(U64 a, U64 b) { return select(less(a, b), b, a); }
LAY_INLINE I32 abs(I32 x) { return I32(_mm256_abs_epi32(I64(x))); }
LAY_INLINE I64 abs(I64 x) { return I64(_mm256_blendv_pd(F64(x), F64(-U64(x)), F64(x))); }

/// For 64-bit lanes that are both below 2^32.
template <class V>
LAY_INLINE V mul_words(V a, V b) {
    return V(_mm256_mul_epu32(I64(a), I64(b)));
}

/// Looks each half of each byte up in a table.
LAY_INLINE I64 popcount_bytes(U64 x) {
    const I64 counts = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const I64 nibble = _mm256_set1_epi8(0x0f);
    return _mm256_add_epi8(_mm256_shuffle_epi8(counts, I64(x) & nibble),
                           _mm256_shuffle_epi8(counts, I64(x >> 4) & nibble));
}
LAY_INLINE U32 popcount(U32 x) {
    const I64 pairs = _mm256_maddubs_epi16(popcount_bytes(U64(x)), _mm256_set1_epi8(1));
    return U32(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
}
LAY_INLINE U64 popcount(U64 x) { return U64(_mm256_sad_epu8(popcount_bytes(x), I64{})); }

// Conversions. Those that AVX2 lacks rest on this: the low bits of the f64 2^52 + n are the integer n.

LAY_INLINE I64 extend(HalfI32 x) { return _mm256_cvtepi32_epi64(__m128i(x)); }
LAY_INLINE U64 extend(HalfU32 x) { return U64(_mm256_cvtepu32_epi64(__m128i(x))); }
LAY_INLINE HalfU32 low_words(U64 x) {
    return low_half(U32(_mm256_permutevar8x32_epi32(I64(x), _mm256_setr_epi32(0, 2, 4, 6, 0, 2, 4, 6))));
}
/// The low words of the first and the high words of the second.
LAY_INLINE U64 join_words(U64 low, U64 high) { return U64(_mm256_blend_epi32(I64(low), I64(high), 0xaa)); }

LAY_INLINE F64 to_f64(HalfF32 x) { return _mm256_cvtps_pd(x); }
LAY_INLINE F64 to_f64(HalfI32 x) { return _mm256_cvtepi32_pd(__m128i(x)); }
LAY_INLINE F64 to_f64(HalfU32 x) { return F64(extend(x) | U64(splat(0x1p52))) - 0x1p52; }
/// Gives x - bias. Each word becomes an f64 exactly, so only their sum rounds.
LAY_INLINE F64 biased_to_f64(U64 x, double bias) {
    const F64 high = F64(x >> 32 | U64(splat(0x1p84))) - (0x1p84 + 0x1p52 + bias);
    return high + F64(join_words(x, U64(splat(0x1p52))));
}
LAY_INLINE F64 to_f64(U64 x) { return biased_to_f64(x, 0); }
LAY_INLINE F64 to_f64(I64 x) { return biased_to_f64(U64(x) ^ (1ULL << 63), 0x1p63); }

LAY_INLINE F32 to_f32(I32 x) { return _mm256_cvtepi32_ps(I64(x)); }
LAY_INLINE F32 to_f32(U32 x) { return fma(to_f32(I32(x >> 16)), splat(0x1p16F), to_f32(I32(x & 0xffff))); }
LAY_INLINE HalfF32 to_f32(F64 x) { return _mm256_cvtpd_ps(x); }
/// Folds the bits that an f64 may lack into the one above them. The f64 is then exact, and rounds to the same f32.
LAY_INLINE U64 round_to_odd(U64 x) { return (x | ((x & 0x7ff) + 0x7ff)) & ~0x7ffULL; }
LAY_INLINE HalfF32 to_f32(U64 x) { return to_f32(to_f64(select(equal(x >> 53, U64{}), x, round_to_odd(x)))); }
LAY_INLINE HalfF32 to_f32(I64 x) {
    const Mask64 is_exact = equal((U64(x) + (1ULL << 53)) >> 54, U64{});
    return to_f32(to_f64(select(is_exact, x, I64(round_to_odd(U64(x))))));
}

LAY_INLINE F32 from_half(Halves code) { return _mm256_cvtph_ps(__m128i(code)); }
LAY_INLINE F32 from_half(U32 code) {
    return _mm256_cvtph_ps(_mm_packus_epi32(__m128i(low_half(code)), __m128i(high_half(code))));
}
LAY_INLINE U32 to_half(F32 x) { return U32(_mm256_cvtepu16_epi32(_mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT))); }

LAY_INLINE I32 to_i32(F32 x) { return I32(_mm256_cvttps_epi32(x)); }
LAY_INLINE HalfI32 to_i32(F64 x) { return HalfI32(_mm256_cvttpd_epi32(x)); }
LAY_INLINE U32 to_u32(F32 x) {
    const U32 is_large = U32(less_equal(splat(0x1p31F), x));
    return U32(to_i32(x - F32(is_large & U32(splat(0x1p31F))))) | is_large << 31;
}
LAY_INLINE HalfU32 to_u32(F64 x) { return low_words(U64(trunc(x) + 0x1p52)); }
/// Right for negative values too, as their two's complement.
LAY_INLINE U64 to_u64(F64 x) {
    const F64 whole = trunc(x);
    const F64 high = floor(whole * 0x1p-32);
    const F64 low = fma(high, splat(-0x1p32), whole);
    return join_words(U64(low + 0x1p52), U64(high + 0x1.8p52) << 32);
}
LAY_INLINE I64 to_i64(F64 x) { return I64(to_u64(x)); }
LAY_INLINE U64 to_u64(HalfF32 x) { return to_u64(to_f64(x)); }
LAY_INLINE I64 to_i64(HalfF32 x) { return to_i64(to_f64(x)); }

// Memory.

template <class Memory>
inline constexpr bool has_masks = sizeof(Memory) >= 4;

template <class V>
LAY_INLINE V load(void* pointer) {
    if constexpr (std::is_same_v<V, F32>) {
        return _mm256_loadu_ps(static_cast<const float*>(pointer));
    } else if constexpr (std::is_same_v<V, F64>) {
        return _mm256_loadu_pd(static_cast<const double*>(pointer));
    } else {
        return V(_mm256_loadu_si256(static_cast<const __m256i_u*>(pointer)));
    }
}

template <class V>
LAY_INLINE void store(void* pointer, V value) {
    if constexpr (std::is_same_v<V, F32>) {
        _mm256_storeu_ps(static_cast<float*>(pointer), value);
    } else if constexpr (std::is_same_v<V, F64>) {
        _mm256_storeu_pd(static_cast<double*>(pointer), value);
    } else {
        _mm256_storeu_si256(static_cast<__m256i_u*>(pointer), I64(value));
    }
}

/// Stores an aligned register past the cache. Other threads may not see it until after a fence.
template <class V>
LAY_INLINE void stream(void* pointer, V value) {
    _mm256_stream_si256(static_cast<__m256i*>(pointer), I64(value));
}
LAY_INLINE void fence() { _mm_sfence(); }

template <class Memory>
LAY_INLINE I64 load_extended(void* pointer) {
    if constexpr (sizeof(Memory) == 1) {
        const __m128i bytes = _mm_cvtsi64_si128(scalar::read<scalar::I64>(pointer));
        return std::is_signed_v<Memory> ? _mm256_cvtepi8_epi32(bytes) : _mm256_cvtepu8_epi32(bytes);
    } else {
        const __m128i words = _mm_loadu_si128(static_cast<const __m128i_u*>(pointer));
        return std::is_signed_v<Memory> ? _mm256_cvtepi16_epi32(words) : _mm256_cvtepu16_epi32(words);
    }
}

/// Packing saturates, so the high bits go first.
template <class Memory>
LAY_INLINE void store_cut(void* pointer, U32 value) {
    const U32 cut = value & (sizeof(Memory) == 1 ? 0xffU : 0xffffU);
    const __m128i words = _mm_packus_epi32(__m128i(low_half(cut)), __m128i(high_half(cut)));
    if constexpr (sizeof(Memory) == 1) {
        scalar::write(pointer, _mm_cvtsi128_si64(_mm_packus_epi16(words, words)));
    } else {
        _mm_storeu_si128(static_cast<__m128i_u*>(pointer), words);
    }
}

template <class V, class Memory, class Mask>
LAY_INLINE V load_masked(void* pointer, Mask mask) {
    if constexpr (sizeof(Memory) == 4) {
        return V(_mm256_maskload_ps(static_cast<const float*>(pointer), I64(mask)));
    } else {
        return V(_mm256_maskload_pd(static_cast<const double*>(pointer), mask));
    }
}

/// AMD's processors take many times longer over a masked store than over a plain one.
template <class Memory, class V, class Mask>
LAY_INLINE void store_masked(void* pointer, V value, Mask mask) {
    if (mask_bits(mask) + 1 == 1U << lanes<V>) {
        store(pointer, value);
    } else if constexpr (sizeof(Memory) == 4) {
        _mm256_maskstore_ps(static_cast<float*>(pointer), I64(mask), F32(value));
    } else {
        _mm256_maskstore_pd(static_cast<double*>(pointer), mask, F64(value));
    }
}

template <class V, class Offsets, class Mask>
LAY_INLINE V gather_masked(void* pointer, Offsets offsets, Mask mask) {
    if constexpr (std::is_same_v<V, U64>) {
        return V(_mm256_mask_i64gather_epi64(I64{}, static_cast<const long long*>(pointer), offsets, mask, 1));
    } else if constexpr (std::is_same_v<V, U32>) {
        return V(_mm256_mask_i32gather_epi32(I64{}, static_cast<const int*>(pointer), I64(offsets), I64(mask), 1));
    } else {
        const auto live = __m128i(low_words(U64(mask)));
        return V(_mm256_mask_i64gather_epi32(__m128i{}, static_cast<const int*>(pointer), offsets, live, 1));
    }
}

/// AVX2 has no instruction for it. Lanes that are left out write to the stack, which saves a branch for each.
template <class V>
LAY_INLINE void scatter_masked(void* pointer, I64 offsets, V value, Mask64 mask) {
    Lane<V> nowhere;
    const U64 addresses = select(mask, U64(offsets) + reinterpret_cast<scalar::U64>(pointer),
                                 splat(reinterpret_cast<scalar::U64>(&nowhere)));
    scalar::write<Lane<V>>(reinterpret_cast<void*>(addresses[0]), value[0]);
    scalar::write<Lane<V>>(reinterpret_cast<void*>(addresses[1]), value[1]);
    scalar::write<Lane<V>>(reinterpret_cast<void*>(addresses[2]), value[2]);
    scalar::write<Lane<V>>(reinterpret_cast<void*>(addresses[3]), value[3]);
}

#include "lay/simd/vector_arithmetic.inc"
#include "lay/simd/vector_memory.inc"

}  // namespace lay::simd::avx2
LAY_END_TARGET

#endif
