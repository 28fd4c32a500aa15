"""Ghost exchange and the 7-point step on two ranks of this machine, against packing by hand."""

import math
from functools import partial
from pathlib import Path

from harness import INCLUDES, SOURCES, Bench, Command, Failure, on_all_cores
from table import Row, at_least, shown_as, speed_row

FOLDER = SOURCES / "cluster"
MPIRUN = (
    "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader -n 2 "
    "--mca btl_vader_single_copy_mechanism none --mca mpi_yield_when_idle 0 --mca oob_tcp_if_include lo"
).split()
LAYOUTS = [("row_major", 1), ("bricks(8, 8, 8)", 8)]
PEERS = {"26 neighbours": "neighbours_main.cpp", "2 faces": "packing_main.cpp"}
FIGURES = {"exchange": "ghost exchange, 16³ to 64³", "steps": "7-point step, 16³ to 256³"}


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
        goal = at_least(1) if work == "steps" else at_least(1.5) if n <= 64 else None
        if goal or not bench.brief:
            times, _ = bench.race_programs(title, commands)
            for peer in PEERS:
                row = speed_row(title, times["Lay"], times[peer], goal)
                rows += shown_as(FIGURES[work], f"C++ that packs for {peer}", [row])
    return rows


def run(bench: Bench) -> list[Row]:
    compiler: Command = ["mpicxx", "-O3", *bench.target.compiler_flags]
    peers = on_all_cores({
        name: partial(bench.build, [*compiler, "-std=c++20", "-ffast-math", *INCLUDES, FOLDER / source])
        for name, source in PEERS.items()})
    hosts = on_all_cores({
        (layout, depth): partial(bench.build_host, [*compiler, FOLDER / "lay_main.cpp"], FOLDER / "star.lay", "--mpi",
                                 f"--ghost={depth}", f"--layout=Grid = {layout}")
        for layout, depth in LAYOUTS})
    sides = (16, 64, 256) if bench.brief else (16, 32, 64, 128, 256)
    return [row for (layout, depth), host in hosts.items() for n in sides if n <= 64 or not bench.quick
            for row in measure(bench, {"Lay": host} | peers, layout, depth, n)]
