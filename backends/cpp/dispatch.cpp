#include "backends/cpp/dispatch.hpp"

#include <fmt/format.h>

#include <functional>
#include <set>

#include "backends/cpp/function_printer.hpp"
#include "backends/cpp/variable_names.hpp"

namespace layc::cpp {
namespace {

constexpr const char* wrong_architecture = R"(#if !({0})
#error "this header has code only for {1}; write it again with a --target for the architecture that you compile for"
#endif
)";

constexpr const char* refusal =
    R"(    static_cast<::lay::Context*>(context)->error = {{"error: this processor cannot run code for {0}; "
        "write the header again with --target {0},scalar"}};
    return false;
)";

/// What the preprocessor finds true where the target's code compiles. Empty if that is everywhere.
std::string architecture_test(ir::Target target) {
    switch (instruction_set(target).architecture) {
        case ir::Architecture::X86: return "defined(__x86_64__)";
        case ir::Architecture::Arm: return "defined(__aarch64__)";
        case ir::Architecture::Any: break;
    }
    return "";
}

std::string on_its_architecture(ir::Target target, const std::string& lines) {
    const std::string test = architecture_test(target);
    return test.empty() ? lines : fmt::format("#if {}\n{}#endif\n", test, lines);
}

/// Statements that return the `result` for the name of the first target that the processor has.
std::string choose_target(std::span<const TargetCode> variants,
                          const std::function<std::string(std::string_view)>& result, const std::string& otherwise) {
    std::string text;
    for (const TargetCode& variant : variants) {
        const std::string_view name = name_of(variant.target);
        if (variant.target == ir::Target::Scalar) return text + fmt::format("    return {};\n", result(name));
        text += on_its_architecture(
            variant.target, fmt::format("    if (::lay::simd::{}::is_supported()) return {};\n", name, result(name)));
    }
    return text + otherwise;
}

}  // namespace

std::string target_names(std::span<const TargetCode> variants) {
    std::vector<std::string_view> names;
    for (const TargetCode& variant : variants) names.push_back(name_of(variant.target));
    return fmt::format("{}", fmt::join(names, ","));
}

std::string print_includes(std::span<const TargetCode> variants) {
    std::string text = "#include <lay/routines.hpp>\n#include <lay/simd/scalar.hpp>\n";
    std::set<std::string> tests;
    for (const TargetCode& variant : variants) {
        if (variant.target == ir::Target::Scalar) return text;
        tests.insert(architecture_test(variant.target));
        text +=
            on_its_architecture(variant.target, fmt::format("#include <lay/simd/{}.hpp>\n", name_of(variant.target)));
    }
    return text + fmt::format(wrong_architecture, fmt::join(tests, " || "), target_names(variants));
}

std::string print_dispatch(std::span<const TargetCode> variants) {
    if (variants.front().target == ir::Target::Scalar)
        return print_functions(*variants.front().module, ir::Target::Scalar);
    std::string text;
    for (const auto& [target, module] : variants) {
        text += on_its_architecture(target, fmt::format("namespace for_{0} {{\n{1}}}  // namespace for_{0}\n",
                                                        name_of(target), print_functions(*module, target)));
    }
    text += "LAY_BEGIN_GENERATED\n";
    for (const ir::Function& function : variants.front().module->functions) {
        if (function.kind != ir::Function::Kind::Entry) continue;
        const auto call = [&](std::string_view target) {
            return fmt::format("for_{}::{}(context, arguments)", target, identifier_of(function));
        };
        text += fmt::format("\n{} {{\n{}}}\n", print_head(function),
                            choose_target(variants, call, fmt::format(refusal, target_names(variants))));
    }
    return text + "LAY_END_GENERATED\n";
}

std::string print_target_query(std::span<const TargetCode> variants, const std::string& name) {
    const auto quoted = [](std::string_view target) { return fmt::format("\"{}\"", target); };
    return fmt::format(
        "/// The target whose code runs on this processor, or null if the kernels would throw.\n"
        "[[maybe_unused]] static inline const char* {}() {{\n{}}}\n\n",
        name, choose_target(variants, quoted, "    return nullptr;\n"));
}

}  // namespace layc::cpp
