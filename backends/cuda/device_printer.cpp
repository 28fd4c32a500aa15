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
    if (scalar::{has_failed}(context)) return;
{statements}}}
)";

constexpr const char* source_frame = R"(// Written by layc from "{file}" for cuda. Edit that file, not this one.
#include <lay/cuda/kernel.cuh>

LAY_BEGIN_DEVICE_CODE
{kernels}
LAY_END_DEVICE_CODE

#ifndef __CUDACC__
extern "C" [[gnu::visibility("default")]] void* lay_find_function([[maybe_unused]] const char* name) {{
{lookups}    return nullptr;
}}
#endif
)";

constexpr const char* accessor_frame = R"(
LAY_DEVICE {result} {name}(const void* array{parameters}) {{
    namespace scalar = ::lay::cuda::scalar;
{statements}}}
)";

std::string type_in_signature(ir::Type type) {
    const std::string name = DeviceDialect().type(type);
    return name.starts_with("scalar::") ? "::lay::cuda::" + name : name;
}

std::string print_accessor(const ir::Module& module, const ir::Function& function) {
    using namespace fmt::literals;
    std::vector<cpp::Expression> arguments{DeviceDialect().address("array")};
    std::string parameters;
    for (const ir::Value argument : std::span(function.body.arguments).subspan(1)) {
        arguments.push_back({fmt::format("given{}", arguments.size())});
        parameters += fmt::format(", {} {}", type_in_signature(function.type(argument)), arguments.back().text);
    }
    const ir::Op& last = function.body.ops.back();
    const std::string result = last.operands.empty() ? "void"
                               : function.type(last.operands[0]) == ir::Scalar::Pointer
                                   ? "::std::byte*"
                                   : type_in_signature(function.type(last.operands[0]));
    return fmt::format(fmt::runtime(accessor_frame), "result"_a = result, "name"_a = function.name,
                       "parameters"_a = parameters,
                       "statements"_a = cpp::print_statements(module, function, DeviceDialect(), arguments, {}));
}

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
        parameters += fmt::format(",\n        {} {}", type_in_signature(function.type(captured)), name);
        arguments.push_back({name});
        taken.insert(name);
    }
    bool has_barrier = false;
    walk(function.body,
         [&](const ir::Op& op) { has_barrier |= op.code == ir::Opcode::Barrier || op.code == ir::Opcode::BlockScan; });
    return fmt::format(fmt::runtime(kernel_frame), "has_failed"_a = has_barrier ? "has_failed_for_block" : "has_failed",
                       "comment"_a = cpp::source_comment(module, function.location),
                       "linkage"_a = linkage == Linkage::Header ? "LAY_HEADER_LINKAGE" : "extern \"C\"",
                       "name"_a = linkage == Linkage::Header ? cpp::identifier_of(function) : function.name,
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

std::string print_device_accessors(const ir::Module& module) {
    std::string text;
    for (const ir::Function& function : module.functions) {
        if (function.kind == ir::Function::Kind::Accessor) text += print_accessor(module, function);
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
