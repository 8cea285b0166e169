"""Buildings: a real one against IfcClash's tree, and generated ones of up to 100,000 elements.

Both sides start from IfcOpenShell's triangles at its default deflection, and build their trees
within the timing. The tolerance is 2 mm. IfcClash's tree runs in its mode "intersection", with
`check_all` and without, and is held to one processor, which needs Linux.

The sides do not give the same answers, so each is scored against the volumes that manifold3d finds
the elements to share. A mean thickness over 2 mm is a clash, one under 0.5 mm is clear, and the
rest are unscored. octcollide must find every clash and no clear pair.

A generated building has bays of a slab, a wall, a duct and seven posts. Each wall has its own
extrusion, one in ten has an opening, and the rest are instances. The report must have exactly the
clashes of ducts with walls that have no opening. Each size runs once.
"""

import io
from collections.abc import Iterator
from functools import partial

import octcollide as oc

from ..peers import ifcclash
from ..tables import Comparison, Table, duration
from ..timing import OURS, DisagreementError, Effort, race, timed
from ..work import buildings
from ..work.buildings import TOLERANCE, Job, Pair

PEERS = (ifcclash,)

_SIZES = (1_000, 10_000, 100_000)
_MODES = {"IfcClash": False, "IfcClash, `check_all`": True}


def run(effort: Effort) -> Iterator[Table]:
    yield from _duplex(effort)
    yield _growth(effort)


def _duplex(effort: Effort) -> Iterator[Table]:
    times = Comparison("check of a building", "`check` at 2 mm, with trees, meshing apart", "Job")
    scores = Table("What each side finds", ["Job", "True clashes", OURS, *_MODES])
    paths = {name: buildings.path_of(name) for job in buildings.JOBS for name in job.files}
    scenes = {name: oc.load_scene(p, deflection=ifcclash.DEFLECTION) for name, p in paths.items()}
    models = {name: ifcclash.Model(path) for name, path in paths.items()}
    for job in buildings.JOBS:
        loaded = [scenes[name] for name in job.files]
        peers = {
            mode: partial(ifcclash.clashes, [models[name] for name in job.files], check_all=flag)
            for mode, flag in _MODES.items()
        }
        ours = timed(_check_afresh, loaded)
        result = race(job.name, ours, peers, difference=partial(_fault, job), rounds=effort.rounds)
        times.add(job.name, f"{sum(len(scene.names) for scene in loaded)} elements", result)
        found = [_pairs(ours()[1]), *(side()[1] for side in peers.values())]
        counts = [job.score(pairs) for pairs in found]
        cells = [f"{true}, and {false} false" for _, true, false in counts]
        scores.rows.append([job.name, str(counts[0][0]), *cells])
    yield times.table()
    yield scores


def _check_afresh(scenes: list[oc.Scene]) -> oc.Report:
    return oc.check(*map(_rebuilt, scenes), tolerance=TOLERANCE, progress=False)


def _rebuilt(scene: oc.Scene) -> oc.Scene:
    """Make a scene anew from its arrays, so that nothing is cached."""
    fresh, meshes = oc.Scene(scene.units), {}
    for name in scene.names:
        part = scene[name]
        if id(part.mesh) not in meshes:
            meshes[id(part.mesh)] = oc.Mesh(part.mesh.vertices, part.mesh.faces)
        fresh.add(name, meshes[id(part.mesh)], part.world_matrix, id=part.id)
    return fresh


def _pairs(report: oc.Report) -> set[Pair]:
    return {frozenset((clash.id_a, clash.id_b)) for clash in report.clashes}


def _fault(job: Job, report: oc.Report, _theirs: set[Pair]) -> str | None:
    clashes, true, false = job.score(_pairs(report))
    if true == clashes and not false:
        return None
    return f"{OURS} found {true} of {clashes} clashes, and {false} clear pairs"


def _growth(effort: Effort) -> Table:
    header = ["Elements", "`load_scene`", "Per element", "`check`", "Per element"]
    table = Table("Generated buildings", header)
    for size in _SIZES:
        bays = effort.batch(size // buildings.ELEMENTS_PER_BAY)
        count = bays * buildings.ELEMENTS_PER_BAY
        file = io.BytesIO(buildings.generated(bays))
        loading, scene = timed(oc.load_scene, file, file_type="ifc")()
        checking, report = timed(oc.check, scene, tolerance=TOLERANCE, progress=False)()
        found, built = (len(scene.names), len(report.clashes)), (count, buildings.clashes_in(bays))
        if found != built:
            raise DisagreementError(f"the elements and clashes are {found}, not {built}")
        seconds = (loading, loading / count, checking, checking / count)
        table.rows.append([f"{count:,}", *map(duration, seconds)])
        for name, spent in (("loading", loading), ("check", checking)):
            table.series.setdefault(f"buildings, {name}", {})[f"{count:,}"] = spent
    return table
