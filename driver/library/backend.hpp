// The one place that knows which back ends there are.
#pragma once

#include <memory>

#include "backends/executable.hpp"
#include "driver/library/program.hpp"

namespace layc::driver {

enum class Backend { Jit, Interpreter, Cpp, CppEmulated, Cuda, CudaEmulated };

/// Whether it takes programs for ir::Target::Cuda, and no others.
bool runs_cuda(Backend backend);

/// Whether arrays lie as their layouts say. If not, every array lies as `soa` does.
bool follows_layouts(Backend backend);

/// Throws unless this processor runs the target.
void check_runs_here(ir::Target target);

/// Takes a checked program the rest of the way to something that runs in this process.
std::unique_ptr<Executable> load(Program& program, Backend backend);

}  // namespace layc::driver
