#include "frontend/frontend.hpp"

#include <pthread.h>

#include <future>
#include <system_error>

#include "frontend/check/declarations.hpp"
#include "frontend/check/layouts.hpp"
#include "frontend/emit/emit.hpp"
#include "frontend/limits.hpp"
#include "frontend/prelude.hpp"

namespace layc::frontend {
namespace {

/// Enough for limits::total_depth. Only the pages that are used cost anything.
constexpr std::size_t stack_bytes = std::size_t{256} << 20;

void run_with_deep_stack(const std::function<void()>& work) {
    using Task = std::packaged_task<void()>;
    Task task(work);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    pthread_t thread;
    const auto start = [](void* argument) -> void* { return (*static_cast<Task*>(argument))(), nullptr; };
    const int error = pthread_create(&thread, &attributes, start, &task);
    pthread_attr_destroy(&attributes);
    if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a thread");
    pthread_join(thread, nullptr);
    task.get_future().get();
}

void run_stages(const Request& request, Sources& sources, Diagnostics& diagnostics, Translation& translation) {
    const Program program = load_program(request, sources, diagnostics);
    translation.dependencies = program.paths;

    Workspace workspace{diagnostics};
    Prelude prelude(workspace);
    workspace.prelude = [&](const std::string& name) -> const typed::Function& { return prelude.function(name); };

    Declarations declarations(translation.module, workspace);
    const std::vector<const typed::Function*> kernels = declarations.check(program);
    request_layouts(program, declarations);
    for (const typed::Function* kernel : kernels) emit_kernel(*kernel, translation.module, workspace);
}

}  // namespace

Translation translate(const Request& request, Sources& sources, Diagnostics& diagnostics) {
    Translation translation;
    try {
        run_with_deep_stack([&] { run_stages(request, sources, diagnostics, translation); });
    } catch (const LimitExceeded& limit) {
        diagnostics.error(limit.location, limit.message);
    }
    for (std::uint32_t file = 0; file < sources.size(); ++file) translation.module.files.push_back(sources.name(file));
    return translation;
}

}  // namespace layc::frontend
