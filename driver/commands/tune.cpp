#include "driver/commands/progress_bar.hpp"
#include "driver/commands/report_files.hpp"
#include "driver/commands/run.hpp"
#include "driver/library/tuning/study_precision.hpp"
#include "driver/library/tuning/tune_layouts.hpp"

namespace layc::driver {
namespace {

reports::Tuning measure(const Program& program, const TuneCommand& command) {
    ProgressBar bar;
    const TuneRequest request{command.request, Seconds(command.budget),
                              [&](double fraction) { bar.show("tuning", fraction); }};
    if (command.precision.empty()) return tune_layouts(program, request);
    return study_precision(program, request, command.precision, command.tolerance);
}

}  // namespace

void execute(const TuneCommand& command) {
    const Program program = open_to_run(command.compile, command.request);
    ReportFiles reports(program, {command.output, command.html}, command.request);
    const reports::Tuning tuning = measure(program, command);
    reports.print(reports::tuning_text(tuning));
    reports.add(command.output, [&] { return tuning.trials[tuning.winner].declarations; });
    reports.add(command.html,
                [&] { return reports::tuning_page(program.module(), tuning, program.options().machine.cache_line); });
    reports.files().commit();
}

}  // namespace layc::driver
