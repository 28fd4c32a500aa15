"""A sum over values that are stored in fewer bits, against the same sum over their declared type."""

import math
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness import SOURCES, Bench, Failure, on_all_cores
from table import Row, at_least, shown_as, speed_row

FOLDER = SOURCES / "packed"


@dataclass(frozen=True)
class Case:
    value: str
    total: str
    storage: str
    goal: float
    largest: int = 15
    """One less than a power of two. The values are whole numbers up to it, which every storage here holds exactly."""


CASES = [
    Case("f64", "f64", "f32", 1.7),
    Case("f32", "f32", "f16", 1.6),
    Case("i32", "i64", "u4", 3),
    Case("i32", "i64", "u1", 10, largest=1),
    Case("f64", "f64", "float(6, 16)", 1.2),
]


def build(bench: Bench, case: Case) -> dict[str, Path]:
    program = bench.scratch / "sum.lay"
    program.write_text((FOLDER / "sum.lay").read_text().replace("VALUE", case.value).replace("TOTAL", case.total))
    layouts = {"header": f"soa as {case.storage}", f"stored as {case.value}": "soa"}
    return on_all_cores({
        name: partial(bench.build_host, ["g++", "-O2", FOLDER / "main.cpp"], program,
                      "--layout", f"Values = {layout}", "-D", f"largest={case.largest}")
        for name, layout in layouts.items()})


def measure(bench: Bench, case: Case) -> list[Row]:
    count = 1 << (24 if bench.quick else 28)
    work = f"sum of {count >> 20} M {case.value} as {case.storage}"
    hosts = build(bench, case)
    times, sums = bench.race_programs(work, {name: [host, str(count), "3"] for name, host in hosts.items()})
    packed, wide = (float(sums[name]) for name in times)
    # The two may add floats in different orders.
    if not math.isclose(packed, wide, rel_tol=1e-5 if case.total == "f32" else 0):
        raise Failure(f"the {work} is {packed}, not {wide}")
    lay, peer = times.values()
    return shown_as(f"sum of `{case.value} as {case.storage}`", f"stored as `{case.value}`",
                    [speed_row(work, lay, peer, at_least(case.goal))])


def run(bench: Bench) -> list[Row]:
    return [row for case in CASES for row in measure(bench, case)]
