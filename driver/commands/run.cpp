#include <fmt/core.h>

#include <algorithm>

#include "driver/commands/commands.hpp"
#include "driver/commands/log.hpp"
#include "driver/commands/signals.hpp"

namespace layc::driver {
namespace {

std::string timing_report(std::vector<Milliseconds> times) {
    std::sort(times.begin(), times.end());
    const Milliseconds median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
    return fmt::format("kernel time: best {:.3f} ms, median {:.3f} ms, worst {:.3f} ms of {} {}\n",
                       times.front().count(), median.count(), times.back().count(), times.size(),
                       times.size() == 1 ? "run" : "runs");
}

std::vector<Milliseconds> call(KernelRun& run, int times) {
    const ExitOnClosedPipe guard;
    return run.call(times);
}

}  // namespace

void execute(const RunCommand& command) {
    CompileOptions compile = command.compile;
    if (runs_cuda(command.request.backend)) compile.target = ir::Target::Cuda;
    Program program = open_program(compile);
    KernelRun run(program, command.request);
    const std::vector<Milliseconds> times = call(run, command.repeat.value_or(1));
    program.finished("ran the kernel");
    run.write_results();
    program.finished("wrote the results");
    if (command.repeat) write_to_stderr(timing_report(times));
}

}  // namespace layc::driver
