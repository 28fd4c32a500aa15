// Stands in for libcuda.so.1 with the prototypes of <cuda.h>, for a GPU that is the emulator. It takes any cubin, and
// runs in its place the kernels that it is linked with.
#include <cuda.h>

#include <lay/cuda/emulator.hpp>

#include <cstdlib>
#include <cstring>

extern "C" void* lay_find_function(const char* name);

namespace {

lay::cuda::Emulator& gpu() {
    static lay::cuda::Emulator& emulator = *new lay::cuda::Emulator;
    return emulator;
}

void* pointer_of(CUdeviceptr address) { return reinterpret_cast<void*>(address); }
CUresult valid_if(bool holds) { return holds ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE; }

/// The call that FAILING_CALL names goes wrong.
CUresult unless_failing(const char* call, CUresult error) {
    const char* const failing = std::getenv("FAILING_CALL");
    return failing != nullptr && std::strcmp(failing, call) == 0 ? error : CUDA_SUCCESS;
}

}  // namespace

CUresult cuGetErrorString(CUresult error, const char** text) {
    *text = error == CUDA_ERROR_NO_DEVICE ? "no device" : "a fault";
    return CUDA_SUCCESS;
}

/// NVRTC asks the driver for its cache.
CUresult cuGetExportTable(const void**, const CUuuid*) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuInit(unsigned) { return unless_failing("cuInit", CUDA_ERROR_NO_DEVICE); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return *device = ordinal, CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRetain(CUcontext*, CUdevice) { return CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRelease(CUdevice) { return CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext) { return CUDA_SUCCESS; }
CUresult cuDeviceGetDefaultMemPool(CUmemoryPool*, CUdevice) { return CUDA_SUCCESS; }
CUresult cuStreamSynchronize(CUstream) { return CUDA_SUCCESS; }

CUresult cuMemPoolSetAttribute(CUmemoryPool, CUmemPool_attribute attribute, void*) {
    return valid_if(attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD);
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
    switch (attribute) {
        case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return *value = 9, CUDA_SUCCESS;
        case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return *value = 0, CUDA_SUCCESS;
        case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return *value = 2, CUDA_SUCCESS;
        default: return CUDA_ERROR_INVALID_VALUE;
    }
}

CUresult cuModuleLoadData(CUmodule*, const void* image) { return valid_if(std::memcmp(image, "\177ELF", 4) == 0); }

CUresult cuModuleGetFunction(CUfunction* function, CUmodule, const char* name) {
    *function = static_cast<CUfunction>(lay_find_function(name));
    return valid_if(*function != nullptr);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction, int, size_t) {
    return *blocks = 1, CUDA_SUCCESS;
}

CUresult cuMemAllocAsync(CUdeviceptr* address, size_t bytes, CUstream) {
    const CUresult result = unless_failing("cuMemAllocAsync", CUDA_ERROR_OUT_OF_MEMORY);
    if (result == CUDA_SUCCESS) *address = reinterpret_cast<CUdeviceptr>(gpu().allocate(bytes));
    return result;
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream) { return gpu().deallocate(pointer_of(address)), CUDA_SUCCESS; }

/// The emulator's memory starts as zeros.
CUresult cuMemsetD8Async(CUdeviceptr, unsigned char value, size_t, CUstream) { return valid_if(value == 0); }

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream) {
    return gpu().copy(pointer_of(to), pointer_of(from), bytes), CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned blocks_y, unsigned blocks_z, unsigned threads,
                        unsigned threads_y, unsigned threads_z, unsigned shared_bytes, CUstream, void** arguments,
                        void** extra) {
    if (blocks_y * blocks_z * threads_y * threads_z != 1 || extra != nullptr) return CUDA_ERROR_INVALID_VALUE;
    gpu().start({function, arguments, blocks, threads, shared_bytes});
    return unless_failing("cuLaunchKernel", CUDA_ERROR_LAUNCH_FAILED);
}
