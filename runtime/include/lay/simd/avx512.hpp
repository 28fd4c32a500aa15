// Lay's operations on AVX-512 registers (F, DQ, BW and VL). Use them between LAY_BEGIN_AVX512 and LAY_END_TARGET.
#ifndef LAY_SIMD_AVX512_HPP
#define LAY_SIMD_AVX512_HPP

#include <immintrin.h>

#include <type_traits>
#include <utility>

#include "lay/simd/scalar.hpp"
#include "lay/simd/x86.hpp"

LAY_BEGIN_AVX512
namespace lay::simd::avx512 {

inline constexpr int register_bytes = 64;
#include "lay/simd/vector_types.inc"

LAY_INLINE F32 splat(float x) { return _mm512_set1_ps(x); }
LAY_INLINE F64 splat(double x) { return _mm512_set1_pd(x); }
LAY_INLINE I32 splat(scalar::I32 x) { return I32(_mm512_set1_epi32(x)); }
LAY_INLINE U32 splat(scalar::U32 x) { return U32(_mm512_set1_epi32(scalar::I32(x))); }
LAY_INLINE I64 splat(scalar::I64 x) { return _mm512_set1_epi64(x); }
LAY_INLINE U64 splat(scalar::U64 x) { return U64(_mm512_set1_epi64(scalar::I64(x))); }

LAY_INLINE HalfF32 low_half(F32 x) { return _mm512_castps512_ps256(x); }
LAY_INLINE HalfF32 high_half(F32 x) { return _mm512_extractf32x8_ps(x, 1); }
LAY_INLINE F32 concat(HalfF32 low, HalfF32 high) { return _mm512_insertf32x8(_mm512_castps256_ps512(low), high, 1); }
LAY_INLINE HalfU32 low_half(U32 x) { return HalfU32(_mm512_castsi512_si256(I64(x))); }
LAY_INLINE HalfU32 high_half(U32 x) { return HalfU32(_mm512_extracti64x4_epi64(I64(x), 1)); }
LAY_INLINE U32 concat(HalfU32 low, HalfU32 high) {
    return U32(_mm512_inserti64x4(_mm512_castsi256_si512(__m256i(low)), __m256i(high), 1));
}

// Masks, with a bit for each lane.

using Mask32 = __mmask16;
using Mask64 = __mmask8;

LAY_INLINE Mask32 splat_mask32(bool x) { return x ? 0xffff : 0; }
LAY_INLINE Mask64 splat_mask64(bool x) { return x ? 0xff : 0; }
LAY_INLINE scalar::U64 mask_bits(Mask32 mask) { return mask; }
LAY_INLINE scalar::U64 mask_bits(Mask64 mask) { return mask; }
LAY_INLINE bool any(Mask32 mask) { return mask != 0; }
LAY_INLINE bool any(Mask64 mask) { return mask != 0; }
LAY_INLINE Mask64 low_mask(Mask32 mask) { return Mask64(mask); }
LAY_INLINE Mask64 high_mask(Mask32 mask) { return Mask64(_kshiftri_mask16(mask, 8)); }
LAY_INLINE Mask32 concat_masks(Mask64 low, Mask64 high) { return _mm512_kunpackb(high, low); }
LAY_INLINE Mask32 reverse_mask(Mask32 mask) {
    const I64 order = _mm512_set_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    return _mm512_movepi32_mask(_mm512_permutexvar_epi32(order, _mm512_movm_epi32(mask)));
}
LAY_INLINE Mask64 reverse_mask(Mask64 mask) {
    const I64 order = _mm512_set_epi64(0, 1, 2, 3, 4, 5, 6, 7);
    return _mm512_movepi64_mask(_mm512_permutexvar_epi64(order, _mm512_movm_epi64(mask)));
}

// Floats. An fma is hidden like a product, which it becomes if it adds zero.

/// As scalar::rounded, in any of the 32 registers.
template <class V>
LAY_INLINE V rounded(V x) {
    __asm__("" : "+v"(x));
    return x;
}

LAY_INLINE F32 add(F32 a, F32 b) { return _mm512_add_ps(a, b); }
LAY_INLINE F32 sub(F32 a, F32 b) { return _mm512_sub_ps(a, b); }
LAY_INLINE F32 mul(F32 a, F32 b) { return rounded<F32>(_mm512_mul_ps(a, b)); }
LAY_INLINE F32 div(F32 a, F32 b) { return rounded<F32>(_mm512_div_ps(a, b)); }
LAY_INLINE F32 min(F32 a, F32 b) { return _mm512_min_ps(b, a); }
LAY_INLINE F32 max(F32 a, F32 b) { return _mm512_max_ps(b, a); }
LAY_INLINE F32 sqrt(F32 x) { return _mm512_sqrt_ps(x); }
LAY_INLINE F32 rsqrt_estimate(F32 x) { return _mm512_rsqrt14_ps(x); }
LAY_INLINE F32 floor(F32 x) { return _mm512_roundscale_ps(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC); }
LAY_INLINE F32 ceil(F32 x) { return _mm512_roundscale_ps(x, _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC); }
LAY_INLINE F32 round(F32 x) { return _mm512_roundscale_ps(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC); }
LAY_INLINE F32 trunc(F32 x) { return _mm512_roundscale_ps(x, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC); }
LAY_INLINE F32 fast_fma(F32 a, F32 b, F32 c) { return _mm512_fmadd_ps(a, b, c); }
LAY_INLINE F32 fma(F32 a, F32 b, F32 c) { return rounded(fast_fma(a, b, c)); }
LAY_INLINE Mask32 equal(F32 a, F32 b) { return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ); }
LAY_INLINE Mask32 not_equal(F32 a, F32 b) { return _mm512_cmp_ps_mask(a, b, _CMP_NEQ_UQ); }
LAY_INLINE Mask32 less(F32 a, F32 b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
LAY_INLINE Mask32 less_equal(F32 a, F32 b) { return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ); }
LAY_INLINE F32 select(Mask32 mask, F32 a, F32 b) { return _mm512_mask_blend_ps(mask, b, a); }

