"""The examples on lists with no `layout`, against a std::vector for each object and against flat arrays."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness import COMPILERS, INCLUDES, SOURCES, Bench, Command, Failure, fastest, supported_targets
from table import Row, at_least, at_most, speed_row, time_row, timed

FOLDER = SOURCES / "lists"
EXAMPLES = SOURCES.parent / "examples" / "lists"
PEERS = {"vectors": "a vector each", "flat": "flat arrays"}
NO_BOUND = ("-D", f"bound={2**31 - 1}")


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

    def argument(self, bench: Bench) -> str:
        return str(self.quick_size if bench.quick else self.size)


WORKS = [
    Work("add to 0 to 6 items", "increment", 2_000_000, 200_000, 3.5, (), (2, 4)),
    Work("add to 32 to 64 items", "increment", 262_144, 30_000, 1.2, ("-D", "shortest=32", "-D", "longest=64"),
         (32, 48)),
    Work("breadth-first search", "search", 2000, 500, 1),
    Work("traffic", "traffic", 490, 100, 1.5),
]


def build(bench: Bench, work: Work, *options: str | Path, compiler: str = "g++", way: str = "lay") -> Command:
    bench.execute([bench.layc, EXAMPLES / f"{work.example}.lay", *work.options, *options, "-o", f"{work.example}.hpp"])
    program = bench.build([compiler, "-std=c++20", "-O3", *supported_targets()[0].compiler_flags, "-I.", *INCLUDES,
                           FOLDER / f"{work.example}.cpp"])
    return [program, way, work.argument(bench)]


def strategies(work: Work) -> list[str]:
    ways = ("aos whole", "soa whole", "soa split", "aosoa(16) split")
    inlined = [f"{way} inline({slots})" for slots in (*work.inline_sizes, "all") for way in ways]
    return ["aos inline(0)", "soa inline(0)", *inlined] if work.inline_sizes else []


def measure(bench: Bench, work: Work) -> list[Row]:
    commands: dict[str, Command] = {}
    for name, compiler in COMPILERS.items():
        program, _, size = commands[f"header ({name})"] = build(bench, work, compiler=compiler)
        commands |= {f"{title} ({name})": [program, way, size] for way, title in PEERS.items()}
    peers = [name for name in commands if not name.startswith("header")]
    if work.inline_sizes:
        bench.execute([bench.layc, "profile", EXAMPLES / "increment.lay", *work.options, *NO_BOUND,
                       f"objects={work.argument(bench)}", "rounds=20", "-o", "lists.profile"])
        commands["no bound, a profile"] = build(bench, work, *NO_BOUND, "--profile", "lists.profile")
        commands["no bound, no profile"] = build(bench, work, *NO_BOUND)
    commands |= {layout: build(bench, work, "--layout", f"Objects = {layout}") for layout in strategies(work)}

    outputs = {name: bench.execute(command).stdout.split() for name, command in commands.items()}
    if len({output[0] for output in outputs.values()}) > 1:
        raise Failure(f"{work.title}: the results differ: {outputs}")
    times = bench.race(work.title, {name: partial(bench.reported_time, each) for name, each in commands.items()})
    peer = fastest(times[name] for name in peers)
    rows = [speed_row(work.title, times[f"header ({name})"], peer, at_least(work.goal)) for name in COMPILERS]
    if not work.inline_sizes:
        return rows

    for name in ("no bound, a profile", "no bound, no profile", *strategies(work)):
        megabytes = int(outputs[name][1]) / 1e6
        rows.append(Row(f"{work.title}, {megabytes:.0f} MB: speed", timed(times[name]), timed(peer),
                        times[name].speed_over(peer), None))
    best = fastest(times[layout] for layout in strategies(work))
    return [*rows, time_row(work.title, times["no bound, a profile"], best, at_most(1.15))]


def run(bench: Bench) -> list[Row]:
    return [row for work in WORKS for row in measure(bench, work)]
