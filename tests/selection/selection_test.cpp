#include <doctest/doctest.h>

#include <algorithm>

#include "passes/layout_selection/select_layouts.hpp"
#include "reports/explain.hpp"
#include "tests/selection/choosing.hpp"

namespace {

using namespace layc;
using namespace layc::testing;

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
          "soa row_major");
}

TEST_CASE("a sweep over more leaves than the prefetcher follows gets a few groups of blocks") {
    check_holds(choice("array A: Wide[]; kernel k(a: mut A) { parallel for w in a { w *= 2; } }"),
                {"left.d: aosoa(16); left.e,", "right.b: aosoa(16); right.c,", "right.f: aosoa(16); }"});
    CHECK(choice("array A: Wide[]; kernel k(a: mut A) { parallel for w in a { w.left.a *= 2; } }") == "soa");
}

TEST_CASE("whole elements at scattered places get structs, sorted if that saves memory") {
    CHECK(choice(bodies + visit) == "aos");
    CHECK(choice(bodies + "kernel k(a: mut A) { for i in 0..len(a) step 50 { a[i].pos = a[i].vel * a[i].mass; } }") ==
          "aos");
    CHECK(choice("array A: Padded[]; kernel k(a: A, order: i32[]) { for at in order { print(a[at]); } }") ==
          "aos sorted");
}

TEST_CASE("a loop along a long fixed array keeps its slots together") {
    CHECK(choice(
              "array A: Trace[]; kernel k(a: mut A) { parallel for t in a { for s in t.samples { s *= t.gain; } } }") ==
          "aos");
}

TEST_CASE("packing is chosen only where no reference to a leaf would be misaligned") {
    const std::string kernel = " array A: R[]; kernel k(a: A, order: i32[]) { for at in order { print(a[at]); } }";
    CHECK(choice("record R { x: f64 in 0..=9, flag: u8 }" + kernel, least_size) == "aos packed");
    CHECK(choice("record R { x: i64, flag: u8 }" + kernel, least_size) == "soa");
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

TEST_CASE("leaves that are used together at scattered places get rows of their own") {
    CHECK(choice("array A: Wide[]; kernel k(a: A, order: i32[]) { for at in order { print(a[at].left.a, "
                 "a[at].right.c.x); } }")
              .starts_with("{ left.a, right.c.x: aos; left.b,"));
}

TEST_CASE("links that fit a cache by themselves leave their rows") {
    const std::string chase = R"(record Node { next: i32, load: Six } array A: Node[];
        kernel k(a: A) { var at = 0; while at >= 0 { print(a[at].load); at = a[at].next; } })";
    check_holds(choice(chase, {.machine = {ir::Target::Avx2, {32 << 10, 1 << 20, 128 << 20}}}), {"next: soa;"});
    CHECK(choice(chase, {.machine = {ir::Target::Avx2, {32 << 10, 256 << 10, 256 << 10}}}) == "aos");
}

TEST_CASE("the keys of a search leave the rows that it finds") {
    check_holds(choice(R"(record R { key: i32, rest: Six } array A: R[];
        kernel k(a: A, wanted: i32) {
            var low = 0;
            var high = len(a);
            while high - low > 1 { if a[(low + high) / 2].key <= wanted { low = (low + high) / 2; } else { high = (low + high) / 2; } }
            print(a[low].rest);
        })"),
                {"{ key: soa; rest: aos; }"});
}

TEST_CASE("a sweep keeps its planes beside a gather that is guessed to cost far more") {
    CHECK(choice(bodies + R"(kernel k(a: mut A, near: i32[,]) {
        for [i, j] in near { print(a[near[i, j]].pos, a[near[i, j]].mass); }
        parallel for b in a { b.vel.x += b.vel.y; }
    })") == "{ pos, mass: aos; vel: soa; }");
}

TEST_CASE("a leaf that is swept leaves the rows that are visited") {
    check_holds(choice(R"(record R { age: f32, body: Six } array A: R[];
        kernel age(a: mut A) { for round in 0..20 { parallel for r in a { r.age += 1; } } }
        kernel show(a: A, order: i32[]) { for at in order { print(a[at].body); } })"),
                {"{ age: soa; body: aos; }"});
}

std::string filter(const std::string& range) {
    return "record R { flag: bool, p: f64 in " + range + R"(, rest: Six } array A: R[];
        kernel k(a: A) -> f32 {
            var total: f32 = 0;
            parallel for r in a { if r.flag { if r.p < 0.5 { total += sum(r.rest); } } }
            return total;
        })";
}