LAY_INLINE F64 add(F64 a, F64 b) { return _mm512_add_pd(a, b); }
LAY_INLINE F64 sub(F64 a, F64 b) { return _mm512_sub_pd(a, b); }
LAY_INLINE F64 mul(F64 a, F64 b) { return rounded<F64>(_mm512_mul_pd(a, b)); }
LAY_INLINE F64 div(F64 a, F64 b) { return rounded<F64>(_mm512_div_pd(a, b)); }
LAY_INLINE F64 min(F64 a, F64 b) { return _mm512_min_pd(b, a); }
LAY_INLINE F64 max(F64 a, F64 b) { return _mm512_max_pd(b, a); }
LAY_INLINE F64 sqrt(F64 x) { return _mm512_sqrt_pd(x); }
LAY_INLINE F64 floor(F64 x) { return _mm512_roundscale_pd(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC); }
LAY_INLINE F64 ceil(F64 x) { return _mm512_roundscale_pd(x, _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC); }
LAY_INLINE F64 round(F64 x) { return _mm512_roundscale_pd(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC); }
LAY_INLINE F64 trunc(F64 x) { return _mm512_roundscale_pd(x, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC); }
LAY_INLINE F64 fast_fma(F64 a, F64 b, F64 c) { return _mm512_fmadd_pd(a, b, c); }
LAY_INLINE F64 fma(F64 a, F64 b, F64 c) { return rounded(fast_fma(a, b, c)); }
LAY_INLINE Mask64 equal(F64 a, F64 b) { return _mm512_cmp_pd_mask(a, b, _CMP_EQ_OQ); }
LAY_INLINE Mask64 not_equal(F64 a, F64 b) { return _mm512_cmp_pd_mask(a, b, _CMP_NEQ_UQ); }
LAY_INLINE Mask64 less(F64 a, F64 b) { return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ); }
LAY_INLINE Mask64 less_equal(F64 a, F64 b) { return _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ); }
LAY_INLINE F64 select(Mask64 mask, F64 a, F64 b) { return _mm512_mask_blend_pd(mask, b, a); }

// Integers.

