"""LHCb's B2HHH selection from cold caches: the plain loop with no `layout`, against plain C++ over structs."""

import csv
from functools import partial

import numpy as np
from harness import COMPILERS, INCLUDES, SOURCES, Bench, Command, Failure, fastest, on_all_cores
from table import Goal, Row, at_least, at_most, shown_as, speed_row, time_row

FOLDER = SOURCES / "b2hhh"
EXAMPLE = SOURCES.parent / "examples" / "b2hhh"
PROGRAM = EXAMPLE / "b2hhh.lay"
HADRON = np.dtype([*((name, "f8") for name in ("px", "py", "pz", "prob_k", "prob_pi")), ("is_muon", "i4")], align=True)
EVENT = np.dtype([(name, HADRON) for name in ("h1", "h2", "h3")])
REPEATS = "3"
SPECTRUM: Command = [PROGRAM, "spectrum", "events=events.npy", "counts=500"]
# How many of LHCb's events reach each cut, and the mass.
CUT_FLOW = {
    "h1.is_muon": 8_556_118, "h2.is_muon": 7_368_489, "h3.is_muon": 6_951_588,
    "h1.prob_k": 6_311_517, "h2.prob_k": 623_038, "h3.prob_k": 95_742,
    "h1.prob_pi": 26_959, "h2.prob_pi": 26_012, "h3.prob_pi": 25_359,
    **{f"h{hadron}.p{axis}": 23_895 for hadron in "123" for axis in "xyz"},
}
EVENTS = CUT_FLOW["h1.is_muon"]

VERSIONS: dict[str, tuple[Command, Goal | None]] = {
    "with a profile": (["--profile", "events.profile"], at_least(8)),
    "without a profile": ([], at_least(2)),
    "layouts/reduced.lay": (["--layouts", EXAMPLE / "layouts" / "reduced.lay"], None),
}
LOSSY = "layouts/reduced.lay"


def generate(bench: Bench, count: int) -> None:
    """Once for all targets."""
    if not (bench.scratch / "events.bin").exists():
        bench.execute([bench.layc, "run", PROGRAM, "generate", f"n={count}", "--out", "events=events.npy"], threads=2)
        np.load(bench.scratch / "events.npy", mmap_mode="r").astype(EVENT).tofile(bench.scratch / "events.bin")


def profile(bench: Bench, count: int) -> None:
    table = bench.execute(bench.lay("profile", *SPECTRUM, "-o", "events.profile", "--counts", "-")).stdout
    rows = csv.DictReader(table.splitlines(), ["array", "field", "reads", "writes"])
    reads = {row["field"]: int(row["reads"]) for row in rows if row["array"] == "events"}
    if reads != {field: reached * count // EVENTS for field, reached in CUT_FLOW.items()}:
        raise Failure(f"the profile of B2HHH has other counts than its cut flow:\n{table}")


def run(bench: Bench) -> list[Row]:
    count = 500_000 if bench.quick else EVENTS
    generate(bench, count)
    profile(bench, count)
    versions = {name: (options, goal) for name, (options, goal) in VERSIONS.items() if goal or not bench.brief}
    peers = on_all_cores({
        f"plain C++ ({name})": partial(bench.build, [
            compiler, "-std=c++20", "-O3", *bench.target.compiler_flags, "-ffp-contract=off", "-fno-math-errno",
            *INCLUDES, FOLDER / "plain.cpp"])
        for name, compiler in COMPILERS.items()})
    programs = peers | on_all_cores({
        name: partial(bench.build_host, ["g++", "-O2", FOLDER / "header_main.cpp"], PROGRAM, *options)
        for name, (options, _) in versions.items()})

    commands: dict[str, Command] = {name: [program, "events.bin", REPEATS] for name, program in programs.items()}
    # A second run would find the hot fields in the cache.
    commands["layc profile"] = bench.lay("profile", *SPECTRUM, "--repeat", "1")
    times, outputs = bench.race_programs("B2HHH", commands)
    peer = fastest(times[name] for name in peers)
    bins = {name: np.array(outputs[name].split(), int) for name in programs}
    expected = bins[peer.name]
    for name, counts in bins.items():
        # Rounded momenta move events between bins, and a few across the ends.
        agrees = abs(counts.sum() / expected.sum() - 1) < 0.01 if name == LOSSY else np.array_equal(counts, expected)
        if not agrees:
            raise Failure(f"the histogram of B2HHH {name} differs from that of {peer.name}")

    rows = {f"B2HHH {name}": speed_row("B2HHH", times[name], peer, goal) for name, (_, goal) in versions.items()}
    rows["`layc profile` of B2HHH: time"] = time_row("B2HHH, counting every access", times["layc profile"], peer,
                                                     at_most(5))
    return [shown for work, row in rows.items() for shown in shown_as(work, "C++ over structs", [row])]
