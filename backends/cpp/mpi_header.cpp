#include "backends/cpp/mpi_header.hpp"

#include <fmt/format.h>

#include "backends/cpp/host/kernel_printer.hpp"
#include "backends/cpp/quoting.hpp"
#include "backends/cpp/variable_names.hpp"

namespace layc::cpp {
namespace {

constexpr const char* mpi_frame = R"(
#if !defined(LAY_MPI_HEADER_{version}) && !defined(__CUDACC_RTC__)
#define LAY_MPI_HEADER_{version}

#include <lay/mpi.hpp>

namespace {outer} {{
namespace {mpi} {{
// Named after all the code, so that translation units built from other versions of it do not mix.
inline namespace code_{version} {{

namespace {detail} {{
{functions}
LAY_BEGIN_GENERATED
[[maybe_unused]] static bool {launch}(::lay::EntryFunction function, ::lay::Context& context, void** arguments) {{
{launching}}}

[[maybe_unused]] static const ::lay::mpi::detail::Kind& {kind_of}(::std::int64_t type) {{
{kinds}    ::lay::detail::fail("error: the header has no array type %i", type);
}}
LAY_END_GENERATED
}}  // namespace {detail}

LAY_BEGIN_GENERATED

{interface}LAY_END_GENERATED

}}  // namespace code_{version}
}}  // namespace {mpi}

{overloads}}}  // namespace {outer}

#endif
)";

constexpr const char* launching_on_cpu = R"(    ::lay::use_threads(context);
    return function(&context, arguments);
)";

constexpr const char* launching_on_gpu = R"(    auto& device = ::lay::cuda::device_for(nullptr);
    context.device = &device;
    const bool succeeded = function(&context, arguments);
    return device.finish(context.error) && succeeded;
)";

constexpr const char* one_kind = R"(    if (type == {}) {{
        static const auto kind = ::lay::mpi::detail::compiled_kind(
            {{{}}},
            {}, {{{}, {}, {}}}{});
        return kind;
    }}
)";

constexpr const char* distributed_type = R"(struct {Traits} {{
    using Whole = ::{outer}::{name};
    static const ::lay::mpi::detail::Kind& kind() {{ return {kind_of}({type}); }}
}};
{doc}using {name} = ::lay::mpi::Array<{Traits}>;

)";

constexpr const char* record_datatype = R"(template <>
inline ::MPI_Datatype {0}<{1}>() {{
    return ::lay::mpi::detail::datatype_of<{1}>([]([[maybe_unused]] auto& {2}, [[maybe_unused]] const auto& {3}) {{
{4}    }});
}}

)";

std::string print_kinds(const RankCode& code, const ir::Distribution& kinds, const HostNames& names) {
    const auto function = [&](const std::string& name) {
        return name.empty() ? "nullptr" : identifier_of(*code.module.find_function(name));
    };
    std::string text;
    for (const auto& [type, kind] : kinds) {
        text += fmt::format(one_kind, type, fmt::join(kind.table, ", "), names.own("lay_launch"), function(kind.fill),
                            function(kind.pack), function(kind.unpack),
                            code.is_for_gpu ? ", &::lay::cuda::device_for(nullptr)" : "");
    }
    return text;
}

std::string print_datatypes(const ir::Module& module, const HostNames& names, const PlainTypes& types) {
    std::string text = fmt::format(
        "/// Of a record that holds no list. It is committed, and lasts until MPI_Finalize.\n"
        "template <class>\n::MPI_Datatype {}() = delete;\n\n",
        names.own("datatype"));
    for (int index = 0; index < std::ssize(module.records); ++index) {
        const ir::DataType type{.record = index};
        if (module.records[index].list_bound || module.records[index].external ||
            has_lists(leaves_of(module.records, {.type = type})))
            continue;
        std::string members;
        for (const LeafAccess& access : types.leaves(type))
            members +=
                fmt::format("        {}{}({}{});\n", access.loops, names.own("add"), names.own("value"), access.path);
        text += fmt::format(record_datatype, names.own("datatype"), types.type(type), names.own("value"),
                            names.own("add"), members);
    }
    return text;
}

}  // namespace

std::string print_mpi_part(const RankCode& code, const ir::Distribution& kinds, const std::string& name_space) {
    using namespace fmt::literals;
    const ir::Module& module = code.module;
    const HostNames names(module, name_space);
    const PlainTypes types(module, names);
    const std::string outer = names.name_space() + (code.is_for_gpu ? "::" + names.own("cuda") : "");
    std::string interface = print_datatypes(module, names, types);
    for (const auto& [index, kind] : kinds) {
        const ir::ArrayType& type = module.array_types[index];
        if (type.name.empty()) continue;
        interface +=
            fmt::format(fmt::runtime(distributed_type), "Traits"_a = names.own(type.name + "Traits"), "outer"_a = outer,
                        "name"_a = names.declared(type.name), "type"_a = index, "doc"_a = doc_comment(type.doc),
                        "kind_of"_a = names.own("detail") + "::" + names.own("lay_kind_of"));
    }
    std::string overloads;
    for (const ir::Kernel& kernel : module.kernels) {
        if (kernel.name.empty()) continue;
        interface += print_kernel_on_ranks(module, kernel, names, types, code.is_for_gpu ? Call::OnGpu : Call::OnCpu);
        if (!takes_communicator(module, kernel))
            overloads += fmt::format("using {}::{};\n", names.own("mpi"), names.declared(kernel.name));
    }
    const std::string all_kinds = print_kinds(code, kinds, names);
    return fmt::format(
        fmt::runtime(mpi_frame), "version"_a = fingerprint(outer + code.functions + all_kinds + interface),
        "outer"_a = outer, "mpi"_a = names.own("mpi"), "detail"_a = names.own("detail"), "functions"_a = code.functions,
        "launch"_a = names.own("lay_launch"), "launching"_a = code.is_for_gpu ? launching_on_gpu : launching_on_cpu,
        "kind_of"_a = names.own("lay_kind_of"), "kinds"_a = all_kinds, "interface"_a = interface,
        "overloads"_a = overloads);
}

}  // namespace layc::cpp
