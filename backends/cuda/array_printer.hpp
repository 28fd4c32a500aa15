#pragma once

#include "backends/cpp/host/container_printer.hpp"

namespace layc::cuda {

/// For a named array type: the nodes of <lay/cuda/view.cuh> and the traits of <lay/cuda/arrays.hpp>.
cpp::ContainerText print_array(const ir::Module& module, std::size_t array_type, const cpp::HostNames& names,
                               const cpp::PlainTypes& types);

}  // namespace layc::cuda
