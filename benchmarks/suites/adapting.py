"""`layc run --adapt` against the same run without it, where there is much to gain and where there is nothing."""

import re
import time
from functools import partial

from harness import SOURCES, Bench, Command, Failure, Times
from table import Row, at_least, at_most, shown_as, speed_row, time_row

EXAMPLES = SOURCES.parent / "examples"
B2HHH = EXAMPLES / "b2hhh"
DATA: Command = ["events=events.npy", "counts=500", "--out", "counts=-"]
AOS: Command = ["--layouts", B2HHH / "layouts" / "aos.lay"]
SPECTRUM: Command = [B2HHH / "b2hhh.lay", "spectrum", *DATA]
SCAN: Command = [B2HHH / "scan.lay", "scan", *DATA]


def race(bench: Bench, work: str, arguments: Command, threads: int, must_adapt: bool) -> tuple[Times, Times]:
    """With --adapt and without. Only reading the data is left out of the times, so compiling and converting count."""
    outputs = set()

    def measure(options: list[str]) -> float:
        start = time.perf_counter()
        done = bench.execute(bench.lay("run", *arguments, *options, "--verbose"), threads)
        seconds = time.perf_counter() - start
        outputs.add(done.stdout)
        if len(outputs) > 1:
            raise Failure(f"--adapt changes the results of {work}")
        if options and must_adapt and "adapted the layout" not in done.stderr:
            bench.say(f"--adapt kept the layout in {work}")
        return seconds - float(re.findall(r"loaded the data in ([\d.]+) ms", done.stderr)[0]) / 1000

    timers = {"--adapt": partial(measure, ["--adapt"]), "without": partial(measure, [])}
    adapted, plain = bench.race(work, timers).values()
    return adapted, plain


def run(bench: Bench) -> list[Row]:
    count = 2_000_000 if bench.quick else 8_556_118
    if not (bench.scratch / "events.npy").exists():
        bench.execute([bench.layc, "run", B2HHH / "b2hhh.lay", "generate", f"n={count}", "--out=events=events.npy"], 2)
    with_gains: list[tuple[str, Command, int]] = [
        ("200 passes of B2HHH from AoS in one kernel", [*SCAN, *AOS], 1),
        ("the same on two threads", [*SCAN, *AOS], 2),
        ("200 calls of B2HHH from AoS", [*SPECTRUM, *AOS, "--repeat", "200"], 1),
    ]
    without_gains: list[tuple[str, Command]] = [
        ("200 calls of B2HHH in its chosen layout", [*SPECTRUM, "--repeat", "200"]),
        ("1,000 passes of it in one kernel", [*SCAN, "passes=1000"]),
        ("steps of heat diffusion", [EXAMPLES / "stencils" / "heat.lay", "diffuse", "u=200x200x200",
                                     f"steps={100 if bench.quick else 500}"]),
    ]
    # The first of each kind is the hardest on --adapt: it gains least, or has least time to hide its cost in.
    wanted = slice(1 if bench.brief else None)
    return [
        *shown_as("`--adapt`, 200 passes of B2HHH from AoS", "without", (
            speed_row(work, *race(bench, work, arguments, threads, True), at_least(3))
            for work, arguments, threads in with_gains[wanted])),
        *shown_as("`--adapt` with nothing to gain: time", "without", (
            time_row(work, *race(bench, work, arguments, 1, False), at_most(1.03))
            for work, arguments in without_gains[wanted])),
    ]
