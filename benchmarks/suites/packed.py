"""A sum over values that are stored in fewer bits, against the same sum over their declared type."""

import math
from dataclasses import dataclass
from functools import partial

from harness import INCLUDES, SOURCES, Bench, Command, Failure
from table import Row, at_least, speed_row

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


def contender(bench: Bench, case: Case, layout: str, count: int) -> Command:
    source = (FOLDER / "sum.lay").read_text().replace("VALUE", case.value).replace("TOTAL", case.total)
    (bench.scratch / "sum.lay").write_text(source)
    bench.execute([bench.layc, "sum.lay", "--layout", f"Values = {layout}", "-D", f"largest={case.largest}",
                   "-o", "sum.hpp"])
    return [bench.build(["g++", "-std=c++20", "-O2", "-I.", *INCLUDES, FOLDER / "main.cpp"]), str(count), "3"]


def measure(bench: Bench, case: Case) -> Row:
    count = 1 << (24 if bench.quick else 28)
    work = f"sum of {count >> 20} M {case.value} as {case.storage}"
    commands = {"header": contender(bench, case, f"soa as {case.storage}", count),
                f"stored as {case.value}": contender(bench, case, "soa", count)}
    packed, wide = (float(bench.execute(command).stdout) for command in commands.values())
    # The two may add floats in different orders.
    if not math.isclose(packed, wide, rel_tol=1e-5 if case.total == "f32" else 0):
        raise Failure(f"the {work} is {packed}, not {wide}")
    lay, peer = bench.race(work, {name: partial(bench.reported_time, each) for name, each in commands.items()}).values()
    return speed_row(work, lay, peer, at_least(case.goal))


def run(bench: Bench) -> list[Row]:
    return [measure(bench, case) for case in CASES]
