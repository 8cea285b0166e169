"""Drawing targets, their octrees, spheres and capsules."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING

import numpy as np

from octcollide.scene.snapshot import STILL
from octcollide.scene.targets import resolve, snapshot_of
from octcollide.view import palette
from octcollide.view.drawing import Capsules, Drawing, Marks, Part

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from octcollide.matrices import Floats
    from octcollide.scene.targets import Target

# A box's corners, as choices of its low or high bound, and its edges, as pairs of those.
_CORNERS = np.array(list(itertools.product([0, 1], repeat=3)))
_EDGES = np.array([(i, i | bit) for i in range(8) for bit in (1, 2, 4) if not i & bit])


def add_target(
    drawing: Drawing, target: Target, name: str, color: Floats | None, opacity: float
) -> None:
    """Add a target's parts. Without a colour, those of one scene that share a mesh look alike."""
    snapshot = snapshot_of(resolve(target, name), name)
    if snapshot.pose_count is not None:
        drawing.count_poses(snapshot.pose_count, name)
    shades = {mesh: i for i, mesh in enumerate(dict.fromkeys(snapshot.meshes), len(drawing.parts))}
    names = snapshot.names if hasattr(target, "names") or len(snapshot.names) != 1 else [name]
    for label, mesh, matrix in zip(names, snapshot.meshes, snapshot.matrices, strict=True):
        usual = palette.faded(palette.PARTS[shades[mesh] % len(palette.PARTS)], opacity)
        drawing.parts.append(Part(label, mesh, matrix, usual if color is None else color))


def add_octrees(drawing: Drawing, level: int | None) -> None:
    """Add the boxes of each part's octree: those of one level, or of all."""
    for part in drawing.parts:
        octree = part.mesh.octree
        if level is None or level <= octree.depth:
            edges = octree.boxes(level)[:, _CORNERS, range(3)][:, _EDGES].reshape(-1, 2, 3)
            poses = np.full(len(edges), STILL)
            name = f"octree of {part.name}"
            drawing.marks.append(Marks(name, edges, poses, palette.BLUE, True, part.matrix))


def add_path(drawing: Drawing) -> None:
    """Trace the middle of the part that travels farthest, so that a picture shows the motion."""
    moving = [part for part in drawing.parts if part.matrix.ndim == 3 and part.mesh._face_count]
    paths = [(part.matrix @ [*part.mesh.bounds.mean(axis=0), 1])[:, :3] for part in moving]
    if paths:
        path = max(paths, key=lambda path: np.linalg.norm(np.diff(path, axis=0), axis=1).sum())
        steps = np.stack([path[:-1], path[1:]], axis=1)
        drawing.marks.append(Marks("path", steps, np.full(len(steps), STILL), palette.INK, True))


def add_spheres(drawing: Drawing, spheres: tuple[ArrayLike, ArrayLike]) -> None:
    """Add `(centers, radii)`."""
    _add_rounded(drawing, spheres, "spheres", ("centers", "radii"), palette.AMBER)


def add_capsules(drawing: Drawing, capsules: tuple[ArrayLike, ArrayLike, ArrayLike]) -> None:
    """Add `(starts, ends, radii)`."""
    _add_rounded(drawing, capsules, "capsules", ("starts", "ends", "radii"), palette.VERMILION)


def _add_rounded(
    drawing: Drawing, given: object, name: str, fields: tuple[str, ...], color: Floats
) -> None:
    if not isinstance(given, tuple | list) or len(given) != len(fields):
        raise TypeError(f"{name} must be a tuple ({', '.join(fields)}).")
    *ends, radii = arrays = [np.array(each, float) for each in given]
    for field, array in zip(fields, arrays, strict=True):
        if not np.isfinite(array).all():
            raise ValueError(f"The {field} of {name} hold NaN or infinity; they must be finite.")
    if (radii < 0).any():
        raise ValueError(f"The radii of {name} go down to {radii.min()}; none may be negative.")
    try:
        if radii.ndim > 1 or any(end.shape[-1:] != (3,) or end.ndim > 3 for end in ends):
            raise ValueError
        shape = np.broadcast_shapes((1, 1, 3), (*radii.shape, 1), *(end.shape for end in ends))
    except ValueError:
        found = " and ".join(str(array.shape) for array in arrays)
        raise ValueError(
            f"{name} has arrays of shapes {found}; points must be (3,), (N, 3) or (poses, N, 3), "
            "and radii a scalar or (N,)."
        ) from None
    if any(end.ndim == 3 for end in ends):
        drawing.count_poses(shape[0], name)
    first, last = np.broadcast_to(ends[0], shape), np.broadcast_to(ends[-1], shape)
    if shape[1]:
        drawing.capsules.append(Capsules(name, first, last, radii * np.ones(shape[1]), color))
