"""Markdown tables of results."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import geometric_mean
from typing import TypeAlias

from .timing import OURS, Result

# Unrounded figures, by the name of their series and then by case.
Series: TypeAlias = dict[str, dict[str, float]]
# The same for races against other libraries, with times per item.
Races: TypeAlias = dict[str, dict[str, Result]]


@dataclass
class Table:
    """Rows of text. The first column names the case; the others are set to the right.

    `races` and `series` hold the figures behind the text, which the summary and `--save` draw on.
    """

    title: str
    header: Sequence[str]
    rows: list[Sequence[str]] = field(default_factory=list)
    note: str = ""
    series: Series = field(default_factory=dict)
    races: Races = field(default_factory=dict)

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


@dataclass
class Figures:
    """The races and other series of all the tables of a run."""

    races: Races = field(default_factory=dict)
    series: Series = field(default_factory=dict)

    def add(self, table: Table) -> None:
        self.races |= table.races
        self.series |= table.series


class Comparison:
    """Collects races as the series `name`, with a row per case and a column per side."""

    def __init__(self, name: str, title: str, case_heading: str) -> None:
        self._name, self._title, self._case_heading = name, title, case_heading
        self._results: dict[str, Result] = {}
        self._sizes: dict[str, str] = {}

    def add(self, case: str, size: str, result: Result, items: int = 1) -> None:
        """Add a row, with `size` after the case's name and the times divided among `items`."""
        self._results[case] = result.per(items)
        self._sizes[case] = size

    def table(self, note: str = "") -> Table:
        results = self._results.values()
        peers = list(dict.fromkeys(name for result in results for name in result.others))
        header = [self._case_heading, OURS, *peers, "Speed-up over the fastest"]
        table = Table(self._title, header, note=note, races={self._name: self._results})
        for case, result in self._results.items():
            times = map(duration, [result.ours, *(result.others[name] for name in peers)])
            table.rows.append([f"{case} ({self._sizes[case]})", *times, ratio(result.speedup)])
        mean = mean_ratio(result.speedup for result in results)
        table.rows.append(["Geometric mean", "", *("" for _ in peers), mean])
        return table


class PoseComparison:
    """Collects races, and lays them out with one row per pair and the pose classes apart.

    Each class is a series: "name, colliding", "name, near" and "name, far".
    """

    def __init__(self, name: str, title: str) -> None:
        self._name, self._title = name, f"{title}: time per pose, {OURS} / peer"
        self._rows: list[Sequence[str]] = []
        self._by_class: Races = {}

    def add(self, pair: str, results: Mapping[str, Result], poses: int) -> None:
        """Add a row, from a result for each class of `poses` poses."""
        row = [pair, str(poses)]
        for pose_class, whole in results.items():
            result = whole.per(poses)
            row += [f"{duration(result.ours)} / {duration(result.peer)}", ratio(result.speedup)]
            self._by_class.setdefault(pose_class, {})[pair] = result
        self._rows.append(row)

    def table(self) -> Table:
        header, means = ["Pair", "Poses"], ["Geometric mean", ""]
        for pose_class, results in self._by_class.items():
            header += [pose_class.capitalize(), "Speed-up"]
            means += ["", mean_ratio(result.speedup for result in results.values())]
        races = {f"{self._name}, {name}": results for name, results in self._by_class.items()}
        return Table(self._title, header, [*self._rows, means], races=races)


def mean_ratio(ratios: Iterable[float]) -> str:
    return f"**{ratio(geometric_mean(ratios))}**"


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
