// The first GPU, through CUDA's driver API. A Launch names its kernel, in the code that was loaded.
#ifndef LAY_CUDA_DRIVER_HPP
#define LAY_CUDA_DRIVER_HPP

#include <cstdint>
#include <string>
#include <unordered_map>

#include "lay/cuda/device.hpp"
#include "lay/cuda/library.hpp"

namespace lay::cuda {

class Driver final : public Device {
public:
    /// Throws SetupError.
    Driver() {
        const int started = Call<unsigned>(cuda_, "cuInit")(0);
        if (started != 0) throw SetupError(std::string("no CUDA device can be used: ") + describe(started));
        require(Call<int*, int>(cuda_, "cuDeviceGet"), &device_, 0);
        architecture_ = 10 * attribute(compute_capability_major) + attribute(compute_capability_minor);
        multiprocessors_ = attribute(multiprocessor_count);
        Handle context = nullptr;
        require(Call<Handle*, int>(cuda_, "cuDevicePrimaryCtxRetain"), &context, device_);
        require(Call<Handle>(cuda_, "cuCtxSetCurrent"), context);
        // Otherwise each wait would hand a kernel's temporaries back to the system.
        Handle pool = nullptr;
        std::uint64_t kept_bytes = ~std::uint64_t{0};
        require(Call<Handle*, int>(cuda_, "cuDeviceGetDefaultMemPool"), &pool, device_);
        require(Call<Handle, int, void*>(cuda_, "cuMemPoolSetAttribute"), pool, release_threshold, &kept_bytes);
    }

    ~Driver() override {
        release_failure();
        wait();
        check(release_context_, device_);
    }

    /// 90 for sm_90.
    int architecture() const { return architecture_; }
    /// Throws SetupError.
    void load(const std::string& cubin) {
        kernels_.clear();
        require(Call<Handle*, const void*>(cuda_, "cuModuleLoadData"), &module_, cubin.data());
    }

    void* allocate(std::size_t bytes) override {
        void* memory = nullptr;
        const int result = allocate_(&memory, bytes, nullptr);
        if (result == out_of_memory || !succeeded(allocate_.name, result)) return nullptr;
        check(clear_, memory, static_cast<unsigned char>(0), bytes, nullptr);
        return memory;
    }

    void deallocate(void* memory) override { check(free_, memory, nullptr); }
    void copy(void* to, const void* from, std::size_t bytes) override { check(copy_, to, from, bytes, nullptr); }
    void wait() override { check(synchronize_, nullptr); }

private:
    using Handle = void*;
    template <class... Parameters>
    using Call = Library::Function<Parameters...>;

    // The values of <cuda.h>.
    static constexpr int out_of_memory = 2;
    static constexpr int multiprocessor_count = 16;
    static constexpr int compute_capability_major = 75;
    static constexpr int compute_capability_minor = 76;
    static constexpr int release_threshold = 4;

    void start(const Launch& launch) override {
        const Handle kernel = kernel_of(launch);
        if (kernel == nullptr) return;
        check(launch_, kernel, launch.blocks, 1U, 1U, launch.threads, 1U, 1U, launch.shared_bytes, nullptr,
              launch.arguments, nullptr);
    }

    std::int64_t resident_blocks(const Launch& launch) override {
        int blocks = 0;
        const Handle kernel = kernel_of(launch);
        if (kernel != nullptr)
            check(occupancy_, &blocks, kernel, static_cast<int>(launch.threads), launch.shared_bytes);
        return std::int64_t{blocks} * multiprocessors_;
    }

    Handle kernel_of(const Launch& launch) {
        Handle& kernel = kernels_[launch.function];
        if (kernel == nullptr) check(find_kernel_, &kernel, module_, static_cast<const char*>(launch.function));
        return kernel;
    }

    int attribute(int which) const {
        int value = 0;
        require(Call<int*, int, int>(cuda_, "cuDeviceGetAttribute"), &value, which, device_);
        return value;
    }

    const char* describe(int result) const {
        const char* text = nullptr;
        return error_string_(result, &text) == 0 ? text : "an unknown error";
    }

    bool succeeded(const char* call, int result) {
        if (result != 0) note_fault(call, describe(result));
        return result == 0;
    }

    template <class Function, class... Arguments>
    void check(const Function& function, Arguments... arguments) {
        succeeded(function.name, function(arguments...));
    }

    template <class Function, class... Arguments>
    void require(const Function& function, Arguments... arguments) const {
        const int result = function(arguments...);
        if (result != 0) throw SetupError(std::string("the GPU failed in ") + function.name + ": " + describe(result));
    }

    Library cuda_{"libcuda.so.1", "no NVIDIA driver is installed"};
    Call<int, const char**> error_string_{cuda_, "cuGetErrorString"};
    Call<int> release_context_{cuda_, "cuDevicePrimaryCtxRelease_v2"};
    Call<void**, std::size_t, Handle> allocate_{cuda_, "cuMemAllocAsync"};
    Call<void*, Handle> free_{cuda_, "cuMemFreeAsync"};
    Call<void*, unsigned char, std::size_t, Handle> clear_{cuda_, "cuMemsetD8Async"};
    Call<void*, const void*, std::size_t, Handle> copy_{cuda_, "cuMemcpyAsync"};
    Call<Handle> synchronize_{cuda_, "cuStreamSynchronize"};
    Call<Handle*, Handle, const char*> find_kernel_{cuda_, "cuModuleGetFunction"};
    Call<int*, Handle, int, std::size_t> occupancy_{cuda_, "cuOccupancyMaxActiveBlocksPerMultiprocessor"};
    Call<Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**, void**> launch_{
        cuda_, "cuLaunchKernel"};

    int device_ = 0;
    int architecture_ = 0;
    int multiprocessors_ = 0;
    Handle module_ = nullptr;
    /// By the address of the name.
    std::unordered_map<const void*, Handle> kernels_;
};

}  // namespace lay::cuda

#endif
