#include "backends/cuda/device_printer.hpp"

#include <fmt/format.h>

#include "backends/cpp/quoting.hpp"
#include "backends/cpp/statement_printer.hpp"
#include "backends/cpp/variable_names.hpp"
#include "backends/cuda/device_dialect.hpp"

namespace layc::cuda {
namespace {

constexpr const char* kernel_frame = R"(
{comment}
{linkage} LAY_KERNEL void {name}(void* context{parameters}) {{
    namespace scalar = ::lay::cuda::scalar;
    if (scalar::has_failed(context)) return;
{statements}}}
)";

constexpr const char* source_frame = R"(// Written by layc from "{file}" for cuda. Edit that file, not this one.
#include <lay/cuda/kernel.cuh>

#ifdef __CUDACC__
// A kernel may ignore a value, or compare what cannot differ.
#pragma nv_diag_suppress 111, 177, 186, 550
#endif
{kernels}
#ifndef __CUDACC__
extern "C" [[gnu::visibility("default")]] void* lay_find_function([[maybe_unused]] const char* name) {{
{lookups}    return nullptr;
}}
#endif
)";

std::string print_kernel(const ir::Module& module, const ir::Function& function, Linkage linkage) {
    using namespace fmt::literals;
    const DeviceDialect dialect;
    std::vector<cpp::Expression> arguments{
        {"scalar::I64{blockIdx.x}"}, {"scalar::I64{threadIdx.x}"}, {"scalar::I64{gridDim.x}"}};
    const std::unordered_set<std::string> none;
    cpp::VariableNames names(none);
    std::unordered_set<std::string> taken;
    std::string parameters;
    for (const ir::Value captured : std::span(function.body.arguments).subspan(arguments.size())) {
        const std::string name = names.fresh(function.values[index_of(captured)].name, "given");
        const std::string type = dialect.type(function.type(captured));
        parameters +=
            fmt::format(",\n        {}{} {}", type.starts_with("scalar::") ? "::lay::cuda::" : "", type, name);
        arguments.push_back({name});
        taken.insert(name);
    }
    return fmt::format(fmt::runtime(kernel_frame), "comment"_a = cpp::source_comment(module, function.location),
                       "linkage"_a = linkage == Linkage::Internal ? "static" : "extern \"C\"", "name"_a = function.name,
                       "parameters"_a = parameters,
                       "statements"_a = cpp::print_statements(module, function, dialect, arguments, taken));
}

}  // namespace

std::string print_kernels(const ir::Module& module, Linkage linkage) {
    std::string text;
    for (const ir::Function& function : module.functions) {
        if (function.kind == ir::Function::Kind::Device) text += print_kernel(module, function, linkage);
    }
    return text;
}

std::string print_device_source(const ir::Module& module) {
    using namespace fmt::literals;
    std::string lookups;
    for (const ir::Function& function : module.functions) {
        if (function.kind != ir::Function::Kind::Device) continue;
        lookups += fmt::format("    if (__builtin_strcmp(name, \"{0}\") == 0) return LAY_KERNEL_ADDRESS({0});\n",
                               function.name);
    }
    return fmt::format(fmt::runtime(source_frame), "file"_a = cpp::escaped(module.files.at(0)),
                       "kernels"_a = print_kernels(module, Linkage::Exported), "lookups"_a = lookups);
}

}  // namespace layc::cuda
