#pragma once

#include <string>

#include "backends/cpp/host/plain_types.hpp"
#include "ir/counters.hpp"

namespace layc::cpp {

/// The function that host code calls, which hands its arguments to the kernel's compiled function in `detail`.
/// Only an instrumented kernel has counters.
std::string print_kernel(const ir::Module& module, const ir::Kernel& kernel, const HostNames& names,
                         const PlainTypes& types, const ir::Counters* counters);

}  // namespace layc::cpp
