"""Ghost exchange and the 7-point step on two ranks of this machine, against packing by hand."""

import math
from functools import partial
from pathlib import Path

from harness import INCLUDES, SOURCES, Bench, Command, Failure, supported_targets
from table import Row, at_least, speed_row

FOLDER = SOURCES / "cluster"
MPIRUN: Command = [
    "mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--mca", "pml", "ob1", "--mca", "btl", "self,vader",
    "--mca", "btl_vader_single_copy_mechanism", "none", "--mca", "mpi_yield_when_idle", "0", "--mca", "oob_tcp_if_include", "lo", "-n", "2",
]  # fmt: skip
LAYOUTS = [("row_major", 1), ("row_major", 8), ("bricks(8, 8, 8)", 8)]


def build(bench: Bench, source: str, *flags: str) -> Path:
    return bench.build(["mpicxx", "-std=c++20", "-O3", *supported_targets()[0].compiler_flags, *flags, "-I.", *INCLUDES, FOLDER / source])


def measure(bench: Bench, programs: dict[str, Path], layout: str, depth: int, n: int) -> list[Row]:
    rows = []
    for work, points in (("exchange", depth * n * n * 16), ("steps", n**3)):
        count = 8 * max(1, 4_000_000 // (8 * points))
        commands: dict[str, Command] = {name: [*MPIRUN, program, work, str(n), str(depth), str(count)] for name, program in programs.items()}
        if work == "steps":
            sums = [float(bench.execute([*command[:-1], "16", "1"]).stdout) for command in commands.values()]
            if not math.isclose(*sums, rel_tol=1e-9):
                raise Failure(f"{layout}, {n}³: the sums {sums} differ")
        title = f"{n}³, {layout}, depth {depth}, {'7-point step' if work == 'steps' else work}"
        times = bench.race(title, {name: partial(bench.reported_time, [*command, "3" if n > 64 else "15"]) for name, command in commands.items()})
        goal = at_least(1) if work == "steps" else at_least(1.5) if n <= 64 else None
        rows.append(speed_row(title, times["Lay"], times["packing"], goal))
    return rows


def run(bench: Bench) -> list[Row]:
    peer = build(bench, "packing_main.cpp", "-ffast-math")
    rows = []
    for layout, depth in LAYOUTS:
        bench.execute([bench.layc, FOLDER / "star.lay", "--mpi", f"--ghost={depth}", f"--layout=Grid = {layout}", "-o", "star.hpp"])
        programs = {"Lay": build(bench, "lay_main.cpp"), "packing": peer}
        for n in (16, 32, 64) if bench.quick else (16, 32, 64, 128, 256):
            rows += measure(bench, programs, layout, depth, n)
    return rows
