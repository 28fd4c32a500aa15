"""The misses that `layc profile` models, against those that cachegrind simulates for the generated header.

Cachegrind knows no TLB, so a second run gives it a cache whose lines are pages. A run without a call is subtracted.
"""

import re
from pathlib import Path

from harness import COMPILERS, INCLUDES, SOURCES, Bench, Command
from table import Row

PROGRAM = SOURCES / "misses" / "walks.lay"
EXTENT = 1024
WAYS = ["rows", "columns", "stencil", "blocks", "diagonals", "scattered"]
CASES = {
    "row_major pad(0)": WAYS,
    "row_major": ["columns"],
    "column_major": ["columns", "blocks"],
    "tiled(4, 4)": ["columns", "stencil"],
    "morton": ["rows", "blocks"],
    "diagonal": ["rows", "diagonals"],
}
CACHES = ["--D1=32768,8,64", "--LL=524288,8,64"]
TLB = ["--D1=6291456,12,4096", "--LL=6291456,12,4096"]
RATES = re.compile(r"L1 ([\d.]+), L2 ([\d.]+), L3 [\d.]+, TLB ([\d.]+)")


def simulate(bench: Bench, geometry: list[str], program: Path, way: int, calls: int) -> list[int]:
    """Misses of reads, at the first level and at the last."""
    report = bench.execute(["valgrind", "--tool=cachegrind", "--cache-sim=yes", "--cachegrind-out-file=counts",
                            *geometry, program, str(EXTENT), str(way), str(calls)]).stderr
    return [int(count.replace(",", "")) for count in re.findall(r"(?:D1 |LLd) misses:.*\( *([\d,]+) rd", report)]


def measure(bench: Bench, order: str, ways: list[str]) -> list[Row]:
    options: Command = ["--target", "scalar", "--caches", "32K,512K,16M", "--layout", f"Matrix = {order}"]
    bench.execute([bench.layc, PROGRAM, *options, "-o", "walks.hpp"])
    program = bench.build([COMPILERS["GCC"], "-std=c++20", "-O1", "-I.", *INCLUDES, SOURCES / "misses" / "main.cpp"])

    def all_misses(way: int, calls: int) -> list[int]:
        return [*simulate(bench, CACHES, program, way, calls), simulate(bench, TLB, program, way, calls)[0]]

    idle = all_misses(0, 0)
    rows = []
    for way in ways:
        bench.say(f"Simulating {way} under {order}")
        report = bench.execute([bench.layc, "profile", PROGRAM, f"m={EXTENT}x{EXTENT}", f"way={way}", *options]).stdout
        reads = int(re.findall(r"^ *value +(\d+)", report, re.MULTILINE)[0])
        modelled = [float(rate) for rate in RATES.findall(report)[-1]]
        simulated = [1000 * (busy - base) / reads
                     for busy, base in zip(all_misses(WAYS.index(way), 1), idle, strict=True)]
        # One is added so that rates near zero agree.
        factors = [(max(pair) + 1) / (min(pair) + 1) for pair in zip(modelled, simulated, strict=True)]
        rows.append(Row(f"L1, L2 and TLB misses in 1000 reads: {way}, {order}",
                        "model: " + ", ".join(f"{rate:.0f}" for rate in modelled),
                        "cachegrind: " + ", ".join(f"{rate:.0f}" for rate in simulated), max(factors), None))
    return rows


def run(bench: Bench) -> list[Row]:
    return [row for order, ways in CASES.items() for row in measure(bench, order, ways)]
