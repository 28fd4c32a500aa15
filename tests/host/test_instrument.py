"""A header from `layc build --instrument` records what `layc profile` does."""

import json

from workshop import COMMON_FLAGS, GCC, LAYC, Workshop

PROGRAM = """
record Point { x: f32, hits: i32 in 0..=9 }
array Points: Point[];
kernel count(points: mut Points, every: i64 = 3) -> i64 {
    var found = 0;
    parallel for [i], p in points { if i % every == 0 { p.hits = 1; found += 1; } }
    return found;
}
kernel idle(points: Points) {}
"""

MAIN = """
#include "points.hpp"
int main() {
    points::Points all(3000);
    try { points::count(all, 0); } catch (const lay::Error&) {}
    return points::count(all) + points::count(all, 3) != 2000;
}
"""


class Instrument(Workshop):
    def test_the_calls_that_succeed_add_up(self) -> None:
        self.write("points.lay", PROGRAM)
        self.write("main.cpp", MAIN)
        self.execute(LAYC, "profile", "points.lay", "count", "points=3000", "-o", "once.profile")
        options = ["--instrument", "--profile=once.profile", "--target=scalar"]
        self.execute(LAYC, "points.lay", "-o", "points.hpp", *options)
        self.execute(GCC, *COMMON_FLAGS, "-fopenmp", "-Wall", "-Wextra", "-Werror", "-DLAY_SHOW_WARNINGS", "main.cpp")
        self.assertEqual(self.execute("./a.out"), "")

        (once,), (twice,) = (json.loads((self.folder / f"{stem}.profile").read_text())["kernels"] for stem in ("once", "points"))
        self.assertEqual(twice, once | {"sums": [2 * count for count in once["sums"]]})
        self.assertEqual(self.execute(LAYC, "check", "points.lay", "--profile=points.profile"), "")
        self.assertIn("cannot write the profile absent/points.profile", self.execute("./a.out", LAY_PROFILE_DIR="absent"))
