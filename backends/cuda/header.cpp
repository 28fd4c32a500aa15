#include "backends/cuda/header.hpp"

#include <fmt/format.h>

#include "backends/cpp/function_printer.hpp"
#include "backends/cpp/host/kernel_printer.hpp"
#include "backends/cpp/quoting.hpp"
#include "backends/cuda/array_functions.hpp"
#include "backends/cuda/array_printer.hpp"
#include "backends/cuda/device_printer.hpp"

namespace layc::cuda {
namespace {

constexpr const char* header_frame = R"(// Written by layc from "{file}" for cuda. Edit that file, not this one.
#ifndef LAY_CUDA_HEADER_{version}
#define LAY_CUDA_HEADER_{version}

#include <lay/cuda/kernel.cuh>

namespace {name_space} {{
// Named after all the code, so that translation units built from other versions of it do not mix.
inline namespace code_{version} {{
namespace {detail} {{
LAY_BEGIN_DEVICE_CODE
{kernels}
LAY_END_DEVICE_CODE
}}  // namespace {detail}
}}  // namespace code_{version}
}}  // namespace {name_space}

// NVRTC takes just the kernels above.
#ifndef __CUDACC_RTC__

#if __INCLUDE_LEVEL__ > 0 && !defined(LAY_SHOW_WARNINGS)
#pragma GCC system_header
#endif

#include <lay/cuda/host.hpp>
{includes}
LAY_BEGIN_DEVICE_CODE
{host_types}
namespace {name_space} {{
inline namespace code_{version} {{
namespace {detail} {{
{support}}}  // namespace {detail}

{interface}}}  // namespace code_{version}
}}  // namespace {name_space}
LAY_END_DEVICE_CODE

#endif
#endif
)";

}  // namespace

std::string print_header(ir::Module module, const ir::Module& host, const cpp::HeaderOptions& options) {
    using namespace fmt::literals;
    forget_array_kernels(module);
    const cpp::HostNames names(module, options.name_space);
    const cpp::PlainTypes types(module, names);
    std::string support = cpp::print_functions(module, ir::Target::Scalar) + print_device_accessors(module);
    std::string interface;
    for (std::size_t index = 0; index < module.array_types.size(); ++index) {
        if (module.array_types[index].name.empty()) continue;
        const cpp::ContainerText array = print_array(module, index, names, types);
        support += array.support;
        interface += array.declaration;
    }
    for (const ir::Kernel& kernel : module.kernels) {
        for (const cpp::Call call : {cpp::Call::OnGpu, cpp::Call::OnStream}) {
            interface += cpp::print_kernel(module, kernel, names, types, call, options.counters);
        }
    }
    const std::string kernels = print_kernels(module, Linkage::Header);
    const std::string host_types = cpp::print_shared_types(host, options.name_space);
    std::string includes =
        cpp::uses_lists(module) ? "#include <lay/cuda/list.cuh>\n#include <lay/list_arrays.hpp>\n" : "";
    if (!options.counters.empty()) includes += "#include <lay/profile.hpp>\n";
    return fmt::format(fmt::runtime(header_frame), "file"_a = cpp::escaped(module.files.at(0)),
                       "version"_a = cpp::fingerprint(kernels + host_types + support + interface),
                       "name_space"_a = names.name_space() + "::" + names.own("cuda"), "detail"_a = names.own("detail"),
                       "kernels"_a = kernels, "host_types"_a = host_types, "support"_a = support,
                       "interface"_a = interface, "includes"_a = includes);
}

}  // namespace layc::cuda
