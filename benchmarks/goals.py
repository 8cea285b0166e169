"""The project's goals, and the table that sets a run's figures against them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from statistics import fmean, geometric_mean, median
from typing import NamedTuple

from .tables import Series, Table, merged, ratio


class Bar(NamedTuple):
    """What a goal asks of the figures of its cases."""

    text: str
    is_met: Callable[[Collection[float]], bool]


def _mean_of(least: float) -> Bar:
    return Bar(f"{least:g}x", lambda figures: _mean(figures) >= least)


def _none_under(least: float) -> Bar:
    return Bar(f"none under {least:g}x", lambda figures: min(figures) >= least)


def _at_most(most: float) -> Bar:
    return Bar(f"at most {most:g}", lambda figures: _mean(figures) <= most)


_NONE = Bar("none", lambda figures: not any(figures))


@dataclass(frozen=True)
class Goal:
    """A row of the summary. One without a bar is there to show what the goal above leaves out.

    Its cases are those of the named `series`, or `only` one of them. Figures are speed-ups, except
    that without a peer they are amounts, of which less is better.
    """

    work: str
    peer: str
    series: tuple[str, ...]
    bar: Bar | None = None
    only: str = ""

    def figures(self, measured: Series) -> dict[str, float]:
        """Give the figure of each case, or nothing unless all the series were measured."""
        if not measured.keys() >= set(self.series):
            return {}
        if len(self.series) > 1:
            return merged(
                {name.removesuffix(f", {self.peer}"): measured[name] for name in self.series}
            )
        figures = measured[self.series[0]]
        return {case: figure for case, figure in figures.items() if self.only in ("", case)}


_FCL = "Coal, python-fcl"
_CLOSEST = "near the surface", "through the box"

GOALS = (
    Goal("`collides`", _FCL, ("collides",), _mean_of(15)),
    Goal("`collides`, by pair", _FCL, ("collides, pairs",), _none_under(8)),
    Goal("`collides`, far poses", _FCL, ("collides, far",)),
    Goal("`distance`", _FCL, ("distance",), _mean_of(12)),
    Goal("`distance`, by pair", _FCL, ("distance, pairs",), _none_under(5)),
    Goal("`distance`, far poses", _FCL, ("distance, far",)),
    Goal("One pose per call", "python-fcl", ("single pose",), _mean_of(2)),
    Goal("One far pose per call", "python-fcl", ("single pose, far",)),
    Goal("`check`, cycloidal drive", "trimesh", ("check",), _mean_of(5), only="cycloidal drive"),
    Goal("`check`, all assemblies", "trimesh", ("check",)),
    Goal("Closest points", "Open3D", _CLOSEST, _mean_of(4)),
    Goal("Closest points", "FCPW", tuple(f"{name}, FCPW" for name in _CLOSEST)),
    Goal("Vertex rays, counts", "Embree", ("vertex-ray counts",), _mean_of(5)),
    Goal("Vertex rays, yes or no", "Embree", ("vertex-ray verdicts",), _mean_of(20)),
    Goal("Vertex rays, counts", "three.js", ("vertex-ray counts, three.js",), _mean_of(50)),
    Goal("Push-out", "three.js", ("spheres", "capsules"), _mean_of(30)),
    Goal("Rays, first hit", "Embree", ("rays",), _mean_of(1.1)),
    Goal("Rays, first hit", "FCPW", ("rays, FCPW",)),
    Goal("Rays that leak", "", ("leaks",), _NONE),
    Goal("Building a mesh", _FCL, ("build",), _mean_of(12)),
    Goal("Building a mesh", "FCPW", ("build, FCPW",)),
    Goal("Two threads, batches and builds", "one thread", ("threads",), _mean_of(1.85)),
    Goal("Two threads, one pose", "one thread", ("threads, one pose",)),
    Goal("Bytes per triangle, after use", "", ("memory",), _at_most(100)),
)


def table(measured: Series) -> Table:
    """Make a row for each goal that has figures."""
    header = ["Work", "Against", "Goal", "Met", "Mean", "Median", "Best case", "Worst case"]
    rows = [_row(goal, figures) for goal in GOALS if (figures := goal.figures(measured))]
    return Table("Goals and results", header, list(rows))


def _row(goal: Goal, figures: dict[str, float]) -> list[str]:
    show = ratio if goal.peer else "{:,.0f}".format
    values = figures.values()
    verdict = ["", ""]
    if goal.bar:
        verdict = [goal.bar.text, "yes" if goal.bar.is_met(values) else "**no**"]
    ranked = sorted(figures, key=figures.__getitem__, reverse=bool(goal.peer))
    best, worst = (f"{case}: {show(figures[case])}" for case in (ranked[0], ranked[-1]))
    return [goal.work, goal.peer, *verdict, show(_mean(values)), show(median(values)), best, worst]


def _mean(figures: Collection[float]) -> float:
    """Give the geometric mean, or the plain one of amounts among which is a zero."""
    return geometric_mean(figures) if all(figures) else fmean(figures)
