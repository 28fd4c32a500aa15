"""How long a user waits for the n-body program, through the JIT and through the header."""

from functools import partial

from harness import COMPILERS, INCLUDES, SOURCES, Bench, Command
from table import Row, at_most, shown_as, time_row

PROGRAM = SOURCES / "nbody" / "nbody.lay"


def compare(bench: Bench, work: str, commands: dict[str, Command], limit: float) -> Row:
    """Lay's command comes first."""
    timers = {name: partial(bench.wall_time, command) for name, command in commands.items()}
    lay, peer = bench.race(work, timers).values()
    return time_row(work, lay, peer, at_most(limit))


def run(bench: Bench) -> list[Row]:
    start = compare(bench, "n-body, start to first kernel", {
        "layc run": [bench.layc, "run", PROGRAM, "simulate", "bodies=16", "steps=1"],
        "g++ -O3, plain C++": ["g++", "-O3", SOURCES / "nbody" / "plain.cpp", "-o", "plain"],
    }, 0.5)
    hosts = []
    bench.execute([bench.layc, PROGRAM, "-o", "nbody.hpp"])
    (bench.scratch / "includes.cpp").write_text("#include <immintrin.h>\n#include <vector>\n")
    for name, compiler in COMPILERS.items():
        command: Command = [compiler, "-std=c++20", "-O2", "-c", "-I.", *INCLUDES]
        hosts.append(compare(bench, f"compile a host file, {name} -O2", {
            "n-body header": [*command, SOURCES / "nbody" / "host.cpp"],
            "immintrin.h and vector": [*command, "includes.cpp"],
        }, 1.5))
    return [*shown_as("`layc run`, start to first kernel: time", "`g++ -O3` on plain C++", [start]),
            *shown_as("compiling a host file, GCC and Clang: time", "`<immintrin.h>` and `<vector>`", hosts)]
