// Lay's operations on the NEON registers of 64-bit Arm.
#ifndef LAY_SIMD_NEON_HPP
#define LAY_SIMD_NEON_HPP

#include <arm_neon.h>

#include <type_traits>
#include <utility>

#include "lay/simd/scalar.hpp"

namespace lay::simd::neon {

/// Every 64-bit Arm processor has NEON.
inline bool is_supported() { return true; }

inline constexpr int register_bytes = 16;
#include "lay/simd/vector_types.inc"

// clang-format off
LAY_INLINE F32 splat(float x) { return F32(vdupq_n_f32(x)); }
LAY_INLINE F64 splat(double x) { return F64(vdupq_n_f64(x)); }
LAY_INLINE I32 splat(scalar::I32 x) { return I32(vdupq_n_s32(x)); }
LAY_INLINE U32 splat(scalar::U32 x) { return U32(vdupq_n_u32(x)); }
LAY_INLINE I64 splat(scalar::I64 x) { return I64(vdupq_n_s64(x)); }
LAY_INLINE U64 splat(scalar::U64 x) { return U64(vdupq_n_u64(x)); }

// Compilers take the types of <arm_neon.h> for other ones than ours.
LAY_INLINE float32x4_t raw(F32 x) { return float32x4_t(x); }
LAY_INLINE float64x2_t raw(F64 x) { return float64x2_t(x); }
LAY_INLINE int32x4_t raw(I32 x) { return int32x4_t(x); }
LAY_INLINE uint32x4_t raw(U32 x) { return uint32x4_t(x); }
LAY_INLINE int64x2_t raw(I64 x) { return int64x2_t(x); }
LAY_INLINE uint64x2_t raw(U64 x) { return uint64x2_t(x); }
LAY_INLINE float32x2_t raw(HalfF32 x) { return float32x2_t(x); }
LAY_INLINE int32x2_t raw(HalfI32 x) { return int32x2_t(x); }
LAY_INLINE uint32x2_t raw(HalfU32 x) { return uint32x2_t(x); }
// clang-format on

LAY_INLINE HalfF32 low_half(F32 x) { return HalfF32(vget_low_f32(raw(x))); }
LAY_INLINE HalfF32 high_half(F32 x) { return HalfF32(vget_high_f32(raw(x))); }
LAY_INLINE F32 concat(HalfF32 low, HalfF32 high) { return F32(vcombine_f32(raw(low), raw(high))); }
LAY_INLINE HalfU32 low_half(U32 x) { return HalfU32(vget_low_u32(raw(x))); }
LAY_INLINE HalfU32 high_half(U32 x) { return HalfU32(vget_high_u32(raw(x))); }
LAY_INLINE U32 concat(HalfU32 low, HalfU32 high) { return U32(vcombine_u32(raw(low), raw(high))); }

// Masks. Each lane is all ones or all zeros.

#include "lay/simd/vector_masks.inc"

LAY_INLINE scalar::U64 mask_bits(Mask32 mask) { return vaddvq_u32(raw(U32(mask) & U32{1, 2, 4, 8})); }
LAY_INLINE scalar::U64 mask_bits(Mask64 mask) { return vaddvq_u64(raw(U64(mask) & U64{1, 2})); }
LAY_INLINE bool any(Mask32 mask) { return vmaxvq_u32(raw(U32(mask))) != 0; }
LAY_INLINE bool any(Mask64 mask) { return any(Mask32(mask)); }
LAY_INLINE Mask64 low_mask(Mask32 mask) { return Mask64(vzip1q_s32(raw(mask), raw(mask))); }
LAY_INLINE Mask64 high_mask(Mask32 mask) { return Mask64(vzip2q_s32(raw(mask), raw(mask))); }
LAY_INLINE Mask32 concat_masks(Mask64 low, Mask64 high) { return Mask32(vuzp1q_s32(raw(I32(low)), raw(I32(high)))); }

template <class V, class Mask>
LAY_INLINE V select(Mask mask, V a, V b) {
    return V(vbslq_u32(raw(U32(mask)), raw(U32(a)), raw(U32(b))));
}

// The instructions for floats treat NaNs and zeros otherwise, and there are none for 64-bit integers.
// clang-format off
template <class V> LAY_INLINE V min(V a, V b) { return select(less(b, a), b, a); }
template <class V> LAY_INLINE V max(V a, V b) { return select(less(a, b), b, a); }
// clang-format on

// Floats. An fma is hidden like a product, which it becomes if it adds zero.

using scalar::rounded;

LAY_INLINE F32 add(F32 a, F32 b) { return F32(vaddq_f32(raw(a), raw(b))); }
LAY_INLINE F32 sub(F32 a, F32 b) { return F32(vsubq_f32(raw(a), raw(b))); }
LAY_INLINE F32 mul(F32 a, F32 b) { return rounded(F32(vmulq_f32(raw(a), raw(b)))); }
LAY_INLINE F32 div(F32 a, F32 b) { return rounded(F32(vdivq_f32(raw(a), raw(b)))); }
LAY_INLINE F32 sqrt(F32 x) { return F32(vsqrtq_f32(raw(x))); }
LAY_INLINE F32 floor(F32 x) { return F32(vrndmq_f32(raw(x))); }
LAY_INLINE F32 ceil(F32 x) { return F32(vrndpq_f32(raw(x))); }
LAY_INLINE F32 round(F32 x) { return F32(vrndnq_f32(raw(x))); }
LAY_INLINE F32 trunc(F32 x) { return F32(vrndq_f32(raw(x))); }
LAY_INLINE F32 fast_fma(F32 a, F32 b, F32 c) { return F32(vfmaq_f32(raw(c), raw(a), raw(b))); }
LAY_INLINE F32 fma(F32 a, F32 b, F32 c) { return rounded(fast_fma(a, b, c)); }

/// The instruction gives 8 bits, and a step of Newton's over 14. That step leaves zero and infinity as they are.
LAY_INLINE F32 rsqrt_estimate(F32 x) {
    const float32x4_t coarse = vrsqrteq_f32(raw(x));
    return F32(vmulq_f32(coarse, vrsqrtsq_f32(raw(x), vmulq_f32(coarse, coarse))));
}

LAY_INLINE F64 add(F64 a, F64 b) { return F64(vaddq_f64(raw(a), raw(b))); }
LAY_INLINE F64 sub(F64 a, F64 b) { return F64(vsubq_f64(raw(a), raw(b))); }
LAY_INLINE F64 mul(F64 a, F64 b) { return rounded(F64(vmulq_f64(raw(a), raw(b)))); }
LAY_INLINE F64 div(F64 a, F64 b) { return rounded(F64(vdivq_f64(raw(a), raw(b)))); }
LAY_INLINE F64 sqrt(F64 x) { return F64(vsqrtq_f64(raw(x))); }
LAY_INLINE F64 floor(F64 x) { return F64(vrndmq_f64(raw(x))); }
LAY_INLINE F64 ceil(F64 x) { return F64(vrndpq_f64(raw(x))); }
LAY_INLINE F64 round(F64 x) { return F64(vrndnq_f64(raw(x))); }
LAY_INLINE F64 trunc(F64 x) { return F64(vrndq_f64(raw(x))); }
LAY_INLINE F64 fast_fma(F64 a, F64 b, F64 c) { return F64(vfmaq_f64(raw(c), raw(a), raw(b))); }
LAY_INLINE F64 fma(F64 a, F64 b, F64 c) { return rounded(fast_fma(a, b, c)); }

// Integers.

LAY_INLINE I32 min(I32 a, I32 b) { return I32(vminq_s32(raw(a), raw(b))); }
LAY_INLINE I32 max(I32 a, I32 b) { return I32(vmaxq_s32(raw(a), raw(b))); }
LAY_INLINE U32 min(U32 a, U32 b) { return U32(vminq_u32(raw(a), raw(b))); }
LAY_INLINE U32 max(U32 a, U32 b) { return U32(vmaxq_u32(raw(a), raw(b))); }
// The compiler may take the result of vabsq for one that is never negative, and that of the lowest value is.
LAY_INLINE I32 abs(I32 x) { return max(x, I32(-U32(x))); }
LAY_INLINE I64 abs(I64 x) { return select(less(x, I64{}), I64(-U64(x)), x); }

LAY_INLINE U32 popcount(U32 x) { return U32(vpaddlq_u16(vpaddlq_u8(vcntq_u8(uint8x16_t(x))))); }
LAY_INLINE U64 popcount(U64 x) { return U64(vpaddlq_u32(raw(popcount(U32(x))))); }

// Conversions.

LAY_INLINE I64 extend(HalfI32 x) { return I64(vmovl_s32(raw(x))); }
LAY_INLINE U64 extend(HalfU32 x) { return U64(vmovl_u32(raw(x))); }
LAY_INLINE HalfU32 low_words(U64 x) { return HalfU32(vmovn_u64(raw(x))); }

/// For 64-bit lanes that are both below 2^32.
template <class V>
LAY_INLINE V mul_words(V a, V b) {
    return V(vmull_u32(raw(low_words(U64(a))), raw(low_words(U64(b)))));
}

LAY_INLINE F64 to_f64(HalfF32 x) { return F64(vcvt_f64_f32(raw(x))); }
LAY_INLINE F64 to_f64(I64 x) { return F64(vcvtq_f64_s64(raw(x))); }
LAY_INLINE F64 to_f64(U64 x) { return F64(vcvtq_f64_u64(raw(x))); }
LAY_INLINE F64 to_f64(HalfI32 x) { return to_f64(extend(x)); }
LAY_INLINE F64 to_f64(HalfU32 x) { return to_f64(extend(x)); }

LAY_INLINE F32 to_f32(I32 x) { return F32(vcvtq_f32_s32(raw(x))); }
LAY_INLINE F32 to_f32(U32 x) { return F32(vcvtq_f32_u32(raw(x))); }
LAY_INLINE HalfF32 to_f32(F64 x) { return rounded(HalfF32(vcvt_f32_f64(raw(x)))); }
// Lane by lane, and hidden: by way of f64 they would round twice, and Clang's vectorizer takes that way.
LAY_INLINE HalfF32 to_f32(I64 x) { return HalfF32{rounded(float(x[0])), rounded(float(x[1]))}; }
LAY_INLINE HalfF32 to_f32(U64 x) { return HalfF32{rounded(float(x[0])), rounded(float(x[1]))}; }

LAY_INLINE F32 from_half(Halves code) { return F32(vcvt_f32_f16(float16x4_t(code))); }
LAY_INLINE F32 from_half(U32 code) { return F32(vcvt_f32_f16(vreinterpret_f16_u16(vmovn_u32(raw(code))))); }
LAY_INLINE U32 to_half(F32 x) { return U32(vmovl_u16(vreinterpret_u16_f16(vcvt_f16_f32(raw(x))))); }

LAY_INLINE I32 to_i32(F32 x) { return I32(vcvtq_s32_f32(raw(x))); }
LAY_INLINE U32 to_u32(F32 x) { return U32(vcvtq_u32_f32(raw(x))); }
LAY_INLINE I64 to_i64(F64 x) { return I64(vcvtq_s64_f64(raw(x))); }
LAY_INLINE U64 to_u64(F64 x) { return U64(vcvtq_u64_f64(raw(x))); }
LAY_INLINE HalfI32 to_i32(F64 x) { return HalfI32(low_words(U64(to_i64(x)))); }
LAY_INLINE HalfU32 to_u32(F64 x) { return low_words(to_u64(x)); }
LAY_INLINE I64 to_i64(HalfF32 x) { return to_i64(to_f64(x)); }
LAY_INLINE U64 to_u64(HalfF32 x) { return to_u64(to_f64(x)); }

// Memory. There are no masked accesses, gathers or stores that bypass the cache.

template <class Memory>
inline constexpr bool has_masks = false;

template <class V>
LAY_INLINE V load(void* pointer) {
    return scalar::read<V>(pointer);
}

template <class V>
LAY_INLINE void store(void* pointer, V value) {
    scalar::write(pointer, value);
}

template <class Memory>
LAY_INLINE U32 load_extended(void* pointer) {
    if constexpr (sizeof(Memory) == 1) {
        const uint32x2_t bytes = vdup_n_u32(scalar::read<scalar::U32>(pointer));
        return std::is_signed_v<Memory> ? U32(vmovl_s16(vget_low_s16(vmovl_s8(vreinterpret_s8_u32(bytes)))))
                                        : U32(vmovl_u16(vget_low_u16(vmovl_u8(vreinterpret_u8_u32(bytes)))));
    } else {
        const HalfU32 words = load<HalfU32>(pointer);
        return std::is_signed_v<Memory> ? U32(vmovl_s16(int16x4_t(words))) : U32(vmovl_u16(uint16x4_t(words)));
    }
}

template <class Memory>
LAY_INLINE void store_cut(void* pointer, U32 value) {
    const uint16x4_t words = vmovn_u32(raw(value));
    if constexpr (sizeof(Memory) == 1) {
        scalar::write(pointer, HalfU32(vmovn_u16(vcombine_u16(words, words)))[0]);
    } else {
        store(pointer, HalfU32(words));
    }
}

#include "lay/simd/vector_arithmetic.inc"
#include "lay/simd/vector_memory.inc"

}  // namespace lay::simd::neon

#endif
