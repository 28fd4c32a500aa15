#include "tests/selection/choosing.hpp"

#include <doctest/doctest.h>

#include <sstream>

#include "frontend/frontend.hpp"
#include "reports/explain.hpp"

namespace layc::testing {
namespace {

constexpr const char* declarations = R"(
record Vec { x: f32, y: f32, z: f32 }
record Body { pos: Vec, vel: Vec, mass: f32 }
record Padded { a: u8, b: f64, c: u8, d: f64, e: u8, f: f64 }
record Six { a: Vec, b: Vec, c: Vec, d: Vec, e: Vec, f: Vec }
record Wide { left: Six, right: Six }
record Trace { samples: f32[256], gain: f32 }
)";

}  // namespace

ir::Module checked(const std::string& program) {
    Sources sources;
    Diagnostics diagnostics;
    ir::Module module =
        frontend::translate({.path = "test.lay", .text = program + declarations}, sources, diagnostics).module;
    passes::check(module, {}, diagnostics);
    REQUIRE_MESSAGE(!diagnostics.has_errors(), diagnostics.render(sources));
    return module;
}

ir::Module with_layouts(const std::string& program, const passes::Options& options) {
    ir::Module module = checked(program);
    passes::choose_layouts(module, options);
    return module;
}

std::string choice(const std::string& program, const passes::Options& options) {
    const ir::Module module = with_layouts(program, options);
    const ir::ArrayType& type = module.array_types.front();
    std::istringstream words(to_string(type.layout.plan, module.records, type.element));
    std::string line;
    for (std::string word; words >> word;) line += (line.empty() ? "" : " ") + word;
    return line;
}

std::string explanation(const std::string& program, const passes::Options& options) {
    ir::Module module = with_layouts(program, options);
    passes::compile(module, options);
    return reports::explain(module);
}

void check_holds(const std::string& text, std::initializer_list<const char*> pieces) {
    for (const std::string piece : pieces) CHECK_MESSAGE(text.find(piece) != std::string::npos, piece, " in ", text);
}

}  // namespace layc::testing
