"""Markdown tables of results."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import geometric_mean
from typing import TypeAlias

from .timing import OURS, Result

# Unrounded figures, by the name of their series and then by case.
Series: TypeAlias = dict[str, dict[str, float]]


@dataclass
class Table:
    """Rows of text. The first column names the case; the others are set to the right.

    `series` holds the figures that the summary draws on.
    """

    title: str
    header: Sequence[str]
    rows: list[Sequence[str]] = field(default_factory=list)
    note: str = ""
    series: Series = field(default_factory=dict)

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

    The speed-ups are the series `name`. The library `apart` is not counted among the peers: it has
    columns of its own, and the series "name, apart".
    """

    def __init__(self, name: str, title: str, case_heading: str, *, apart: str = "") -> None:
        self._name, self._title, self._apart = name, title, apart
        self._header = [case_heading, OURS, "Peer", "Fastest peer", "Speed-up"]
        self._rows: list[Sequence[str]] = []
        self._speedups: dict[str, float] = {}
        self._speedups_apart: dict[str, float] = {}

    def add(self, case: str, size: str, result: Result, items: int = 1) -> None:
        """Add a row, with `size` after the case's name and the times divided among `items`."""
        columns_apart = []
        if self._apart:
            result, other = result.split(self._apart)
            columns_apart = [duration(other.peer / items), ratio(other.speedup)]
            self._speedups_apart[case] = other.speedup
        times = duration(result.ours / items), duration(result.peer / items)
        columns = [*times, result.peer_name, ratio(result.speedup), *columns_apart]
        self._rows.append([f"{case} ({size})", *columns])
        self._speedups[case] = result.speedup

    def table(self) -> Table:
        header, series = list(self._header), {self._name: self._speedups}
        means = ["Geometric mean", "", "", "", mean_ratio(self._speedups.values())]
        if self._apart:
            header += [self._apart, "Speed-up"]
            means += ["", mean_ratio(self._speedups_apart.values())]
            series[f"{self._name}, {self._apart}"] = self._speedups_apart
        return Table(self._title, header, [*self._rows, means], series=series)


class PoseComparison:
    """Collects races, and lays them out with one row per pair and the pose classes apart.

    The speed-ups at colliding and near poses are the series `name`, and each pair's mean of the two
    is in "name, pairs". Those at far poses are in "name, far".
    """

    def __init__(self, name: str, title: str) -> None:
        self._name, self._title = name, f"{title}: time per pose, {OURS} / peer"
        self._rows: list[Sequence[str]] = []
        self._by_class: dict[str, dict[str, float]] = {}

    def add(self, pair: str, results: Mapping[str, Result], poses: int) -> None:
        """Add a row, from a result for each class of `poses` poses."""
        row = [pair, str(poses)]
        for pose_class, result in results.items():
            times = f"{duration(result.ours / poses)} / {duration(result.peer / poses)}"
            row += [times, ratio(result.speedup)]
            self._by_class.setdefault(pose_class, {})[pair] = result.speedup
        self._rows.append(row)

    def table(self) -> Table:
        header, means = ["Pair", "Poses"], ["Geometric mean", ""]
        for pose_class, speedups in self._by_class.items():
            header += [pose_class.capitalize(), "Speed-up"]
            means += ["", mean_ratio(speedups.values())]
        close = {pose_class: self._by_class[pose_class] for pose_class in ("colliding", "near")}
        series = {
            self._name: merged(close),
            f"{self._name}, pairs": {
                pair: geometric_mean(speedups[pair] for speedups in close.values())
                for pair in close["near"]
            },
            f"{self._name}, far": self._by_class["far"],
        }
        note = f"Colliding and near poses together: {mean_ratio(series[self._name].values())}."
        return Table(self._title, header, [*self._rows, means], note, series)


def merged(series: Series) -> dict[str, float]:
    """Make one series of several, with the name of its old one after each case."""
    return {
        f"{case} ({name})": figure
        for name, figures in series.items()
        for case, figure in figures.items()
    }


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
