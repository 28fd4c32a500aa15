#pragma once

#include <string>

#include "backends/cpp/host/plain_types.hpp"
#include "ir/counters.hpp"

namespace layc::cpp {

/// On a GPU, arrays are those of <lay/cuda/arrays.hpp>. A call on a stream does not wait.
enum class Call { OnCpu, OnGpu, OnStream };

/// Of the function that checks, on a GPU, the limits in what an unnamed array parameter is given. It need not exist.
std::string limits_function_name(const ir::Module& module, const ir::Kernel& kernel,
                                 const ir::Kernel::Parameter& parameter);

/// The function that host code calls, which hands its arguments to the kernel's compiled function in `detail`.
/// Only an instrumented module has counters, for each of its kernels.
std::string print_kernel(const ir::Module& module, const ir::Kernel& kernel, const HostNames& names,
                         const PlainTypes& types, Call call, const std::vector<ir::Counters>& counters);

/// The same for a distributed module. Named arrays are split over the ranks, and unnamed ones are the same on all.
std::string print_kernel_on_ranks(const ir::Module& module, const ir::Kernel& kernel, const HostNames& names,
                                  const PlainTypes& types, Call call);
/// Whether that function takes one first, having no distributed array that would tell it.
bool takes_communicator(const ir::Module& module, const ir::Kernel& kernel);

}  // namespace layc::cpp
