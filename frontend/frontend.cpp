#include "frontend/frontend.hpp"

#include "frontend/check/checker.hpp"
#include "frontend/check/layouts.hpp"
#include "frontend/deep_stack.hpp"
#include "frontend/emit/emit.hpp"
#include "frontend/limits.hpp"
#include "frontend/prelude.hpp"
#include "frontend/session.hpp"

namespace layc::frontend {
namespace {

void run_stages(const Request& request, Sources& sources, Diagnostics& diagnostics, Translation& translation) {
    const Program program = load_program(request, sources, diagnostics);
    translation.dependencies = program.paths;

    Workspace workspace{diagnostics};
    Prelude prelude(workspace);
    workspace.prelude = [&](const std::string& name) -> const typed::Function& { return prelude.function(name); };

    Declarations declarations(translation.module, workspace);
    const std::vector<const typed::Function*> kernels = declarations.check(program);
    request_layouts(program, declarations);
    if (request.session && request.session->input) {
        if (diagnostics.has_errors()) return;
        return emit_kernel(Checker(declarations).input(*request.session->input), translation.module, workspace);
    }
    for (const typed::Function* kernel : kernels) emit_kernel(*kernel, translation.module, workspace);
}

}  // namespace

Translation translate(const Request& request, Sources& sources, Diagnostics& diagnostics) {
    Translation translation;
    try {
        run_with_deep_stack([&] { run_stages(request, sources, diagnostics, translation); });
    } catch (const LimitExceeded& limit) {
        diagnostics.error(limit.location, limit.message);
        // Looking for races in so large a program would only hold up the refusal.
        translation.module.functions.clear();
        translation.module.kernels.clear();
    }
    for (std::uint32_t file = 0; file < sources.size(); ++file) translation.module.files.push_back(sources.name(file));
    return translation;
}

}  // namespace layc::frontend
