// The few things that differ between a GPU and its emulation, beyond CUDA's own built-in functions.
#ifndef LAY_CUDA_PLATFORM_CUH
#define LAY_CUDA_PLATFORM_CUH

#include "lay/cuda/protocol.hpp"

#ifndef __CUDACC__
#include "lay/cuda/emulation.hpp"
#define LAY_ROLLED
#else

#define LAY_ROLLED _Pragma("unroll 1")
#define LAY_DEVICE __device__ __forceinline__
#define LAY_ANYWHERE __host__ LAY_DEVICE
// Given launch bounds, ptxas spills for occupancy. The largest block fits with any number of registers.
#define LAY_KERNEL __global__
// A program that loads a header's kernels through the driver defines this as a pointer to the name.
#ifndef LAY_KERNEL_ADDRESS
#define LAY_KERNEL_ADDRESS(kernel) reinterpret_cast<void*>(&kernel)
#endif

#ifdef __CUDACC_RTC__
#define LAY_HEADER_LINKAGE extern "C"
#else
#define LAY_HEADER_LINKAGE static
#include <cstdio>
#endif

// A kernel may ignore a value, or compare what cannot differ.
#define LAY_BEGIN_DEVICE_CODE _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 111, 128, 177, 186, 550")
#define LAY_END_DEVICE_CODE _Pragma("nv_diagnostic pop")

namespace lay::cuda {

/// What a device address leads to.
template <class T>
LAY_DEVICE T* pointer_to(void* address) {
    return static_cast<T*>(address);
}

/// The device address of a thread's own variable or of a table.
LAY_DEVICE void* address_of(const void* variable) { return const_cast<void*>(variable); }

LAY_DEVICE void* offset_address(void* address, long long bytes) { return static_cast<char*>(address) + bytes; }

LAY_DEVICE void* shared_memory() {
    extern __shared__ __align__(16) unsigned char lay_shared_bytes[];
    return lay_shared_bytes;
}

template <class T>
LAY_DEVICE T load_relaxed(const T* place) {
    return *static_cast<const volatile T*>(place);
}

/// It may miss what other threads of this kernel write.
template <class T>
LAY_DEVICE T load_cached(const T* place) {
    return __ldca(place);
}

template <class T>
LAY_DEVICE void store_relaxed(T* place, T value) {
    *static_cast<volatile T*>(place) = value;
}

/// Stops a kernel of the user's own, which has no other way to fail.
LAY_DEVICE void refuse_store(const char* place) {
    printf("error: a value that was stored through a view does not fit '%s'\n", place);
    __trap();
}

LAY_DEVICE float float_of_half(unsigned short code) {
    float value = 0;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(code));
    return value;
}

LAY_DEVICE unsigned short half_of_float(float value) {
    unsigned short code = 0;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(code) : "f"(value));
    return code;
}

// Each is within 2 ULP for normal operands and results.

LAY_DEVICE float approximate_rsqrt(float x) {
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

LAY_DEVICE float approximate_sqrt(float x) {
    asm("sqrt.approx.f32 %0, %0;" : "+f"(x));
    return x;
}

LAY_DEVICE float approximate_div(float a, float b) {
    asm("div.full.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}

}  // namespace lay::cuda

#endif

#endif
