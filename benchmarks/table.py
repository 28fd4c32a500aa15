"""The table of results, in Markdown."""

from dataclasses import dataclass

from harness import Times


@dataclass(frozen=True)
class Goal:
    limit: float
    is_floor: bool = True

    def verdict(self, ratio: float) -> str:
        met = ratio >= self.limit if self.is_floor else ratio <= self.limit
        return f"{'≥' if self.is_floor else '≤'} {self.limit:.3g} {'met' if met else 'MISSED'}"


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


def timed(times: Times) -> str:
    return f"{times.name}: {1000 * times.median:.4g} ms"


def speed_row(work: str, lay: Times, peer: Times, goal: Goal | None) -> Row:
    """Its ratio is above 1 where Lay is faster."""
    return Row(f"{work}: speed", timed(lay), timed(peer), lay.speed_over(peer), goal)


def time_row(work: str, lay: Times, peer: Times, goal: Goal | None) -> Row:
    """Its ratio is below 1 where Lay is faster."""
    return Row(f"{work}: time", timed(lay), timed(peer), peer.speed_over(lay), goal)


def format_table(rows: list[Row]) -> str:
    cells = [["Work", "Lay", "Against", "Ratio", "Goal"]]
    cells += [[row.work, row.lay, row.peer, f"{row.ratio:.2f}", row.goal.verdict(row.ratio) if row.goal else ""]
              for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in cells)
