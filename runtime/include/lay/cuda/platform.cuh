// The few things that differ between a GPU and its emulation, beyond CUDA's own built-in functions.
#pragma once

#include "lay/cuda/protocol.hpp"

#ifndef __CUDACC__
#include "lay/cuda/emulation.hpp"
#else

#define LAY_DEVICE __device__ __forceinline__
#define LAY_KERNEL __global__ __launch_bounds__(::lay::cuda::max_block_threads)
#define LAY_KERNEL_ADDRESS(kernel) reinterpret_cast<void*>(&kernel)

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
