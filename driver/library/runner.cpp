#include "driver/library/runner.hpp"

#include <lay/message.hpp>
#include <lay/threads.hpp>

#include <algorithm>

#include "backends/jit/jit.hpp"
#include "driver/library/errors.hpp"
#include "frontend/deep_stack.hpp"

namespace layc::driver {
namespace {

/// Compiled code knows a location only as the text that starts its message.
Location location_of(const std::string& message, const Sources& sources) {
    for (std::uint32_t file = 0; file < sources.size(); ++file) {
        const std::string& name = sources.name(file);
        Location location{.file = file};
        if (message.starts_with(name) &&
            std::sscanf(message.c_str() + name.size(), ":%u:%u:", &location.line, &location.column) == 2) {
            return location;
        }
    }
    return {};
}

}  // namespace

Runner::Runner(Program& program, Backend backend, int threads)
    : sources_(program.sources()), executable_(load(program, backend)), threads_(threads) {
    program.finished("loaded the code");
}

Runner::Runner(ir::Module module, const passes::Options& options, int threads, const Sources& sources)
    : sources_(sources), threads_(threads) {
    frontend::run_with_deep_stack([&] {
        passes::compile(module, options);
        executable_ = jit::load(module, options.machine.target);
    });
}

void Runner::call(const std::string& function, std::vector<void*> arguments, std::FILE* output,
                  lay::Ranks* ranks) const {
    lay::Context context;
    lay::use_threads(context, threads_);
    context.threads = std::min(context.threads, lay::max_workers);
    context.output = output;
    context.ranks = ranks;
    if (executable_->call(function, context, arguments.data())) return;

    std::string message;
    lay::render(context.error, [&](const char* text, std::size_t size) { message.append(text, size); });
    const Location at = location_of(message, sources_);
    const std::string text = message + "\n" + excerpt(sources_, at);
    const std::string file = at.line > 0 ? sources_.name(at.file) : "";
    constexpr std::string_view mark = "error: ";
    message.erase(0, message.find(mark, file.size()) + mark.size());
    throw LocatedError(text, {{true, file, static_cast<int>(at.line), static_cast<int>(at.column), message, text}});
}

}  // namespace layc::driver
