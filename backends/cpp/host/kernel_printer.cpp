#include "backends/cpp/host/kernel_printer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cpp/host/accessors.hpp"
#include "backends/cpp/host/counters.hpp"
#include "backends/cpp/quoting.hpp"
#include "backends/cpp/variable_names.hpp"
#include "ir/message.hpp"

namespace layc::cpp {
namespace {

using Parameter = ir::Kernel::Parameter;

constexpr const char* refused_kernel = R"({doc}template <class... {Any}>
static void {name}(const {Any}&...) {{
    static_assert(sizeof...({Any}) + 1 == 0,
                  "C++ cannot call '{kernel}', because '{parameter}' holds lists and its array type has no name: "
                  "declare one with `array`");
}}

)";

class KernelPrinter {
public:
    KernelPrinter(const ir::Module& module, const ir::Kernel& kernel, const HostNames& names, const PlainTypes& types,
                  Call call, bool is_on_ranks = false)
        : module_(module),
          kernel_(kernel),
          names_(names),
          types_(types),
          call_(call),
          is_on_ranks_(is_on_ranks),
          parameters_(parameter_names(kernel)) {}

    std::string print(const ir::Counters* counters) {
        using namespace fmt::literals;
        for (const Parameter& parameter : kernel_.parameters) {
            if (!parameter.array_type || !array_of(parameter).name.empty() || !has_lists(array_of(parameter).leaves))
                continue;
            return fmt::format(fmt::runtime(refused_kernel), "doc"_a = doc_comment(kernel_.doc),
                               "name"_a = function_name(), "Any"_a = names_.own("Any"), "kernel"_a = kernel_.name,
                               "parameter"_a = parameter.field.name);
        }
        if (is_on_ranks_) {
            before_ += fmt::format("    ::lay::mpi::detail::Arguments {}({}::{}{});\n", names_.own("ranks"),
                                   names_.own("detail"), names_.own("lay_kind_of"),
                                   takes_communicator(module_, kernel_) ? ", " + names_.own("communicator") : "");
        }
        if (counters != nullptr) {
            before_ += declare_counters(module_, *counters, names_.own("lay_counters"));
            if (call_ == Call::OnStream) after_ += fmt::format("    ::lay::cuda::wait({});\n", stream());
        }
        for (std::size_t index = 0; index < parameters_.size(); ++index) {
            const Parameter& parameter = kernel_.parameters[index];
            if (const std::string_view member = counters_member(parameter); !member.empty()) {
                pass_counters(parameter, fmt::format("{}.{}", names_.own("lay_counters"), member));
            } else if (parameter.array_type && is_on_ranks_) {
                pass_to_ranks(parameter, parameters_[index]);
            } else if (parameter.array_type) {
                call_ == Call::OnCpu ? pass_array(parameter, parameters_[index])
                                     : pass_device_array(parameter, parameters_[index]);
            } else {
                check_cases(parameter, parameters_[index]);
                pass_leaves(parameter.field, parameters_[index], false);
            }
        }
        if (counters != nullptr) after_ += fmt::format("    {}.record();\n", names_.own("lay_counters"));
        const std::string result_type = kernel_.result ? types_.type(kernel_.result->type) : "void";
        if (kernel_.result) {
            const std::string result = names_.own("result");
            before_ += fmt::format("    {} {} = {};\n", result_type, result,
                                   types_.initializer({.type = kernel_.result->type}));
            pass_leaves(*kernel_.result, result, true);
            after_ += fmt::format("    return {};\n", result);
        }
        pointers_.emplace_back("nullptr");
        return fmt::format(
            "{0}[[maybe_unused]] static inline {1} {2}({3}) {{\n{4}"
            "    void* {5}[] = {{{6}}};\n    {7};\n{8}{9}}}\n\n",
            doc_comment(kernel_.doc), result_type, function_name(), signature(), before_ + device_checks_,
            names_.own("arguments"), fmt::join(pointers_, ", "), run(), extent_checks_, after_);
    }

private:
    struct PassedArray {
        const Parameter* parameter;
        std::string argument;
    };

