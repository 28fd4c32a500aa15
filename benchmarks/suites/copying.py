"""Copying records of seven floats from one layout to another, against memcpy of as many bytes."""

import itertools
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from harness import INCLUDES, SOURCES, Bench, Command, Failure, on_all_cores
from table import Row, at_least, shown_as, speed_row

FOLDER = SOURCES / "copying"
PROGRAM = FOLDER / "convert.lay"
LAYOUTS = ["aos", "soa", "aosoa(16)"]
COMPILE: Command = ["g++", "-O2", "-fopenmp"]


@dataclass(frozen=True)
class Size:
    count: int
    times: int
    """How many copies make one timed run."""
    repeats: int
    goal: float


def layout_options(pair: tuple[str, ...]) -> list[str]:
    return ["--layout", f"From = {pair[0]}", "--layout", f"To = {pair[1]}"]


def measure(bench: Bench, size: Size, hosts: dict[tuple[str, str], Path], memcpy: Path) -> list[Row]:
    bodies = np.random.default_rng(1).random((size.count, 7), np.float32)
    np.save(bench.scratch / "bodies.npy", bodies)
    bodies.tofile(bench.scratch / "bodies.bin")
    arguments = ["bodies.bin", str(size.times), str(size.repeats)]
    work = f"copy {bodies.nbytes / 1e6:.3g} MB"

    def check(name: str, result: np.ndarray) -> None:
        if not np.array_equal(result.view(np.float32).ravel(), bodies.ravel()):
            raise Failure(f"{work}, {name}: the copy differs from the original")

    commands: dict[str, Command] = {}
    for pair, host in hosts.items():
        header, jit = (f"{pair[0]} to {pair[1]}, {route}" for route in ("header", "JIT"))
        commands[header] = [host, *arguments]
        bench.execute([*commands[header], "result.bin"])
        check(header, np.fromfile(bench.scratch / "result.bin", np.float32))
        if not bench.brief:
            commands[jit] = bench.lay("run", PROGRAM, *layout_options(pair), "from=bodies.npy", f"to={size.count}",
                                      f"times={size.times}", "--repeat", str(size.repeats))
            bench.execute([*commands[jit], "--out", "to=result.npy"])
            check(jit, np.load(bench.scratch / "result.npy"))
    times, _ = bench.race_programs(work, commands | {"memcpy": [memcpy, *arguments]})
    return shown_as(f"{work} between AoS, SoA and AoSoA", "`memcpy`",
                    (speed_row(work, times[name], times["memcpy"], at_least(size.goal)) for name in commands))


def run(bench: Bench) -> list[Row]:
    hosts = on_all_cores({
        pair: partial(bench.build_host, [*COMPILE, FOLDER / "header_main.cpp"], PROGRAM, *layout_options(pair))
        for pair in itertools.permutations(LAYOUTS, 2)})
    memcpy = bench.build([*COMPILE, "-std=c++20", *INCLUDES, FOLDER / "memcpy_main.cpp"])
    in_memory = Size(1 << 20 if bench.quick else 1 << 23, times=1, repeats=5, goal=1.2)
    in_cache = Size(4096, times=100, repeats=30, goal=0.7)
    return [row for size in (in_memory, in_cache) for row in measure(bench, size, hosts, memcpy)]
