"""Random programs print on several ranks what they do alone. LAY_SEEDS=FIRST:END chooses more of them."""

import os
import unittest

from random_programs import Generator
from ranks import RankTest


class RandomPrograms(RankTest):
    def test_ranks_print_what_one_process_does(self) -> None:
        first, end = map(int, os.environ.get("LAY_SEEDS", "0:12").split(":"))
        for seed in range(first, end):
            generator = Generator(seed)
            self.write("random.lay", source := generator.source())
            words = ["random.lay", *generator.arguments(), "--verify"]
            choose = generator.random.choice
            ranks = choose([2, 3, 4, 4, 6])
            ghosts: list[list[str]] = [[], ["--ghost", "1"], ["--ghost", "2"], ["--ghost", "4"]]
            more = choose(ghosts) + [
                "--backend",
                choose(["interp", "interp", "jit"]),
            ]
            with self.subTest(seed=seed, ranks=ranks, words=words + more):
                expected = self.output(self.alone(*words, "--backend", "interp"))
                self.assertEqual(self.output(self.spread(ranks, *words, *more)), expected, source)


if __name__ == "__main__":
    unittest.main()
