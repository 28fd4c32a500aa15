// What the threads of a block do together. A block is a power of two of whole warps.
#ifndef LAY_CUDA_BLOCK_CUH
#define LAY_CUDA_BLOCK_CUH

#include "lay/cuda/memory.cuh"

namespace lay::cuda::scalar {

inline constexpr unsigned all_lanes = 0xffffffffU;

LAY_DEVICE void* shared() { return offset(shared_memory(), reserved_shared_bytes); }
LAY_DEVICE void barrier() { __syncthreads(); }
LAY_DEVICE void* word_of_warp(unsigned warp) { return offset(shared_memory(), 8 * I64(warp)); }

/// A tree within each warp, and then the warps in order. Every thread gets the result.
template <Combine How, class T>
LAY_DEVICE T block_reduce(T value) {
    for (unsigned distance = warp_size / 2; distance > 0; distance /= 2) {
        value = combine<How>(value, from_word<T>(__shfl_down_sync(all_lanes, word_of(value), distance)));
    }
    if (threadIdx.x % warp_size == 0) write<sizeof(T)>(word_of_warp(threadIdx.x / warp_size), value);
    barrier();
    T total = read<T>(word_of_warp(0));
    for (unsigned warp = 1; warp < blockDim.x / warp_size; ++warp)
        total = combine<How>(total, read<T>(word_of_warp(warp)));
    barrier();
    return total;
}

/// What `running` holds, plus the values of all lower threads. Then the values of all threads are added to it.
LAY_DEVICE I64 block_scan(I64 value, void* running) {
    const unsigned lane = threadIdx.x % warp_size;
    I64 up_to_here = value;
    for (unsigned distance = 1; distance < warp_size; distance *= 2) {
        const I64 lower = __shfl_up_sync(all_lanes, up_to_here, distance);
        if (lane >= distance) up_to_here = add(up_to_here, lower);
    }
    if (lane == warp_size - 1) write<8>(word_of_warp(threadIdx.x / warp_size), up_to_here);
    barrier();
    I64 total = read<I64>(running);
    I64 before = 0;
    for (unsigned warp = 0; warp < blockDim.x / warp_size; ++warp) {
        if (warp == threadIdx.x / warp_size) before = total;
        total = add(total, read<I64>(word_of_warp(warp)));
    }
    barrier();
    write<8>(running, total);
    return add(before, sub(up_to_here, value));
}

}  // namespace lay::cuda::scalar

#endif
