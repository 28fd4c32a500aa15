"""A suite's results, and their table in Markdown."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from harness import Times


@dataclass(frozen=True)
class Goal:
    limit: float
    is_floor: bool = True

    def __str__(self) -> str:
        return f"{'≥' if self.is_floor else '≤'} {self.limit:.3g}"

    def is_met_by(self, ratio: float) -> bool:
        return ratio >= self.limit if self.is_floor else ratio <= self.limit

    def verdict(self, ratio: float) -> str:
        return f"{self} {'met' if self.is_met_by(ratio) else 'MISSED'}"


def at_least(limit: float) -> Goal:
    return Goal(limit)


def at_most(limit: float) -> Goal:
    return Goal(limit, is_floor=False)


@dataclass(frozen=True)
class Row:
    work: str
    lay: str
    peer: str
    ratio: float
    goal: Goal | None
    figure: tuple[str, str] | None = None
    """The work and the peer of its line in the table of figures. Rows that share a line also share their goal."""


def shown_as(work: str, against: str, rows: Iterable[Row]) -> list[Row]:
    return [replace(row, figure=(work, against)) for row in rows]


def timed(times: Times) -> str:
    return f"{times.name}: {1000 * times.median:.4g} ms"


def speed_row(work: str, lay: Times, peer: Times, goal: Goal | None) -> Row:
    """Its ratio is above 1 where Lay is faster."""
    return Row(f"{work}: speed", timed(lay), timed(peer), lay.speed_over(peer), goal)


def time_row(work: str, lay: Times, peer: Times, goal: Goal | None) -> Row:
    """Its ratio is below 1 where Lay is faster."""
    return Row(f"{work}: time", timed(lay), timed(peer), peer.speed_over(lay), goal)


def markdown(cells: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [cells[0], ["-" * width for width in widths], *cells[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def format_table(rows: list[Row]) -> str:
    cells = [[row.work, row.lay, row.peer, f"{row.ratio:.2f}", row.goal.verdict(row.ratio) if row.goal else ""]
             for row in rows]
    return markdown([["Work", "Lay", "Against", "Ratio", "Goal"], *cells])
