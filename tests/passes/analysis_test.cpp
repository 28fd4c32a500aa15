#include <doctest/doctest.h>

#include "analysis/dependences.hpp"
#include "analysis/effects.hpp"
#include "analysis/lane_shapes.hpp"
#include "analysis/multiples.hpp"
#include "analysis/reductions.hpp"
#include "tests/passes/snapshot.hpp"

namespace layc::analysis {
namespace {

using ir::Opcode;
using tests::Snapshot;

TEST_CASE("lane shapes follow strides, and vary with data and with divergent control") {
    const Snapshot ir("clean-up", R"(for [i] in ks {
        let same = n * n;
        let forward = 3 * i + n;
        let backward = n - i;
        let square = i * i;
        let loaded = ks[i];
        let chosen = loaded > 0 ? n : same;
        print(same, forward, backward, square, loaded, chosen);
    })");
    const LaneShapes shapes(ir.function(), ir.first(Opcode::For));
    CHECK(shapes.of(ir.named("same")).is_uniform());
    CHECK(shapes.of(ir.named("forward")) == Shape{false, 3});
    CHECK(shapes.of(ir.named("backward")) == Shape{false, -1});
    for (const char* name : {"square", "loaded", "chosen"}) CHECK(shapes.of(ir.named(name)).is_varying);
}

TEST_CASE("multiples are known through sums, products and masks") {
    const Snapshot ir("clean-up", "let even = (n & -8) + n * 48; let odd = even + 1; print(even, odd);");
    CHECK(is_multiple_of(ir.function(), ir.named("even"), 8));
    CHECK(!is_multiple_of(ir.function(), ir.named("even"), 16));
    CHECK(!is_multiple_of(ir.function(), ir.named("odd"), 2));
}

TEST_CASE("a reduction is only ever accumulated into, by one operation") {
    using Combines = std::optional<std::vector<Opcode>>;
    const auto found = [](const std::string& body) {
        const Snapshot ir("clean-up", "var t: i32; for k in ks { " + body + " } print(t);");
        return find_reductions(ir.function(), ir.first(Opcode::For));
    };
    CHECK((found("if k > 0 { t += k; } else { t -= 1; }") == Combines{{Opcode::Add}}));
    CHECK((found("t = max(k, t);") == Combines{{Opcode::Max}}));
    for (const char* body : {"t = k - t;", "t += k; t ^= k;", "t += k; k = t;", "if t < 9 { t += k; }", "t = k;"}) {
        CAPTURE(body);
        CHECK(!found(body));
    }
}

TEST_CASE("iterations run in lockstep only if none touches what another stores") {
    const auto allows = [](const std::string& body) {
        const Snapshot ir("clean-up", "for i in 0..n { " + body + " }");
        return accesses_allow_lockstep(ir.module(), ir.function(), ir.first(Opcode::For));
    };
    CHECK(allows("xs[i] = xs[i] + ys[i + 1];"));
    CHECK(allows("xs[2 * i] = xs[2 * i + 1];"));
    CHECK(allows("events[i].energy = f32(events[i + 1].level);"));
    CHECK(!allows("xs[i + 1] = xs[i];"));
    CHECK(!allows("xs[i / 2] = ys[i];"));
    CHECK(!allows("xs[ks[i]] = xs[i];"));
}

TEST_CASE("effects tell leaves apart, and count a swap as a change to both arrays") {
    const Snapshot ir("clean-up", "for e in events { e.energy = f32(e.level); swap(xs, ys); }");
    const Effects effects = effects_of(ir.first(Opcode::For));
    const ir::Op& store = ir.first(Opcode::Store);
    CHECK(effects.changes({store.storage, store.leaf}));
    CHECK(!effects.changes({store.storage, ir.hot_in_loops(Opcode::Load).at(0)->leaf}));
    CHECK(effects.reshaped.size() == 2);
    CHECK(effects.exits.empty());
}

}  // namespace
}  // namespace layc::analysis
