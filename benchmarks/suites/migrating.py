"""A C program before and after `layc migrate`, and how long migrating takes as programs grow."""

import shutil
from functools import partial
from pathlib import Path

from harness import SOURCES, Bench, Command, Failure
from table import Row, at_least, at_most, shown_as, speed_row, time_row

EXAMPLE = SOURCES.parent / "examples" / "migrate" / "dust.c"
LINES_PER_FILE = 2000

HEADER = """\
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern struct particle {
    double pos[3], vel[3], mass;
#ifdef CHARGES
    double charge;
#endif
    int kind;
} *P;
extern int count;
"""

MAIN = """\
struct particle *P;
int count = 100;
int main(void)
{
    P = calloc(count, sizeof *P);
    free(P);
    return 0;
}
"""

FUNCTION = """\
double step_{name}(double dt, FILE *log)
{{
    double sum = 0;
    for (int i = 1; i < count; i++) {{
        struct particle *p = &P[i - 1];
        for (int k = 0; k < 3; k++) P[i].pos[k] += P[i].vel[k] * dt;
        sum += sqrt(p->mass * P[i].mass) + {number};
#ifdef CHARGES
        sum += p->charge * P[i].charge;
#endif
        if (P[i].kind < p->kind) {{
            struct particle held = P[i];
            P[i] = *p;
            *p = held;
        }}
    }}
    fwrite(P, sizeof *P, count, log);
    return sum;
}}

"""


def hot_loop(bench: Bench, compiler: str) -> Row:
    migrated = Path(shutil.copy(EXAMPLE, bench.scratch / f"dust-{compiler}.c"))
    bench.execute([bench.layc, "migrate", "--array", "P", "--in-place", migrated])
    size = str(1 << (17 if bench.quick else 21))
    commands: dict[str, Command] = {name: [bench.build([compiler, "-O2", source]), size]
                                    for name, source in [("migrated", migrated), ("as written", EXAMPLE)]}
    if len({bench.execute(command).stdout for command in commands.values()}) != 1:
        raise Failure("the migrated program prints something else")
    work = f"settling dust, {compiler} -O2"
    after, before = bench.race(work, {name: partial(bench.reported_time, command)
                                      for name, command in commands.items()}).values()
    return speed_row(work, after, before, at_least(1.5))


def generate(folder: Path, lines: int) -> list[Path]:
    folder.mkdir()
    (folder / "particles.h").write_text(HEADER)
    bodies = [MAIN] + ["".join(FUNCTION.format(name=f"{file}_{number}", number=number)
                               for number in range(LINES_PER_FILE // FUNCTION.count("\n")))
                       for file in range(lines // LINES_PER_FILE)]
    paths = [folder / f"part{number}.c" for number in range(len(bodies))]
    for path, body in zip(paths, bodies, strict=True):
        path.write_text('#include "particles.h"\n\n' + body)
    return paths


def growth(bench: Bench) -> list[Row]:
    small, large = (4_000, 16_000) if bench.quick else (50_000, 200_000)
    sources = {lines: generate(bench.scratch / f"lines{lines}", lines) for lines in (small, large)}
    commands: dict[str, Command] = {f"{lines:,} lines": [bench.layc, "migrate", "--array", "P", *paths]
                                    for lines, paths in sources.items()}
    commands["gcc -O0"] = ["gcc", "-c", *sources[large]]
    timers = {name: partial(bench.wall_time, command) for name, command in commands.items()}
    quarter, whole, compiling = bench.race("migrating", timers).values()
    work = f"migrating {large:,} lines: time"
    return [*shown_as(work, "`gcc -O0`", [time_row("migrating, against compiling", whole, compiling, at_most(3))]),
            *shown_as(work, "a quarter of them",
                      [time_row("migrating four times the lines", whole, quarter, at_most(5))])]


def run(bench: Bench) -> list[Row]:
    loops = [hot_loop(bench, compiler) for compiler in ("gcc", "clang-19")]
    return shown_as("a migrated loop, GCC and Clang", "as written", loops) + growth(bench)
