#pragma once

#include <memory>

#include "backends/executable.hpp"
#include "driver/library/program.hpp"

namespace layc::driver {

/// Builds a program's kernels with $CXX, for any processor, and runs each call in a process that $LAY_EMULATOR starts.
/// The functions that fill and read arrays stay in this process.
std::unique_ptr<Executable> load_in_emulated_process(Program& program);

}  // namespace layc::driver
