#include "driver/library/record_profile.hpp"

#include <algorithm>

namespace layc::driver {
namespace {

/// Checks the request against the kernel that the user knows, so that no message names the counters.
Program checked_and_instrumented(const Program& program, const RunRequest& request) {
    const ir::Kernel& kernel = program.select_kernel(request.kernel);
    bind_arguments(program.module(), kernel, request.arguments, request.columns);
    for (const Assignment& output : request.outputs) find_array(kernel, output.name, "--out");
    return program.instrumented();
}

RunRequest with_counters(RunRequest request, const ir::Counters& counters) {
    request.arguments.push_back({ir::sums_parameter, std::to_string(counters.sums.size())});
    request.arguments.push_back({ir::peaks_parameter, std::to_string(counters.peaks.size())});
    request.inspected = {ir::sums_parameter, ir::peaks_parameter};
    return request;
}

}  // namespace

ProfiledRun::ProfiledRun(const Program& program, const RunRequest& request)
    : program_(checked_and_instrumented(program, request)),
      counters_(
          *std::ranges::find(program_.counters(), program.select_kernel(request.kernel).name, &ir::Counters::kernel)),
      run_(program_, with_counters(request, counters_)) {}

Recording ProfiledRun::recording() {
    const auto read = [&](const char* parameter, std::vector<std::uint64_t>& numbers) {
        const formats::ArrayView view = run_.inspect(parameter);
        std::copy_n(static_cast<const std::uint64_t*>(view.columns.at(0)), numbers.size(), numbers.begin());
    };
    read(ir::sums_parameter, counters_.sums);
    read(ir::peaks_parameter, counters_.peaks);
    return {"of this run", {counters_}};
}

}  // namespace layc::driver
