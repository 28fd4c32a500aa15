// As much of CUDA C++ as generated code uses, for an ordinary compiler. <lay/cuda/emulator.hpp> runs the result.
#ifndef LAY_CUDA_EMULATION_HPP
#define LAY_CUDA_EMULATION_HPP

#include <utility>

#include "lay/cuda/emulated_thread.hpp"
#include "lay/cuda/protocol.hpp"
#include "lay/simd/scalar.hpp"

// The whole of <cmath> would take longer to compile than most kernels.
extern "C" {
// clang-format off
float fabsf(float) noexcept, floorf(float) noexcept, ceilf(float) noexcept, rintf(float) noexcept;
float truncf(float) noexcept, copysignf(float, float) noexcept;
double fabs(double) noexcept, floor(double) noexcept, ceil(double) noexcept, rint(double) noexcept;
double trunc(double) noexcept, copysign(double, double) noexcept;
// clang-format on
}

#define __global__
#define __device__
#define __host__
#define threadIdx (::lay::cuda::emulated::current->thread)
#define blockIdx (::lay::cuda::emulated::current->block)
#define blockDim (::lay::cuda::emulated::current->threads)
#define gridDim (::lay::cuda::emulated::current->blocks)

#define LAY_DEVICE inline
#define LAY_ANYWHERE inline
#define LAY_KERNEL
#define LAY_HEADER_LINKAGE static
#define LAY_BEGIN_DEVICE_CODE LAY_BEGIN_GENERATED
#define LAY_END_DEVICE_CODE LAY_END_GENERATED
#define LAY_KERNEL_ADDRESS(kernel) reinterpret_cast<void*>(&::lay::cuda::emulated::run<&kernel>)

namespace lay::cuda {
namespace emulated {

inline thread_local Thread* current = nullptr;

template <class... Parameters, std::size_t... Positions>
void call(void (*kernel)(Parameters...), void** arguments, std::index_sequence<Positions...>) {
    kernel(simd::scalar::read<Parameters>(arguments[Positions])...);
}

template <class... Parameters>
constexpr auto positions(void (*)(Parameters...)) {
    return std::index_sequence_for<Parameters...>();
}

template <auto Function>
void run(Thread& thread, void** arguments) {
    current = &thread;
    call(Function, arguments, positions(Function));
}

/// Other threads may take their turns on this processor's thread meanwhile.
template <class T>
T exchange(T value, unsigned lane) {
    Thread* const self = current;
    const std::uint64_t result = self->exchange(static_cast<std::uint64_t>(value), lane);
    current = self;
    return static_cast<T>(result);
}

template <class T, class Update>
T update(T* place, Update updated) {
    T seen;
    __atomic_load(place, &seen, __ATOMIC_RELAXED);
    for (T wanted = updated(seen);
         !__atomic_compare_exchange(place, &seen, &wanted, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);) {
        wanted = updated(seen);
    }
    return seen;
}

inline float flushed(float x) { return __builtin_fabsf(x) < 0x1p-126F ? __builtin_copysignf(0, x) : x; }

/// As coarse as the instructions may be, so that nothing comes to rely on more.
inline float coarsened(float x) {
    return __builtin_isnormal(x) ? __builtin_bit_cast(float, __builtin_bit_cast(unsigned, x) & ~1U) : x;
}

}  // namespace emulated

template <class T>
T* pointer_to(void* address) {
    const auto bits = reinterpret_cast<std::uint64_t>(address);
    void* const place = bits >> 61 == 1 ? reinterpret_cast<void*>(bits ^ emulated::in_variable)
                                        : emulated::current->regions.find(address, sizeof(T));
    if (place == nullptr || bits % alignof(T) != 0) {
        emulated::current->fault(place == nullptr ? "an access outside device memory" : "a misaligned access");
    }
    return static_cast<T*>(place);
}

inline void* address_of(const void* variable) {
    return reinterpret_cast<void*>(reinterpret_cast<std::uint64_t>(variable) | emulated::in_variable);
}

inline void* offset_address(void* address, long long bytes) { return simd::scalar::offset(address, bytes); }
inline void* shared_memory() { return emulated::region_address(emulated::shared_region); }

// clang-format off
template <class T> T load_relaxed(const T* place) { return __atomic_load_n(place, __ATOMIC_RELAXED); }
template <class T> T load_cached(const T* place) { return load_relaxed(place); }
template <class T> void store_relaxed(T* place, T value) { __atomic_store_n(place, value, __ATOMIC_RELAXED); }
// clang-format on

inline void refuse_store(const char* /*place*/) {
    emulated::current->fault("a store through a view that does not fit");
}

inline float float_of_half(unsigned short code) { return __builtin_bit_cast(_Float16, code); }
inline unsigned short half_of_float(float x) { return __builtin_bit_cast(unsigned short, static_cast<_Float16>(x)); }

inline float approximate_rsqrt(float x) {
    return emulated::coarsened(static_cast<float>(1 / simd::scalar::sqrt(double{emulated::flushed(x)})));
}
inline float approximate_sqrt(float x) { return emulated::coarsened(simd::scalar::sqrt(x)); }
inline float approximate_div(float a, float b) { return emulated::coarsened(a / b); }

}  // namespace lay::cuda

