"""How long a user of `layc repl` waits after changing a kernel, and what many changes cost in memory."""

import os
import subprocess
import time
from functools import partial
from pathlib import Path

from harness import SOURCES, Bench, Failure
from table import Row, at_most, shown_as, time_row

PROGRAM = SOURCES / "nbody" / "nbody.lay"
PLAIN = SOURCES / "nbody" / "plain.cpp"


class Session:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process
        self.redefinitions = 0
        source = PROGRAM.read_text()
        self.kernel = source[source.index("fast kernel update"):source.index("kernel move")]
        self.enter("var bodies = Bodies(16);")

    def enter(self, text: str) -> None:
        """Waits until it has run."""
        assert self.process.stdin and self.process.stdout
        print(f'{text} print("done");', file=self.process.stdin, flush=True)
        if (answer := self.process.stdout.readline()) != "done\n":
            raise Failure(f"layc repl answered: {answer}")

    def redefine(self) -> float:
        """Changes the kernel, and calls it."""
        self.redefinitions += 1
        kernel = self.kernel.replace("eps2", f"eps2 * {1 + self.redefinitions / 4096}")
        start = time.perf_counter()
        self.enter(kernel + "update(bodies);")
        return time.perf_counter() - start

    def megabytes_after(self, redefinitions: int) -> float:
        while self.redefinitions < redefinitions:
            self.redefine()
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmRSS:")[1].split()[0]) * 1024 / 1e6


def run(bench: Bench) -> list[Row]:
    early, late = (100, 200) if bench.quick else (100, 2000)
    with subprocess.Popen([bench.layc, "repl", PROGRAM], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, env=os.environ | {"OMP_NUM_THREADS": "1"}) as process:
        session = Session(process)
        work = "n-body, redefine the kernel and call it"
        lay, peer = bench.race(work, {
            "layc repl": session.redefine,
            "g++ -O3, plain C++": partial(bench.wall_time, ["g++", "-O3", PLAIN, "-o", "plain"]),
        }).values()
        rows = shown_as("redefining and calling a kernel: time", "`g++ -O3` on plain C++",
                        [time_row(work, lay, peer, at_most(0.25))])
        if bench.brief:
            return rows
        bench.say(f"Redefining it {late} times")
        before, after = session.megabytes_after(early), session.megabytes_after(late)
    return [*rows,
            Row("n-body, resident memory", f"after {late} redefinitions: {after:.1f} MB",
                f"after {early}: {before:.1f} MB", after / before, at_most(1.2))]
