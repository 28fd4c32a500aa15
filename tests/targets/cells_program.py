"""Builds and runs main.cpp, with a header for given targets."""

from pathlib import Path

from workshop import COMMON_FLAGS, LAYC, Workshop

HERE = Path(__file__).resolve().parent
ARM_GCC = "aarch64-linux-gnu-g++"
ARM_EMULATOR = ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu")
FLAGS = "-O2 -ffp-contract=fast -DLAY_SHOW_WARNINGS -Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion"
RIGHT = {"container": "1", "kernel": "102", "exact": "1", "copy": "1"}


class CellsProgram(Workshop):
    def build(self, targets: str, *compiler: str, fails: bool = False) -> str:
        self.execute(LAYC, HERE / "cells.lay", "--target", targets, "--vectorize=always", "-o", "cells.hpp")
        return self.execute(*compiler, *COMMON_FLAGS, *FLAGS.split(), HERE / "main.cpp", fails=fails)

    def report(self, *emulator: str) -> dict[str, str]:
        lines = self.execute(*emulator, "./a.out").splitlines()
        return dict(line.split(": ", 1) for line in lines if not line.startswith("qemu"))

    def assert_right(self, target: str, *emulator: str) -> str:
        """Gives a sum that differs with the number of lanes, and so shows which code has run."""
        report = self.report(*emulator)
        lanes = report.pop("lanes")
        self.assertEqual(report, RIGHT | {"target": target})
        return lanes
