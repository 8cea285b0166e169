"""The two tables that sum up a run: a row for each kind of work, and the cases that are lost."""

from collections.abc import Collection
from dataclasses import dataclass
from statistics import fmean, geometric_mean, median

from .tables import Figures, Table, duration, ratio
from .timing import OURS


@dataclass(frozen=True)
class Row:
    """A row of the summary, whose cases are those of the named `series`.

    Figures are speed-ups over the fastest side of each race, or of the sides that `only` names.
    Without `peers` they are amounts, of which less is better.
    """

    work: str
    peers: str
    series: tuple[str, ...]
    only: tuple[str, ...] = ()

    def cases(self, measured: Figures) -> dict[str, float]:
        """Give the figure of each case, or nothing unless all the series were measured."""
        cases = {}
        for name in self.series:
            if name in measured.races:
                races = measured.races[name].items()
                figures = {case: result.against(self.only).speedup for case, result in races}
            elif name in measured.series:
                figures = measured.series[name]
            else:
                return {}
            suffix = f" ({name.rpartition(', ')[2]})" if len(self.series) > 1 else ""
            cases |= {case + suffix: figure for case, figure in figures.items()}
        return cases


def _close(name: str) -> tuple[str, str]:
    return f"{name}, colliding", f"{name}, near"


_FCL = "Coal, python-fcl"
_SAMPLING = "Pinocchio, sampling"
_BUILD = "Building a mesh"

ROWS = (
    Row("`collides`, batches of colliding and near poses", _FCL, _close("collides")),
    Row("`collides`, batches of far poses", _FCL, ("collides, far",)),
    Row("`collides`, one colliding or near pose a call", "python-fcl", _close("one pose a call")),
    Row("`collides`, one far pose a call, from NumPy", "python-fcl", ("one matrix a call, far",)),
    Row(
        "The same, with the peer's transform made beforehand",
        "python-fcl",
        ("one pose a call, far",),
    ),
    Row("`distance`, batches of colliding poses", _FCL, ("distance, colliding",)),
    Row("`distance`, batches of near poses", _FCL, ("distance, near",)),
    Row("`distance`, batches of far poses", _FCL, ("distance, far",)),
    Row("`check` of an assembly, with set-up", "trimesh with FCL", ("check",)),
    Row("`check` of a building, with trees", "IfcClash", ("check of a building",)),
    Row("`robot.collides`, batches", "Pinocchio", ("robot.collides, batches",)),
    Row("`robot.collides`, one configuration a call", "Pinocchio", ("robot.collides, one a call",)),
    Row("`robot.distance` to a cell", "Pinocchio", ("robot.distance",)),
    Row("`robot.sweep`, a proof of a free step", _SAMPLING, ("robot.sweep, free steps",)),
    Row("`robot.sweep`, gliding along a surface", _SAMPLING, ("robot.sweep, gliding",)),
    Row("`self_intersections`, with its tree", "libigl, PyMeshLab", ("self-intersections",)),
    Row("Vertex-ray counts, colliding and near", "Embree", _close("vertex-ray counts")),
    Row("Vertex-ray counts, deep overlap", "Embree", ("vertex-ray counts, deep overlap",)),
    Row("Vertex-ray counts, colliding and near", "three.js", _close("three.js's vertex rays")),
    Row("Vertex rays, yes or no, colliding and near", "Embree", _close("vertex-ray verdicts")),
    Row("Push-out of shapes that touch", "three.js", ("push-out, spheres", "push-out, capsules")),
    Row("`move_capsules`, a walker's step", "three.js, five sub-steps", ("walkers",)),
    Row(
        "Push-out of boxes that touch",
        "three.js",
        ("boxes, sunk cubes", "boxes, sunk planks", "boxes, resting cubes"),
    ),
    Row(
        "Closest points",
        "FCPW, Open3D",
        ("closest points, near the surface", "closest points, through the box"),
    ),
    Row("Rays, first hit", "Embree, FCPW", ("rays, first hit",)),
    Row(_BUILD, f"FCPW, {_FCL}", ("build",)),
    Row(f"{_BUILD}, against trees for mesh pairs", _FCL, ("build",), only=("Coal", "python-fcl")),
    Row("`load_mesh`, with its tree", "trimesh, with no tree", ("load_mesh, with its tree",)),
    Row("Two threads, batches and builds", "one thread", ("threads",)),
    Row("Two threads, one pose", "one thread", ("threads, one pose",)),
    Row("Rays that leak, of 250,000 aimed at edges", "", ("leaks",)),
    Row("Rays that leak, in the best peer", "", ("leaks, best peer",)),
    Row("Bytes per triangle, after use", "", ("memory",)),
    Row("Bytes per triangle, in the smallest peer", "", ("memory, smallest peer",)),
)


def table(measured: Figures) -> Table:
    """Make those of `ROWS` that have figures."""
    header = ["Work", "Against", "Mean", "Median", "Best case", "Worst case"]
    rows = [_cells(row, cases) for row in ROWS if (cases := row.cases(measured))]
    return Table("Speed-ups and amounts", header, list(rows))


def lost_cases(measured: Figures) -> Table:
    """List every race that a peer won, whether or not the summary has a row for it."""
    header = ["Work", "Case", OURS, "Peer", "Fastest peer", "Speed-up"]
    lost = Table("Time per pose, ray, point, shape or file", header)
    for name, races in measured.races.items():
        for case, result in races.items():
            if result.speedup < 1:
                times = duration(result.ours), duration(result.peer)
                lost.rows.append([name, case, *times, result.peer_name, ratio(result.speedup)])
    return lost


def _cells(row: Row, cases: dict[str, float]) -> list[str]:
    show = ratio if row.peers else "{:,.0f}".format
    values = cases.values()
    ranked = sorted(cases, key=cases.__getitem__, reverse=bool(row.peers))
    best, worst = (f"{case}: {show(cases[case])}" for case in (ranked[0], ranked[-1]))
    return [row.work, row.peers, show(_mean(values)), show(median(values)), best, worst]


def _mean(figures: Collection[float]) -> float:
    """Give the geometric mean, or the plain one of amounts among which is a zero."""
    return geometric_mean(figures) if all(figures) else fmean(figures)
