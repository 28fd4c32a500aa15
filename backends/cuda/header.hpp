// The CUDA header of a program: the host's types, arrays on the device, and functions that run each kernel there.
#pragma once

#include <string>

#include "backends/cpp/header.hpp"

namespace layc::cuda {

/// Adds the functions that create device arrays, convert them from and to the layouts that `host` has, and reach their
/// leaves. Call it between passes::choose_layouts and passes::compile, once `host` has its layouts too.
void add_array_functions(ir::Module& module, const ir::Module& host);

/// `host` is the same program with the layouts of a CPU, as cpp::print_shared_types takes it.
std::string print_header(ir::Module module, const ir::Module& host, const cpp::HeaderOptions& options);

}  // namespace layc::cuda
