#include "driver/commands/run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "driver/commands/log.hpp"
#include "driver/commands/signals.hpp"
#include "driver/library/errors.hpp"

namespace layc::driver {

Program open_to_run(CompileOptions compile, const RunRequest& request) {
    if (request.adapt && request.backend != Backend::Jit) throw UsageError("--adapt works only with --backend jit");
    if (request.backend != Backend::CppEmulated) compile = for_this_processor(std::move(compile));
    if (runs_cuda(request.backend)) compile.target = ir::Target::Cuda;
    return open_program(compile);
}

void report_times(std::vector<Milliseconds> times, const RunCommand& command) {
    if (!command.repeat) return;
    std::sort(times.begin(), times.end());
    const Milliseconds median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
    write_to_stderr(fmt::format("kernel time: best {:.3f} ms, median {:.3f} ms, worst {:.3f} ms of {} {}\n",
                                times.front().count(), median.count(), times.back().count(), times.size(),
                                times.size() == 1 ? "run" : "runs"));
}

std::vector<Milliseconds> call_kernel(KernelRun& run, const RunCommand& command) {
    const ExitOnClosedPipe guard;
    return run.call(command.repeat.value_or(1));
}

void run_once(const RunCommand& command) {
    Program program = open_to_run(command.compile, command.request);
    KernelRun run(program, command.request);
    const std::vector<Milliseconds> times = call_kernel(run, command);
    program.finished("ran the kernel");
    formats::OutputFiles files;
    run.write_results(files);
    files.commit();
    program.finished("wrote the results");
    report_times(times, command);
}

void execute(const RunCommand& command) { command.watches ? run_on_each_change(command) : run_once(command); }

}  // namespace layc::driver
