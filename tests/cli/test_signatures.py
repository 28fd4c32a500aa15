"""The orders that follow from a profile of indices that come from data."""

import random
from collections.abc import Iterable

from harness import LaycTest

LISTED = """\
record Place { i: i32, j: i32 }
array Matrix: f64[,];

kernel main(m: Matrix, places: Place[]) -> f64 {
    var sum = 0.0;
    for place in places { sum += m[place.i, place.j]; }
    return sum;
}
"""
EXTENT = 200
OPTIONS = "--target avx2 --caches 4K,16K,64K"


class Signatures(LaycTest):
    def profile(self, places: Iterable[tuple[int, int]], program: str = LISTED) -> str:
        self.write("listed.lay", program)
        self.write("places.csv", "i,j\n" + "".join(f"{i % EXTENT},{j % EXTENT}\n" for i, j in places))
        arguments = f"m={EXTENT}x{EXTENT} places=places.csv --backend interp"
        return self.layc(f"profile listed.lay {arguments} {OPTIONS} -o run.profile").stdout

    def test_each_pattern_is_matched_and_gets_its_order(self) -> None:
        dice = random.Random(1)
        lines = [(line, at) for line in range(16) for at in range(EXTENT)]
        blocks = [(8 * (k // 25) + i, 8 * k + j) for k in range(50) for i in range(8) for j in range(8)]
        for signature, order, places in [
            ("by row", "row_major", lines),
            ("by column", "column_major", [(at, line) for line, at in lines]),
            ("diagonal", "diagonal", [(at, line - at) for line, at in lines]),
            ("by block", "row_major", blocks),
            ("random", "row_major", [(dice.randrange(EXTENT), dice.randrange(EXTENT)) for _ in lines]),
        ]:
            report = self.profile(places)
            self.assertIn(f"Order of Matrix\nSignature, from the profile: {signature} 100%.\n{order}: ", report)
            self.assertIn(f"Modelled misses in 1000 accesses, with {EXTENT} by {EXTENT} elements", report)
            explanation = self.layc(f"explain listed.lay --profile run.profile {OPTIONS}").stdout
            self.assertIn(f"layout Matrix = aos {order};", explanation)
        self.assertIn("aos row_major;", self.layc(f"explain listed.lay {OPTIONS}").stdout)

    def test_steps_to_neighbours_are_a_stencil(self) -> None:
        dice = random.Random(1)
        places = [(EXTENT // 2, EXTENT // 2)]
        for _ in range(3000):
            places.append((places[-1][0] + dice.randint(-1, 1), places[-1][1] + dice.randint(-1, 1)))
        self.assertIn("stencil 100%", self.profile(places))

    def test_a_vector_loop_gets_no_order_that_gathers(self) -> None:
        diagonals = [(at, line - at) for line in range(16) for at in range(EXTENT)]
        self.assertIn("diagonal 100%.\nrow_major: ", self.profile(diagonals, LISTED.replace("for", "parallel for")))

    def test_tune_tries_other_orders(self) -> None:
        self.profile([(at, 0) for at in range(EXTENT)])
        report = self.layc("tune listed.lay m=200x200 places=places.csv --target scalar --threads 1 --budget 600")
        for order in ["row_major", "column_major", "morton"]:
            self.assertIn(order, report.stdout)
