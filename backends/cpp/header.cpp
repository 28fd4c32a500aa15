#include "backends/cpp/header.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cpp/function_printer.hpp"
#include "backends/cpp/host/container_printer.hpp"
#include "backends/cpp/host/copies.hpp"
#include "backends/cpp/host/kernel_printer.hpp"
#include "backends/cpp/quoting.hpp"
#include "backends/cpp/variable_names.hpp"

namespace layc::cpp {
namespace {

constexpr const char* frame = R"(// Written by layc from "{file}" for {target}. Edit that file, not this one.
#ifndef LAY_HEADER_{guard}
#define LAY_HEADER_{guard}

#if __INCLUDE_LEVEL__ > 0 && !defined(LAY_SHOW_WARNINGS)
#pragma GCC system_header
#endif

#include <lay/host.hpp>
{includes}
{body}
#endif
)";

constexpr const char* shared_frame = R"({records}#ifndef LAY_TYPES_{guard}
#define LAY_TYPES_{guard}
namespace {name_space} {{
// Named after all that says where data lies, so that code built for another arrangement does not link.
inline namespace {version} {{

{types}}}  // namespace {version}
}}  // namespace {name_space}
#endif
)";

constexpr const char* scalar_copies_frame = R"(
#ifndef LAY_SCALAR_COPIES_{0}
#define LAY_SCALAR_COPIES_{0}
namespace {1}::inline {2}::{3} {{
namespace scalar_copies {{
{4}}}  // namespace scalar_copies
{5}}}
#endif
)";

constexpr const char* body = R"({shared}
namespace {name_space} {{
inline namespace {version} {{

namespace {detail} {{
{functions}}}  // namespace {detail}

LAY_BEGIN_GENERATED

{kernels}LAY_END_GENERATED

}}  // namespace {version}
}}  // namespace {name_space}
)";

struct Header {
    std::string text;
    /// The namespace of the compiled functions.
    std::string detail;
};

/// Everything that translation units share, and so must agree on.
std::string print_types(const ir::Module& module, const HostNames& names, const PlainTypes& types) {
    std::string text;
    for (std::size_t index = 0; index < module.records.size(); ++index) {
        const ir::Record& record = module.records[index];
        if (record.list_bound) continue;
        text += fmt::format("using {} = {};\n", names.declared(record.name),
                            types.type({.record = static_cast<int>(index)}));
    }
    for (const auto& [field] : module.constants) {
        text += fmt::format("{}inline constexpr {} {} = {};\n", doc_comment(field.doc), types.type(field.type),
                            names.declared(field.name), types.initializer(field));
    }
    ContainerText containers;
    for (std::size_t index = 0; index < module.array_types.size(); ++index) {
        if (module.array_types[index].name.empty()) continue;
        const ContainerText container = print_container(module, index, names, types);
        containers.support += container.support + '\n';
        containers.declaration += container.declaration;
    }
    return fmt::format(
        "{0}\nnamespace {1} {{\n{2}LAY_BEGIN_GENERATED\n{3}LAY_END_GENERATED\n}}  // namespace {1}\n\n{4}", text,
        names.own("detail"), print_accessors(module), containers.support, containers.declaration);
}

struct SharedTypes {
    std::string text;
    /// Their inline namespace.
    std::string version;
};

SharedTypes share_types(const ir::Module& module, const HostNames& names, const PlainTypes& types) {
    using namespace fmt::literals;
    const std::string text = print_types(module, names, types);
    // The kernels' names keep apart programs that share a namespace and all their types.
    std::string identity = text;
    for (const ir::Kernel& kernel : module.kernels) identity += kernel.name + ' ';
    const std::string version = "data_" + fingerprint(identity);
    return {fmt::format(fmt::runtime(shared_frame), "records"_a = types.definitions(),
                        "guard"_a = fingerprint(names.name_space() + '\n' + identity),
                        "name_space"_a = names.name_space(), "version"_a = version, "types"_a = text),
            version};
}

Header assemble(const ir::Module& module, const HeaderOptions& options, ExternTypes extern_types) {
    using namespace fmt::literals;
    const HostNames names(module, options.name_space);
    const PlainTypes types(module, names, extern_types);
    const auto [shared, version] = share_types(module, names, types);
    std::vector<TargetCode> variants = options.fallbacks;
    variants.insert(variants.begin(), {options.target, &module});
    std::string kernels = module.kernels.empty() ? "" : print_target_query(variants, names.own("target_in_use"));
    for (const ir::Kernel& kernel : module.kernels) {
        kernels += print_kernel(module, kernel, names, types, Call::OnCpu, options.counters);
    }
    const std::string text =
        fmt::format(fmt::runtime(body), "shared"_a = shared, "name_space"_a = names.name_space(), "version"_a = version,
                    "detail"_a = names.own("detail"),
                    "functions"_a = print_dispatch(variants) + print_copies(module, names), "kernels"_a = kernels);
    std::string includes = uses_lists(module) ? "#include <lay/list_arrays.hpp>\n" : "";
    if (!options.counters.empty()) includes += "#include <lay/profile.hpp>\n";
    return {
        fmt::format(fmt::runtime(frame), "file"_a = escaped(module.files.at(0)), "target"_a = target_names(variants),
                    "guard"_a = fingerprint(text), "includes"_a = includes + print_includes(variants), "body"_a = text),
        fmt::format("::{}::{}::{}", names.name_space(), version, names.own("detail"))};
}

}  // namespace

bool uses_lists(const ir::Module& module) {
    return std::ranges::any_of(module.records, [](const ir::Record& record) { return record.list_bound.has_value(); });
}

std::string print_header(const ir::Module& module, const HeaderOptions& options) {
    return assemble(module, options, ExternTypes::Real).text;
}

std::string print_shared_types(const ir::Module& module, const std::string& name_space) {
    const HostNames names(module, name_space);
    const auto [text, version] = share_types(module, names, PlainTypes(module, names));
    return text + fmt::format(fmt::runtime(scalar_copies_frame), fingerprint(text), names.name_space(), version,
                              names.own("detail"), print_functions(module, ir::Target::Scalar),
                              print_copies(module, names, "scalar_copies"));
}

std::string print_loadable_source(const ir::Module& module, const HeaderOptions& options) {
    auto [text, detail] = assemble(module, options, ExternTypes::Bytes);
    text +=
        "\nextern \"C\" [[gnu::visibility(\"default\")]] ::lay::EntryFunction lay_find_function(const char* name) {\n";
    for (const ir::Function& function : module.functions) {
        if (function.kind != ir::Function::Kind::Entry) continue;
        text += fmt::format("    if (::std::strcmp(name, \"{0}\") == 0) return {1}::{2};\n", function.name, detail,
                            identifier_of(function));
    }
    return text + "    return nullptr;\n}\n";
}

}  // namespace layc::cpp
