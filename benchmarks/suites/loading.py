"""Reading a large CSV file: the whole `layc run` process against the call of numpy.loadtxt alone."""

import math
import time

import numpy as np
from harness import SOURCES, Bench, Command, Failure
from table import Row, at_most, shown_as, time_row

MEGABYTE = 1e6


def run(bench: Bench) -> list[Row]:
    count = 100_000 if bench.quick else 1_000_000
    random = np.random.default_rng(1)
    values = np.column_stack([np.arange(count), random.normal(0, 30, (count, 6)), random.choice([-1, 1], count)])
    path = bench.scratch / "rows.csv"
    np.savetxt(path, values, fmt=["%d", *["%.6g"] * 6, "%d"], delimiter=",", comments="",
               header="id,e,px,py,pz,eta,phi,charge")

    def load() -> np.ndarray:
        return np.loadtxt(path, delimiter=",", skiprows=1)

    def time_numpy() -> float:
        start = time.perf_counter()
        load()
        return time.perf_counter() - start

    command: Command = [bench.layc, "run", SOURCES / "loading" / "total.lay", f"rows={path}"]
    done = bench.execute(["/usr/bin/time", "--format=%M", *command])
    if not math.isclose(float(done.stdout), load().sum(), rel_tol=1e-12):
        raise Failure("Lay and NumPy read different values")
    peak = int(done.stderr.split()[-1]) * 1024 / MEGABYTE
    allowed = 2 * values.nbytes / MEGABYTE + 150

    work = f"load {count:,} CSV rows"
    times = bench.race(work, {"layc run": lambda: bench.wall_time(command), "numpy.loadtxt": time_numpy})
    return [
        *shown_as(f"loading {count:,} CSV rows: time", "`numpy.loadtxt`",
                  [time_row(work, times["layc run"], times["numpy.loadtxt"], at_most(1))]),
        Row(f"{work}: peak memory", f"layc run: {peak:.0f} MB", f"twice the array + 150 MB: {allowed:.0f} MB",
            peak / allowed, at_most(1)),
    ]
