"""`layc run --mpi`: files, errors, warnings, memory and back ends."""

import re
import shutil
import unittest

import numpy as np
from ranks import MPIRUN, RankTest
from workshop import GCC, LAYC

SMOOTH = """
record Cell { a: f64, n: i16 in -1..=999 = 0, v: f32[2] }
array Cells: Cell[,,] boundary periodic;
kernel smooth(u: Cells, v: mut Cells, steps: i64 = 1) -> i64 {
    var total = 0;
    parallel for [i, j, k] in v {
        v[i, j, k] = Cell(u[i - 1, j + 1, k].a + u[i, j, k + 1].a / 3, u[i + 1, j, k].n, u[i, j - 1, k - 1].v);
        total += i64(u[i, j, k].n);
    }
    return total;
}
"""
EVENTS = """
record Event { id: i64, energy: f32, hits: list<i16> }
array Events: Event[];
array Counts: u8[];
kernel select(events: Events, kept: mut Events, counts: mut Counts) {
    parallel for event in events {
        if event.energy > 2 { kept.push(event); }
        counts[len(event.hits)] += 1;
    }
    print("kept", len(kept));
}
"""
FAILING = """
array Line: i64[] boundary periodic;
kernel main(u: mut Line, bad: i64, when: i64) {
    var v = Line(len(u));
    for time in 0..1000 {
        parallel for [i] in u { v[i] = u[i - 1] + 1 / (abs(i - bad) + abs(time - when)); }
        swap(u, v);
        if time % 400 == 0 { print("step", time); }
    }
}
"""


def cells(shape: tuple[int, ...]) -> np.ndarray:
    values = np.zeros(shape, [("a", "f8"), ("n", "i2"), ("v", "f4", 2)])
    random = np.random.default_rng(1)
    values["a"], values["n"], values["v"] = (
        random.random(shape),
        random.integers(0, 999, shape),
        random.random((*shape, 2)),
    )
    return values


