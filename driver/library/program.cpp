#include "driver/library/program.hpp"

#include <fmt/core.h>

#include "driver/library/errors.hpp"

namespace layc::driver {

Program::Program(const frontend::Request& request, passes::Options options, Listener listener)
    : options_(std::move(options)), listener_(std::move(listener)) {
    Diagnostics diagnostics;
    frontend::Translation translation = frontend::translate(request, sources_, diagnostics);
    module_ = std::move(translation.module);
    dependencies_ = std::move(translation.dependencies);
    finished("translated");

    passes::check(module_, options_, diagnostics);
    if (diagnostics.has_errors()) throw LocatedError(diagnostics.render(sources_));
    if (listener_.warnings && !diagnostics.all().empty()) listener_.warnings(diagnostics.render(sources_));
    finished("checked");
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

void Program::choose_layouts() {
    passes::choose_layouts(module_, options_);
    finished("chose layouts");
}

void Program::keep_only(const ir::Kernel& kernel) {
    ir::Kernel kept = kernel;
    std::erase_if(module_.functions, [&](const ir::Function& function) { return function.name != kept.function; });
    module_.kernels.clear();
    module_.kernels.push_back(std::move(kept));
}

void Program::settle_storage() { passes::settle_storage(module_, options_); }

void Program::compile() {
    passes::compile(module_, options_);
    finished(fmt::format("compiled for {}", ir::name_of(target())));
}

void Program::finished(std::string_view step) const {
    if (listener_.finished) listener_.finished(step);
}

}  // namespace layc::driver
