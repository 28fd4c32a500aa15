// Runs a module compiled for ir::Target::Cuda in this process: the host's part just in time, the rest on a device.
#pragma once

#include <memory>
#include <string>

#include "backends/executable.hpp"
#include "ir/module.hpp"

namespace layc::driver {

// A call of a kernel moves its arrays to the device and leaves them there, so they must be released before the
// executable is.

std::unique_ptr<Executable> load_on_gpu(const ir::Module& module);
/// The device code is built with the compiler that $CXX names.
std::unique_ptr<Executable> load_on_emulator(const ir::Module& module);

/// From NVRTC, for sm_90 if the architecture is 90.
std::string ptx_of(const ir::Module& module, int architecture);

}  // namespace layc::driver
