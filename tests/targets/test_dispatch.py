"""One executable on this processor and on emulated older ones."""

from pathlib import Path

from cells_program import HERE, CellsProgram
from workshop import CLANG, GCC, LAYC


def processor(name: str) -> tuple[str, ...]:
    return ("qemu-x86_64", "-cpu", name)


class Dispatch(CellsProgram):
    def test_a_list_falls_back(self) -> None:
        self.build("scalar,neon,avx512,avx2", GCC)
        sums = [self.assert_right("avx2", *processor("Haswell")), self.assert_right("scalar", *processor("Nehalem"))]
        if "avx512vl" in Path("/proc/cpuinfo").read_text().split():
            sums.append(self.assert_right("avx512"))
        self.assertEqual(len(set(sums)), len(sums), sums)
        for missing in ("fma", "f16c", "bmi2", "xsave"):
            self.assert_right("scalar", *processor(f"Haswell,-{missing}"))

    def test_a_missing_target_throws(self) -> None:
        self.build("avx512", CLANG)
        for name in ("Haswell", "core2duo"):
            report = self.report(*processor(name))
            self.assertEqual((report["target"], report["container"], report["exact"]), ("none", "1", "0"))
            for work in ("kernel", "copy"):
                self.assertIn("error: this processor cannot run code for avx512", report[work])

    def test_another_architecture_does_not_compile(self) -> None:
        errors = self.build("neon", GCC, "-fsyntax-only", fails=True)
        self.assertIn("this header has code only for neon", errors)
        self.assertEqual(errors.count(": error: "), 1)

    def test_layc_runs_what_the_processor_has(self) -> None:
        command = (LAYC, "run", HERE / "cells.lay", "square", "cells=9", "less=0", "--target")
        self.assertEqual(self.execute(*command, "neon,scalar"), "9\n")
        self.assertIn("cannot run code for the target 'neon'", self.execute(*command, "neon", fails=True))
        refusal = self.execute(*processor("Nehalem"), *command, "avx2", fails=True)
        self.assertIn("cannot run code for the target 'avx2'; the best that it runs is 'scalar'", refusal)
