"""From a clean file to a mesh with its octree, against trimesh, which builds no tree.

A torus of a million triangles, which trimesh exports in each format, against
`trimesh.load_scene(path, process=False)`. That is trimesh at its fastest, since by default it also
welds vertices. Both must give the same triangles in the same order. The files are in the system's
cache. OBJ gets two rounds.

`load_mesh` also checks the arrays and builds the octree, which trimesh does not. For the binary
formats that is most of its time.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import trimesh

import octcollide as oc

from ..peers import trimesh as trimesh_peer
from ..tables import Comparison, Table, duration, megabytes
from ..timing import Effort, race, timed

PEERS = (trimesh_peer,)

_FORMATS = {"stl": "STL, binary", "obj": "OBJ", "ply": "PLY, binary", "glb": "GLB"}


def run(effort: Effort) -> Iterator[Table]:
    arrays = oc.shapes.torus(0.25, 0.1, segments=effort.batch(1000), sides=500)
    torus = trimesh.Trimesh(*arrays, process=False)
    title = f"Time to load {len(torus.faces):,} triangles"
    comparison = Comparison("load_mesh, with its tree", title, "Format (size)")
    with TemporaryDirectory() as folder:
        for extension, label in _FORMATS.items():
            path = Path(folder, f"torus.{extension}")
            torus.export(path)
            result = race(
                label,
                timed(oc.load_mesh, path),
                {"trimesh": timed(trimesh.load_scene, path, process=False)},
                difference=_difference,
                # OBJ takes seconds, which evens out the noise.
                rounds=2 if extension == "obj" else effort.rounds,
            )
            comparison.add(label, megabytes(path.stat().st_size), result)
    build = min(timed(oc.Mesh, *arrays)()[0] for _ in range(2))
    yield comparison.table(f"Building the mesh from arrays alone takes {duration(build)}.")


def _difference(ours: oc.Mesh, theirs: trimesh.Scene) -> str | None:
    (mesh,) = theirs.geometry.values()
    same = np.array_equal(ours.vertices[ours.faces], mesh.triangles)
    return None if same else "the triangles differ"
