"""What suites share: building programs, and timing them in turns."""

import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

SOURCES = Path(__file__).resolve().parent
INCLUDES = [f"-I{SOURCES}", f"-I{SOURCES.parent / 'runtime' / 'include'}"]
COMPILERS = {"GCC": "g++", "Clang": "clang++-19"}
CORES = len(os.sched_getaffinity(0))

Command = list[str | Path]
Timer = Callable[[], float]
"""Runs one contender once, and gives its time in seconds."""
Key = TypeVar("Key")
Result = TypeVar("Result")


class Failure(Exception):
    """A command failed, or a contender's result is wrong."""


@dataclass(frozen=True)
class Target:
    name: str
    """As layc spells it."""
    title: str
    processor_flag: str
    compiler_flags: list[str]
    ispc_targets: list[str]
    environment: dict[str, str]
    """For libraries that pick their instructions as they run: Halide, OpenBLAS, and glibc with its `memcpy`."""


TARGETS = [
    Target("avx512", "AVX-512", "avx512vl", ["-march=native", "-mprefer-vector-width=512"], ["avx512skx-i32x16"],
           {"HL_JIT_TARGET": "host", "OPENBLAS_CORETYPE": "SkylakeX", "GLIBC_TUNABLES": ""}),
    Target("avx2", "AVX2", "avx2", ["-march=x86-64-v3", "-mtune=native"], ["avx2-i32x8", "avx2-i32x16"],
           {"HL_JIT_TARGET": "x86-64-linux-sse41-avx-f16c-fma-avx2", "OPENBLAS_CORETYPE": "Haswell",
            "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX512F,-AVX512VL"}),
]


def processor(field: str) -> str:
    found = re.search(rf"^{field}\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return found[1] if found else "unknown"


def supported_targets() -> list[Target]:
    """The widest first."""
    targets = [target for target in TARGETS if target.processor_flag in processor("flags").split()]
    if not targets:
        raise Failure("the benchmarks need a processor with AVX2")
    return targets


def lay_options(target: Target) -> Command:
    """Of its own accord layc takes this machine's cache sizes only for the native target."""
    if target == supported_targets()[0]:
        return []
    caches = sorted(Path("/sys/devices/system/cpu/cpu0/cache").glob("index*"))
    sizes = [(cache / "size").read_text().strip() for cache in caches
             if (cache / "type").read_text().strip() != "Instruction"]
    return ["--target", target.name, "--caches", ",".join(sizes[:3])]


def describe_machine() -> str:
    versions = (f"{name} {subprocess.check_output([command, '-dumpversion'], text=True).strip()}"
                for name, command in COMPILERS.items())
    return (f"{processor('model name')} (family {processor('cpu family')}, model {processor('model')}), "
            f"{CORES} cores; {', '.join(versions)}")


@dataclass(frozen=True)
class Times:
    """One contender's seconds in each round."""

    name: str
    rounds: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.rounds)

    def speed_over(self, other: "Times") -> float:
        """Compares within each round, since the machine's speed drifts from one to the next."""
        return statistics.median(theirs / ours for ours, theirs in zip(self.rounds, other.rounds, strict=True))


def fastest(contenders: Iterable[Times]) -> Times:
    return min(contenders, key=lambda times: times.median)


def on_all_cores(jobs: Mapping[Key, Callable[[], Result]]) -> dict[Key, Result]:
    """For building, never for timing."""
    with ThreadPoolExecutor(CORES) as pool:
        return dict(zip(jobs, pool.map(lambda job: job(), jobs.values()), strict=True))


def time_in_report(done: subprocess.CompletedProcess[str]) -> float:
    found = re.search(r"kernel time: best ([\d.]+) ms", done.stderr)
    if not found:
        raise Failure(f"{done.args[0]} reported no time")
    return float(found[1]) / 1000


@dataclass(frozen=True)
class Bench:
    layc: Path
    scratch: Path
    """The suite's folder, in which commands run. Its targets share it."""
    target: Target
    brief: bool
    """Only what the table of figures shows is wanted."""
    rounds: int
    quick: bool
    verbose: bool

    def say(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)

    def lay(self, *words: str | Path) -> Command:
        """A command of layc's, for the target."""
        return [self.layc, *words, *lay_options(self.target)]

    def execute(self, command: Command, threads: int = 1) -> subprocess.CompletedProcess[str]:
        line = shlex.join(map(str, command))
        if self.verbose:
            self.say(f"$ {line}")
        environment = os.environ | {"OMP_NUM_THREADS": str(threads), "CCACHE_DISABLE": "1"}
        done = subprocess.run(command, cwd=self.scratch, env=environment, capture_output=True, text=True)
        if done.returncode != 0:
            raise Failure(f"`{line}` ended with status {done.returncode}:\n{done.stderr}")
        return done

    def build(self, command: Command, suffix: str = "") -> Path:
        """Runs a compiler, with `-o` and a new file."""
        output = Path(tempfile.mkdtemp(dir=self.scratch)) / f"built{suffix}"
        self.execute([*command, "-o", output])
        return output

    def build_host(self, command: Command, program: Path, *options: str | Path) -> Path:
        """Runs a compiler that can include the program's header."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        self.execute(self.lay(program, *options, "-o", folder / f"{program.stem}.hpp"))
        return self.build([*command, "-std=c++20", f"-I{folder}", *INCLUDES])

    def wall_time(self, command: Command) -> float:
        start = time.perf_counter()
        self.execute(command)
        return time.perf_counter() - start

    def reported_time(self, command: Command, threads: int = 1) -> float:
        """The best time of a program that reports as `layc run --repeat` does."""
        return time_in_report(self.execute(command, threads))

    def race(self, title: str, timers: Mapping[str, Timer]) -> dict[str, Times]:
        """Gives every contender one turn a round, in alternating order."""
        self.say(f"Timing {title}")
        results = {name: Times(name, []) for name in timers}
        for round_number in range(self.rounds):
            for name in list(timers)[:: -1 if round_number % 2 else 1]:
                results[name].rounds.append(timers[name]())
        if self.verbose:
            for times in results.values():
                self.say(f"  {times.name:40} ms: {' '.join(f'{1000 * each:9.3f}' for each in times.rounds)}")
        return results

    def race_programs(self, title: str, commands: Mapping[str, Command]) -> tuple[dict[str, Times], dict[str, str]]:
        """Their reported times, and what they printed."""
        outputs = {}

        def turn(name: str) -> float:
            done = self.execute(commands[name])
            outputs[name] = done.stdout
            return time_in_report(done)

        return self.race(title, {name: partial(turn, name) for name in commands}), outputs
