#include "tests/math/kernels.hpp"

#include <lay/array.hpp>

#include "backends/jit/jit.hpp"

namespace layc::tests {

using driver::Backend;

std::string Engine::name() const {
    if (backend == Backend::Interpreter) return "the interpreter";
    return (backend == Backend::Jit ? "the JIT for " : "C++ for ") + std::string(ir::name_of(target));
}

std::vector<Engine> jit_engines() {
    std::vector<Engine> engines;
    for (const ir::Target target : ir::cpu_targets()) {
        if (jit::can_run(target)) engines.push_back({Backend::Jit, target});
    }
    return engines;
}

std::vector<Engine> all_engines() {
    std::vector<Engine> engines = jit_engines();
    engines.push_back({Backend::Interpreter, ir::Target::Scalar});
    engines.push_back({Backend::Cpp, jit::native_target()});
    return engines;
}

driver::Program checked_program(const std::string& source, const passes::Options& options) {
    return driver::Program({.path = "test.lay", .text = source}, options);
}

namespace {

driver::Program& with_layouts(driver::Program& program) {
    program.choose_layouts();
    return program;
}

}  // namespace

Kernels::Kernels(const std::string& source, Engine engine)
    : engine_(engine.name()),
      program_(checked_program(source, {.machine = {engine.target}})),
      runner_(with_layouts(program_), engine.backend, 1) {}

void Kernels::call(const std::string& kernel, std::size_t length, const std::vector<void*>& arrays) const {
    std::vector<std::byte*> blocks(arrays.size());
    std::vector<lay::Array> views(arrays.size());
    std::vector<void*> arguments;
    for (std::size_t index = 0; index < arrays.size(); ++index) {
        blocks[index] = static_cast<std::byte*>(arrays[index]);
        views[index].extents[0] = views[index].capacity = static_cast<std::int64_t>(length);
        views[index].blocks = &blocks[index];
        arguments.push_back(&views[index]);
    }
    runner_.call(program_.select_kernel(kernel).function, arguments);
}

}  // namespace layc::tests
