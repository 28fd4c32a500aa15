"""All-pairs gravity in f32: the update, which is bound by arithmetic, and the move, which is bound by memory."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from harness import COMPILERS, INCLUDES, SOURCES, Bench, Command, Failure, Target, Times, fastest, supported_targets
from table import Row, at_least, at_most, speed_row, time_row

FOLDER = SOURCES / "nbody"
DT = np.float32(0.0001)
EPS2 = np.float32(0.01)
POSITION, VELOCITY, MASS = slice(0, 3), slice(3, 6), 6
ROUTES = ["header", "JIT"]
UNCHECKED = "unchecked "


@dataclass(frozen=True)
class Contender:
    group: str
    """Of the contenders in a group, the fastest is reported."""
    variant: str
    command: Command
    """It lacks the count of repeats at its end."""
    threads: int = 1

    @property
    def name(self) -> str:
        return f"{self.group} ({self.variant})" if self.variant else self.group

    def result(self, bench: Bench) -> np.ndarray:
        if self.command[0] == bench.layc:
            bench.execute([*self.command, "1", "--out", "bodies=result.npy"], self.threads)
            return np.load(bench.scratch / "result.npy").view(np.float32).reshape(-1, 7)
        bench.execute([*self.command, "1", "result.bin"], self.threads)
        return np.fromfile(bench.scratch / "result.bin", np.float32).reshape(-1, 7)


class Programs:
    """Builds contenders that read the bodies last given to `save`."""

    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.peer_main = bench.build(["g++", "-std=c++20", "-O2", "-c", *INCLUDES, FOLDER / "peer_main.cpp"], ".o")
        self.hosts: dict[tuple[str, str], Path] = {}

    def save(self, bodies: np.ndarray) -> None:
        np.save(self.bench.scratch / "bodies.npy", bodies)
        bodies.tofile(self.bench.scratch / "bodies.bin")

    def lay(self, kernel: str, target: Target, fast: bool, checked: bool = True) -> list[Contender]:
        source = (FOLDER / "nbody.lay").read_text()
        program = self.bench.scratch / ("fast" if fast else "exact") / "nbody.lay"
        program.parent.mkdir(exist_ok=True)
        program.write_text(source if fast else source.replace("fast kernel", "kernel"))
        options = ["--target", target.name] + ([] if checked else ["--unchecked"])
        prefix = "" if checked else UNCHECKED
        self.bench.execute([self.bench.layc, program, *options, "-o", "nbody.hpp"])
        return [
            *(Contender(f"{prefix}header", name, [self.host(compiler), kernel, "bodies.bin"])
              for name, compiler in COMPILERS.items()),
            Contender(f"{prefix}JIT", "",
                      [self.bench.layc, "run", program, kernel, "bodies=bodies.npy", *options, "--repeat"]),
        ]

    def host(self, compiler: str) -> Path:
        key = (compiler, (self.bench.scratch / "nbody.hpp").read_text())
        if key not in self.hosts:
            self.hosts[key] = self.bench.build(
                [compiler, "-std=c++20", "-O2", "-fopenmp", "-I.", *INCLUDES, FOLDER / "header_main.cpp"])
        return self.hosts[key]

    def cpp(self, group: str, source: str, target: Target, flags: list[str], sizes: list[str]) -> list[Contender]:
        """One for each compiler, and each definition in `sizes`."""
        return [
            Contender(group, f"{name}, {size.lower()}" if size else name, [
                self.bench.build([compiler, "-std=c++20", "-O3", "-fopenmp", *target.compiler_flags, *flags,
                                  *([f"-D{size}"] if size else []), *INCLUDES, FOLDER / source, self.peer_main]),
                "bodies.bin"])
            for name, compiler in COMPILERS.items() for size in sizes or [""]
        ]

    def by_hand(self, target: Target, exact: bool) -> list[Contender]:
        flags = ["-DEXACT=1", "-ffp-contract=off"] if exact else ["-DEXACT=0", "-ffp-contract=fast"]
        sizes = [f"REGISTERS={count}" for count in ((1, 2) if exact else (2, 4))]
        return self.cpp("intrinsics", "update_intrinsics.cpp", target, flags, sizes)

    def ispc(self, target: Target) -> list[Contender]:
        if not shutil.which("ispc"):
            self.bench.say("ISPC is not on PATH, so it is left out")
            return []
        contenders = []
        for name in target.ispc_targets:
            code = self.bench.build(["ispc", "-O3", "--pic", "--opt=fast-math", f"--target={name}",
                                     FOLDER / "update.ispc"], ".o")
            contenders.append(Contender("ISPC", name, [self.bench.build(["g++", code, self.peer_main]), "bodies.bin"]))
        return contenders


def race(bench: Bench, title: str, contenders: list[Contender], repeats: int) -> dict[str, Times]:
    """The fastest of each group."""
    times = bench.race(title, {
        each.name: partial(bench.reported_time, [*each.command, str(repeats)], each.threads) for each in contenders})
    return {group: fastest(times[each.name] for each in contenders if each.group == group)
            for group in {each.group for each in contenders}}


def cross_check(bench: Bench, contenders: list[Contender], error_of: Callable[[np.ndarray], float],
                limit: float) -> dict[str, float]:
    errors = {each.name: error_of(each.result(bench)) for each in contenders}
    for name, error in errors.items():
        if not error <= limit:
            raise Failure(f"the result of {name} is off by {error:.3g}")
    return errors


def largest_difference(expected: np.ndarray, result: np.ndarray) -> float:
    return float(np.abs(result - expected).max())


def random_bodies(count: int) -> np.ndarray:
    bodies = np.random.default_rng(1).standard_normal((count, 7), np.float32)
    bodies[:, VELOCITY] /= 10
    bodies[:, MASS] = np.abs(bodies[:, MASS])
    return bodies


def error_against_f64(bodies: np.ndarray) -> Callable[[np.ndarray], float]:
    """Of the updated velocities: the root mean square error, relative to that of their change."""
    position, pull = bodies[:, POSITION].astype(float), bodies[:, MASS].astype(float) * float(DT)
    change = np.empty_like(position)
    for index, own in enumerate(position):
        distance = position - own
        r2 = float(EPS2) + np.einsum("ij,ij->i", distance, distance)
        change[index] = pull / (r2 * np.sqrt(r2)) @ distance
    expected = bodies[:, VELOCITY] + change
    return lambda result: float(np.linalg.norm(result[:, VELOCITY] - expected) / np.linalg.norm(change))


def check_rows(work: str, best: dict[str, Times]) -> list[Row]:
    return [time_row(f"{work}, with checks", best[route], best[UNCHECKED + route], at_most(1.05))
            for route in ROUTES if UNCHECKED + route in best]


class Update:
    def __init__(self, bench: Bench, programs: Programs) -> None:
        self.bench, self.programs = bench, programs
        self.repeats = 200 if bench.quick else 3
        bodies = random_bodies(1024 if bench.quick else 16384)
        programs.save(bodies)
        self.error_of = error_against_f64(bodies)

    def lay(self, target: Target, fast: bool, is_widest: bool) -> list[Contender]:
        unchecked = self.programs.lay("update", target, fast, checked=False) if is_widest else []
        return self.programs.lay("update", target, fast) + unchecked

    def fast(self, target: Target, is_widest: bool) -> list[Row]:
        work = f"n-body update, fast, {target.title}"
        contenders = [
            *self.lay(target, True, is_widest),
            *self.programs.cpp("fast-math C++", "update_soa.cpp", target, ["-ffast-math"], ["BLOCK=16", "BLOCK=32"]),
            *self.programs.ispc(target),
            *self.programs.by_hand(target, exact=False),
        ]
        errors = cross_check(self.bench, contenders, self.error_of, 1e-4)
        best = race(self.bench, work, contenders, self.repeats)
        peer = fastest(best[group] for group in ("fast-math C++", "ISPC") if group in best)
        goal = at_least(1.1 if target.name == "avx512" else 1)
        rows = [speed_row(work, best[route], peer, goal) for route in ROUTES]
        rows += [speed_row(work, best[route], best["intrinsics"], None) for route in ROUTES]
        for name in (best[route].name for route in ROUTES):
            rows.append(Row(f"{work}: error", f"{name}: {errors[name]:.2e}", f"{peer.name}: {errors[peer.name]:.2e}",
                            errors[name] / errors[peer.name], at_most(2)))
        if is_widest:
            names = [best[group].name for group in (*ROUTES, "fast-math C++")]
            rows += check_rows(work, best) + self.two_threads([each for each in contenders if each.name in names])
        return rows

    def two_threads(self, single: list[Contender]) -> list[Row]:
        work = "n-body update, two threads"
        double = [replace(each, group=f"{each.group} on two", threads=2) for each in single]
        cross_check(self.bench, double, self.error_of, 1e-4)
        best = race(self.bench, work, single + double, self.repeats)
        gains = {each.group: best[f"{each.group} on two"].speed_over(best[each.group]) for each in single}
        openmp = gains["fast-math C++"]
        return [Row(f"{work}: speed over one", f"{best[route].name}: {gains[route]:.2f}×",
                    f"OpenMP C++: {openmp:.2f}×", gains[route], at_least(min(1.8, openmp))) for route in ROUTES]

    def exact(self, target: Target, is_widest: bool) -> list[Row]:
        work = f"n-body update, exact, {target.title}"
        by_hand = self.programs.by_hand(target, exact=True)
        contenders = self.lay(target, False, is_widest) + by_hand
        cross_check(self.bench, by_hand[:1], self.error_of, 1e-4)
        cross_check(self.bench, contenders, partial(largest_difference, by_hand[0].result(self.bench)), 0)
        best = race(self.bench, work, contenders, self.repeats)
        rows = [speed_row(work, best[route], best["intrinsics"], at_least(0.95)) for route in ROUTES]
        return rows + check_rows(work, best)


def move(bench: Bench, programs: Programs, target: Target) -> list[Row]:
    work = f"n-body move, {target.title}"
    bodies = random_bodies(1 << 20 if bench.quick else 1 << 24)
    programs.save(bodies)
    bodies[:, POSITION] += bodies[:, VELOCITY] * DT
    lay = programs.lay("move", target, True) + programs.lay("move", target, True, checked=False)
    peers = programs.cpp("SoA C++", "move_soa.cpp", target, [], [])
    cross_check(bench, lay, partial(largest_difference, bodies), 0)
    # The peers may fuse the multiplication into the sum.
    cross_check(bench, peers, partial(largest_difference, bodies), 1e-6)
    best = race(bench, work, lay + peers, 5)
    return [speed_row(work, best[route], best["SoA C++"], at_least(0.9)) for route in ROUTES] + check_rows(work, best)


def run(bench: Bench) -> list[Row]:
    targets = supported_targets()
    programs = Programs(bench)
    update = Update(bench, programs)
    rows = [row for measure in (update.fast, update.exact) for target in targets
            for row in measure(target, target == targets[0])]
    return rows + move(bench, programs, targets[0])
