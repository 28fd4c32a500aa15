"""The examples on matrices against the same nests in C++: by rows, in the best padded order, and through Polly."""

import ctypes
import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
from harness import COMPILERS, SOURCES, Bench, Failure, Timer, fastest, on_all_cores
from table import Row, at_least, shown_as, speed_row

EXAMPLES = SOURCES.parent / "examples" / "matrices"
SIZES = [50, 100, 600, 1000, 1024, 2048]
BRIEF_SIZES = [50, 600, 1000, 1024]
HUGE_PAGE = 2 << 20
CACHE_LINE = 64
# A call that takes longer than this is steady enough to be timed once for all rounds.
LONG_SECONDS = 0.4
# A trivial call with the same arguments tells what ctypes adds to each.
LIBC = ctypes.CDLL("libc.so.6")
MEAN = np.dtype([("sum", "f8"), ("weight", "f8")])

Arguments = dict[str, np.ndarray]
"""In the kernel's order."""


@dataclass(frozen=True)
class Kernel:
    name: str
    title: str
    file: str
    result: str
    goals: dict[int, float]
    """Over plain C++, by size."""
    tolerance: float = 0
    """`exp` and `cos` differ between libraries, and `fast` rounds as it likes."""


KERNELS = [
    Kernel("covariance", "covariance and correlation", "statistics", "result", {1000: 12, 1024: 50}),
    Kernel("correlation", "covariance and correlation", "statistics", "result", {1000: 12, 1024: 50}),
    Kernel("lu", "LU", "lu", "a", {1000: 2, 1024: 2}),
    Kernel("shortest_paths", "Floyd-Warshall", "shortest_paths", "length", {1000: 1, 1024: 1}),
    Kernel("adi", "ADI", "adi", "heat", {1000: 2, 1024: 2.3}),
    Kernel("gesummv", "gesummv", "gesummv", "y", {1000: 2, 1024: 2}),
    Kernel("jpeg", "JPEG", "jpeg", "spectra", {1000: 3, 1024: 3}, tolerance=1),
    Kernel("bilateral", "bilateral filter", "bilateral", "by_columns", {1000: 3, 1024: 3}, tolerance=1e-9),
    Kernel("product", "product, `fast`", "product", "c", {}, tolerance=1e-9),
]


