// The Device functions of a module compiled for ir::Target::Cuda, as CUDA C++. nvcc, NVRTC and the emulation all take
// the same text. The module's other functions are scalar memory IR, which any back end for the CPU can run.
#pragma once

#include <string>

#include "ir/module.hpp"

namespace layc::cuda {

enum class Linkage {
    /// Inside any namespace, under the name that the host's part has for it: internal, but for NVRTC.
    Header,
    /// `extern "C"`, to be found by the function's own name.
    Exported,
};

/// A kernel for each Device function. They need <lay/cuda/kernel.cuh>.
std::string print_kernels(const ir::Module& module, Linkage linkage);

/// The Accessor functions, for device code. They take a lay::cuda::Descriptor.
std::string print_device_accessors(const ir::Module& module);

/// A whole file of exported kernels. Under emulation it also defines
/// `extern "C" void* lay_find_function(const char* name)`, which gives LAY_KERNEL_ADDRESS of one, or null.
std::string print_device_source(const ir::Module& module);

}  // namespace layc::cuda
