"""What suites share: building programs, and timing them in turns."""

import os
import re
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

SOURCES = Path(__file__).resolve().parent
INCLUDES = [f"-I{SOURCES}", f"-I{SOURCES.parent / 'runtime' / 'include'}"]
COMPILERS = {"GCC": "g++", "Clang": "clang++-19"}

Command = list[str | Path]
Timer = Callable[[], float]
"""Runs one contender once, and gives its time in seconds."""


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


TARGETS = [
    Target("avx512", "AVX-512", "avx512vl", ["-march=native", "-mprefer-vector-width=512"],
           ["avx512skx-i32x16"]),
    Target("avx2", "AVX2", "avx2", ["-march=x86-64-v3", "-mtune=native"], ["avx2-i32x8", "avx2-i32x16"]),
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


def describe_machine() -> str:
    versions = (f"{name} {subprocess.check_output([command, '-dumpversion'], text=True).strip()}"
                for name, command in COMPILERS.items())
    return (f"{processor('model name')} (family {processor('cpu family')}, model {processor('model')}), "
            f"{len(os.sched_getaffinity(0))} cores; {', '.join(versions)}")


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


@dataclass(frozen=True)
class Bench:
    layc: Path
    scratch: Path
    """An empty folder for this suite, in which commands run."""
    rounds: int
    quick: bool
    verbose: bool

    def say(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)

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
        output = self.scratch / f"built{len(list(self.scratch.iterdir()))}{suffix}"
        self.execute([*command, "-o", output])
        return output

    def wall_time(self, command: Command) -> float:
        start = time.perf_counter()
        self.execute(command)
        return time.perf_counter() - start

    def reported_time(self, command: Command, threads: int = 1) -> float:
        """The best time of a program that reports as `layc run --repeat` does."""
        found = re.search(r"kernel time: best ([\d.]+) ms", self.execute(command, threads).stderr)
        if not found:
            raise Failure(f"{command[0]} reported no time")
        return float(found[1]) / 1000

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
