#include "reports/explain.hpp"

#include "backends/interp/order_positions.hpp"
#include "driver/commands/commands.hpp"
#include "driver/commands/report_files.hpp"
#include "reports/layout_picture.hpp"
#include "reports/order_picture.hpp"

namespace layc::driver {
namespace {

std::string picture_of(const Program& program) {
    const ir::Module& module = program.module();
    std::vector<reports::LayoutPanel> panels;
    for (int index = 0; index < std::ssize(module.array_types); ++index) {
        const ir::ArrayType& type = module.array_types[index];
        if (type.name.empty()) continue;
        panels.push_back({type.name, index, type.layout});
        if (type.rank == 1) continue;
        const std::vector<std::int64_t> extents = reports::sample_extents(type.layout.order(), type.rank);
        if (auto positions = interp::order_positions(module, type.layout, extents))
            panels.back().positions = std::move(*positions);
    }
    const passes::Options& options = program.options();
    return reports::draw_layouts(
        module, panels, options.machine.cache_line,
        options.profile ? reports::summarize(module, program.sources(), *options.profile) : reports::ProfileSummary{});
}

}  // namespace

void execute(const ExplainCommand& command) {
    Program program = open_program(command.compile);
    ReportFiles reports(program, {command.svg});
    program.choose_layouts();
    reports.add(command.svg, [&] { return picture_of(program); });
    program.compile();
    reports.print(reports::explain(program.module()));
    reports.files().commit();
}

}  // namespace layc::driver
