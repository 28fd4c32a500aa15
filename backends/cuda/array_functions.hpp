#pragma once

#include <string>
#include <string_view>

#include "ir/module.hpp"

namespace layc::cuda {

/// Of a function that add_array_functions makes: `create`, or if the layouts differ `upload` or `download`.
std::string array_function_name(const ir::Module& module, std::string_view verb, std::size_t array_type);

/// Those functions count as kernels while they are compiled, so that they run on the device. This ends that.
void forget_array_kernels(ir::Module& module);

}  // namespace layc::cuda
