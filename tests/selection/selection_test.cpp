#include <doctest/doctest.h>

#include "frontend/frontend.hpp"
#include "passes/pipeline.hpp"
#include "reports/explain.hpp"

namespace {

using namespace layc;

constexpr const char* declarations = R"(
record Vec { x: f32, y: f32, z: f32 }
record Body { pos: Vec, vel: Vec, mass: f32 }
record Padded { a: u8, b: f64, c: u8, d: f64, e: u8, f: f64 }
record Six { a: Vec, b: Vec, c: Vec, d: Vec, e: Vec, f: Vec }
record Wide { left: Six, right: Six }
record Trace { samples: f32[256], gain: f32 }
)";

const passes::Options avx512{.machine = {ir::Target::Avx512}};

ir::Module with_layouts(const std::string& program, const passes::Options& options = avx512) {
    Sources sources;
    Diagnostics diagnostics;
    ir::Module module =
        frontend::translate({.path = "test.lay", .text = program + declarations}, sources, diagnostics).module;
    passes::check(module, options, diagnostics);
    REQUIRE_MESSAGE(!diagnostics.has_errors(), diagnostics.render(sources));
    passes::choose_layouts(module, options);
    return module;
}

/// The arrangement of the program's first array type.
std::string choice(const std::string& program, const passes::Options& options = avx512) {
    return to_string(with_layouts(program, options).array_types.front().layout.arrangement);
}

const std::string bodies = "array A: Body[];\n";
const std::string sweep = "kernel sweep(a: mut A) { parallel for b in a { b.pos += b.vel; } }\n";
const std::string visit =
    "kernel visit(a: mut A, order: i32[]) { for at in order { a[at].pos += a[at].vel * a[at].mass; } }\n";

TEST_CASE("a sweep gets planes") {
    CHECK(choice(bodies + sweep) == "soa");
    CHECK(choice(bodies + sweep, {.machine = {ir::Target::Avx2}}) == "soa");
    CHECK(choice(bodies + "kernel k(a: A) { for b in a { print(b.mass); } }", {}) == "soa");
    CHECK(choice(
              "array A: Body[,]; kernel k(a: mut A) { parallel for [i, j] in a { a[i, j].pos = a[i, j + 1].vel; } }") ==
          "soa");
}

TEST_CASE("a sweep over more leaves than the prefetcher follows gets blocks") {
    CHECK(choice("array A: Wide[]; kernel k(a: mut A) { parallel for w in a { w *= 2; } }") == "aosoa(16)");
    CHECK(choice("array A: Wide[]; kernel k(a: mut A) { parallel for w in a { w.left.a *= 2; } }") == "soa");
}

TEST_CASE("whole elements at scattered places get structs, sorted if that saves memory") {
    CHECK(choice(bodies + visit) == "aos");
    CHECK(choice(bodies + "kernel k(a: mut A) { for i in 0..len(a) step 50 { a[i].pos = a[i].vel; } }") == "aos");
    CHECK(choice("array A: Padded[]; kernel k(a: A, order: i32[]) { for at in order { print(a[at]); } }") ==
          "aos sorted");
}

TEST_CASE("a loop along a long fixed array keeps its slots together") {
    CHECK(choice(
              "array A: Trace[]; kernel k(a: mut A) { parallel for t in a { for s in t.samples { s *= t.gain; } } }") ==
          "aos");
}

TEST_CASE("packing is chosen only where no reference to a leaf would be misaligned") {
    const std::string kernel = " array A: R[]; kernel k(a: A) { for r in a { print(r); } }";
    CHECK(choice("record R { x: i64 in 0..=9, flag: u8 }" + kernel) == "aos packed");
    CHECK(choice("record R { x: i64, flag: u8 }" + kernel) == "soa");
}

TEST_CASE("all kernels count, each by how much it does") {
    const auto repeating = [](const std::string& call) {
        return bodies + sweep + visit + "kernel main(a: mut A, order: i32[]) { for round in 0..1000 { " + call +
               "; } }";
    };
    CHECK(choice(repeating("sweep(a)")) == "soa");
    CHECK(choice(repeating("visit(a, order)")) == "aos");
}

TEST_CASE("a declared layout stands, and an unused array is plain") {
    CHECK(choice(bodies + sweep + "layout A = aosoa(3);") == "aosoa(3)");
    CHECK(choice(bodies + sweep + "layout A = auto;") == "soa");
    CHECK(choice(bodies) == "aos");
}

TEST_CASE("an explanation gives sizes, reasons and loops, and is layout text") {
    const std::string program = bodies + sweep + "array B: Padded[];\n";
    ir::Module module = with_layouts(program);
    passes::compile(module, avx512);
    module.files.front() = "odd\nname.lay";
    const std::string text = reports::explain(module);
    for (const char* piece :
         {"// A: 28 bytes per element.", "`sweep`, line 2: 6 of 7 leaves in order", "\nlayout A = soa;\n",
          "// B: 48 bytes per element, 21 of them padding.", "name.lay:2:", "vectorized, 16 lanes"}) {
        CHECK_MESSAGE(text.find(piece) != std::string::npos, text);
    }
    CHECK(choice(bodies + visit + "array B: Padded[];\n" + text) == "soa");
}

}  // namespace
