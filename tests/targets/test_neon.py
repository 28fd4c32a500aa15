"""NEON code under qemu. scripts/test-neon runs all the language tests, and this a few."""

import sys

from cells_program import ARM_EMULATOR, ARM_GCC, HERE, CellsProgram
from workshop import CLANG, LAYC, ROOT

SAMPLE = ("placement/everything", "storage/odd_runs")


class Neon(CellsProgram):
    def test_gcc_keeps_every_bit(self) -> None:
        self.build("neon", ARM_GCC, "-fopenmp")
        self.assert_right("neon", *ARM_EMULATOR)

    def test_clang_takes_it_from_a_list(self) -> None:
        self.build("avx2,neon", CLANG, "--target=aarch64-linux-gnu")
        self.assert_right("neon", *ARM_EMULATOR)

    def test_language_tests(self) -> None:
        tests = ROOT / "tests/language"
        self.execute(sys.executable, tests / "run_test.py", LAYC, "--backend=neon",
                     *(tests / f"{name}.lay" for name in SAMPLE))

    def test_the_jit_gives_arm_assembly(self) -> None:
        assembly = self.execute(LAYC, ROOT / "examples/nbody/nbody.lay", "--target=neon", "--emit=asm")
        self.assertRegex(assembly, r"frsqrte\s+v\d+\.4s")

    def test_an_emulator_that_is_missing_or_fails_is_named(self) -> None:
        command = (LAYC, "run", HERE / "cells.lay", "square", "cells=9", "less=0", "--backend=cpp-emulated")
        self.assertIn("needs a command in LAY_EMULATOR", self.execute(*command, fails=True, LAY_EMULATOR=""))
        failure = self.execute(*command, fails=True, LAY_EMULATOR="false", CXX="true")
        self.assertIn("the emulator 'false' failed", failure)
