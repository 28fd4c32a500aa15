// print_simd_samples TARGET FILE: writes the samples as C++, with the function that lists them for compiled.hpp.
#include <fmt/core.h>

#include <fstream>

#include "backends/cpp/dispatch.hpp"
#include "backends/cpp/function_printer.hpp"
#include "backends/cpp/variable_names.hpp"
#include "ir/verifier.hpp"
#include "tests/simd/samples/operations.hpp"
#include "tests/simd/samples/programs.hpp"

int main(int count, char** arguments) {
    using namespace layc;
    for (const ir::Target target : ir::cpu_targets()) {
        if (count != 3 || name_of(target) != arguments[1]) continue;
        ir::Module module;
        samples::add_operations(module, target);
        samples::add_programs(module, target);
        std::string list;
        for (const ir::Function& function : module.functions) {
            verify(module, function);
            list += fmt::format("        {},\n", cpp::identifier_of(function));
        }
        std::ofstream file(arguments[2]);
        file << cpp::print_includes({{{target, &module}}}) << "\nnamespace layc::samples {\n"
             << cpp::print_functions(module, target)
             << fmt::format("\nconst lay::EntryFunction* {}_functions() {{\n", name_of(target))
             << "    static const lay::EntryFunction functions[] = {\n"
             << list << "    };\n    return functions;\n}\n}\n";
        return file.flush() ? 0 : 1;
    }
    fmt::print(stderr, "usage: print_simd_samples TARGET FILE\n");
    return 2;
}
