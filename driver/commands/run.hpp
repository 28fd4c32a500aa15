// The parts of `layc run` that other commands share.
#pragma once

#include "driver/commands/commands.hpp"

namespace layc::driver {

/// For the target that the back end needs.
Program open_to_run(CompileOptions compile, const RunRequest& request);
std::vector<Milliseconds> call_kernel(KernelRun& run, const RunCommand& command);
/// If `--repeat` asks for it.
void report_times(std::vector<Milliseconds> times, const RunCommand& command);
void run_once(const RunCommand& command);
/// Until the process is ended.
[[noreturn]] void run_on_each_change(RunCommand command);

}  // namespace layc::driver
