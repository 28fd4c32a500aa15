// Lay's operations on one thread of a GPU, with the names and the meaning that <lay/simd/scalar.hpp> gives them.
#ifndef LAY_CUDA_ARITHMETIC_CUH
#define LAY_CUDA_ARITHMETIC_CUH

#include "lay/cuda/platform.cuh"

namespace lay::cuda::scalar {

using U8 = unsigned char;
using U16 = unsigned short;
using U32 = unsigned;
using U64 = unsigned long long;
using I8 = signed char;
using I16 = short;
using I32 = int;
using I64 = long long;

// clang-format off
template <unsigned Bytes> struct UnsignedOf { using Type = U64; };
template <> struct UnsignedOf<1> { using Type = U8; };
template <> struct UnsignedOf<2> { using Type = U16; };
template <> struct UnsignedOf<4> { using Type = U32; };
template <class T> using Bits = typename UnsignedOf<sizeof(T)>::Type;
/// What holds a T in a register. Arithmetic in it wraps.
template <class T> using Word = typename UnsignedOf<sizeof(T) == 8 ? 8 : 4>::Type;

template <class To, class From> LAY_DEVICE constexpr To bitcast(From value) { return __builtin_bit_cast(To, value); }
template <class To, class From> LAY_DEVICE To convert(From value) { return static_cast<To>(value); }
template <> LAY_DEVICE float convert<float, double>(double value) { return __double2float_rn(value); }
template <class T> LAY_DEVICE Word<T> word_of(T value) { return bitcast<Bits<T>>(value); }
template <class T> LAY_DEVICE T from_word(Word<T> word) { return bitcast<T>(static_cast<Bits<T>>(word)); }

template <class T> LAY_DEVICE T add(T left, T right) { return T(word_of(left) + word_of(right)); }
template <class T> LAY_DEVICE T sub(T left, T right) { return T(word_of(left) - word_of(right)); }
template <class T> LAY_DEVICE T mul(T left, T right) { return T(word_of(left) * word_of(right)); }
template <class T> LAY_DEVICE T shl(T value, T count) { return T(word_of(value) << count); }
template <class T> LAY_DEVICE T neg(T value) { return sub(T(0), value); }
template <class T> LAY_DEVICE T popcount(T value) { return T(__popcll(word_of(value))); }
template <class T> LAY_DEVICE T abs(T value) { return T(-1) > T(0) || value > T(0) ? value : neg(value); }
template <class T> LAY_DEVICE T shr(T value, T count) { return T(value >> count); }
template <class T> LAY_DEVICE T div(T left, T right) { return T(left / right); }
template <class T> LAY_DEVICE T rem(T left, T right) { return T(left % right); }
template <class T> LAY_DEVICE T bit_not(T value) { return T(~value); }
template <class T> LAY_DEVICE T bit_and(T left, T right) { return T(left & right); }
template <class T> LAY_DEVICE T bit_or(T left, T right) { return T(left | right); }
template <class T> LAY_DEVICE T bit_xor(T left, T right) { return T(left ^ right); }
template <class T> LAY_DEVICE T min(T left, T right) { return right < left ? right : left; }
template <class T> LAY_DEVICE T max(T left, T right) { return left < right ? right : left; }
// clang-format on
LAY_DEVICE U64 trailing_zeros(U64 value) { return U64(__ffsll(I64(value)) - 1); }
LAY_DEVICE bool equal(bool left, bool right) { return left == right; }
LAY_DEVICE bool not_equal(bool left, bool right) { return left != right; }
LAY_DEVICE bool less(bool left, bool right) { return !left && right; }
LAY_DEVICE bool less_equal(bool left, bool right) { return !left || right; }

// Arithmetic with a rounding mode in its name is never fused.

LAY_DEVICE float add(float a, float b) { return __fadd_rn(a, b); }
LAY_DEVICE float sub(float a, float b) { return __fsub_rn(a, b); }
LAY_DEVICE float mul(float a, float b) { return __fmul_rn(a, b); }
LAY_DEVICE float div(float a, float b) { return __fdiv_rn(a, b); }
LAY_DEVICE float sqrt(float x) { return __fsqrt_rn(x); }
LAY_DEVICE float fma(float a, float b, float c) { return __fmaf_rn(a, b, c); }
LAY_DEVICE float neg(float x) { return -x; }
LAY_DEVICE float abs(float x) { return ::fabsf(x); }
LAY_DEVICE float floor(float x) { return ::floorf(x); }
LAY_DEVICE float ceil(float x) { return ::ceilf(x); }
LAY_DEVICE float round(float x) { return ::rintf(x); }
LAY_DEVICE float trunc(float x) { return ::truncf(x); }
LAY_DEVICE float copysign(float a, float b) { return ::copysignf(a, b); }
LAY_DEVICE float from_half(U32 code) { return float_of_half(U16(code)); }
LAY_DEVICE U32 to_half(float x) { return half_of_float(x); }
LAY_DEVICE float rsqrt_estimate(float x) { return approximate_rsqrt(x); }

LAY_DEVICE double add(double a, double b) { return __dadd_rn(a, b); }
LAY_DEVICE double sub(double a, double b) { return __dsub_rn(a, b); }
LAY_DEVICE double mul(double a, double b) { return __dmul_rn(a, b); }
LAY_DEVICE double div(double a, double b) { return __ddiv_rn(a, b); }
LAY_DEVICE double sqrt(double x) { return __dsqrt_rn(x); }
LAY_DEVICE double fma(double a, double b, double c) { return __fma_rn(a, b, c); }
LAY_DEVICE double neg(double x) { return -x; }
LAY_DEVICE double abs(double x) { return ::fabs(x); }
LAY_DEVICE double floor(double x) { return ::floor(x); }
LAY_DEVICE double ceil(double x) { return ::ceil(x); }
LAY_DEVICE double round(double x) { return ::rint(x); }
LAY_DEVICE double trunc(double x) { return ::trunc(x); }
LAY_DEVICE double copysign(double a, double b) { return ::copysign(a, b); }

/// How a value joins what a place holds. Identity replaces it.
enum class Combine { Identity, Add, Min, Max, And, Or, Xor };

template <Combine How, class T>
LAY_DEVICE T combine(T held, T value) {
    if constexpr (How == Combine::Add) value = add(held, value);
    if constexpr (How == Combine::Min) value = min(held, value);
    if constexpr (How == Combine::Max) value = max(held, value);
    if constexpr (How == Combine::And) value = bit_and(held, value);
    if constexpr (How == Combine::Or) value = bit_or(held, value);
    if constexpr (How == Combine::Xor) value = bit_xor(held, value);
    return value;
}

}  // namespace lay::cuda::scalar

#endif
