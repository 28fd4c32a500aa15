"""The one table of figures: which suites it takes, what they have measured so far, and its place in the manual."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from harness import SOURCES, TARGETS, Failure, Target, describe_machine, supported_targets
from table import Goal, Row, markdown

MANUAL = SOURCES.parent / "docs" / "benchmarks.md"
START, END = "<!-- table of figures -->\n", "<!-- end of the table of figures -->\n"
FORMAT_VERSION = 1
COLUMNS = TARGETS[::-1]


@dataclass(frozen=True)
class Part:
    topic: str
    rounds: int
    """Unless --rounds says otherwise. Long races get fewer."""
    depends_on_target: bool = True

    @property
    def targets(self) -> list[Target]:
        return supported_targets()[: None if self.depends_on_target else 1]


PARTS = {
    "nbody": Part("Records", 3),
    "copying": Part("Storage", 3),
    "packed": Part("Storage", 3),
    "b2hhh": Part("Chosen layouts", 3),
    "selection": Part("Chosen layouts", 3),
    "adapting": Part("Chosen layouts", 3),
    "matrices": Part("Matrices", 3),
    "stencils": Part("Stencils", 3),
    "lists": Part("Lists", 3),
    "cluster": Part("Two ranks", 3),
    "compiling": Part("Waiting", 5, depends_on_target=False),
    "repl": Part("Waiting", 5, depends_on_target=False),
    "loading": Part("Waiting", 5, depends_on_target=False),
    "migrating": Part("Migrating C", 3, depends_on_target=False),
}


@dataclass(frozen=True)
class Figure:
    work: str
    against: str
    goal: Goal
    ratios: list[float]

    def __str__(self) -> str:
        ends = (f"{ratio:.{2 if ratio < 10 else 1}f}" for ratio in (min(self.ratios), max(self.ratios)))
        text = " to ".join(dict.fromkeys(ends))
        return text if all(map(self.goal.is_met_by, self.ratios)) else f"**{text}** ✗"


def figures_of(rows: list[Row]) -> list[Figure]:
    """A line stands where its last row does, so one that sums up others comes after them."""
    figures: dict[tuple[str, str], Figure] = {}
    for row in rows:
        if row.figure and row.goal:
            earlier = figures.pop(row.figure).ratios if row.figure in figures else []
            figures[row.figure] = Figure(*row.figure, row.goal, [*earlier, row.ratio])
    return list(figures.values())


@dataclass(frozen=True)
class Measurement:
    rounds: int
    figures: list[Figure]


class Store:
    """A file for each suite and target. One from another machine, or in another format, counts as missing."""

    def __init__(self, folder: Path, quick: bool) -> None:
        self.folder = folder / "quick" if quick else folder
        self.folder.mkdir(parents=True, exist_ok=True)
        self.machine = describe_machine() + ("; small inputs" if quick else "")

    def path(self, suite: str, target: Target) -> Path:
        return self.folder / f"{suite}-{target.name}.json"

    def save(self, suite: str, target: Target, measurement: Measurement) -> None:
        draft = self.path(suite, target).with_suffix(".part")
        draft.write_text(json.dumps({"version": FORMAT_VERSION, "machine": self.machine, **asdict(measurement)}))
        draft.replace(self.path(suite, target))

    def load(self, suite: str, target: Target) -> Measurement | None:
        path = self.path(suite, target)
        if not path.exists():
            return None
        try:
            saved = json.loads(path.read_text())
            if (saved["version"], saved["machine"]) != (FORMAT_VERSION, self.machine):
                return None
            return Measurement(saved["rounds"],
                               [Figure(**each | {"goal": Goal(**each["goal"])}) for each in saved["figures"]])
        except (ValueError, KeyError, TypeError) as error:
            raise Failure(f"{path} is damaged; delete it, and measure {suite} again") from error

    def missing(self, suite: str) -> list[Target]:
        return [target for target in PARTS[suite].targets if not self.load(suite, target)]


def lines_of(part: Part, measured: dict[str, Measurement]) -> list[list[str]]:
    """`measured` goes by the targets' titles."""
    lines: dict[tuple[str, str], dict[str, Figure]] = {}
    for title, measurement in measured.items():
        for figure in measurement.figures:
            lines.setdefault((figure.work, figure.against), {})[title] = figure
    cells = []
    for names, figures in lines.items():
        goals = "; ".join(dict.fromkeys(str(figure.goal) for figure in figures.values()))
        ratios = ([str(figures.get(target.title, "")) for target in COLUMNS] if part.depends_on_target
                  else [*map(str, figures.values()), "←"])
        cells.append([*names, goals, *ratios])
    return cells


def format_figures(store: Store) -> str:
    cells = [["Work", "Against", "Goal", *(target.title for target in COLUMNS)]]
    rounds = set()
    for suite, part in PARTS.items():
        measured = {target.title: found for target in part.targets[::-1] if (found := store.load(suite, target))}
        rounds |= {measurement.rounds for measurement in measured.values()}
        heading = [f"**{part.topic}**", "", "", "", ""]
        if measured and heading not in cells:
            cells.append(heading)
        cells += lines_of(part, measured)
    counts = " or ".join(map(str, sorted(rounds))) or "none"
    return f"{store.machine}; rounds: {counts}.\n\n{markdown(cells)}\n"


def around_table() -> tuple[str, str]:
    """The manual's text before the table and after it."""
    before, _, rest = MANUAL.read_text().partition(START)
    _, end, after = rest.partition(END)
    if not end:
        raise Failure(f"{MANUAL} lacks the lines {START.strip()} and {END.strip()}")
    return before + START, END + after


def write_to_manual(table: str) -> None:
    before, after = around_table()
    draft = MANUAL.with_suffix(".part")
    draft.write_text(f"{before}\n{table}\n{after}")
    draft.replace(MANUAL)