inline void __syncthreads() {
    lay::cuda::emulated::Thread* const self = lay::cuda::emulated::current;
    self->barrier();
    lay::cuda::emulated::current = self;
}

template <class T>
T __shfl_down_sync(unsigned /*lanes*/, T value, unsigned distance) {
    const unsigned lane = threadIdx.x % lay::cuda::warp_size;
    return lay::cuda::emulated::exchange(value, lane + distance < lay::cuda::warp_size ? lane + distance : lane);
}

template <class T>
T __shfl_up_sync(unsigned /*lanes*/, T value, unsigned distance) {
    const unsigned lane = threadIdx.x % lay::cuda::warp_size;
    return lay::cuda::emulated::exchange(value, lane >= distance ? lane - distance : lane);
}

inline bool __isShared(const void* place) {
    const lay::cuda::emulated::Region& shared = lay::cuda::emulated::current->regions.shared;
    return reinterpret_cast<std::uint64_t>(place) - reinterpret_cast<std::uint64_t>(shared.start) < shared.bytes;
}

inline void __threadfence() { __sync_synchronize(); }
inline void __nanosleep(unsigned /*nanoseconds*/) {}

// clang-format off
template <class T> T atomicCAS(T* place, T seen, T wanted) { return lay::cuda::emulated::update(place, [=](T x) { return x == seen ? wanted : x; }); }
template <class T> T atomicMin(T* place, T value) { return lay::cuda::emulated::update(place, [=](T x) { return value < x ? value : x; }); }
template <class T> T atomicMax(T* place, T value) { return lay::cuda::emulated::update(place, [=](T x) { return x < value ? value : x; }); }
template <class T> T atomicAdd(T* place, T value) { return lay::cuda::emulated::update(place, [=](T x) { return x + value; }); }
template <class T> T atomicExch(T* place, T value) { return __atomic_exchange_n(place, value, __ATOMIC_RELAXED); }
template <class T> T atomicAnd(T* place, T value) { return __atomic_fetch_and(place, value, __ATOMIC_RELAXED); }
template <class T> T atomicOr(T* place, T value) { return __atomic_fetch_or(place, value, __ATOMIC_RELAXED); }
template <class T> T atomicXor(T* place, T value) { return __atomic_fetch_xor(place, value, __ATOMIC_RELAXED); }
// clang-format on

inline float atomicAdd(float* place, float value) {
    using lay::cuda::emulated::flushed;
    return lay::cuda::emulated::update(place, [=](float x) { return flushed(flushed(x) + flushed(value)); });
}

inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline float __double2float_rn(double x) { return lay::simd::scalar::convert<float>(x); }
inline float __fadd_rn(float a, float b) { return lay::simd::scalar::add(a, b); }
inline float __fsub_rn(float a, float b) { return lay::simd::scalar::sub(a, b); }
inline float __fmul_rn(float a, float b) { return lay::simd::scalar::mul(a, b); }
inline float __fdiv_rn(float a, float b) { return lay::simd::scalar::div(a, b); }
inline float __fsqrt_rn(float x) { return lay::simd::scalar::sqrt(x); }
inline float __fmaf_rn(float a, float b, float c) { return lay::simd::scalar::fma(a, b, c); }
inline double __dadd_rn(double a, double b) { return lay::simd::scalar::add(a, b); }
inline double __dsub_rn(double a, double b) { return lay::simd::scalar::sub(a, b); }
inline double __dmul_rn(double a, double b) { return lay::simd::scalar::mul(a, b); }
inline double __ddiv_rn(double a, double b) { return lay::simd::scalar::div(a, b); }
inline double __dsqrt_rn(double x) { return lay::simd::scalar::sqrt(x); }
inline double __fma_rn(double a, double b, double c) { return lay::simd::scalar::fma(a, b, c); }

#endif