    const ir::ArrayType& array_of(const Parameter& parameter) const {
        return module_.array_types[*parameter.array_type];
    }

    std::string function_name() const {
        return call_ == Call::OnStream ? names_.own(kernel_.name + "_async") : names_.declared(kernel_.name);
    }

    std::string compiled(const std::string& function) const {
        return names_.own("detail") + "::" + identifier_of(*module_.find_function(function));
    }

    std::string stream() const { return call_ == Call::OnStream ? names_.own("stream") : "nullptr"; }

    std::string run() const {
        const std::string arguments = compiled(kernel_.function) + ", " + names_.own("arguments");
        if (is_on_ranks_)
            return fmt::format("{}.run({}::{}, {})", names_.own("ranks"), names_.own("detail"),
                               names_.own("lay_launch"), arguments);
        if (call_ == Call::OnStream) return fmt::format("::lay::cuda::queue_call({}, {})", arguments, stream());
        return fmt::format("::lay::{}({})", call_ == Call::OnGpu ? "cuda::call" : "detail::run", arguments);
    }

    std::string fresh(std::string_view kind) { return names_.own(fmt::format("{}{}", kind, count_++)); }

    std::string error(const Parameter& parameter, const std::string& text) const {
        return '"' + escaped(ir::message_format(module_.error_prefix(parameter.field.location), {text}, {})) + '"';
    }

    /// Values are taken by copy, since a reference could be to an element that the kernel writes.
    std::string parameter_type(const Parameter& parameter) const {
        if (!parameter.array_type) return types_.type(parameter.field.type);
        const ir::ArrayType& array = array_of(parameter);
        const std::string_view constness = parameter.is_mut ? "" : "const ";
        if (!array.name.empty()) {
            const std::string inner = (call_ == Call::OnCpu ? "" : names_.own("cuda") + "::") +
                                      (is_on_ranks_ ? names_.own("mpi") + "::" : "");
            return fmt::format("{}::{}::{}{}&", constness, names_.name_space(), inner, names_.declared(array.name));
        }
        if (call_ != Call::OnCpu) {
            return fmt::format("{}::lay::cuda::Buffer<{}, {}>&", constness, types_.type(array.element.type),
                               array.rank);
        }
        const std::string element = std::string(constness) + types_.type(array.element.type);
        if (array.rank > 1) return fmt::format("::lay::Span<{}, {}>", element, array.rank);
        return fmt::format("::{}<{}>", parameter.reshaped ? "lay::Resizable" : "std::span", element);
    }

    std::string signature() const {
        std::vector<std::string> declarations(std::ranges::count(kernel_.parameters, "", counters_member));
        // C++ has defaults only at the end.
        bool has_default = true;
        for (std::size_t index = declarations.size(); index-- > 0;) {
            const Parameter& parameter = kernel_.parameters[index];
            has_default = has_default && !parameter.array_type && !parameter.field.defaults.empty();
            declarations[index] = parameter_type(parameter) + " " + parameters_[index];
            if (has_default) declarations[index] += " = " + types_.initializer(parameter.field);
        }
        if (is_on_ranks_ && takes_communicator(module_, kernel_))
            declarations.insert(declarations.begin(), "::MPI_Comm " + names_.own("communicator"));
        if (call_ == Call::OnStream) declarations.push_back("::cudaStream_t " + stream() + " = nullptr");
        return fmt::format("{}", fmt::join(declarations, ", "));
    }

