#include "driver/library/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "driver/library/errors.hpp"
#include "ir/builder.hpp"
#include "passes/profile/apply_counters.hpp"
#include "passes/profile/instrument.hpp"

namespace layc::driver {
namespace {

/// As `render` has them: in source order, and each just once.
std::vector<Finding> findings_of(const Diagnostics& diagnostics, const Sources& sources) {
    std::multimap<Location, Diagnostic> ordered;
    for (const Diagnostic& diagnostic : diagnostics.all()) ordered.emplace(diagnostic.location, diagnostic);
    std::vector<Finding> findings;
    std::set<std::pair<Location, std::string>> seen;
    for (const auto& [at, diagnostic] : ordered) {
        if (!seen.emplace(at, diagnostic.message).second) continue;
        Diagnostics alone;
        alone.error({}, {}) = diagnostic;
        findings.push_back({diagnostic.severity == Severity::Error, at.line > 0 ? sources.name(at.file) : "",
                            static_cast<int>(at.line), static_cast<int>(at.column), diagnostic.message,
                            alone.render(sources)});
    }
    return findings;
}

/// Throws if there are errors, and otherwise passes on any warnings.
void report(const Diagnostics& diagnostics, const Sources& sources, const Listener& listener) {
    if (diagnostics.has_errors()) throw LocatedError(diagnostics.render(sources), findings_of(diagnostics, sources));
    if (listener.warnings && !diagnostics.all().empty()) listener.warnings(diagnostics.render(sources));
}

}  // namespace

Program::Program(const frontend::Request& request, passes::Options options, Listener listener,
                 const std::vector<Recording>& recordings)
    : request_(request), options_(std::move(options)), listener_(std::move(listener)), recordings_(recordings) {
    Diagnostics diagnostics;
    frontend::Translation translation = frontend::translate(request, sources_, diagnostics);
    module_ = std::move(translation.module);
    dependencies_ = std::move(translation.dependencies);
    for (const Recording& recording : recordings) dependencies_.push_back(recording.name);
    written_ = std::make_shared<ir::Module>(ir::clone(module_));
    finished("translated");

    if (!diagnostics.has_errors()) apply_profile(diagnostics);
    passes::check(module_, options_, diagnostics);
    report(diagnostics, sources_, listener_);
    warnings_ = findings_of(diagnostics, sources_);
    finished("checked");
}

Program::Program(const Program& original, std::vector<Recording> recordings, bool is_instrumented)
    : request_(original.request_),
      options_(original.options_),
      listener_(original.listener_),
      sources_(original.sources_),
      module_(ir::clone(*original.written_)),
      written_(original.written_),
      recordings_(std::move(recordings)),
      dependencies_(original.dependencies_) {
    // The original has given the warnings.
    Diagnostics diagnostics;
    apply_profile(diagnostics);
    const auto kernels = is_instrumented ? passes::add_counters(module_) : std::vector<passes::Instrumented>{};
    passes::check(module_, options_, diagnostics);
    if (diagnostics.has_errors()) throw LocatedError(diagnostics.render(sources_));
    passes::finish_counters(module_, kernels);
    for (const passes::Instrumented& kernel : kernels) counters_.push_back(kernel.counters);
}

Program Program::with_profile(const Recording& recording) const { return {*this, {recording}, false}; }

Program Program::instrumented() const { return {*this, {}, true}; }

Program Program::with_layouts(const std::vector<std::string>& layouts) const {
    frontend::Request request = request_;
    request.text = sources_.text(0);
    request.layouts.insert(request.layouts.end(), layouts.begin(), layouts.end());
    return {request, options_, {.finished = listener_.finished}, recordings_};
}

void Program::apply_profile(Diagnostics& diagnostics) {
    options_.profile.reset();
    std::vector<ir::Counters> counters;
    std::vector<std::string> origins;
    for (const auto& [name, kernels] : recordings_) {
        if (kernels.empty()) diagnostics.warning({}, fmt::format("the profile {} records no call of a kernel", name));
        counters.insert(counters.end(), kernels.begin(), kernels.end());
        origins.resize(counters.size(), name);
    }
    if (counters.empty()) return;

    passes::AppliedCounters applied = passes::apply_counters(module_, counters);
    for (const std::size_t stale : applied.stale) {
        const auto kernel = std::ranges::find(module_.kernels, counters[stale].kernel, &ir::Kernel::name);
        diagnostics
            .warning(kernel == module_.kernels.end() ? Location{} : kernel->location,
                     fmt::format("the profile {} no longer matches the kernel '{}', so its counts are ignored",
                                 origins[stale], counters[stale].kernel))
            .help("record it again with 'layc profile'");
    }
    if (!applied.profile.kernels.empty()) options_.profile = std::make_shared<ir::Profile>(std::move(applied.profile));
}

const ir::Kernel& Program::select_kernel(const std::optional<std::string>& name) const {
    const std::string& file = module_.files.front();
    if (module_.kernels.empty()) throw Error(fmt::format("{} has no kernel to run", file));
    if (!name && module_.kernels.size() == 1) return module_.kernels.front();

    std::vector<std::string> names;
    for (const ir::Kernel& kernel : module_.kernels) {
        if (kernel.name == name.value_or("main")) return kernel;
        names.push_back(kernel.name);
    }
    if (!name) throw UsageError(fmt::format("{} has no kernel 'main', so name one of: {}", file, listed(names)));
    throw UsageError(fmt::format("{} has no kernel '{}'; {}", file, *name, known_names_hint(*name, names, "kernels")));
}

void Program::choose_layouts(ir::KnownLengths loaded) {
    options_.loaded_lengths = std::move(loaded);
    passes::choose_layouts(module_, options_);
    finished("chose layouts");
}

void Program::keep_only(const ir::Kernel& kernel) {
    ir::Kernel kept = kernel;
    std::erase_if(module_.functions, [&](const ir::Function& function) { return function.name != kept.function; });
    module_.kernels.clear();
    module_.kernels.push_back(std::move(kept));
}

ir::Distribution Program::distribute(const passes::RankOptions& options) {
    Diagnostics diagnostics;
    ir::Distribution kinds = passes::distribute_kernels(module_, options, diagnostics);
    report(diagnostics, sources_, listener_);
    if (options_.after_pass) options_.after_pass(passes::distribution_pass, module_);
    finished("distributed");
    return kinds;
}

void Program::settle_storage() { passes::prepare_to_interpret(module_, options_); }

void Program::compile() {
    passes::compile(module_, options_);
    finished(fmt::format("compiled for {}", ir::name_of(target())));
}

void Program::finished(std::string_view step) const {
    if (listener_.finished) listener_.finished(step);
}

}  // namespace layc::driver
