"""Copying records of seven floats from one layout to another, against memcpy of as many bytes."""

import itertools
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from harness import INCLUDES, SOURCES, Bench, Command, Failure
from table import Row, at_least, speed_row

FOLDER = SOURCES / "copying"
PROGRAM = FOLDER / "convert.lay"
LAYOUTS = ["aos", "soa", "aosoa(16)"]
COMPILE: Command = ["g++", "-std=c++20", "-O2", "-fopenmp", "-I.", *INCLUDES]


@dataclass(frozen=True)
class Size:
    count: int
    times: int
    """How many copies make one timed run."""
    repeats: int
    goal: float


def layout_options(pair: tuple[str, ...]) -> list[str]:
    return ["--layout", f"From = {pair[0]}", "--layout", f"To = {pair[1]}"]


def build_host(bench: Bench, pair: tuple[str, ...]) -> Path:
    bench.execute([bench.layc, PROGRAM, *layout_options(pair), "-o", "convert.hpp"])
    return bench.build([*COMPILE, FOLDER / "header_main.cpp"])


def measure(bench: Bench, size: Size, hosts: dict[tuple[str, str], Path], memcpy: Path) -> list[Row]:
    bodies = np.random.default_rng(1).random((size.count, 7), np.float32)
    np.save(bench.scratch / "bodies.npy", bodies)
    bodies.tofile(bench.scratch / "bodies.bin")
    arguments = ["bodies.bin", str(size.times), str(size.repeats)]
    rows = []
    for pair, host in hosts.items():
        work = f"copy {bodies.nbytes / 1e6:.3g} MB, {pair[0]} to {pair[1]}"
        jit: Command = [bench.layc, "run", PROGRAM, *layout_options(pair), "from=bodies.npy", f"to={size.count}",
                        f"times={size.times}", "--repeat", str(size.repeats)]
        bench.execute([host, *arguments, "result.bin"])
        bench.execute([*jit, "--out", "to=result.npy"])
        for result in np.fromfile(bench.scratch / "result.bin", np.float32), np.load(bench.scratch / "result.npy"):
            if not np.array_equal(result.view(np.float32).ravel(), bodies.ravel()):
                raise Failure(f"{work}: the copy differs from the original")
        commands: dict[str, Command] = {"header": [host, *arguments], "JIT": jit, "memcpy": [memcpy, *arguments]}
        times = bench.race(work, {name: partial(bench.reported_time, command) for name, command in commands.items()})
        rows += [speed_row(work, times[route], times["memcpy"], at_least(size.goal)) for route in ("header", "JIT")]
    return rows


def run(bench: Bench) -> list[Row]:
    hosts = {pair: build_host(bench, pair) for pair in itertools.permutations(LAYOUTS, 2)}
    memcpy = bench.build([*COMPILE, FOLDER / "memcpy_main.cpp"])
    in_memory = Size(1 << 20 if bench.quick else 1 << 23, times=1, repeats=5, goal=1.2)
    in_cache = Size(4096, times=100, repeats=30, goal=0.7)
    return [row for size in (in_memory, in_cache) for row in measure(bench, size, hosts, memcpy)]
