"""From a clean file to arrays, against trimesh, and on to a mesh with its octree."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import trimesh

import octcollide as oc
from octcollide.io import formats
from octcollide.io.file import read_file

from ..peers import trimesh as trimesh_peer
from ..tables import Table, duration, megabytes, ratio
from ..timing import Effort, race, timed

PEERS = (trimesh_peer,)

_FORMATS = {"stl": "STL, binary", "obj": "OBJ", "ply": "PLY, binary", "glb": "GLB"}


def run(effort: Effort) -> Iterator[Table]:
    arrays = oc.shapes.torus(0.25, 0.1, segments=effort.batch(1000), sides=500)
    torus = trimesh.Trimesh(*arrays, process=False)
    table = Table(
        f"Time to load {len(torus.faces):,} triangles",
        ["Format", "Size", "Reading", "trimesh", "Speed-up", "Whole `load_mesh`"],
    )
    with TemporaryDirectory() as folder:
        for extension, label in _FORMATS.items():
            path = Path(folder, f"torus.{extension}")
            torus.export(path)
            result = race(
                label,
                timed(_read, path),
                {"trimesh": timed(trimesh.load_scene, path, process=False)},
                difference=_difference,
                # OBJ takes seconds, which evens out the noise.
                rounds=2 if extension == "obj" else effort.rounds,
            )
            whole = min(timed(oc.load_mesh, path)()[0] for _ in range(2))
            times = duration(result.ours), duration(result.peer), ratio(result.speedup)
            table.rows.append([label, megabytes(path.stat().st_size), *times, duration(whole)])
    yield table


def _read(path: Path) -> Any:
    """Do what `load_mesh` does before it makes a `Mesh`."""
    (mesh,) = (row.mesh for row in formats.read(read_file(path, None)).rows if row.mesh is not None)
    return mesh


def _difference(ours: Any, theirs: trimesh.Scene) -> str | None:
    (mesh,) = theirs.geometry.values()
    same = np.array_equal(ours.vertices[ours.faces], mesh.triangles)
    return None if same else "the triangles differ"
