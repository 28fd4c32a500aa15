#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "backends/jit/jit.hpp"
#include "driver/commands/commands.hpp"
#include "driver/commands/log.hpp"
#include "driver/commands/progress_bar.hpp"
#include "driver/library/errors.hpp"
#include "driver/library/this_machine.hpp"
#include "ir/printer.hpp"

namespace layc::driver {
namespace {

constexpr std::string_view every_pass = "all";

void check_pass_name(const std::string& name) {
    const std::vector<std::string_view> passes = passes::pass_names();
    if (name == every_pass || std::find(passes.begin(), passes.end(), name) != passes.end()) return;
    throw UsageError(fmt::format("--print-after: there is no pass '{}'; {}", name,
                                 known_names_hint(name, {passes.begin(), passes.end()}, "passes")));
}

}  // namespace

CompileOptions for_this_processor(CompileOptions options) {
    for (const ir::Target fallback : std::exchange(options.fallbacks, {})) {
        if (!jit::can_run(*options.target)) options.target = fallback;
    }
    return options;
}

passes::Options pass_options(const CompileOptions& options) {
    for (const std::string& name : options.print_after) check_pass_name(name);
    const auto print = [wanted = options.is_silent ? std::vector<std::string>{} : options.print_after](
                           std::string_view pass, const ir::Module& module) {
        const auto matches = [&](const std::string& name) { return name == pass || name == every_pass; };
        if (std::none_of(wanted.begin(), wanted.end(), matches)) return;
        write_to_stderr(fmt::format("// after {}\n{}", pass, ir::to_string(module)));
    };
    return {.machine = machine_for(options),
            .checked = !options.unchecked,
            .optimizes_size = options.optimizes_size,
            .vectorize = options.vectorize,
            .verify_each = options.verify,
            .after_pass = print,
            .interrupt = options.interrupt};
}

ir::Machine machine_for(const CompileOptions& options) {
    if (options.caches) return {options.target ? *options.target : jit::native_target(), *options.caches};
    return options.target ? ir::Machine{*options.target} : with_native_caches(jit::native_target());
}

Listener stderr_listener(const CompileOptions& options) {
    if (options.is_silent) return {};
    Listener listener{.warnings = write_to_stderr, .progress = progress_bar()};
    if (options.verbose) listener.finished = step_log();
    return listener;
}

std::vector<Recording> read_profiles(const CompileOptions& options) {
    std::vector<Recording> recordings;
    for (const std::string& path : options.profiles) recordings.push_back(read_profile_file(path));
    return recordings;
}

Program open_program(const CompileOptions& options) {
    return {options.request, pass_options(options), stderr_listener(options), read_profiles(options)};
}

}  // namespace layc::driver
