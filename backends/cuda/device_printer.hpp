// The Device functions of a module compiled for ir::Target::Cuda, as CUDA C++. nvcc, NVRTC and the emulation all take
// the same text. The module's other functions are scalar memory IR, which any back end for the CPU can run.
#pragma once

#include <string>

#include "ir/module.hpp"

namespace layc::cuda {

enum class Linkage {
    /// For a header, inside any namespace.
    Internal,
    /// `extern "C"`, to be found by name.
    Exported,
};

/// A kernel for each Device function, under its own name. They need <lay/cuda/kernel.cuh>.
std::string print_kernels(const ir::Module& module, Linkage linkage);

/// A whole file of exported kernels. Under emulation it also defines
/// `extern "C" void* lay_find_function(const char* name)`, which gives LAY_KERNEL_ADDRESS of one, or null.
std::string print_device_source(const ir::Module& module);

}  // namespace layc::cuda
