"""The space that two solids share."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from octcollide.mesh import Mesh
from octcollide.scene.graph import lock
from octcollide.scene.pair_scope import snapshots_of
from octcollide.scene.targets import resolve

if TYPE_CHECKING:
    from octcollide._base.manifolds import Solid
    from octcollide.matrices import Floats
    from octcollide.scene.snapshot import Snapshot
    from octcollide.scene.targets import Target


def overlap(a: Target, b: Target) -> Mesh:
    """Give the mesh of the space that two closed solids share, in the world. It may be empty.

    A scene counts as the union of its parts. The boolean is manifold3d's, in float64, so parts that
    only touch may share a sliver whose volume is rounding.

    Raises
    ------
    ValueError
        If a part is not `closed`, was declared not `solid`, or has a stack of poses.

    Examples
    --------
    >>> import octcollide as oc
    >>> cube = oc.Mesh(*oc.shapes.box(0, 2))
    >>> shared = oc.overlap(cube.at(oc.transform([1.5, 1, 0])), cube)
    >>> shared.bounds.tolist(), round(shared.volume, 9)
    ([[1.5, 1.0, 0.0], [2.0, 2.0, 2.0]], 1.0)
    """
    targets = resolve(a, "a"), resolve(b, "b")
    with lock:
        first, second = snapshots_of(*targets)
    assert second is not None
    vertices, faces = shared_solid(_closed_parts(first), _closed_parts(second)).arrays()
    return Mesh(vertices, faces)


def shared_solid(a: list[tuple[Mesh, Floats]], b: list[tuple[Mesh, Floats]]) -> Solid:
    """Each side lists meshes that have a volume, with their matrices."""
    from octcollide._base import manifolds

    bounds = [
        np.reshape([mesh._core.placed_bounds(matrix) for mesh, matrix in side], (-1, 2, 3))
        for side in (a, b)
    ]
    low = np.max([each[:, 0].min(axis=0, initial=np.inf) for each in bounds], axis=0)
    high = np.min([each[:, 1].max(axis=0, initial=-np.inf) for each in bounds], axis=0)
    if not (low < high).all():
        return manifolds.empty_around(np.zeros((2, 3)))
    frame, unions = manifolds.empty_around(np.array([low, high])), []
    for side, boxes in zip((a, b), bounds, strict=True):
        is_near = ((boxes[:, 0] < high) & (boxes[:, 1] > low)).all(axis=1)
        near = [part for part, wanted in zip(side, is_near, strict=True) if wanted]
        placed = [mesh._solid().placed_beside(matrix, frame).manifold for mesh, matrix in near]
        unions.append(manifolds.union(placed))
    return frame._replace(manifold=unions[0] ^ unions[1])


def _closed_parts(parts: Snapshot[str]) -> list[tuple[Mesh, Floats]]:
    closed = []
    for name, mesh, matrix in zip(parts.checked().names, parts.meshes, parts.matrices, strict=True):
        if matrix.ndim == 3:
            raise ValueError(
                f"{name!r} has a stack of poses, but overlap takes one. Choose a pose."
            )
        if mesh._has_volume:
            closed.append((mesh, matrix))
        elif mesh._face_count:
            cause = "was declared not solid" if mesh.closed else "is not closed"
            cause = "is a point cloud" if mesh._is_cloud else cause
            raise ValueError(
                f"{name!r} {cause}, so it shares no volume. intersections(a, b) gives the curves "
                "where the surfaces cross."
            )
    return closed
