"""Compile time against the size of a program. Ten times the size should take about ten times as long."""

import resource
from collections.abc import Callable
from functools import partial

from harness import Bench, Command
from table import Row, at_most, time_row

PARTICLES = "record Particle { x: f32, v: f32, mass: f32, kind: i32 }\narray Items: Particle[];\n"


def wide_record(leaves: int) -> str:
    """One loop uses every leaf."""
    fields = "".join(f"    f{n}: {('f32', 'f64', 'i32', 'u8')[n % 4]},\n" for n in range(leaves))
    updates = "".join(f"        e.f{n} += e.f{(n + 4) % leaves} * {n % 7 + 2};\n" for n in range(leaves))
    return (f"record Wide {{\n{fields}}}\narray Items: Wide[];\n"
            f"kernel main(items: mut Items) {{\n    parallel for e in items {{\n{updates}    }}\n}}\n")


def stage(n: int) -> str:
    """Eight lines."""
    return f"""\
    var total{n}: f32 = 0;
    parallel for p in items {{
        let force = p.mass * {n}.5 - p.x;
        if p.kind == {n % 5} {{ p.v += force; }}
        p.x += p.v * 0.{n + 1};
        total{n} += p.x;
    }}
    print(total{n});
"""


def many_kernels(lines: int) -> str:
    names = ["main", *(f"kernel{n}" for n in range(1, lines // 10))]
    return PARTICLES + "".join(f"kernel {name}(items: mut Items) {{\n{stage(n)}}}\n" for n, name in enumerate(names))


def many_loops(lines: int) -> str:
    return PARTICLES + "kernel main(items: mut Items) {\n" + "".join(map(stage, range(lines // 8))) + "}\n"


def long_body(lines: int) -> str:
    steps = "".join(f"        let t{n + 1} = t{n} * 0.{n + 1} + p.mass;\n"
                    f"        if t{n + 1} > {n} {{ p.v += t{n // 2}; }}\n" for n in range(lines // 2))
    return (f"{PARTICLES}kernel main(items: mut Items) {{\n    parallel for p in items {{\n"
            f"        let t0 = p.x;\n{steps}    }}\n}}\n")


PROGRAMS: list[tuple[str, Callable[[int], str], int]] = [
    ("leaves in a record", wide_record, 200),
    ("lines in many kernels", many_kernels, 1000),
    ("lines in the loops of one kernel", many_loops, 1000),
    ("lines in one loop", long_body, 1000),
]
COMMANDS: dict[str, Command] = {"check": [], "build": ["-o", "scaled.hpp"], "run": ["items=100"]}


def processor_time(bench: Bench, command: Command) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    bench.execute(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def run(bench: Bench) -> list[Row]:
    rows = []
    for title, program, usual in PROGRAMS:
        sizes = [usual, usual // 10] if bench.quick else [usual * 10, usual]
        for size in sizes:
            (bench.scratch / f"size{size}.lay").write_text(program(size))
        for command, options in COMMANDS.items():
            work = f"{title}, layc {command}"
            timers = {f"{size:,}": partial(processor_time, bench, [bench.layc, command, f"size{size}.lay", *options])
                      for size in sizes}
            large, small = bench.race(work, timers).values()
            rows.append(time_row(work, large, small, at_most(15)))
    return rows
