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

CUDA_MAIN = """
#include "points.cuh"
#include "points.hpp"
int main() {
    points::Points all(3000);
    points::cuda::Points device(all);
    try { points::cuda::count_async(device, 0); } catch (const lay::Error&) {}
    const auto found = points::cuda::count(device) + points::cuda::count_async(device, 3);
    return found != 2000 || points::count(all) != 1000;
}
"""


class Instrument(Workshop):
    def setUp(self) -> None:
        super().setUp()
        self.write("points.lay", PROGRAM)
        self.execute(LAYC, "profile", "points.lay", "count", "points=3000", "-o", "once.profile")

    def generate(self, *options: str) -> None:
        self.execute(LAYC, "points.lay", "--profile=once.profile", *options)

    def check_two_calls_are_recorded(self, main: str, *flags: str) -> None:
        self.write("main.cpp", main)
        self.execute(GCC, *COMMON_FLAGS, *flags, "-Wall", "-Wextra", "-Werror", "main.cpp")
        self.assertEqual(self.execute("./a.out"), "")
        (once,) = json.loads((self.folder / "once.profile").read_text())["kernels"]
        (twice,) = json.loads((self.folder / "points.profile").read_text())["kernels"]
        self.assertEqual(twice, once | {"sums": [2 * count for count in once["sums"]]})
        self.assertEqual(self.execute(LAYC, "check", "points.lay", "--profile=points.profile"), "")

    def test_the_calls_that_succeed_add_up(self) -> None:
        self.generate("--instrument", "--target=scalar", "-o", "points.hpp")
        self.check_two_calls_are_recorded(MAIN, "-fopenmp", "-DLAY_SHOW_WARNINGS")
        warning = self.execute("./a.out", LAY_PROFILE_DIR="absent")
        self.assertIn("cannot write the profile absent/points.profile", warning)

    def test_an_emulated_gpu_counts_the_same_beside_a_plain_header(self) -> None:
        self.generate("--instrument", "--target=cuda", "--host-target=scalar", "-o", "points.cuh")
        self.generate("--target=scalar", "-o", "points.hpp")
        self.check_two_calls_are_recorded(CUDA_MAIN)