LAY_INLINE I32 min(I32 a, I32 b) { return I32(_mm512_min_epi32(I64(a), I64(b))); }
LAY_INLINE I32 max(I32 a, I32 b) { return I32(_mm512_max_epi32(I64(a), I64(b))); }
LAY_INLINE I32 abs(I32 x) { return I32(_mm512_abs_epi32(I64(x))); }
LAY_INLINE Mask32 equal(I32 a, I32 b) { return _mm512_cmpeq_epi32_mask(I64(a), I64(b)); }
LAY_INLINE Mask32 not_equal(I32 a, I32 b) { return _mm512_cmpneq_epi32_mask(I64(a), I64(b)); }
LAY_INLINE Mask32 less(I32 a, I32 b) { return _mm512_cmplt_epi32_mask(I64(a), I64(b)); }
LAY_INLINE Mask32 less_equal(I32 a, I32 b) { return _mm512_cmple_epi32_mask(I64(a), I64(b)); }
LAY_INLINE I32 select(Mask32 mask, I32 a, I32 b) { return I32(_mm512_mask_blend_epi32(mask, I64(b), I64(a))); }

LAY_INLINE U32 min(U32 a, U32 b) { return U32(_mm512_min_epu32(I64(a), I64(b))); }
LAY_INLINE U32 max(U32 a, U32 b) { return U32(_mm512_max_epu32(I64(a), I64(b))); }
LAY_INLINE Mask32 equal(U32 a, U32 b) { return _mm512_cmpeq_epu32_mask(I64(a), I64(b)); }
LAY_INLINE Mask32 not_equal(U32 a, U32 b) { return _mm512_cmpneq_epu32_mask(I64(a), I64(b)); }
LAY_INLINE Mask32 less(U32 a, U32 b) { return _mm512_cmplt_epu32_mask(I64(a), I64(b)); }
LAY_INLINE Mask32 less_equal(U32 a, U32 b) { return _mm512_cmple_epu32_mask(I64(a), I64(b)); }
LAY_INLINE U32 select(Mask32 mask, U32 a, U32 b) { return U32(_mm512_mask_blend_epi32(mask, I64(b), I64(a))); }

LAY_INLINE I64 min(I64 a, I64 b) { return _mm512_min_epi64(a, b); }
LAY_INLINE I64 max(I64 a, I64 b) { return _mm512_max_epi64(a, b); }
LAY_INLINE I64 abs(I64 x) { return _mm512_abs_epi64(x); }
LAY_INLINE Mask64 equal(I64 a, I64 b) { return _mm512_cmpeq_epi64_mask(a, b); }
LAY_INLINE Mask64 not_equal(I64 a, I64 b) { return _mm512_cmpneq_epi64_mask(a, b); }
LAY_INLINE Mask64 less(I64 a, I64 b) { return _mm512_cmplt_epi64_mask(a, b); }
LAY_INLINE Mask64 less_equal(I64 a, I64 b) { return _mm512_cmple_epi64_mask(a, b); }
LAY_INLINE I64 select(Mask64 mask, I64 a, I64 b) { return _mm512_mask_blend_epi64(mask, b, a); }

LAY_INLINE U64 min(U64 a, U64 b) { return U64(_mm512_min_epu64(I64(a), I64(b))); }
LAY_INLINE U64 max(U64 a, U64 b) { return U64(_mm512_max_epu64(I64(a), I64(b))); }
LAY_INLINE Mask64 equal(U64 a, U64 b) { return _mm512_cmpeq_epu64_mask(I64(a), I64(b)); }
LAY_INLINE Mask64 not_equal(U64 a, U64 b) { return _mm512_cmpneq_epu64_mask(I64(a), I64(b)); }
LAY_INLINE Mask64 less(U64 a, U64 b) { return _mm512_cmplt_epu64_mask(I64(a), I64(b)); }
LAY_INLINE Mask64 less_equal(U64 a, U64 b) { return _mm512_cmple_epu64_mask(I64(a), I64(b)); }
LAY_INLINE U64 select(Mask64 mask, U64 a, U64 b) { return U64(_mm512_mask_blend_epi64(mask, I64(b), I64(a))); }

/// For 64-bit lanes that are both below 2^32.
template <class V>
LAY_INLINE V mul_words(V a, V b) {
    return V(_mm512_mul_epu32(I64(a), I64(b)));
}

