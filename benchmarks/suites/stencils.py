"""The stencils of examples/stencils over the interior of a cube of f64, against plain and tiled C++ and Halide."""

import ctypes
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from harness import COMPILERS, SOURCES, Bench, Command, Failure, Timer, Times, fastest, on_all_cores
from table import Row, at_least, at_most, shown_as, speed_row, time_row

FOLDER = SOURCES / "stencils"
HALIDE = Path("/usr/include/halide14")
BRICKS = "bricks(8, 8, 8)"
SIDES = [256, 250]
TILES = [8, 16, 32, 64]
HUGE_PAGE = 2 << 20
LINE = 8
"""The doubles in a cache line."""

Schedule = tuple[int, int, int, int]
"""The unrolled planes, rows and vectors, and the form, of stencils/sweep.hpp."""


@dataclass(frozen=True)
class Stencil:
    title: str
    file: str
    kernel: str
    """The example's, on a periodic grid. With `_interior` it is the benchmark's."""
    reach: int
    goals: tuple[float, float]
    """With the compiler's layout, and with bricks."""
    repeats: int
    cpp_forms: int
    schedules: list[Schedule]
    """The best of a wider search."""
    weights: tuple[int, ...] = ()
    fields: tuple[int, int] = (1, 1)
    """Read and written."""


STENCILS = [
    Stencil("7-point", "heat", "advance", 1, (1.8, 1.1), 5, 1, [(1, 1, 2, 0), (1, 2, 2, 0)]),
    Stencil("25-point", "star25", "laplacian", 4, (1.7, 1.3), 4, 1, [(1, 1, 2, 0), (1, 2, 2, 0)]),
    Stencil("125-point, 10 weights", "cube", "blur", 2, (4, 2.5), 3, 2, [(1, 4, 2, 0)], weights=(13,)),
    Stencil("125-point, 125 weights", "cube", "filter", 2, (2, 1.5), 3, 2, [(1, 4, 2, 0)], weights=(5, 5, 5)),
    Stencil("hypterm", "hypterm", "hypterm", 4, (1.5, 1.3), 2, 3, [(1, 1, 1, 2)], fields=(9, 5)),
]


class Sweep(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_void_p) for name in ("u", "v", "weights")),
        *((name, ctypes.c_long) for name in ("planes", "side", "plane_stride", "row_stride", "field_stride", "threads",
                                             "tile", "unrolled_planes", "unrolled_rows", "unrolled_vectors", "form")),
    )


