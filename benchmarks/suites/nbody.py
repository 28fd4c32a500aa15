"""All-pairs gravity in f32: the update, which is bound by arithmetic, and the move, which is bound by memory."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from harness import COMPILERS, INCLUDES, SOURCES, Bench, Command, Failure, Times, fastest, on_all_cores
from table import Row, at_least, at_most, shown_as, speed_row, time_row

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

    def save(self, bodies: np.ndarray) -> None:
        np.save(self.bench.scratch / "bodies.npy", bodies)
        bodies.tofile(self.bench.scratch / "bodies.bin")

    def lay(self, fast: bool) -> dict[str, list[Contender]]:
        """By kernel, with checks and without."""
        bench = self.bench
        source = (FOLDER / "nbody.lay").read_text()
        program = bench.scratch / ("fast" if fast else "exact") / "nbody.lay"
        program.parent.mkdir(exist_ok=True)
        program.write_text(source if fast else source.replace("fast kernel", "kernel"))
        checks: dict[str, list[str]] = {"": [], UNCHECKED: ["--unchecked"]}
        hosts = on_all_cores({
            (prefix, name): partial(bench.build_host, [compiler, "-O2", "-fopenmp", FOLDER / "header_main.cpp"],
                                    program, *options)
            for prefix, options in checks.items() for name, compiler in COMPILERS.items()
            if name == "GCC" or not bench.brief})
        return {kernel: [
            *(Contender(f"{prefix}header", name, [host, kernel, "bodies.bin"])
              for (prefix, name), host in hosts.items()),
            *(Contender(f"{prefix}JIT", "",
                        [*bench.lay("run", program, kernel, "bodies=bodies.npy", *options), "--repeat"])
              for prefix, options in checks.items()),
        ] for kernel in ("update", "move")}

    def cpp(self, group: str, source: str, flags: list[str], sizes: list[str]) -> list[Contender]:
        """One for each compiler, and each definition in `sizes`."""
        programs = on_all_cores({
            f"{name}, {size.lower()}" if size else name: partial(self.bench.build, [
                compiler, "-std=c++20", "-O3", "-fopenmp", *self.bench.target.compiler_flags, *flags,
                *([f"-D{size}"] if size else []), *INCLUDES, FOLDER / source, self.peer_main])
            for name, compiler in COMPILERS.items() for size in sizes or [""]})
        return [Contender(group, variant, [program, "bodies.bin"]) for variant, program in programs.items()]

    def by_hand(self, exact: bool) -> list[Contender]:
        flags = ["-DEXACT=1", "-ffp-contract=off"] if exact else ["-DEXACT=0", "-ffp-contract=fast"]
        sizes = [f"REGISTERS={count}" for count in ((1, 2) if exact else (2, 4))]
        return self.cpp("intrinsics", "update_intrinsics.cpp", flags, sizes)

    def ispc(self) -> list[Contender]:
        if not shutil.which("ispc"):
            self.bench.say("ISPC is not on PATH, so it is left out")
            return []
        contenders = []
        for name in self.bench.target.ispc_targets:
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
    return 0 if np.array_equal(result, expected) else float(np.abs(result - expected).max())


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
    return shown_as("n-body with checks: time", "`--unchecked`", (
        time_row(f"{work}, with checks", best[route], best[UNCHECKED + route], at_most(1.05)) for route in ROUTES))


class Update:
    def __init__(self, bench: Bench, programs: Programs) -> None:
        self.bench, self.programs = bench, programs
        self.repeats = 200 if bench.quick else 3
        bodies = random_bodies(1024 if bench.quick else 16384)
        programs.save(bodies)
        self.error_of = error_against_f64(bodies)

    def fast(self, lay: list[Contender]) -> list[Row]:
        work = "n-body update, fast"
        contenders = [
            *lay,
            *self.programs.cpp("fast-math C++", "update_soa.cpp", ["-ffast-math"], ["BLOCK=16", "BLOCK=32"]),
            *self.programs.ispc(),
            *([] if self.bench.brief else self.programs.by_hand(exact=False)),
        ]
        errors = cross_check(self.bench, contenders, self.error_of, 1e-4)
        best = race(self.bench, work, contenders, self.repeats)
        peers = [group for group in ("fast-math C++", "ISPC") if group in best]
        peer = fastest(best[group] for group in peers)
        goal = at_least(1.1 if self.bench.target.name == "avx512" else 1)
        rows = shown_as("n-body update, `fast`", ", ".join(peers),
                        (speed_row(work, best[route], peer, goal) for route in ROUTES))
        if "intrinsics" in best:
            rows += [speed_row(work, best[route], best["intrinsics"], None) for route in ROUTES]
        rows += shown_as("its error against `f64`", "the faster peer's", (
            Row(f"{work}: error", f"{name}: {errors[name]:.2e}", f"{peer.name}: {errors[peer.name]:.2e}",
                errors[name] / errors[peer.name], at_most(2)) for name in (best[route].name for route in ROUTES)))
        names = [best[group].name for group in (*ROUTES, "fast-math C++")]
        return rows + self.two_threads([each for each in contenders if each.name in names]) + check_rows(work, best)

    def two_threads(self, single: list[Contender]) -> list[Row]:
        work = "n-body update, two threads"
        double = [replace(each, group=f"{each.group} on two", threads=2) for each in single]
        cross_check(self.bench, double, self.error_of, 1e-4)
        best = race(self.bench, work, single + double, self.repeats)
        gains = {each.group: best[f"{each.group} on two"].speed_over(best[each.group]) for each in single}
        openmp = gains["fast-math C++"]
        return shown_as("the same on two threads", "one thread", (
            Row(f"{work}: speed over one", f"{best[route].name}: {gains[route]:.2f}×", f"OpenMP C++: {openmp:.2f}×",
                gains[route], at_least(min(1.8, openmp))) for route in ROUTES))

    def exact(self, lay: list[Contender]) -> list[Row]:
        work = "n-body update, exact"
        by_hand = self.programs.by_hand(exact=True)
        cross_check(self.bench, by_hand[:1], self.error_of, 1e-4)
        cross_check(self.bench, lay + by_hand, partial(largest_difference, by_hand[0].result(self.bench)), 0)
        best = race(self.bench, work, lay + by_hand, self.repeats)
        rows = [speed_row(work, best[route], best["intrinsics"], at_least(0.95)) for route in ROUTES]
        return shown_as(work, "intrinsics by hand", rows) + check_rows(work, best)


def move(bench: Bench, programs: Programs, lay: list[Contender]) -> list[Row]:
    work = "n-body move"
    bodies = random_bodies(1 << 20 if bench.quick else 1 << 24)
    programs.save(bodies)
    bodies[:, POSITION] += bodies[:, VELOCITY] * DT
    peers = programs.cpp("SoA C++", "move_soa.cpp", [], [])
    cross_check(bench, lay, partial(largest_difference, bodies), 0)
    # The peers may fuse the multiplication into the sum.
    cross_check(bench, peers, partial(largest_difference, bodies), 1e-6)
    best = race(bench, work, lay + peers, 5)
    rows = [speed_row(work, best[route], best["SoA C++"], at_least(0.9)) for route in ROUTES]
    return shown_as(work, "SoA C++", rows) + check_rows(work, best)


def run(bench: Bench) -> list[Row]:
    programs = Programs(bench)
    fast, exact = programs.lay(fast=True), programs.lay(fast=False)
    update = Update(bench, programs)
    return update.fast(fast["update"]) + update.exact(exact["update"]) + move(bench, programs, fast["move"])