/// Looks each half of each byte up in a table: the first AVX-512 processors have no instruction for it.
LAY_INLINE I64 popcount_bytes(U64 x) {
    const I64 counts = _mm512_broadcast_i32x4(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const I64 nibble = _mm512_set1_epi8(0x0f);
    return _mm512_add_epi8(_mm512_shuffle_epi8(counts, I64(x) & nibble),
                           _mm512_shuffle_epi8(counts, I64(x >> 4) & nibble));
}
LAY_INLINE U32 popcount(U32 x) {
    const I64 pairs = _mm512_maddubs_epi16(popcount_bytes(U64(x)), _mm512_set1_epi8(1));
    return U32(_mm512_madd_epi16(pairs, _mm512_set1_epi16(1)));
}
LAY_INLINE U64 popcount(U64 x) { return U64(_mm512_sad_epu8(popcount_bytes(x), I64{})); }

// Conversions.

LAY_INLINE I64 extend(HalfI32 x) { return _mm512_cvtepi32_epi64(__m256i(x)); }
LAY_INLINE U64 extend(HalfU32 x) { return U64(_mm512_cvtepu32_epi64(__m256i(x))); }
LAY_INLINE HalfU32 low_words(U64 x) { return HalfU32(_mm512_cvtepi64_epi32(I64(x))); }

LAY_INLINE F64 to_f64(HalfF32 x) { return _mm512_cvtps_pd(x); }
LAY_INLINE F64 to_f64(HalfI32 x) { return _mm512_cvtepi32_pd(__m256i(x)); }
LAY_INLINE F64 to_f64(HalfU32 x) { return _mm512_cvtepu32_pd(__m256i(x)); }
LAY_INLINE F64 to_f64(I64 x) { return _mm512_cvtepi64_pd(x); }
LAY_INLINE F64 to_f64(U64 x) { return _mm512_cvtepu64_pd(I64(x)); }

LAY_INLINE F32 to_f32(I32 x) { return _mm512_cvtepi32_ps(I64(x)); }
LAY_INLINE F32 to_f32(U32 x) { return _mm512_cvtepu32_ps(I64(x)); }
LAY_INLINE HalfF32 to_f32(F64 x) { return _mm512_cvtpd_ps(x); }
LAY_INLINE HalfF32 to_f32(I64 x) { return _mm512_cvtepi64_ps(x); }
LAY_INLINE HalfF32 to_f32(U64 x) { return _mm512_cvtepu64_ps(I64(x)); }

LAY_INLINE F32 from_half(Halves code) { return _mm512_cvtph_ps(__m256i(code)); }
LAY_INLINE F32 from_half(U32 code) { return _mm512_cvtph_ps(_mm512_cvtepi32_epi16(I64(code))); }
LAY_INLINE U32 to_half(F32 x) { return U32(_mm512_cvtepu16_epi32(_mm512_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT))); }

LAY_INLINE I32 to_i32(F32 x) { return I32(_mm512_cvttps_epi32(x)); }
LAY_INLINE U32 to_u32(F32 x) { return U32(_mm512_cvttps_epu32(x)); }
LAY_INLINE HalfI32 to_i32(F64 x) { return HalfI32(_mm512_cvttpd_epi32(x)); }
LAY_INLINE HalfU32 to_u32(F64 x) { return HalfU32(_mm512_cvttpd_epu32(x)); }
LAY_INLINE I64 to_i64(F64 x) { return _mm512_cvttpd_epi64(x); }
LAY_INLINE U64 to_u64(F64 x) { return U64(_mm512_cvttpd_epu64(x)); }
LAY_INLINE I64 to_i64(HalfF32 x) { return _mm512_cvttps_epi64(x); }
LAY_INLINE U64 to_u64(HalfF32 x) { return U64(_mm512_cvttps_epu64(x)); }

// Memory.

template <class Memory>
inline constexpr bool has_masks = true;

template <class V>
LAY_INLINE V load(void* pointer) {
    if constexpr (std::is_same_v<V, F32>) {
        return _mm512_loadu_ps(pointer);
    } else if constexpr (std::is_same_v<V, F64>) {
        return _mm512_loadu_pd(pointer);
    } else {
        return V(_mm512_loadu_si512(pointer));
    }
}

template <class V>
LAY_INLINE void store(void* pointer, V value) {
    if constexpr (std::is_same_v<V, F32>) {
        _mm512_storeu_ps(pointer, value);
    } else if constexpr (std::is_same_v<V, F64>) {
        _mm512_storeu_pd(pointer, value);
    } else {
        _mm512_storeu_si512(pointer, I64(value));
    }
}

