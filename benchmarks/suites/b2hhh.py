"""LHCb's B2HHH selection from cold caches: the plain loop with no `layout`, against plain C++ over structs."""

from functools import partial

import numpy as np
from harness import COMPILERS, INCLUDES, SOURCES, Bench, Command, Failure, fastest
from table import Goal, Row, at_least, speed_row

FOLDER = SOURCES / "b2hhh"
EXAMPLE = SOURCES.parent / "examples" / "b2hhh"
PROGRAM = EXAMPLE / "b2hhh.lay"
HADRON = np.dtype([*((name, "f8") for name in ("px", "py", "pz", "prob_k", "prob_pi")), ("is_muon", "i4")], align=True)
EVENT = np.dtype([(name, HADRON) for name in ("h1", "h2", "h3")])
REPEATS = "3"

VERSIONS: dict[str, tuple[Command, Goal | None]] = {
    "with a profile": (["--profile", "events.profile"], at_least(8)),
    "without a profile": ([], at_least(2)),
    "layouts/reduced.lay": (["--layouts", EXAMPLE / "layouts" / "reduced.lay"], None),
}
LOSSY = "layouts/reduced.lay"


def prepare(bench: Bench) -> None:
    count = 500_000 if bench.quick else 8_556_118
    bench.execute([bench.layc, "run", PROGRAM, "generate", f"n={count}", "--out", "events=events.npy"], threads=2)
    np.load(bench.scratch / "events.npy", mmap_mode="r").astype(EVENT).tofile(bench.scratch / "events.bin")
    bench.execute([bench.layc, "profile", PROGRAM, "spectrum", "events=events.npy", "counts=500",
                   "-o", "events.profile"])


def run(bench: Bench) -> list[Row]:
    prepare(bench)
    programs = {
        f"plain C++ ({name})": bench.build([compiler, "-std=c++20", "-O3", "-march=native", "-ffp-contract=off",
                                            "-fno-math-errno", *INCLUDES, FOLDER / "plain.cpp"])
        for name, compiler in COMPILERS.items()}
    peers = list(programs)
    for name, (options, _) in VERSIONS.items():
        bench.execute([bench.layc, PROGRAM, *options, "-o", "b2hhh.hpp"])
        programs[name] = bench.build(["g++", "-std=c++20", "-O2", "-I.", *INCLUDES, FOLDER / "header_main.cpp"])

    bins = {name: np.array(bench.execute([program, "events.bin", "1"]).stdout.split(), int)
            for name, program in programs.items()}
    expected = bins[peers[0]]
    for name, counts in bins.items():
        # Rounded momenta move events between bins, and a few across the ends.
        agrees = abs(counts.sum() / expected.sum() - 1) < 0.01 if name == LOSSY else np.array_equal(counts, expected)
        if not agrees:
            raise Failure(f"the histogram of B2HHH {name} differs from that of {peers[0]}")

    times = bench.race("B2HHH", {name: partial(bench.reported_time, [program, "events.bin", REPEATS])
                                 for name, program in programs.items()})
    peer = fastest(times[name] for name in peers)
    return [speed_row("B2HHH", times[name], peer, goal) for name, (_, goal) in VERSIONS.items()]
