// How a generated header for CUDA finds its device and runs kernels on it. Under a compiler that is not CUDA's, that
// device is an Emulator.
#ifndef LAY_CUDA_CALL_HPP
#define LAY_CUDA_CALL_HPP

#include "lay/cuda/device.hpp"
#include "lay/error.hpp"

#ifdef __CUDACC__
#include "lay/cuda/stream.cuh"
#else
#include "lay/cuda/emulator.hpp"
using cudaStream_t = struct CUstream_st*;
#endif

namespace lay::cuda {

/// Unless null, it does this thread's work in place of the current GPU, whatever the stream.
inline thread_local Device* chosen_device = nullptr;

inline Device& device_for([[maybe_unused]] cudaStream_t stream) {
    if (chosen_device != nullptr) return *chosen_device;
#ifdef __CUDACC__
    return Stream::of(stream);
#else
    static Emulator& emulator = *new Emulator;
    return emulator;
#endif
}

/// Waits for all that this thread has queued on the stream, and throws the first run error in it.
inline void wait(cudaStream_t stream = nullptr) {
    Message error;
    if (!device_for(stream).finish(error)) throw Error{error};
}

/// It may return with work still queued.
inline void queue_call(EntryFunction function, void** arguments, cudaStream_t stream) {
    Device& device = device_for(stream);
    const Device::InCall in_call(device);
    Context context;
    context.device = &device;
    if (function(&context, arguments)) return;
    // What was queued before may have failed first.
    device.finish(context.error);
    throw Error{context.error};
}

/// Of one array. If it fails, the device skips the rest of the call.
inline void queue_check(EntryFunction function, void* array, cudaStream_t stream) {
    queue_call(function, &array, stream);
}

inline void call(EntryFunction function, void** arguments) {
    queue_call(function, arguments, nullptr);
    wait();
}

}  // namespace lay::cuda

#endif