def on_huge_pages(count: int, skew: int = 0) -> np.ndarray:
    memory = np.zeros(count + skew + HUGE_PAGE // 8)
    start = -memory.ctypes.data % HUGE_PAGE // 8 + skew
    return memory[start : start + count]


def padded_grids(fields: int, side: int, skew: int) -> np.ndarray:
    """Rows, planes and fields each lie an odd number of cache lines apart."""
    strides = [1]
    for _ in range(3):
        strides.insert(0, (-(-side * strides[0] // LINE) | 1) * LINE)
    memory = on_huge_pages(fields * strides[0], skew)
    return np.lib.stride_tricks.as_strided(memory, (fields, side, side, side), [8 * stride for stride in strides])


def best_seconds(call: Callable[[], object], repeats: int, result: np.ndarray) -> float:
    """Writes the result before each call, as `layc run --repeat` does."""
    times = []
    for _ in range(repeats):
        result[...] = 0
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def scaled(times: Times, factor: float) -> Times:
    return Times(times.name, [factor * seconds for seconds in times.rounds])


@dataclass(frozen=True)
class Peer:
    name: str
    library: ctypes.CDLL
    schedule: Schedule
    tile: int
    threads: int = 1


class Peers:
    def __init__(self, bench: Bench) -> None:
        def build(compiler: str, *words: str | Path) -> ctypes.CDLL:
            return ctypes.CDLL(str(bench.build([compiler, "-std=c++20", "-shared", "-fPIC", *words], ".so")))

        flags = ["-O3", "-ffast-math", "-fopenmp-simd", *bench.target.compiler_flags]
        jobs = {name: partial(build, compiler, *flags, FOLDER / "plain.cpp") for name, compiler in COMPILERS.items()}
        if HALIDE.exists():
            jobs["Halide"] = partial(build, "g++", f"-isystem{HALIDE}", FOLDER / "halide.cpp", "-lHalide14")
        else:
            bench.say("Halide 14 is not installed, so it is left out")
        self.cpp = on_all_cores(jobs)
        self.halide = self.cpp.pop("Halide", None)

    def families(self, stencil: Stencil, side: int) -> dict[str, list[Peer]]:
        tiles = {"untiled": side, **{f"{tile} rows": tile for tile in TILES}}
        families = {"C++": [Peer(f"C++ ({name}, {tiling})", library, (1, 1, 1, form), tile)
                            for name, library in self.cpp.items() for form in range(stencil.cpp_forms)
                            for tiling, tile in tiles.items()]}
        if self.halide:
            families["Halide"] = [Peer(f"Halide ({tiling})", self.halide, schedule, tile)
                                  for schedule in stencil.schedules for tiling, tile in tiles.items()]
        return families


class Problem:
    """One stencil's random input: in files for Lay, and in memory for the peers."""

    def __init__(self, bench: Bench, stencil: Stencil, side: int) -> None:
        self.bench, self.stencil, self.side = bench, stencil, side
        self.work = f"{stencil.title}, {side}³"
        self.interior = (slice(None), *[slice(stencil.reach, -stencil.reach)] * 3)
        random = np.random.default_rng(1)
        values = random.random((side, side, side, stencil.fields[0]))
        self.weights = random.random(125)
        np.save(bench.scratch / "u.npy", values.squeeze())
        np.save(bench.scratch / "weights.npy", self.weights[: math.prod(stencil.weights)].reshape(stencil.weights))
        # The interior of each row starts a cache line.
        self.u = padded_grids(stencil.fields[0], side, LINE - stencil.reach)
        self.v = padded_grids(stencil.fields[1], side, 21 * LINE - stencil.reach)
        for plane in range(side):
            self.u[:, plane] = np.moveaxis(values[plane], -1, 0)

    def time_peer(self, peer: Peer, planes: int | None = None) -> float:
        field, plane, row = (stride // 8 for stride in self.u.strides[:3])
        sweep = Sweep(self.u.ctypes.data, self.v.ctypes.data, self.weights.ctypes.data, planes or self.side, self.side,
                      plane, row, field, peer.threads, peer.tile, *peer.schedule)
        call = partial(peer.library[self.stencil.kernel], ctypes.byref(sweep))
        return best_seconds(call, self.stencil.repeats, self.v[:, :planes])

    def pick(self, variants: list[Peer]) -> Peer:
        """Tries them all on a slab, which is thinner for a slower stencil, and the best three on the whole grid."""
        planes = min(self.side, 8 << self.stencil.repeats)
        finalists = sorted(variants, key=partial(self.time_peer, planes=planes))[:3]
        return min(finalists, key=self.time_peer)

    def lay(self, layout: str = "auto", periodic: bool = False) -> Command:
        stencil = self.stencil
        arrays = ["Grid", "Rates"] if stencil.fields[1] > 1 else ["Grid"]
        return self.bench.lay("run", FOLDER / f"{stencil.file}.lay",
                              stencil.kernel if periodic else f"{stencil.kernel}_interior", "u=u.npy",
                              f"v={extents(self.side)}", *(["weights=weights.npy"] if stencil.weights else []),
                              *(f"--layout={array} = {layout}" for array in arrays), f"--repeat={stencil.repeats}")

    @cached_property
    def expected(self) -> np.ndarray:
        """The first result that is checked."""
        return self.v[self.interior].copy()

    def check(self, name: str, result: np.ndarray) -> None:
        for plane in range(self.expected.shape[1]):
            if not np.abs(result[self.interior][:, plane] - self.expected[:, plane]).max() < 1e-11:
                raise Failure(f"{self.work}: the result of {name} differs from that of C++")

    def peer_timer(self, peer: Peer) -> Timer:
        """Its first turn also checks the result."""
        checked = False

        def timer() -> float:
            nonlocal checked
            seconds = self.time_peer(peer)
            if not checked:
                self.check(peer.name, self.v)
            checked = True
            return seconds
        return timer

    def lay_timer(self, name: str, command: Command, threads: int = 1) -> Timer:
        """Its first turn also checks the result."""
        checked = False

        def timer() -> float:
            nonlocal checked
            if checked:
                return self.bench.reported_time(command, threads)
            seconds = self.bench.reported_time([*command, "--out=v=v.npy"], threads)
            result = np.load(self.bench.scratch / "v.npy", mmap_mode="r").view(np.float64)
            self.check(name, np.moveaxis(result.reshape(*[self.side] * 3, -1), -1, 0))
            checked = True
            return seconds
        return timer


def extents(side: int) -> str:
    return f"{side}x{side}x{side}"


def copy_timer(copy: Callable[[ctypes.c_void_p, ctypes.c_void_p, ctypes.c_long], object], count: int) -> Timer:
    source, target = on_huge_pages(count), on_huge_pages(count, 20 * LINE)
    source[...] = 1
    # These pointers keep their arrays alive.
    reading, writing = (each.ctypes.data_as(ctypes.c_void_p) for each in (source, target))
    call = partial(copy, reading, writing, ctypes.c_long(count))
    return partial(best_seconds, call, 5, target)


def measure(problem: Problem, peers: Peers, best: list[Peer], is_first: bool) -> list[Row]:
    """The first size adds a periodic boundary, and in detail two threads and the bound that memory sets."""
    bench, stencil, work = problem.bench, problem.stencil, problem.work
    timers = {peer.name: problem.peer_timer(peer) for peer in best}
    timers |= {name: problem.lay_timer(name, problem.lay(layout))
               for name, layout in (("auto", "auto"), ("bricks", BRICKS))}
    on_two = [replace(peer, name=f"{peer.name} on two", threads=2) for peer in best]
    in_full = is_first and not bench.brief
    if in_full:
        timers |= {peer.name: problem.peer_timer(peer) for peer in on_two}
        timers["auto on two"] = problem.lay_timer("two threads", problem.lay(), threads=2)
        timers["streaming copy"] = copy_timer(peers.cpp["GCC"].streaming_copy, problem.side**3)
    if is_first:
        timers["periodic"] = problem.lay_timer("the periodic grid", problem.lay(periodic=True))
    times = bench.race(work, timers)

    winner = fastest(times[peer.name] for peer in best)
    against = "tiled C++, Halide" if peers.halide else "tiled C++"
    rows = [*shown_as(stencil.title, against, [speed_row(work, times["auto"], winner, at_least(stencil.goals[0]))]),
            *shown_as(f"{stencil.title}, in bricks", against,
                      [speed_row(work, times["bricks"], winner, at_least(stencil.goals[1]))])]
    rows += [speed_row(work, times["auto"], times[peer.name], None) for peer in best if peer.name != winner.name]
    interior = (1 - 2 * stencil.reach / problem.side) ** 3
    if in_full:
        bound = scaled(times["streaming copy"], interior * sum(stencil.fields) / 2)
        rows += [
            speed_row(f"{work}, two threads", times["auto on two"], fastest(times[peer.name] for peer in on_two), None),
            speed_row(f"{work}, for equal bytes", times["auto"], bound, None),
        ]
    if is_first:
        rows += shown_as("with a periodic boundary: time", "no boundary", [
            time_row(f"{work}, for equal points", scaled(times["periodic"], interior), times["auto"], at_most(1.1))])
    return rows


def measure_sizes(bench: Bench, peers: Peers, stencil: Stencil, sides: list[int]) -> list[Row]:
    """The peers' variants that are best at the first size serve for all."""
    best: list[Peer] = []
    rows = []
    for side in sides:
        problem = Problem(bench, stencil, side)
        if not best:
            bench.say(f"Choosing the peers' variants for {problem.work}")
            best = [problem.pick(variants) for variants in peers.families(stencil, side).values()]
        rows += measure(problem, peers, best, is_first=side == sides[0])
    return rows


def conversion(bench: Bench, side: int) -> list[Row]:
    values = np.random.default_rng(1).random((side, side, side))
    np.save(bench.scratch / "u.npy", values)
    timers = {"memcpy": copy_timer(lambda source, target, _: ctypes.memmove(target, source, values.nbytes), side**3)}
    for name, layouts in (("rows to bricks", ("row_major", BRICKS)), ("bricks to rows", (BRICKS, "row_major"))):
        command = bench.lay("run", FOLDER / "convert.lay", "convert", "u=u.npy", f"v={extents(side)}",
                            f"--layout=From = {layouts[0]}", f"--layout=To = {layouts[1]}")
        bench.execute([*command, "--out=v=v.npy"])
        if not np.array_equal(np.load(bench.scratch / "v.npy"), values):
            raise Failure(f"{name}: the copy differs from the original")
        timers[name] = partial(bench.reported_time, [*command, "--repeat=5"])
    work = f"copy {side}³"
    times = bench.race(work, timers)
    memcpy = times.pop("memcpy")
    return shown_as("copy between rows and bricks", "`memcpy`",
                    (speed_row(work, lay, memcpy, at_least(0.7)) for lay in times.values()))


def brick_memory(bench: Bench, side: int) -> Row:
    """Counts whatever bricks need, tables and padding alike, by how much the process grows with the grid."""
    def peak_bytes(length: int) -> int:
        done = bench.execute(["time", "--format=%M", bench.layc, "run", FOLDER / "convert.lay", "fill",
                              f"v={extents(length)}", f"--layout=To = {BRICKS}"])
        return 1024 * int(done.stderr.split()[-1])

    used, dense = peak_bytes(side) - peak_bytes(8), 8 * side**3
    return Row(f"{side}³: memory", f"bricks: {used / 1e6:.0f} MB", f"dense: {dense / 1e6:.0f} MB", used / dense,
               at_most(1.04))


def run(bench: Bench) -> list[Row]:
    peers = Peers(bench)
    sides = [96] if bench.quick else SIDES
    rows = [row for stencil in STENCILS for row in measure_sizes(bench, peers, stencil, sides)]
    rows += [row for side in sides for row in conversion(bench, side)]
    return rows if bench.brief else [*rows, brick_memory(bench, 512)]
