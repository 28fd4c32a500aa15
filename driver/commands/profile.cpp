#include "driver/commands/report_files.hpp"
#include "driver/commands/run.hpp"
#include "driver/library/record_profile.hpp"
#include "passes/layout_selection/select_layouts.hpp"
#include "reports/profile_page.hpp"
#include "reports/profile_text.hpp"

namespace layc::driver {

void execute(const ProfileCommand& command) {
    Program program = open_to_run(command.run.compile, command.run.request);
    const RunRequest& request = command.run.request;
    ReportFiles reports(program, {command.output, command.counts, command.html}, request);

    ProfiledRun profiled(program, request);
    const std::vector<Milliseconds> times = call_kernel(profiled.run(), command.run);
    program.finished("ran the kernel");
    const Recording recording = profiled.recording();
    Program informed = program.with_profile(recording);
    const reports::ProfileSummary summary =
        reports::summarize(informed.module(), informed.sources(), *informed.options().profile);

    profiled.run().write_results(reports.files());
    reports.print(reports::profile_text(informed.module(), summary,
                                        passes::explain_orders(informed.module(), informed.options())));
    reports.add(command.output, [&] { return profile_file_text(recording.kernels); });
    reports.add(command.counts, [&] { return reports::counts_csv(summary); });
    reports.add(command.html, [&] {
        program.choose_layouts();
        informed.choose_layouts();
        return reports::profile_page(program.module(), informed.module(), recording.kernels.front().kernel, summary,
                                     program.options().machine.cache_line);
    });
    reports.files().commit();
    report_times(times, command.run);
}

}  // namespace layc::driver
