#pragma once

#include <doctest/doctest.h>

#include <lay/jit.hpp>

namespace lay::jit {

template <class T>
void check_fails(const Result<T>& result, const std::string& text) {
    const std::string error = result ? "no error" : result.error().what();
    CHECK_MESSAGE(error.find(text) != std::string::npos, error, " lacks: ", text);
}

/// Compiled once, for tests that do not mind what others have done with it.
inline const Module& samples() {
    static const Module module = Module::compile(R"(
        enum Side { Left, Right }
        record Vec { x: f32, y: f32 }
        record Hit { time: f64, cell: u8 }
        record Track { pos: Vec, charge: i32 in -1..=1, m: i16[2, 2], weight: f64 = 2, hits: list<Hit, 3> }
        record Pick { index: i32 in 0..=3, is_on: bool }
        array Tracks: Track[];
        array Picks: Pick[];
        array Columns, Blocks: Vec[];
        array Grid: i32[,];
        layout Picks = aos;
        layout Columns = soa;
        layout Blocks = aosoa(8);
        layout Grid = tiled(2, 2);

        kernel axpy(a: f32, x: f32[], y: mut f32[], shift: f32 = 0) {
            parallel for [i] in y { y[i] += a * x[i] + shift; }
        }
        kernel dotted(x: f32[], y: f32[]) -> f32 { return x[0] * y[0]; }
        kernel moved(from: Vec, side: Side, by: u8 = 1) -> Vec { return side == Side.Left ? from - f32(by) : from + f32(by); }
        kernel echo(n: u64) -> u64 { return n; }
        kernel collect(tracks: mut Tracks) { for t in tracks { t.hits.push(Hit(t.weight, 7)); } }
        kernel picked(picks: Picks) -> i64 {
            let table = [10, 20, 30, 40];
            var sum = 0;
            for p in picks { if p.is_on { sum += table[p.index]; } }
            return sum;
        }
        kernel flip(vs: mut Columns) { parallel for v in vs { v = Vec(v.y, v.x); } }
        kernel trade(a: mut f32[], b: mut f32[]) { let last = a.pop(); a.push(b[0]); b[0] = last; }
        kernel lengthen(a: mut f32[]) { a[0] = 9; a.push(1); }
        kernel corner(grid: Grid, m: i32[,]) -> i32 { return grid[1, 0] + m[1, 0]; }
    )")
                                     .value();
    return module;
}

}  // namespace lay::jit
