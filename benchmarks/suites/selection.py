"""The layout that the compiler chooses from a profile, against the best of an exhaustive search.

The search tries every way to give a record's top-level fields to `soa`, to an `aosoa(16)` group and to any number of
`aos` groups, each with the storage options listed for the case, or for a matrix each of a list of orders.
Its fastest few are timed again, and the best of those then races the compiler's choice, so that
no lucky time from the search counts.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
from harness import SOURCES, Bench, Command, Failure
from table import Row, at_least, at_most, shown_as, time_row

FINALISTS = 4
ORDERS = ["row_major", "column_major", "tiled(4, 4)", "tiled(16, 16)", "diagonal", "morton"]
CLOSE = 1.1
Indices = Callable[[np.random.Generator, int], np.ndarray]


def shuffled(share: float) -> Indices:
    return lambda random, count: random.permutation(count)[: int(count * share)]


def ascending(share: float) -> Indices:
    return lambda random, count: np.flatnonzero(random.random(count) < share)


@dataclass(frozen=True)
class Case:
    title: str
    program: str
    fields: dict[str, int]
    """The record's top-level fields, and the leaves in each. A square matrix of scalars has none."""
    order: Indices | None = None
    flag_rate: float | None = None
    """How often the first leaf is true, if it is a bool."""
    storages: list[str] = field(default_factory=lambda: [""])
    megabytes: float = 128
    repeats: int = 4
    """More for kernels that take under a millisecond."""


BODY = {"pos": 3, "vel": 3, "rest": 6}
FILTER = {"flag": 1, "score": 1, "load": 12}
FILTER_STORAGES = ["", "flag: as u1;", "flag: as u1; score: sliced(8);"]
CASES = [
    Case("dense sweep", "move", {"pos": 3, "vel": 3, "mass": 1}),
    Case("one leaf of many", "one_of_many", {"key": 1, "rest": 12}, repeats=40),
    Case("36 streams", "many_streams", {"state": 12, "rates": 24}),
    Case("neighbours", "neighbours", {"now": 3, "next": 3, "rest": 6}),
    Case("all pairs", "all_pairs", {"pos": 3, "force": 3, "rest": 6}, megabytes=0.25),
    Case("histogram", "histogram", {"value": 1, "weight": 1, "rest": 12}),
    Case("random gather", "gather_all", {"body": 12, "extra": 3}, shuffled(0.25)),
    Case("sparse ascending gather", "gather_all", {"body": 12, "extra": 3}, ascending(0.05)),
    Case("random gather of few leaves", "gather_few", {"pos": 3, "rest": 12}, shuffled(0.25)),
    Case("dense gather of few leaves", "gather_few", {"pos": 3, "rest": 12}, ascending(0.9)),
    Case("random update", "update", BODY, shuffled(0.25)),
    Case("chase", "chase", {"link": 1, "load": 3, "rest": 12}),
    Case("stride 16", "strided", BODY),
    Case("filter that 1% pass", "filter", FILTER, flag_rate=0.02, storages=FILTER_STORAGES, repeats=15),
    Case("filter that 45% pass", "filter", FILTER, flag_rate=0.9, storages=FILTER_STORAGES),
    Case("sweep and random gather", "mixed", {"clock": 3, "body": 12}, shuffled(0.1)),
    Case("matrix times vector", "matrix_vector", {}, megabytes=64),
    Case("recurrence down columns", "column_filter", {}, megabytes=64),
    Case("listed places, by column", "listed_columns", {}, ascending(0.5), megabytes=64),
]


def all_layouts(case: Case) -> Iterator[str]:
    homes = ["soa", "aosoa(16)", *["aos"] * len(case.fields)]
    seen = set()
    for picks in itertools.product(range(len(homes)), repeat=len(case.fields)):
        groups = {pick: [name for name, other in zip(case.fields, picks, strict=True) if other == pick]
                  for pick in picks}
        # A leaf that is alone is a plane, whatever its group is called.
        if any(pick > 0 and sum(case.fields[name] for name in names) == 1 for pick, names in groups.items()):
            continue
        text = " ".join(f"{', '.join(names)}: {homes[pick]};" for pick, names in groups.items())
        if text not in seen:
            seen.add(text)
            yield from (f"{{ {text} {storage}".rstrip() + " }" for storage in case.storages)


def write_inputs(bench: Bench, case: Case) -> list[str]:
    leaves = sum(case.fields.values()) or 1
    count = int(case.megabytes * 2**20 / (4 * leaves)) // (4 if bench.quick else 1)
    random = np.random.default_rng(1)
    values = random.random((count, leaves) if case.fields else (math.isqrt(count),) * 2, dtype=np.float32)
    if case.flag_rate is not None:
        values[:, 0] = values[:, 0] < case.flag_rate
    # Column by column, which loads fastest.
    np.save(bench.scratch / "items.npy", np.asfortranarray(values))
    if case.order is None:
        return ["items=items.npy"]
    np.save(bench.scratch / "order.npy", case.order(random, count).astype(np.int32))
    return ["items=items.npy", "order=order.npy"]


def measure(bench: Bench, case: Case) -> Row:
    program: Command = [SOURCES / "selection" / f"{case.program}.lay", *write_inputs(bench, case)]
    bench.execute(bench.lay("profile", *program, "-o", "work.profile"))
    chosen = bench.lay("run", *program, "--profile", "work.profile", "--repeat", str(case.repeats))
    layouts = all_layouts(case) if case.fields else ORDERS
    commands = {layout: [*chosen, "--layout", f"Items = {layout}"] for layout in layouts}

    bench.say(f"Searching {len(commands)} layouts for {case.title}")
    times = {layout: bench.reported_time(command) for layout, command in commands.items()}
    finalists = sorted(times, key=times.__getitem__)[:FINALISTS]
    best = min(finalists, key=lambda layout: times[layout] + bench.reported_time(commands[layout]))
    raced, outputs = bench.race_programs(case.title, {"chosen": chosen, best: commands[best]})
    if outputs["chosen"] != outputs[best]:
        raise Failure(f"{case.title}: two layouts give different results")
    lay, peer = raced.values()
    return time_row(f"layout for {case.title}", lay, peer, at_most(1.25))


def run(bench: Bench) -> list[Row]:
    rows = [measure(bench, case) for case in CASES]
    close = sum(row.ratio <= CLOSE for row in rows)
    share = Row("layouts within 10% of the best", f"{close} kernels", f"of {len(rows)}", close / len(rows),
                at_least(10 / 12))
    against = "the best of a full search"
    return [*shown_as(f"{len(rows)} kernels, layout from a profile: time", against, rows),
            *shown_as("the share of them within 10%", against, [share])]
