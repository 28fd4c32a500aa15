#include "tests/races/checking.hpp"

#include "frontend/frontend.hpp"
#include "passes/pipeline.hpp"

namespace layc::tests {
namespace {

constexpr const char* opening =
    "kernel test(a: mut Xs, b: mut Xs, keys: Xs, m: mut Matrix, cube: mut Cube, ps: mut Particles, "
    "g: mut Graph, h: mut Graph, "
    "n: i64, k: i64, w: i32, u: u32, size: u64) { ";

constexpr const char* closing = R"(
}
record Vec { x: i64, y: i64 }
record Particle { pos: Vec, vel: Vec, slots: i64[4], level: i32 in 0..=9 }
record Node { id: i64, links: list<i64>, inbox: list<i64>, rows: list<Vec>[2] }
array Graph: Node[];
array Xs: i64[];
array Matrix: i64[,];
array Cube: i64[,,];
array Particles: Particle[];
fn get(xs: Xs, at: i64) -> i64 { return xs[at]; }
fn twice(x: mut i64) { x = x * 2; }
fn count(x: mut i64) { x += 1; }
fn exchange(xs: mut Xs, p: i64, q: i64) { let t = xs[p]; xs[p] = xs[q]; xs[q] = t; }
fn flat(row: i64, column: i64, width: i64) -> i64 { return row * width + column; }
fn advance(p: mut Particle) { p.pos += p.vel; }
)";

}  // namespace

std::string diagnostics_for(const std::string& statements) {
    Sources sources;
    Diagnostics diagnostics;
    const frontend::Request request{.path = "test.lay", .text = opening + statements + closing};
    frontend::Translation translation = frontend::translate(request, sources, diagnostics);
    passes::check(translation.module, {.verify_each = true}, diagnostics);
    return diagnostics.render(sources);
}

}  // namespace layc::tests
