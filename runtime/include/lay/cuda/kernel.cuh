// All that generated device code includes. Under a compiler that is not CUDA's, it runs on a lay::cuda::Emulator.
#ifndef LAY_CUDA_KERNEL_CUH
#define LAY_CUDA_KERNEL_CUH

#include "lay/cuda/arithmetic.cuh"
#include "lay/cuda/atomics.cuh"
#include "lay/cuda/block.cuh"
#include "lay/cuda/memory.cuh"

namespace lay::cuda::scalar {

/// Of all the threads that fail, the first reports.
LAY_DEVICE void fail(void* context, void* format, U64 a, U64 b, U64 c) {
    Failure* const failure = pointer_to<Failure>(context);
    if (atomicCAS(&failure->format, 0ULL, reinterpret_cast<U64>(format)) != 0) return;
    failure->values[0] = a;
    failure->values[1] = b;
    failure->values[2] = c;
}

/// Sure to tell only of earlier kernels.
LAY_DEVICE bool has_failed(void* context) { return load_cached(&pointer_to<Failure>(context)->format) != 0; }

/// The same answer for all threads of a block, where they are going to rely on each other.
LAY_DEVICE bool has_failed_for_block(void* context) {
    if (threadIdx.x == 0) write<1>(word_of_warp(0), has_failed(context));
    barrier();
    const bool failed = read<bool>(word_of_warp(0));
    barrier();
    return failed;
}

}  // namespace lay::cuda::scalar

#endif
