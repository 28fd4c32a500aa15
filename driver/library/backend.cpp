#include "driver/library/backend.hpp"

#include <fmt/core.h>

#include "backends/cpp/header.hpp"
#include "backends/interp/interpreter.hpp"
#include "backends/jit/jit.hpp"
#include "driver/library/emulated_process.hpp"
#include "driver/library/errors.hpp"
#include "driver/library/gpu.hpp"
#include "driver/library/shared_library.hpp"
#include "ir/builder.hpp"

namespace layc::driver {
namespace {

void compile_for_this_processor(Program& program) {
    check_runs_here(program.target());
    program.compile();
}

void check_is_for_cpu(ir::Target target) {
    if (target == ir::Target::Cuda) throw UsageError("--target cuda runs with --backend cuda or cuda-emulated");
}

}  // namespace

void check_runs_here(ir::Target target) {
    check_is_for_cpu(target);
    if (!jit::can_run(target)) {
        throw Error(fmt::format("this processor cannot run code for the target '{}'; the best that it runs is '{}'",
                                ir::name_of(target), ir::name_of(jit::native_target())));
    }
}

bool runs_cuda(Backend backend) { return backend == Backend::Cuda || backend == Backend::CudaEmulated; }

bool follows_layouts(Backend backend) { return backend != Backend::Interpreter; }

std::unique_ptr<Executable> load(Program& program, Backend backend) {
    switch (backend) {
        case Backend::Interpreter: program.settle_storage(); return interp::load(ir::clone(program.module()));
        case Backend::Jit: compile_for_this_processor(program); return jit::load(program.module(), program.target());
        case Backend::Cuda: program.compile(); return load_on_gpu(program.module());
        case Backend::CudaEmulated: program.compile(); return load_on_emulator(program.module());
        case Backend::CppEmulated: check_is_for_cpu(program.target()); return load_in_emulated_process(program);
        case Backend::Cpp:
            cpp::add_accessors(program.module());
            compile_for_this_processor(program);
            return load_shared_library(cpp::print_loadable_source(
                program.module(), {.target = program.target(), .counters = program.counters()}));
    }
    throw InternalError("unknown back end");
}

}  // namespace layc::driver
