#include "backends/cpp/function_printer.hpp"

#include <fmt/core.h>

#include <cctype>

#include "backends/cpp/cpu_dialect.hpp"
#include "backends/cpp/host/plain_types.hpp"
#include "backends/cpp/statement_printer.hpp"
#include "backends/cpp/variable_names.hpp"

namespace layc::cpp {
namespace {

using Kind = ir::Function::Kind;

/// A function's head, and what its parameters are inside it.
struct Signature {
    std::string head;
    std::vector<Expression> parameters;
};

Signature signature_of(const ir::Function& function) {
    const auto integer = [](const std::string& name) { return Expression{"scalar::I64{" + name + "}"}; };
    if (function.kind == Kind::Entry) {
        return {fmt::format("[[maybe_unused]] static inline bool {}(void* context, void* arguments)",
                            identifier_of(function)),
                {{"context"}, {"arguments"}}};
    }
    if (function.kind == Kind::Chunk) {
        return {fmt::format("[[maybe_unused]] static inline bool {}(void* context, void* captures, "
                            "::std::int64_t chunk, ::std::int64_t worker)",
                            identifier_of(function)),
                {{"context"}, {"captures"}, integer("chunk"), integer("worker")}};
    }
    const ir::Op& last = function.body.ops.back();
    const bool gives_value = last.code == ir::Opcode::Yield && !last.operands.empty();
    const ir::Scalar result = gives_value ? function.type(last.operands[0]).scalar : ir::Scalar::Bool;
    const std::string start = result == ir::Scalar::Pointer ? "[[gnu::always_inline]] inline ::std::byte*"
                              : gives_value                 ? "inline " + scalar_type(result)
                                                            : "inline void";
    Signature accessor{fmt::format("{} {}(const ::lay::Array* array", start, identifier_of(function)),
                       {{"const_cast<void*>(static_cast<const void*>(array))"}}};
    for (std::size_t index = 1; index < function.body.arguments.size(); ++index) {
        const ir::Scalar scalar = function.type(function.body.arguments[index]).scalar;
        const std::string name = fmt::format("index{}", index - 1);
        accessor.head += fmt::format(", {} {}", scalar_type(scalar), name);
        accessor.parameters.push_back({fmt::format("{}{{{}}}", CpuDialect(ir::Target::Scalar).type(scalar), name)});
    }
    accessor.head += ')';
    return accessor;
}

/// Inside the function, where it can neither hide one of the user's names nor be hidden by one.
std::string namespace_alias(ir::Target target) {
    return fmt::format("    namespace {0} = ::lay::simd::{0};\n", name_of(target));
}

std::string print_definitions(const ir::Module& module, ir::Target target, bool accessors) {
    std::unordered_set<std::string> function_names;
    for (const ir::Function& function : module.functions) function_names.insert(identifier_of(function));

    const CpuDialect dialect(target);
    std::string text;
    for (const ir::Function& function : module.functions) {
        if ((function.kind == Kind::Accessor) != accessors || function.kind == Kind::Device) continue;
        const Signature signature = signature_of(function);
        text += '\n';
        if (const std::string comment = source_comment(module, function.location); !comment.empty()) {
            text += comment + '\n';
        }
        text += signature.head + " {\n" + namespace_alias(ir::Target::Scalar);
        if (target != ir::Target::Scalar) text += namespace_alias(target);
        const auto parameters = std::span(signature.parameters).last(function.body.arguments.size());
        text += print_statements(module, function, dialect, parameters, function_names) + "}\n";
    }
    return text + '\n';
}

}  // namespace

std::string print_head(const ir::Function& function) { return signature_of(function).head; }

std::string print_functions(const ir::Module& module, ir::Target target) {
    std::string text;
    for (const ir::Function& function : module.functions) {
        if (function.kind == Kind::Chunk) text += signature_of(function).head + ";\n";
    }
    text = "LAY_BEGIN_GENERATED\n" + text + print_definitions(module, target, false) + "LAY_END_GENERATED\n";
    if (instruction_set(target).features.empty()) return text;
    std::string bracket(name_of(target));
    for (char& character : bracket) character = static_cast<char>(std::toupper(character));
    return fmt::format("LAY_BEGIN_{}\n{}LAY_END_TARGET\n", bracket, text);
}

std::string print_accessors(const ir::Module& module) {
    return "LAY_BEGIN_GENERATED\n" + print_definitions(module, ir::Target::Scalar, true) + "LAY_END_GENERATED\n";
}

}  // namespace layc::cpp
