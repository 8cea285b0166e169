"""Turning a part of several bodies into a group of them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from octcollide import _core
from octcollide.io import limits
from octcollide.io.errors import ContentError
from octcollide.io.model import Surface
from octcollide.matrices import IDENTITY
from octcollide.mesh import deflection_of, was_float32
from octcollide.scene.graph import Row
from octcollide.scene.metadata import NO_METADATA

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from numpy.typing import NDArray

    from octcollide.mesh import MeshLike

SEVERAL_BODIES = (
    "Made of several bodies, which are not tested against each other unless they are split"
)
_INSEPARABLE = (
    "May be several bodies, which could not be told apart and are not tested against each other"
)


class Bodies(NamedTuple):
    """Of one mesh. A body whose name is empty is numbered."""

    surface: Surface
    body_of: NDArray[np.int64]  # by face
    names: Sequence[str]
    doubtful: frozenset[int] = frozenset()


def split(
    rows: list[Row[MeshLike]], stated: Mapping[int, Bodies] | None = None
) -> list[Row[MeshLike]]:
    """Each mesh is split once, so that instances share their bodies.

    `stated` has the bodies that the file gives, by the `id` of their mesh. Those of any other mesh
    are its connected shells.
    """
    found = dict(stated or {})
    count = len(rows)
    for row in rows:
        if row.mesh is not None:
            if id(row.mesh) not in found:
                found[id(row.mesh)] = _shells(row.mesh, row.name)
            if (size := len(found[id(row.mesh)].names)) > 1:
                count += size
                limits.check_objects(count)
    surfaces = {key: _surfaces(bodies) for key, bodies in found.items() if len(bodies.names) > 1}

    result: list[Row[MeshLike]] = []
    places: list[int] = []
    for row in rows:
        places.append(len(result))
        row = row if row.parent is None else row._replace(parent=places[row.parent])
        bodies = found.get(id(row.mesh))
        if bodies is None or len(bodies.names) < 2:
            result.append(_doubted(row) if bodies and bodies.doubtful else row)
            continue
        result.append(row._replace(mesh=None))
        metadata = NO_METADATA._replace(tags=row.metadata.tags)
        for index, surface in enumerate(surfaces[id(row.mesh)]):
            name = bodies.names[index] or f"{row.name}[{index}]"
            body: Row[MeshLike] = Row(name, places[-1], surface, IDENTITY, metadata)
            result.append(_doubted(body) if index in bodies.doubtful else body)
    return result


def _doubted(row: Row[MeshLike]) -> Row[MeshLike]:
    return row._replace(metadata=row.metadata._replace(doubts=(*row.metadata.doubts, _INSEPARABLE)))


def _shells(mesh: MeshLike, name: str) -> Bodies:
    is_float32 = was_float32(mesh)
    try:
        core = _core.Mesh(np.asarray(mesh.vertices), mesh.faces, None, "adaptive", is_float32)
    except ValueError as error:
        raise ContentError(f"in {name!r}, {error}") from None
    if core.is_cloud():  # Its points are no bodies.
        body_of, is_doubtful = np.zeros(len(mesh.faces), np.int64), np.zeros(len(mesh.faces), bool)
    else:
        body_of, is_doubtful = core.bodies()
    return Bodies(
        Surface(np.array(core.vertices()), core.faces(), is_float32, deflection_of(mesh)),
        body_of,
        [""] * int(body_of.max(initial=-1) + 1),
        frozenset(np.unique(body_of[is_doubtful]).tolist()),
    )


def _surfaces(bodies: Bodies) -> list[Surface]:
    """Give each body its faces and the vertices that they use, both in their old order."""
    vertices, faces = bodies.surface.vertices, bodies.surface.faces
    order = np.argsort(bodies.body_of, kind="stable")
    body_of, numbers = bodies.body_of[order], np.arange(len(bodies.names) + 1)
    used, corners = np.unique(body_of[:, None] * len(vertices) + faces[order], return_inverse=True)
    first_vertices = np.searchsorted(used, numbers * len(vertices))
    faces = corners.reshape(-1, 3) - first_vertices[body_of, None]
    pieces = zip(
        np.split(vertices[used % len(vertices)], first_vertices[1:-1]),
        np.split(faces, np.searchsorted(body_of, numbers[1:-1])),
        strict=True,
    )
    return [bodies.surface._replace(vertices=points, faces=own) for points, own in pieces]
