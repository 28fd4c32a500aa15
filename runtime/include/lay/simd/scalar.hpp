// Lay's operations on single values, for any processor: integers wrap, floats round once per operation, and memory
// has no alignment and no type. As in memory IR, a divisor is never 0 or -1, a shift count is below the width, and a
// float that becomes an integer fits it.
#ifndef LAY_SIMD_SCALAR_HPP
#define LAY_SIMD_SCALAR_HPP

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "lay/simd/target.hpp"

#if defined(__SSE2_MATH__)
#include <emmintrin.h>
#endif

namespace lay::simd::scalar {

// These are the types of C++'s own literals on every platform, which std::int64_t is not.
using I8 = signed char;
using I16 = short;
using I32 = int;
using I64 = long long;
using U8 = unsigned char;
using U16 = unsigned short;
using U32 = unsigned;
using U64 = unsigned long long;

/// Keeps the C++ compiler from replacing one offset for many rows by a moving pointer for each.
LAY_INLINE I64 opaque(I64 x) {
    __asm__("" : "+r"(x));
    return x;
}

/// Hides where a value came from, so that the C++ compiler cannot fuse its rounding away.
template <class Float>
LAY_INLINE Float rounded(Float x) {
#if defined(__SSE2_MATH__)
    __asm__("" : "+x"(x));
#elif defined(__aarch64__)
    __asm__("" : "+w"(x));
#else
    __asm__("" : "+m"(x));
#endif
    return x;
}

// Integers.

/// Unsigned, and too wide to be promoted to int.
template <class T>
using Wrapping = std::conditional_t<sizeof(T) == 8, U64, U32>;

// clang-format off
template <class T> LAY_INLINE T add(T a, T b) { return T(Wrapping<T>(a) + Wrapping<T>(b)); }
template <class T> LAY_INLINE T sub(T a, T b) { return T(Wrapping<T>(a) - Wrapping<T>(b)); }
template <class T> LAY_INLINE T mul(T a, T b) { return T(Wrapping<T>(a) * Wrapping<T>(b)); }
template <class T> LAY_INLINE T div(T a, T b) { return T(a / b); }
template <class T> LAY_INLINE T rem(T a, T b) { return T(a % b); }
template <class T> LAY_INLINE T neg(T x) { return T(0 - Wrapping<T>(x)); }
template <class T> LAY_INLINE T abs(T x) { return x > 0 || std::is_unsigned_v<T> ? x : neg(x); }
template <class T> LAY_INLINE T bit_and(T a, T b) { return T(a & b); }
template <class T> LAY_INLINE T bit_or(T a, T b) { return T(a | b); }
template <class T> LAY_INLINE T bit_xor(T a, T b) { return T(a ^ b); }
template <class T> LAY_INLINE T bit_not(T x) { return T(~x); }
template <class T> LAY_INLINE T shl(T x, T count) { return T(Wrapping<T>(x) << count); }
template <class T> LAY_INLINE T shr(T x, T count) { return T(x >> count); }
template <class T> LAY_INLINE T popcount(T x) { return T(__builtin_popcountll(std::make_unsigned_t<T>(x))); }
// clang-format on
LAY_INLINE U64 trailing_zeros(U64 x) { return U64(__builtin_ctzll(x)); }

// Floats. Sums are hidden as well as products, because GCC turns x + x into a product.

LAY_INLINE float add(float a, float b) { return rounded(a + b); }
LAY_INLINE float sub(float a, float b) { return rounded(a - b); }
LAY_INLINE float mul(float a, float b) { return rounded(a * b); }
LAY_INLINE float div(float a, float b) { return rounded(a / b); }
LAY_INLINE float neg(float x) { return -x; }
LAY_INLINE float abs(float x) { return __builtin_fabsf(x); }
LAY_INLINE float floor(float x) { return __builtin_floorf(x); }
LAY_INLINE float ceil(float x) { return __builtin_ceilf(x); }
LAY_INLINE float round(float x) { return __builtin_rintf(x); }
LAY_INLINE float trunc(float x) { return __builtin_truncf(x); }
LAY_INLINE float fma(float a, float b, float c) { return rounded(__builtin_fmaf(a, b, c)); }
LAY_INLINE float copysign(float a, float b) { return __builtin_copysignf(a, b); }

LAY_INLINE double add(double a, double b) { return rounded(a + b); }
LAY_INLINE double sub(double a, double b) { return rounded(a - b); }
LAY_INLINE double mul(double a, double b) { return rounded(a * b); }
LAY_INLINE double div(double a, double b) { return rounded(a / b); }
LAY_INLINE double neg(double x) { return -x; }
LAY_INLINE double abs(double x) { return __builtin_fabs(x); }
LAY_INLINE double floor(double x) { return __builtin_floor(x); }
LAY_INLINE double ceil(double x) { return __builtin_ceil(x); }
LAY_INLINE double round(double x) { return __builtin_rint(x); }
LAY_INLINE double trunc(double x) { return __builtin_trunc(x); }
LAY_INLINE double fma(double a, double b, double c) { return rounded(__builtin_fma(a, b, c)); }
LAY_INLINE double copysign(double a, double b) { return __builtin_copysign(a, b); }

// The built-in function would bring a call that sets errno into the loop.
#if defined(__SSE2_MATH__)
LAY_INLINE float sqrt(float x) { return _mm_cvtss_f32(_mm_sqrt_ss(_mm_set_ss(x))); }
LAY_INLINE double sqrt(double x) { return _mm_cvtsd_f64(_mm_sqrt_sd(_mm_set_sd(x), _mm_set_sd(x))); }
#elif defined(__aarch64__)
LAY_INLINE float sqrt(float x) {
    __asm__("fsqrt %s0, %s0" : "+w"(x));
    return x;
}
LAY_INLINE double sqrt(double x) {
    __asm__("fsqrt %d0, %d0" : "+w"(x));
    return x;
}
#else
LAY_INLINE float sqrt(float x) { return __builtin_sqrtf(x); }
LAY_INLINE double sqrt(double x) { return __builtin_sqrt(x); }
#endif

// Any type.

// clang-format off
template <class T> LAY_INLINE T min(T a, T b) { return b < a ? b : a; }
template <class T> LAY_INLINE T max(T a, T b) { return a < b ? b : a; }
template <class T> LAY_INLINE bool equal(T a, T b) { return a == b; }
template <class T> LAY_INLINE bool not_equal(T a, T b) { return a != b; }
template <class T> LAY_INLINE bool less(T a, T b) { return a < b; }
template <class T> LAY_INLINE bool less_equal(T a, T b) { return a <= b; }
template <class To, class From> LAY_INLINE constexpr To bitcast(From x) { return __builtin_bit_cast(To, x); }
template <class To, class From> LAY_INLINE To convert(From x) { return static_cast<To>(x); }
// clang-format on

/// GCC's vectorizer can drop a rounding to float that is widened again.
template <>
LAY_INLINE float convert<float, double>(double x) {
    return rounded(static_cast<float>(x));
}

// Memory.

/// By way of an integer, since the result may lie outside any object.
LAY_INLINE void* offset(void* pointer, I64 bytes) {
    return reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(pointer) + static_cast<std::uintptr_t>(bytes));
}

template <class T>
LAY_INLINE T read(void* pointer) {
    T value;
    __builtin_memcpy(&value, pointer, sizeof value);
    return value;
}

template <>
LAY_INLINE bool read<bool>(void* pointer) {
    return read<U8>(pointer) != 0;
}

template <class T>
LAY_INLINE void write(void* pointer, T value) {
    __builtin_memcpy(pointer, &value, sizeof value);
}

// Accessors stay inside their arrays and read only descriptors. Saying so lets the C++ compiler hoist them out of the
// host's loops, and vectorize those.

LAY_INLINE void* offset_inside(void* pointer, I64 bytes) { return static_cast<std::byte*>(pointer) + bytes; }
LAY_INLINE I64 read_size(void* pointer) { return *static_cast<const std::int64_t*>(pointer); }
LAY_INLINE void* read_pointer(void* pointer) { return *static_cast<void* const*>(pointer); }

}  // namespace lay::simd::scalar

#endif