    void pass_leaves(const ir::Field& field, const std::string& value, bool is_result) {
        const std::vector<ir::Leaf> leaves = leaves_of(module_.records, {.type = field.type});
        const ir::Leaf* leaf = leaves.data();
        for (const LeafAccess& access : types_.leaves(field.type)) {
            if (access.whole) {
                pointers_.push_back("&" + value + *access.whole);
            } else {
                const std::string buffer = pointers_.emplace_back(fresh("leaf"));
                const std::string slot = buffer + access.subscripts;
                const std::string member = value + access.path;
                before_ +=
                    fmt::format("    {} {}[{}];\n", scalar_type(leaf->scalar), buffer, fmt::join(leaf->extents, "]["));
                (is_result ? after_ : before_) +=
                    fmt::format("    {}::lay::detail::copy_bytes({}, {});\n", access.loops, is_result ? member : slot,
                                is_result ? slot : member);
            }
            ++leaf;
        }
    }

    void pass_array(const Parameter& parameter, const std::string& name) {
        const ir::ArrayType& array = array_of(parameter);
        if (!array.name.empty()) {
            const std::string argument = fmt::format("::lay::detail::argument({})", name);
            check_apart(parameter, argument);
            const bool needs_whole = parameter.reshaped && has_lists(array.leaves);
            if (needs_whole) {
                const std::string text = fmt::format(
                    "the kernel may lengthen or move the lists of '{}', which a view cannot follow; pass the array "
                    "itself",
                    parameter.field.name);
                before_ += fmt::format("    ::lay::detail::check_whole({}, {});\n", argument, error(parameter, text));
            }
            if (!parameter.reshaped || needs_whole) return pointers_.push_back(argument + ".pointer()");
            const std::string lent = fresh("lent");
            before_ += fmt::format("    ::lay::detail::Lent {}({});\n", lent, argument);
            return pass_stand_in(parameter, lent, "a view cannot follow");
        }
        const std::string borrowed = fresh("borrowed");
        before_ += fmt::format("    ::lay::detail::Borrowed {}({});\n", borrowed, name);
        check_apart(parameter, borrowed + ".argument()");
        const std::string element = names_.own("element");
        if (const std::string checks = limit_checks(parameter, array.element, element, "        "); !checks.empty()) {
            before_ += fmt::format("    for (const auto& {} : {}{}) {{\n{}    }}\n", element, name,
                                   array.rank > 1 || parameter.reshaped ? ".elements()" : "", checks);
        }
        if (!parameter.reshaped) return pointers_.push_back(borrowed + ".argument().pointer()");
        pass_stand_in(parameter, borrowed,
                      array.rank == 1 ? "a span cannot follow; pass a std::vector" : "a span cannot follow");
    }

    void pass_to_ranks(const Parameter& parameter, const std::string& name) {
        if (!array_of(parameter).name.empty()) {
            check_apart(parameter, name + ".argument()");
            return pointers_.push_back(
                fmt::format("{}.distributed({}.shape(), {})", names_.own("ranks"), name, parameter.is_mut));
        }
        call_ == Call::OnCpu ? pass_array(parameter, name) : pass_device_array(parameter, name);
        pointers_.back() = fmt::format("{}.replicated({}, {}, {})", names_.own("ranks"), pointers_.back(),
                                       *parameter.array_type, parameter.is_mut);
    }

    void pass_device_array(const Parameter& parameter, const std::string& name) {
        check_apart(parameter, name + ".argument()");
        pointers_.push_back(name + ".argument().pointer()");
        const std::string check = limits_function_name(module_, kernel_, parameter);
        if (module_.find_function(check) == nullptr) return;
        device_checks_ +=
            fmt::format("    ::lay::cuda::queue_check({}, {}, {});\n", compiled(check), pointers_.back(), stream());
    }

    void pass_counters(const Parameter& parameter, const std::string& vector) {
        if (call_ == Call::OnCpu) return pass_array(parameter, "::std::span<::std::uint64_t>{" + vector + "}");
        const std::string buffer = fresh("lay_counters");
        before_ += fmt::format("    ::lay::cuda::Buffer<::std::uint64_t> {}({}.size());\n", buffer, vector);
        pointers_.push_back(buffer + ".argument().pointer()");
        after_ += fmt::format("    {}.copy_to({});\n", buffer, vector);
    }

