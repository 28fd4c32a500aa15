"""Ghost exchange and the 7-point step on two ranks of this machine, against packing by hand."""

import math
from functools import partial
from pathlib import Path

from harness import INCLUDES, SOURCES, Bench, Command, Failure, supported_targets
from table import Row, at_least, speed_row

FOLDER = SOURCES / "cluster"
MPIRUN = (
    "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader -n 2 "
    "--mca btl_vader_single_copy_mechanism none --mca mpi_yield_when_idle 0 --mca oob_tcp_if_include lo"
).split()
LAYOUTS = [("row_major", 1), ("bricks(8, 8, 8)", 8)]
PEERS = {"26 neighbours": "neighbours_main.cpp", "2 faces": "packing_main.cpp"}


def build(bench: Bench, source: str, *flags: str) -> Path:
    native = supported_targets()[0].compiler_flags
    return bench.build(["mpicxx", "-std=c++20", "-O3", *native, *flags, "-I.", *INCLUDES, FOLDER / source])


def measure(bench: Bench, programs: dict[str, Path], layout: str, depth: int, n: int) -> list[Row]:
    def command(name: str, work: str, count: int, runs: int) -> Command:
        return [*MPIRUN, programs[name], work, *map(str, (n, depth, count, runs))]

    sums = [float(bench.execute(command(name, "steps", 16, 1)).stdout) for name in programs]
    if not math.isclose(min(sums), max(sums), rel_tol=1e-9):
        raise Failure(f"{layout}, {n}³: the sums {sums} differ")
    rows = []
    for work, points in (("exchange", depth * n * n * 16), ("steps", n**3)):
        count = 8 * max(1, 4_000_000 // (8 * points))
        title = f"{n}³, {layout}, depth {depth}, {'7-point step' if work == 'steps' else work}"
        commands = {name: command(name, work, count, 2 if n > 64 else 10) for name in programs}
        times = bench.race(title, {name: partial(bench.reported_time, each) for name, each in commands.items()})
        goal = at_least(1) if work == "steps" else at_least(1.5) if n <= 64 else None
        rows += [speed_row(title, times["Lay"], times[peer], goal) for peer in PEERS]
    return rows


def run(bench: Bench) -> list[Row]:
    peers = {name: build(bench, source, "-ffast-math") for name, source in PEERS.items()}
    rows = []
    for layout, depth in LAYOUTS:
        options = ["--mpi", f"--ghost={depth}", f"--layout=Grid = {layout}"]
        bench.execute([bench.layc, FOLDER / "star.lay", *options, "-o", "star.hpp"])
        programs = {"Lay": build(bench, "lay_main.cpp")} | peers
        for n in (16, 32, 64) if bench.quick else (16, 32, 64, 128, 256):
            rows += measure(bench, programs, layout, depth, n)
    return rows