template <class Memory>
LAY_INLINE I64 extend_narrow(__m128i bytes) {
    return std::is_signed_v<Memory> ? _mm512_cvtepi8_epi32(bytes) : _mm512_cvtepu8_epi32(bytes);
}

template <class Memory>
LAY_INLINE I64 extend_narrow(__m256i words) {
    return std::is_signed_v<Memory> ? _mm512_cvtepi16_epi32(words) : _mm512_cvtepu16_epi32(words);
}

/// Stores an aligned register past the cache. Other threads may not see it until after a fence.
template <class V>
LAY_INLINE void stream(void* pointer, V value) {
    _mm512_stream_si512(static_cast<__m512i*>(pointer), I64(value));
}
LAY_INLINE void fence() { _mm_sfence(); }

template <class Memory>
LAY_INLINE I64 load_extended(void* pointer) {
    if constexpr (sizeof(Memory) == 1) {
        return extend_narrow<Memory>(_mm_loadu_si128(static_cast<const __m128i_u*>(pointer)));
    } else {
        return extend_narrow<Memory>(_mm256_loadu_si256(static_cast<const __m256i_u*>(pointer)));
    }
}

template <class Memory>
LAY_INLINE void store_cut(void* pointer, U32 value) {
    if constexpr (sizeof(Memory) == 1) {
        _mm_storeu_si128(static_cast<__m128i_u*>(pointer), _mm512_cvtepi32_epi8(I64(value)));
    } else {
        _mm256_storeu_si256(static_cast<__m256i_u*>(pointer), _mm512_cvtepi32_epi16(I64(value)));
    }
}

template <class V, class Memory, class Mask>
LAY_INLINE V load_masked(void* pointer, Mask mask) {
    if constexpr (sizeof(Memory) == 1) {
        return V(extend_narrow<Memory>(_mm_maskz_loadu_epi8(mask, pointer)));
    } else if constexpr (sizeof(Memory) == 2) {
        return V(extend_narrow<Memory>(_mm256_maskz_loadu_epi16(mask, pointer)));
    } else if constexpr (sizeof(Memory) == 4) {
        return V(_mm512_maskz_loadu_ps(mask, pointer));
    } else {
        return V(_mm512_maskz_loadu_pd(mask, pointer));
    }
}

template <class Memory, class V, class Mask>
LAY_INLINE void store_masked(void* pointer, V value, Mask mask) {
    if constexpr (sizeof(Memory) == 1) {
        _mm_mask_storeu_epi8(pointer, mask, _mm512_cvtepi32_epi8(I64(value)));
    } else if constexpr (sizeof(Memory) == 2) {
        _mm256_mask_storeu_epi16(pointer, mask, _mm512_cvtepi32_epi16(I64(value)));
    } else if constexpr (sizeof(Memory) == 4) {
        _mm512_mask_storeu_ps(pointer, mask, F32(value));
    } else {
        _mm512_mask_storeu_pd(pointer, mask, F64(value));
    }
}

template <class V, class Offsets, class Mask>
LAY_INLINE V gather_masked(void* pointer, Offsets offsets, Mask mask) {
    if constexpr (std::is_same_v<V, U64>) {
        return V(_mm512_mask_i64gather_epi64(I64{}, mask, offsets, pointer, 1));
    } else if constexpr (std::is_same_v<V, U32>) {
        return V(_mm512_mask_i32gather_epi32(I64{}, mask, I64(offsets), pointer, 1));
    } else {
        return V(_mm512_mask_i64gather_epi32(__m256i{}, mask, offsets, pointer, 1));
    }
}

LAY_INLINE void scatter_masked(void* pointer, I64 offsets, U64 value, Mask64 mask) {
    _mm512_mask_i64scatter_epi64(pointer, mask, offsets, I64(value), 1);
}
LAY_INLINE void scatter_masked(void* pointer, I64 offsets, HalfU32 value, Mask64 mask) {
    _mm512_mask_i64scatter_epi32(pointer, mask, offsets, __m256i(value), 1);
}

#include "lay/simd/vector_arithmetic.inc"
#include "lay/simd/vector_memory.inc"

}  // namespace lay::simd::avx512
LAY_END_TARGET

#endif