class Run(RankTest):
    def one_error(self, ranks: int, *words: str, status: int = 1) -> str:
        result = self.spread(ranks, *words)
        self.assertEqual((result.returncode, result.stderr.count("error:")), (status, 1), result.stderr)
        return result.stderr

    def test_each_rank_has_its_part_of_npy_files(self) -> None:
        self.write("smooth.lay", SMOOTH)
        np.save(self.folder / "c.npy", cells((8, 12, 9)))
        np.save(self.folder / "fortran.npy", np.asfortranarray(cells((8, 12, 9))))
        expected = self.output(self.alone("smooth.lay", "u=c.npy", "v=8x12x9", "--out", "v=alone.npy"))
        for ranks, source, options in [
            (8, "c.npy", ["--backend=interp"]),
            (4, "fortran.npy", ["--layout=Cells = soa bricks(4, 4, 4)", "--repeat=2"]),
            (3, "c.npy", ["--layout=Cells = aos packed tiled(2, 2, 2) { n: as i11; }"]),
        ]:
            result = self.spread(ranks, "smooth.lay", f"u={source}", "v=8x12x9", "--out", "v=spread.npy", *options)
            self.assertEqual(self.output(result), expected)
            self.assertEqual((self.folder / "spread.npy").read_bytes(), (self.folder / "alone.npy").read_bytes())
            self.assertEqual(result.stderr.count("kernel time"), options.count("--repeat=2"))
        self.assertEqual(len(list(self.folder.iterdir())), 5)

    def test_other_back_ends(self) -> None:
        self.write("smooth.lay", SMOOTH)
        np.save(self.folder / "c.npy", cells((6, 4, 3)))
        words = ["smooth.lay", "u=c.npy", "v=6x4x3", "--out", "v=v.npy"]
        expected = self.output(self.alone(*words)), (self.folder / "v.npy").read_bytes()
        for options in (["--backend=cpp", "--target=scalar"], ["--backend=cuda-emulated"]):
            result = self.start(*MPIRUN, "-n", "2", "-x", f"CXX={GCC} -O0", LAYC, "run", "--mpi", *words, *options)
            self.assertEqual((self.output(result), (self.folder / "v.npy").read_bytes()), expected)

    def test_tables_pushes_and_more_ranks_than_rows(self) -> None:
        self.write("events.lay", EVENTS)
        for rows in (0, 3, 700):
            lines = (f"{i},{i % 5 + 2},[{' '.join(map(str, range(i % 3)))}]\n" for i in range(rows))
            self.write("events.csv", "id,energy,hits\n" + "".join(lines))
            words = ["events.lay", "events=events.csv", "kept=2", "counts=3", "--out", "kept=-", "--out", "counts=-"]
            result = self.spread(5, *words)
            self.assertEqual((self.output(result), result.stderr), (self.output(self.alone(*words)), ""))

    def test_a_run_error_on_one_rank_ends_all_with_its_message(self) -> None:
        self.write("failing.lay", FAILING)
        failures: list[tuple[int, int, list[str]]] = [(0, 0, []), (39, 401, ["--ghost=1"]), (20, 999, [])]
        for bad, when, options in failures:
            words = ["failing.lay", "u=40", f"bad={bad}", f"when={when}"]
            alone, spread = self.alone(*words), self.spread(4, *words, *options)
            self.assertEqual((spread.returncode, spread.stdout, spread.stderr), (1, alone.stdout, alone.stderr))

    def test_checks_around_an_inner_parallel_loop_hold(self) -> None:
        self.write(
            "checks.lay",
            "array G: f64[,];\nkernel k(u: mut G, m: i64) { parallel for i in 0..len(u, 0) {\n"
            'parallel for j in 0..m { u[i, j] = 1; } assert u[i, 0] == 1, "unset"; } }',
        )
        words = ["checks.lay", "u=2x40", "--backend=interp"]
        self.assertEqual(self.output(self.spread(4, *words, "m=40")), "")
        self.assertIn("unset", self.one_error(4, *words, "m=0"))

    def test_local_arrays_that_the_compiler_has_reduced(self) -> None:
        self.write(
            "reduced.lay",
            "record Site { unread: u8, p: i64, damp: i64 = 2 }\narray Pond: Site[,] boundary periodic;\n"
            "layout Pond = soa bricks(4, 4);\n"
            "kernel k(n: i64) -> i64 { var a = Pond(n, n); var b = Pond(n, n); a[0, 3].p = 1; var h = 0;\n"
            "parallel for [y, x] in a { b[y, x].p = a[y, x].damp * a[y - 1, x + 1].p; }\n"
            "parallel for [y, x] in b { h += b[y, x].p * (y + 3 * x); } return h; }",
        )
        self.assertEqual(self.output(self.spread(4, "reduced.lay", "n=16")), "14\n")

    def test_bad_files_and_usage_are_reported_once(self) -> None:
        self.write("smooth.lay", SMOOTH)
        self.write("v.npy", "old")
        values = cells((8, 4, 4))
        values["n"][7, 3, 1] = 1000
        np.save(self.folder / "bad.npy", values)
        words = ["smooth.lay", "v=8x4x4", "--out", "v=v.npy", "--backend=interp"]
        self.assertIn("element [7, 3, 1]", self.one_error(4, *words, "u=bad.npy"))
        self.assertIn("absent.npy", self.one_error(3, *words, "u=absent.npy"))
        self.assertIn("absent.csv", self.one_error(3, *words, "u=absent.csv"))
        self.assertIn("not enough memory for 'u'", self.one_error(2, *words, "u=99999x99999x99999"))
        self.assertIn("--gost", self.one_error(3, *words, "--gost=2", status=2))
        self.assertEqual((self.folder / "v.npy").read_text(), "old")

    def test_what_ranks_cannot_do_well_is_named(self) -> None:
        def diagnostics(statement: str, fails: bool = False) -> str:
            self.write("p.lay", f"array A: i64[];\nkernel k(a: mut A, b: A, n: i64) {{\n{statement}\n}}")
            return self.execute(LAYC, "p.lay", "--mpi", "-o", "p.hpp", fails=fails)

        self.assertRegex(
            diagnostics("parallel for [i] in b { a[b[i]] = i; }", True), r"p.lay:3:25: error: .* another of 'a'"
        )
        self.assertRegex(
            diagnostics("parallel for [i] in a { a[i] = b[b[i]]; }"), r"p.lay:3:32: warning: .*gathers all"
        )
        self.assertRegex(
            diagnostics("for i in 1..n { a[i] += a[i - 1]; }"), r"p.lay:3:1: warning: .*gathered copy of 'a'"
        )
        for quiet in (
            "parallel for [i] in a { for x in b { a[i] += x; } }",
            "parallel for [i] in b { a[b[i]] += 1; }",
            "parallel for i in 0..n { a[i] = b[(i + 1) % n] + b[min(i + 2, n - 1)] + b[i == 0 ? n - 1 : i - 1]; }",
            "a[0] = b[n]; for i in 0..n { a[i] = i; }",
        ):
            self.assertEqual(diagnostics(quiet), "", quiet)

    def test_a_rank_holds_little_more_than_its_share(self) -> None:
        self.write(
            "grow.lay",
            "array A: f64[,,] boundary periodic;\n"
            "kernel k(u: mut A) { var v = A(len(u, 0), len(u, 1), len(u, 2));\n"
            "for t in 0..2 { parallel for [i, j, k] in v { v[i, j, k] = u[i - 1, j + 1, k - 1] + 1; }\n"
            "swap(u, v); } }",
        )

        def peak(side: int) -> int:
            np.save(self.folder / "u.npy", np.ones((side,) * 3, "f4"))
            timed = ["/usr/bin/time", "-f", "peak %M", LAYC, "run", "--mpi", "grow.lay", "u=u.npy", "--out", "u=u.npy"]
            return 1024 * max(map(int, re.findall(r"peak (\d+)", self.start(*MPIRUN, "-n", "2", *timed).stderr)))

        self.assertLess(peak(256) - peak(8), 1.1 * 2 * 8 * (128 + 2) * 256 * 256)

    def test_layc_works_without_its_mpi_program(self) -> None:
        self.write("smooth.lay", SMOOTH)
        shutil.copy(LAYC, self.folder / "layc")
        self.assertEqual(self.execute("./layc", "run", "smooth.lay", "u=1x1x1", "v=1x1x1"), "0\n")
        self.assertIn("where CMake finds MPI", self.execute("./layc", "run", "smooth.lay", "--mpi", fails=True))


if __name__ == "__main__":
    unittest.main()
