// A stream of the CUDA runtime as a Device.
#ifndef LAY_CUDA_STREAM_CUH
#define LAY_CUDA_STREAM_CUH

#include <cuda_runtime.h>

#include <cstdint>
#include <map>
#include <utility>

#include "lay/cuda/device.hpp"

namespace lay::cuda {

class Stream final : public Device {
public:
    /// This host thread's, on its current GPU. It is never destroyed, since its arrays may outlive the thread.
    static Stream& of(cudaStream_t stream) {
        static thread_local std::map<std::pair<int, cudaStream_t>, Stream*> streams;
        int gpu = 0;
        const cudaError_t found = cudaGetDevice(&gpu);
        Stream*& known = streams[{gpu, stream}];
        if (known == nullptr) known = new Stream(gpu, stream);
        known->succeeded("cudaGetDevice", found);
        return *known;
    }

    /// Memory that comes and goes during a call does so in the stream's order, and nothing waits for it.
    void* allocate(std::size_t bytes) override {
        void* memory = nullptr;
        const cudaError_t result =
            is_in_call() ? cudaMallocFromPoolAsync(&memory, bytes, pool(), stream_) : cudaMalloc(&memory, bytes);
        if (result == cudaErrorMemoryAllocation) return cudaGetLastError(), nullptr;
        if (!succeeded("cudaMalloc", result)) return nullptr;
        succeeded("cudaMemsetAsync", cudaMemsetAsync(memory, 0, bytes, stream_));
        return memory;
    }

    void deallocate(void* memory) override {
        if (is_in_call()) return void(succeeded("cudaFreeAsync", cudaFreeAsync(memory, stream_)));
        // Any stream may still be using it. A fault lasts, and so the next call reports it; a destructor cannot.
        if (cudaDeviceSynchronize() == cudaSuccess) cudaFree(memory);
    }

    void copy(void* to, const void* from, std::size_t bytes) override {
        succeeded("cudaMemcpyAsync", cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_));
    }

    void wait() override { succeeded("cudaStreamSynchronize", cudaStreamSynchronize(stream_)); }

private:
    Stream(int gpu, cudaStream_t stream) : gpu_(gpu), stream_(stream) {}

    void start(const Launch& launch) override {
        succeeded("cudaLaunchKernel", cudaLaunchKernel(launch.function, dim3(launch.blocks), dim3(launch.threads),
                                                       launch.arguments, launch.shared_bytes, stream_));
    }

    std::int64_t resident_blocks(const Launch& launch) override {
        int blocks = 0;
        int multiprocessors = 0;
        succeeded("cudaOccupancyMaxActiveBlocksPerMultiprocessor",
                  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, launch.function,
                                                                static_cast<int>(launch.threads), launch.shared_bytes));
        succeeded("cudaDeviceGetAttribute",
                  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, gpu_));
        return std::int64_t{blocks} * multiprocessors;
    }

    /// The default pool would hand a kernel's temporaries back to the system at every wait.
    cudaMemPool_t pool() {
        static thread_local std::map<int, cudaMemPool_t> pools;
        cudaMemPool_t& pool = pools[gpu_];
        if (pool != nullptr) return pool;
        cudaMemPoolProps properties{};
        properties.allocType = cudaMemAllocationTypePinned;
        properties.location = {cudaMemLocationTypeDevice, gpu_};
        std::uint64_t kept_bytes = ~std::uint64_t{0};
        if (succeeded("cudaMemPoolCreate", cudaMemPoolCreate(&pool, &properties))) {
            succeeded("cudaMemPoolSetAttribute",
                      cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes));
        }
        return pool;
    }

    bool succeeded(const char* call, cudaError_t result) {
        if (result != cudaSuccess) note_fault(call, cudaGetErrorString(result));
        return result == cudaSuccess;
    }

    int gpu_;
    cudaStream_t stream_;
};

}  // namespace lay::cuda

#endif
