"""Markdown tables of results."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import geometric_mean

from .timing import OURS, Result


@dataclass
class Table:
    """Rows of text. The first column names the case; the others are set to the right."""

    title: str
    header: Sequence[str]
    rows: list[Sequence[str]] = field(default_factory=list)
    note: str = ""

    def markdown(self) -> str:
        widths = [max(map(len, column)) for column in zip(self.header, *self.rows, strict=True)]
        rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
        lines = [
            "| "
            + " | ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])])
            + " |"
            for row in (self.header, rule, *self.rows)
        ]
        return "\n\n".join(filter(None, [f"**{self.title}**", "\n".join(lines), self.note]))


class Comparison:
    """Collects races, and lays them out with one row per case.

    The library named by `apart` is not counted among the peers, and has columns of its own.
    """

    def __init__(self, title: str, case_heading: str, *, apart: str = "") -> None:
        self._title, self._apart = title, apart
        self._header = [case_heading, OURS, "Peer", "Fastest peer", "Speed-up"]
        if apart:
            self._header += [apart, "Speed-up"]
        self._rows: list[Sequence[str]] = []
        self._results: list[Result] = []
        self._results_apart: list[Result] = []

    def add(self, case: str, result: Result, items: int = 1) -> None:
        """Add a row, with the times divided among `items`."""
        columns_apart = []
        if self._apart:
            result, other = result.split(self._apart)
            columns_apart = [duration(other.peer / items), ratio(other.speedup)]
            self._results_apart.append(other)
        times = duration(result.ours / items), duration(result.peer / items)
        self._rows.append([case, *times, result.peer_name, ratio(result.speedup), *columns_apart])
        self._results.append(result)

    def table(self) -> Table:
        means = ["Geometric mean", "", "", "", mean_speedup(self._results)]
        if self._apart:
            means += ["", mean_speedup(self._results_apart)]
        return Table(self._title, self._header, [*self._rows, means])


class PoseComparison:
    """Collects races, and lays them out with one row per pair and the pose classes apart."""

    def __init__(self, title: str) -> None:
        self._title = f"{title}: time per pose, {OURS} / peer"
        self._rows: list[Sequence[str]] = []
        self._results: dict[str, list[Result]] = {}

    def add(self, pair: str, results: Mapping[str, Result], poses: int) -> None:
        """Add a row, from a result for each class of `poses` poses."""
        row = [pair, str(poses)]
        for pose_class, result in results.items():
            times = f"{duration(result.ours / poses)} / {duration(result.peer / poses)}"
            row += [times, ratio(result.speedup)]
            self._results.setdefault(pose_class, []).append(result)
        self._rows.append(row)

    def table(self) -> Table:
        header, means = ["Pair", "Poses"], ["Geometric mean", ""]
        for pose_class, results in self._results.items():
            header += [pose_class.capitalize(), "Speed-up"]
            means += ["", mean_speedup(results)]
        close = mean_speedup(self._results["colliding"] + self._results["near"])
        note = f"Colliding and near poses together: {close}."
        return Table(self._title, header, [*self._rows, means], note)


def mean_speedup(results: Iterable[Result]) -> str:
    return f"**{ratio(geometric_mean(result.speedup for result in results))}**"


def ratio(value: float) -> str:
    return f"{_three_figures(value)}x"


def duration(seconds: float) -> str:
    for unit, length in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= length:
            return f"{_three_figures(seconds / length)} {unit}"
    return f"{_three_figures(seconds * 1e9)} ns"


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"


def share(part: int, whole: int) -> str:
    return f"{part:,} ({part / whole:.1%})" if part else "0"


def _three_figures(value: float) -> str:
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.{2 if rounded < 10 else 1 if rounded < 100 else 0}f}"