def arguments_of(kernel: str, n: int) -> Arguments:
    random = np.random.default_rng(1)
    reals, zeros = random.random((n, n)), np.zeros((n, n))
    image = random.integers(100, 140, (n, n), np.uint8)
    return {
        "covariance": {"x": reals, "result": zeros},
        "correlation": {"x": reals, "result": zeros},
        "lu": {"a": reals + n * np.eye(n)},
        "shortest_paths": {"length": random.integers(1, 1000, (n, n), np.int32)},
        "adi": {"heat": reals, "halfway": zeros, "upper": zeros},
        "gesummv": {"a": reals, "b": 1 - reals, "x": reals[0], "y": zeros[0]},
        "jpeg": {"image": image, "spectra": np.zeros((-(-n // 8) * 8,) * 2, np.int16)},
        "bilateral": {"image": image, "by_rows": np.zeros((n, n), MEAN), "by_columns": np.zeros((n, n), MEAN)},
        "product": {"a": reals, "b": 1 - reals, "c": zeros},
    }[kernel]


class PlainMatrix(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("rows", ctypes.c_long),
        ("columns", ctypes.c_long),
        ("pitch", ctypes.c_long),
    )


def room_for(values: np.ndarray, order: str, skew: int) -> np.ndarray:
    """A square matrix or a vector, aligned and on huge pages. A padded line is an odd number of cache lines."""
    n = len(values)
    pitch = n if order == "rows" else (-(-n * values.itemsize // CACHE_LINE) | 1) * CACHE_LINE // values.itemsize
    memory = np.zeros(n * pitch * values.itemsize + 2 * HUGE_PAGE, np.uint8)
    start = -memory.ctypes.data % HUGE_PAGE + skew
    matrix = memory[start : start + n * pitch * values.itemsize].view(values.dtype).reshape(n, pitch)[:, :n]
    return matrix[0] if values.ndim == 1 else matrix.T if order == "padded columns" else matrix


class Peer:
    def __init__(self, call: Callable[..., object], order: str, arguments: Arguments) -> None:
        self.call = call
        self.arguments = arguments
        self.order = order
        self.seconds = 0.0
        self.arrays: Arguments = {}

    def time(self) -> float:
        if self.seconds > LONG_SECONDS:
            return self.seconds
        self.arrays = self.arrays or {
            name: room_for(values, self.order, 5 * CACHE_LINE * index)
            for index, (name, values) in enumerate(self.arguments.items())
        }
        matrices = [
            PlainMatrix(array.ctypes.data, len(array), len(array), max(array.strides) // array.itemsize)
            for array in self.arrays.values()
        ]
        times: list[float] = []
        while len(times) < 200 and sum(times) < 0.05:
            for name, array in self.arrays.items():
                array[...] = self.arguments[name]
            start = time.perf_counter()
            self.call(*matrices)
            times.append(time.perf_counter() - start)
        self.seconds = min(times) - min(timeit.repeat(partial(LIBC.abs, *matrices), number=1, repeat=200))
        return self.seconds


def openblas_product(a: PlainMatrix, b: PlainMatrix, c: PlainMatrix) -> None:
    row_major, as_it_is = 101, 111
    openblas().cblas_dgemm(
        row_major,
        as_it_is,
        as_it_is,
        c.rows,
        c.columns,
        b.rows,
        ctypes.c_double(1),
        ctypes.c_void_p(a.data),
        a.pitch,
        ctypes.c_void_p(b.data),
        b.pitch,
        ctypes.c_double(0),
        ctypes.c_void_p(c.data),
        c.pitch,
    )


@cache
def openblas() -> ctypes.CDLL:
    library = ctypes.CDLL("libopenblas.so.0")
    library.openblas_set_num_threads(1)
    return library


Contenders = dict[str, dict[str, tuple[Callable[..., object], str]]]
"""By family and name, a function and the order of its matrices."""


def build_peers(bench: Bench, source: str, rounding: str) -> dict[str, dict[str, tuple[Path, str]]]:
    """As `Contenders`, with libraries in place of functions."""
    variants = {"Polly": [COMPILERS["Clang"], "-mllvm", "-polly", "-mllvm", "-polly-vectorizer=stripmine"],
                **{name: [compiler] for name, compiler in COMPILERS.items()}}
    if not bench.brief:
        variants |= {f"{name} by columns": [compiler, "-DCOLUMN_MAJOR"] for name, compiler in COMPILERS.items()}
    flags = ["-std=c++20", "-O3", "-fno-math-errno", "-shared", "-fPIC", rounding, *bench.target.compiler_flags]
    built = on_all_cores({name: partial(bench.build, [*words, *flags, SOURCES / "matrices" / source], ".so")
                          for name, words in variants.items()})
    families = {"plain": {f"C++ ({name})": (built[name], "rows") for name in COMPILERS},
                "Polly": {"Polly": (built["Polly"], "rows")}}
    if not bench.brief:
        families["layout"] = {f"C++ ({name}, {order})": (built[name + suffix], order) for name in COMPILERS
                              for order, suffix in (("padded rows", ""), ("padded columns", " by columns"))}
    return families


def as_numbers(array: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(array).view(np.float64) if array.dtype.names else array


def figure_for(kernel: Kernel, family: str, n: int) -> tuple[str, float] | None:
    """The work of its line in the table of figures, and its goal."""
    if family == "Polly" and n >= 600:
        return "all nine, N = 600 to 1,024", 1
    if family == "plain" and n == 50:
        return "all nine, N = 50", 0.9
    goals = {"plain": kernel.goals, "OpenBLAS": {1000: 0.6, 1024: 0.6}}.get(family, {})
    if n not in goals:
        return None
    sizes = " and ".join(f"{size:,}" for size, goal in goals.items() if goal == goals[n])
    return f"{kernel.title}, N = {sizes}", goals[n]


def measure(bench: Bench, kernel: Kernel, n: int, contenders: Contenders) -> list[Row]:
    if bench.brief:
        contenders = {family: members for family, members in contenders.items() if figure_for(kernel, family, n)}
    arguments = arguments_of(kernel.name, n)
    for name, values in arguments.items():
        np.save(bench.scratch / f"{name}.npy", values)
    command = bench.lay("run", EXAMPLES / f"{kernel.file}.lay", kernel.name, "--out", f"{kernel.result}=lay.npy",
                        "--repeat", str(200 if n <= 100 else 5 if n < 2048 else 2),
                        *(f"{name}={name}.npy" for name in arguments))
    peers = {
        name: Peer(call, order, arguments) for family in contenders.values() for name, (call, order) in family.items()
    }
    timers: dict[str, Timer] = {
        "JIT": partial(bench.reported_time, command),
        **{name: peer.time for name, peer in peers.items()},
    }
    work = f"{kernel.name.replace('_', ' ')}, N = {n}"
    times = bench.race(work, timers)
    result = as_numbers(np.load(bench.scratch / "lay.npy"))
    for name, peer in peers.items():
        if not np.allclose(result, as_numbers(peer.arrays[kernel.result]), 0, kernel.tolerance):
            raise Failure(f"{work}: the results of Lay and {name} differ")

    best = {family: fastest(times[name] for name in members) for family, members in contenders.items()}
    # The slowest would take minutes at the largest size.
    if n == SIZES[-2]:
        contenders.update({family: {times.name: contenders[family][times.name]} for family, times in best.items()})
    rows = []
    for family, peer_times in best.items():
        if family == "layout":
            rows.append(speed_row(f"{work}, layout alone", peer_times, best["plain"], None))
        elif figure := figure_for(kernel, family, n):
            row = speed_row(work, times["JIT"], peer_times, at_least(figure[1]))
            rows += shown_as(figure[0], "the same nest in C++" if family == "plain" else family, [row])
        else:
            rows.append(speed_row(work, times["JIT"], peer_times, None))
    return rows


def run(bench: Bench) -> list[Row]:
    exact, fast = build_peers(bench, "plain.cpp", "-ffp-contract=off"), build_peers(bench, "product.cpp", "-ffast-math")
    rows = []
    for kernel in KERNELS:
        contenders: Contenders = {
            family: {name: (ctypes.CDLL(str(path))[kernel.name], order) for name, (path, order) in members.items()}
            for family, members in (fast if kernel.name == "product" else exact).items()}
        if kernel.name == "product":
            contenders["OpenBLAS"] = {"OpenBLAS": (openblas_product, "rows")}
        for n in [50, 600] if bench.quick else BRIEF_SIZES if bench.brief else SIZES:
            rows += measure(bench, kernel, n, contenders)
    return rows
