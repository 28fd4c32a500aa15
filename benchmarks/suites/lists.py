"""The examples on lists with no `layout`, against a std::vector for each object and against flat arrays."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness import COMPILERS, SOURCES, Bench, Command, Failure, fastest, on_all_cores
from table import Row, at_least, at_most, shown_as, speed_row, time_row, timed

FOLDER = SOURCES / "lists"
EXAMPLES = SOURCES.parent / "examples" / "lists"
PEERS = {"vectors": "a vector each", "flat": "flat arrays"}
NO_BOUND = ("-D", f"bound={2**31 - 1}")
PROFILED = "no bound, a profile"


@dataclass(frozen=True)
class Work:
    title: str
    example: str
    size: int
    quick_size: int
    goal: float
    options: tuple[str, ...] = ()
    inline_sizes: tuple[int, ...] = ()
    """Those of the table of strategies, besides none and all."""
    winners: tuple[str, ...] = ()
    """The strategies that come near the best."""

    def argument(self, bench: Bench) -> str:
        return str(self.quick_size if bench.quick else self.size)


WORKS = [
    Work("add to 0 to 6 items", "increment", 2_000_000, 200_000, 3.5, (), (2, 4),
         ("soa split inline(all)", "aosoa(16) split inline(all)")),
    Work("add to 32 to 64 items", "increment", 262_144, 30_000, 1.2, ("-D", "shortest=32", "-D", "longest=64"),
         (32, 48), ("aos whole inline(48)", "soa whole inline(48)", "soa whole inline(all)")),
    Work("breadth-first search", "search", 2000, 500, 1),
    Work("traffic", "traffic", 490, 100, 1.5),
]


def build(bench: Bench, work: Work, *options: str | Path, compiler: str = "g++") -> Path:
    return bench.build_host([compiler, "-O3", *bench.target.compiler_flags, FOLDER / f"{work.example}.cpp"],
                            EXAMPLES / f"{work.example}.lay", *work.options, *options)


def strategies(work: Work) -> list[str]:
    ways = ("aos whole", "soa whole", "soa split", "aosoa(16) split")
    inlined = [f"{way} inline({slots})" for slots in (*work.inline_sizes, "all") for way in ways]
    return ["aos inline(0)", "soa inline(0)", *inlined] if work.inline_sizes else []


def measure(bench: Bench, work: Work) -> list[Row]:
    headers = {name: f"header ({name})" for name in COMPILERS}
    layouts = work.winners if bench.brief else strategies(work)
    variants: dict[str, Command] = {}
    if layouts:
        bench.execute(bench.lay("profile", EXAMPLES / "increment.lay", *work.options, *NO_BOUND,
                                f"objects={work.argument(bench)}", "rounds=20", "-o", "lists.profile"))
        variants[PROFILED] = [*NO_BOUND, "--profile", "lists.profile"]
        if not bench.brief:
            variants["no bound, no profile"] = [*NO_BOUND]
        variants |= {layout: ["--layout", f"Objects = {layout}"] for layout in layouts}
    programs = on_all_cores(
        {headers[name]: partial(build, bench, work, compiler=compiler) for name, compiler in COMPILERS.items()}
        | {name: partial(build, bench, work, *options) for name, options in variants.items()})
    commands: dict[str, Command] = {name: [program, "lay", work.argument(bench)] for name, program in programs.items()}
    peers: dict[str, Command] = {f"{title} ({name})": [programs[header], way, work.argument(bench)]
                                 for name, header in headers.items() for way, title in PEERS.items()}

    times, outputs = bench.race_programs(work.title, commands | peers)
    if len({output.split()[0] for output in outputs.values()}) > 1:
        raise Failure(f"{work.title}: the results differ: {outputs}")
    peer = fastest(times[name] for name in peers)
    rows = shown_as(work.title, "`std::vector`s, flat arrays",
                    (speed_row(work.title, times[header], peer, at_least(work.goal)) for header in headers.values()))
    if not layouts:
        return rows

    for name in variants:
        megabytes = int(outputs[name].split()[1]) / 1e6
        rows.append(Row(f"{work.title}, {megabytes:.0f} MB: speed", timed(times[name]), timed(peer),
                        times[name].speed_over(peer), None))
    best = fastest(times[layout] for layout in layouts)
    return rows + shown_as("both with no bound, from a profile: time", "the best strategy",
                           [time_row(work.title, times[PROFILED], best, at_most(1.15))])


def run(bench: Bench) -> list[Row]:
    return [row for work in WORKS for row in measure(bench, work)]
