// Any text goes through the formatter and the front end, and a valid program through every pass.
#include "frontend/deep_stack.hpp"
#include "frontend/format/format.hpp"
#include "frontend/frontend.hpp"
#include "passes/pipeline.hpp"
#include "tests/fuzz/harness.hpp"

namespace layc::fuzz {
namespace {

std::optional<std::string> formatted(const std::string& text) {
    Sources sources;
    Diagnostics diagnostics;
    return frontend::format_source("fuzz.lay", text, sources, diagnostics);
}

bool compiles(const std::string& text) {
    Sources sources;
    Diagnostics diagnostics;
    const passes::Options options{.machine = {ir::Target::Avx2}};
    ir::Module module = frontend::translate({.path = "fuzz.lay", .text = text}, sources, diagnostics).module;
    passes::check(module, options, diagnostics);
    require(diagnostics.render(sources).empty() == diagnostics.all().empty(), "diagnostics are shown");
    if (diagnostics.has_errors()) return false;
    passes::choose_layouts(module, options);
    passes::compile(module, options);
    return true;
}

}  // namespace

bool accepts(std::string_view input) {
    // It would read whatever file the name happens to spell.
    if (input.find("import") != std::string_view::npos) return false;
    const std::string text(input);
    bool is_valid = false;
    frontend::run_with_deep_stack([&] {
        const std::optional<std::string> tidy = formatted(text);
        require(!tidy || formatted(*tidy) == tidy, "formatting twice changes nothing more");
        is_valid = compiles(text);
    });
    return is_valid;
}

}  // namespace layc::fuzz
