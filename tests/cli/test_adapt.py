"""--adapt changes layouts between calls and between passes, and nothing else."""

import shutil
from pathlib import Path

from harness import LaycTest


class Adapting(LaycTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copy(Path(__file__).with_name("adapting.lay"), self.folder)

    def adapted(self, arguments: str, status: int = 0) -> str:
        """The log of a run whose output is checked against a plain one's."""
        plain = self.layc(f"run adapting.lay {arguments}", status)
        result = self.layc(f"run adapting.lay {arguments} --adapt-always --verify", status)
        self.assertEqual(result.stdout, plain.stdout)
        return result.stderr

    def test_a_loop_of_passes_carries_on_with_its_variables(self) -> None:
        log = self.adapted("counted --out rows=-")
        self.assertRegex(log, r"\Alayc: adapted the layout of Rows from `aos \{.*\}` to `.*`\n\Z")

    def test_a_kernel_keeps_its_own_arrays(self) -> None:
        self.assertIn("adapted the layout of Grid", self.adapted("smoothed grid=300x200 --out grid=-"))

    def test_repeats_start_from_the_same_values(self) -> None:
        self.assertIn("adapted the layout of Ticks", self.adapted("stored ticks=50 passes=5 --repeat 3 --out ticks=-"))

    def test_storage_still_refuses_values(self) -> None:
        self.assertRegex(self.adapted("stored ticks=50 passes=9", 1), r"adapted the layout.*\n.*error: the value 8 ")

    def test_what_rules_it_out_is_said(self) -> None:
        for arguments, reason in [
            ("summed ticks=9 --repeat 3", "parallel sum of floats"),
            ("once rows=9", "between the calls of --repeat"),
            ("plain xs=1", "no named array type"),
            ("stored ticks=9 passes=2 --layout 'Ticks = aos { rough: as fixed(0, 1, 8); }'", "could change values"),
        ]:
            self.assertRegex(self.layc(f"run adapting.lay {arguments} --adapt").stderr, f"not adapting '.*{reason}")
        self.fails("run adapting.lay once rows=9 --adapt --backend interp", 2, "--backend jit")