    void pass_stand_in(const Parameter& parameter, const std::string& stand_in, std::string_view problem) {
        pointers_.push_back(stand_in + ".copy_in()");
        const std::string text =
            fmt::format("the kernel changed the extents of '{}', which {}", parameter.field.name, problem);
        extent_checks_ += fmt::format("    {}.check_extents({});\n", stand_in, error(parameter, text));
        after_ += fmt::format("    {}.copy_out();\n", stand_in);
    }

    void check_apart(const Parameter& parameter, const std::string& argument) {
        for (const PassedArray& earlier : arrays_) {
            const Parameter& other = *earlier.parameter;
            if (!other.is_mut && !parameter.is_mut) continue;
            const std::string text =
                fmt::format("'{}' and '{}' are given the same array, and '{}' is mut", other.field.name,
                            parameter.field.name, (parameter.is_mut ? parameter : other).field.name);
            before_ += fmt::format("    ::lay::detail::check_apart({}, {},\n        {});\n", earlier.argument, argument,
                                   error(parameter, text));
        }
        arrays_.push_back({&parameter, argument});
    }

    void check_cases(const Parameter& parameter, const std::string& value) {
        const std::string checks = limit_checks(parameter, {.type = parameter.field.type}, value, "    ");
        before_ += checks;
    }

    /// Compiled code relies on limits in arrays and on enums anywhere, and nothing has guarded the user's own memory.
    std::string limit_checks(const Parameter& parameter, const ir::Field& root, const std::string& value,
                             std::string_view indent) {
        const std::vector<ir::Leaf> leaves = leaves_of(module_.records, root);
        const std::vector<LeafAccess> accesses = types_.leaves(root.type);
        std::string checks;
        for (std::size_t index = 0; index < accesses.size(); ++index) {
            const ir::Leaf& leaf = leaves[index];
            if (!leaf.limits || (!parameter.array_type && !leaf.named_type)) continue;
            const std::string rule = fresh("Limits");
            before_ += print_rule(rule, leaf, parameter.field.name + (leaf.path.empty() ? "" : "." + leaf.path), true);
            checks += fmt::format("{}{}::lay::detail::check_limits<{}>({}{});\n", indent, accesses[index].loops, rule,
                                  value, accesses[index].path);
        }
        return checks;
    }

    const ir::Module& module_;
    const ir::Kernel& kernel_;
    const HostNames& names_;
    const PlainTypes& types_;
    Call call_;
    bool is_on_ranks_;
    std::vector<std::string> parameters_;
    std::vector<PassedArray> arrays_;
    std::vector<std::string> pointers_;
    /// The statements around the call. Every check comes before anything is copied back.
    std::string before_, device_checks_, extent_checks_, after_;
    int count_ = 0;
};

}  // namespace

std::string limits_function_name(const ir::Module& module, const ir::Kernel& kernel, const Parameter& parameter) {
    return helper_name(module, fmt::format("limits_{}_{}", kernel.function, &parameter - kernel.parameters.data()));
}

bool takes_communicator(const ir::Module& module, const ir::Kernel& kernel) {
    return std::ranges::none_of(kernel.parameters, [&](const Parameter& parameter) {
        return parameter.array_type && !module.array_types[*parameter.array_type].name.empty();
    });
}

std::string print_kernel_on_ranks(const ir::Module& module, const ir::Kernel& kernel, const HostNames& names,
                                  const PlainTypes& types, Call call) {
    return KernelPrinter(module, kernel, names, types, call, true).print(nullptr);
}

std::string print_kernel(const ir::Module& module, const ir::Kernel& kernel, const HostNames& names,
                         const PlainTypes& types, Call call, const std::vector<ir::Counters>& counters) {
    const auto own = std::ranges::find(counters, kernel.name, &ir::Counters::kernel);
    return KernelPrinter(module, kernel, names, types, call).print(own == counters.end() ? nullptr : &*own);
}

}  // namespace layc::cpp