std::string choice_at_rates(const std::string& program, std::vector<float> rates) {
    ir::Module module = checked(program);
    ir::walk(module.functions.front().body, [&](ir::Op& op) {
        if (op.code != ir::Opcode::If) return;
        op.pass_rate = rates.at(0);
        rates.erase(rates.begin());
    });
    REQUIRE(rates.empty());
    return passes::rank_layouts(module, avx512, 1).front().text;
}

TEST_CASE("pass rates decide between cold rows behind bit planes and keys, and planes for all") {
    check_holds(choice_at_rates(filter("0..=1"), {0.5, 0.002}), {"flag: as u1;", "p: sliced(8);", "rest: aos;"});
    CHECK(choice_at_rates(filter("0..=1"), {0.9, 0.9}).find(": aos") == std::string::npos);
}

TEST_CASE("a threshold in a corner of a loose range gets no key") {
    CHECK(choice_at_rates(filter("0..=1e9"), {0.5, 0.002}).find("sliced") == std::string::npos);
}

TEST_CASE("what a layout says stands, and only the rest is chosen") {
    CHECK(choice(bodies + sweep + "layout A = { mass: aosoa(4); }") == "{ mass: aosoa(4); pos, vel: soa; }");
    CHECK(choice(bodies + sweep + "layout A = { mass: as f16; }") == "soa { mass: as f16; }");
    CHECK(choice(filter("0..=1") + "layout A = soa;") == "soa");
    CHECK(choice(filter("0..=1") + "layout A = soa { flag: inferred; }", least_size) == "soa { flag: as u1; }");
}

TEST_CASE("layout text names a record only where all of it is meant") {
    const std::string program = "record R { ends: Vec[2], a: Body } array A: R[];";
    const std::string text = choice(program + "layout A = { ends[1].x, a.pos: soa; _: aos; }");
    CHECK(text == "{ ends[1].x, a.pos: soa; ends[0].x, ends.y, ends.z, a.vel, a.mass: aos; }");
    CHECK(choice(program + "layout A = " + text) == text);
}

TEST_CASE("a ranking starts with the choice, and all of it is layout text") {
    const std::string program = bodies + sweep + "array B: Padded[];\n";
    const auto ranking = passes::rank_layouts(checked(program), avx512, 3);
    REQUIRE(ranking.size() == 3);
    CHECK(ranking[0].text == "layout A = soa;\nlayout B = aos;\n");
    CHECK(ranking[0].cost == 1);
    CHECK(std::ranges::is_sorted(ranking, {}, &passes::RankedLayouts::cost));
    for (const passes::RankedLayouts& each : ranking)
        CHECK(passes::rank_layouts(checked(program + each.text), avx512, 3).at(0).text == each.text);
}

TEST_CASE("an explanation gives sizes, reasons and loops, and is layout text") {
    ir::Module module = with_layouts(bodies + sweep + "array B: Padded[];\n");
    passes::compile(module, avx512);
    module.files.front() = "odd\nname.lay";
    const std::string text = reports::explain(module);
    check_holds(text, {"// A: 28 bytes per element.",
                       "`sweep` (line 2) visits elements in order, and uses 6 of these 7", "\nlayout A = soa;\n",
                       "// B: 48 bytes per element, 21 of them padding.", "name.lay:2:", "vectorized, 16 lanes"});
    CHECK(text.find("warning") == std::string::npos);
    CHECK(choice(bodies + visit + "array B: Padded[];\n" + text) == "soa");
}

TEST_CASE("a sliced value that only ties need is no cause for a warning") {
    const std::string text = explanation(R"(record R { p: f32 in 0..=1, rest: Six } array A: R[];
        layout A = aos { p: sliced(8); }
        kernel k(a: A, out: mut f32[]) { parallel for [i] in out { out[i] = a[i].p < 0.5 ? 1 : 2; } })");
    check_holds(text, {"vectorized, "});
    CHECK(text.find("warning") == std::string::npos);
}

TEST_CASE("an explanation warns of gathers and scalar loops, at their lines") {
    const std::string text = explanation(R"(array A: Body[]; layout A = aos;
        kernel k(a: A, order: i32[], out: mut f32[], grid: f32[,]) {
            parallel for [i] in out {
                out[i] = a[order[i]].mass;
                out[i] += a[i].pos.x;
                out[i] += grid[i, 0];
            }
            for i in 1..len(out) { out[i] = out[i - 1] * 2; }
        })",
                                         {.machine = {ir::Target::Avx2}, .vectorize = passes::Vectorize::Always});
    check_holds(text,
                {"test.lay:4:26: warning: `a.mass` needs a gather: the index does not step evenly",
                 "test.lay:5:27: warning: `a.pos.x` needs a strided access: the layout puts elements 28 bytes apart",
                 "test.lay:6:27: warning: `grid` needs a gather: the loop moves along an index that is not the last",
                 "test.lay:8:13: warning: not vectorized: "});
}

}  // namespace
