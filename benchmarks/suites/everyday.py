"""Small kernels of many kinds, with checks on, against the same loops in C++."""

import ctypes
import time
from functools import partial
from pathlib import Path

import numpy as np
from harness import COMPILERS, SOURCES, Bench, Failure, Timer, fastest
from table import Row, speed_row

FOLDER = SOURCES / "everyday"
ROUTES = {"header": "cpp", "JIT": "jit"}
REPEATS = 15
CACHE_LINE = 64

Arguments = dict[str, np.ndarray]
"""In the kernel's order. The last is `result`."""


class PlainArray(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("extent", ctypes.c_long))


def arguments_by_kernel(side: int) -> dict[str, Arguments]:
    count = side * side
    random = np.random.default_rng(1)
    single, double = random.random(count, np.float32), random.random(count)
    places = random.integers(0, count // 16, count, np.int32)
    starts = np.sort(random.integers(0, count, count // 16 + 1, np.int32))
    points = random.random((count // 4, 3), np.float32)
    small = random.random((side // 2, side // 2))
    return {
        "saxpy": {"x": single, "result": single},
        "inner_product": {"x": double, "y": double, "result": np.zeros(1)},
        "histogram": {"x": 1.2 * single, "result": np.zeros(256, np.int32)},
        "filter": {"x": single, "result": np.zeros(0, np.float32)},
        "gather": {"x": single, "places": places, "result": single},
        "sparse_product": {"starts": starts, "columns": places, "values": double, "x": double,
                           "result": np.zeros(count // 16)},
        "running_sum": {"x": places % 100, "result": places},
        "mandelbrot": {"result": np.zeros(small.shape, np.int32)},
        "matrix_product": {"a": small, "b": small, "result": np.zeros_like(small)},
        "stencil": {"x": double.reshape(side, side), "result": np.zeros((side, side))},
        "transpose": {"x": single.reshape(side, side), "result": np.zeros((side, side), np.float32)},
        "brighten": {"x": places.view(np.uint8), "result": places.view(np.uint8)},
        "functions": {"x": double, "result": double},
        "random_numbers": {"result": double},
        "normalize": {"result": points},
        "nearest": {"points": points, "centres": points[:20], "result": np.zeros(len(points), np.int32)},
    }


def aligned_copy(values: np.ndarray, room: int) -> np.ndarray:
    """Like Lay's arrays it starts on a cache line, and NumPy asks for huge pages too."""
    memory = np.full(room + CACHE_LINE, 0, np.uint8)
    copy = memory[-memory.ctypes.data % CACHE_LINE:][:values.nbytes or room].view(values.dtype)
    copy[:values.size] = values.ravel()
    return copy


class Peer:
    def __init__(self, library: Path, kernel: str, arguments: Arguments) -> None:
        self.function = ctypes.CDLL(str(library))[kernel]
        self.arguments = arguments
        self.result = np.empty(0)

    def time(self) -> float:
        room = max(values.nbytes for values in self.arguments.values())
        copies = [aligned_copy(values, room) for values in self.arguments.values()]
        arrays = [PlainArray(copy.ctypes.data, len(values))
                  for copy, values in zip(copies, self.arguments.values(), strict=True)]
        initial = self.arguments["result"]
        times = []
        for _ in range(REPEATS):
            copies[-1][:initial.size] = initial.ravel()
            start = time.perf_counter()
            extent = self.function(*arrays)
            times.append(time.perf_counter() - start)
        self.result = copies[-1][:initial.size or extent]
        return min(times)


def measure(bench: Bench, libraries: dict[str, Path], kernel: str, arguments: Arguments) -> list[Row]:
    for name, values in arguments.items():
        np.save(bench.scratch / f"{name}.npy", values)
    command = bench.lay("run", FOLDER / "kernels.lay", kernel, "--repeat", str(REPEATS),
                        *(f"{name}={name}.npy" for name in arguments))
    peers = {f"C++ ({name})": Peer(library, kernel, arguments) for name, library in libraries.items()}
    work = kernel.replace("_", " ")
    timers: dict[str, Timer] = {
        route: partial(bench.reported_time, [*command, "--backend", backend, "--out", f"result={route}.npy"])
        for route, backend in ROUTES.items()}
    times = bench.race(work, timers | {name: peer.time for name, peer in peers.items()})
    for route in ROUTES:
        for name, peer in peers.items():
            result = np.load(bench.scratch / f"{route}.npy").view(peer.result.dtype).ravel()
            if result.shape != peer.result.shape or not np.allclose(result, peer.result, 1e-12, 1e-12):
                raise Failure(f"{work}: the results of {route} and {name} differ")
    return [speed_row(work, times[route], fastest(times[name] for name in peers), None) for route in ROUTES]


def run(bench: Bench) -> list[Row]:
    # Without contraction the peers round as Lay does.
    flags = ["-std=c++20", "-O3", "-fopenmp-simd", "-fno-math-errno", "-ffp-contract=off", "-shared", "-fPIC",
             *bench.target.compiler_flags]
    libraries = {name: bench.build([compiler, *flags, FOLDER / "plain.cpp"], ".so")
                 for name, compiler in COMPILERS.items()}
    return [row for kernel, arguments in arguments_by_kernel(400 if bench.quick else 1000).items()
            for row in measure(bench, libraries, kernel, arguments)]
