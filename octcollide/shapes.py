"""Generated shapes, for trying the package without any files.

Every function returns ``(vertices, faces)``: float64 (V, 3) and int64 (F, 3), wound so that faces
look outward. Pass them on with ``oc.Mesh(*oc.shapes.sphere())``.
"""

from __future__ import annotations

import math
import operator
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

__all__ = ["box", "combine", "cylinder", "level", "sphere", "torus", "tube"]

Shape: TypeAlias = tuple[NDArray[np.float64], NDArray[np.int64]]

# Keeps the rounding of its vertices from taking an enclosing face into the true shape.
_PAST_ROUNDING = 1 + 2**-44


def box(low: ArrayLike, high: ArrayLike) -> Shape:
    """Make an axis-aligned box of 8 vertices and 12 faces.

    Parameters
    ----------
    low, high : scalar or (3,) array_like
        Opposite corners. A scalar stands for the same value on all three axes.

    Examples
    --------
    >>> import octcollide as oc
    >>> oc.Mesh(*oc.shapes.box(0, [1, 2, 3])).bounds
    array([[0., 0., 0.],
           [1., 2., 3.]])
    """
    low, high = _corner(low, "low"), _corner(high, "high")
    if (low > high).any():
        raise ValueError(f"low is {low.tolist()}, which exceeds high, {high.tolist()}.")
    is_high = (np.arange(8)[:, None] & [4, 2, 1]) != 0
    quads = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
    return np.where(is_high, high, low), _split_quads(quads)


def sphere(radius: float = 1.0, subdivisions: int = 3, *, enclose: bool = False) -> Shape:
    """Make an icosphere about the origin, with its vertices on the true sphere.

    Parameters
    ----------
    radius : float
    subdivisions : int
        The sphere has ``20 * 4**subdivisions`` faces.
    enclose : bool
        Enlarge it just enough to hold the true sphere.

    Examples
    --------
    >>> import octcollide as oc
    >>> vertices, faces = oc.shapes.sphere(2.0, subdivisions=1)
    >>> len(vertices), len(faces)
    (42, 80)
    """
    _require_positive(radius=radius)
    _require_at_least(0, subdivisions=subdivisions)
    vertices, faces = _icosahedron()
    for _ in range(subdivisions):
        vertices, faces = _subdivide(vertices, faces)
        vertices /= np.linalg.norm(vertices, axis=1, keepdims=True)
    if enclose:
        a, b, c = vertices[faces.T]
        normals = np.cross(b - a, c - a)
        heights = (normals * a).sum(axis=1) / np.linalg.norm(normals, axis=1)
        radius = radius * _PAST_ROUNDING / heights.min()
    return vertices * radius, faces


def cylinder(
    radius: float = 1.0, height: float = 2.0, segments: int = 32, *, enclose: bool = False
) -> Shape:
    """Make a capped cylinder along z, centred on the origin.

    Parameters
    ----------
    radius, height : float
    segments : int
        The number of flat sides.
    enclose : bool
        Widen it just enough to hold the true cylinder. Otherwise its vertices lie on that.

    Examples
    --------
    >>> import octcollide as oc
    >>> vertices, faces = oc.shapes.cylinder(0.5, 4.0, segments=6)
    >>> float(vertices[:, 2].max()), len(faces)
    (2.0, 24)
    """
    _require_positive(radius=radius, height=height)
    _require_at_least(3, segments=segments)
    if enclose:
        radius = radius * _PAST_ROUNDING / math.cos(math.pi / segments)
    half = height / 2
    rings, wall = _revolve([[radius, -half], [radius, half]], segments, closed=False)
    bottom = 2 * np.arange(segments)
    next_bottom = np.roll(bottom, -1)
    bottom_center = np.full(segments, len(rings))
    bottom_cap = np.column_stack([bottom_center, next_bottom, bottom])
    top_cap = np.column_stack([bottom_center, bottom, next_bottom]) + 1
    centers = np.array([[0, 0, -half], [0, 0, half]])
    return np.concatenate([rings, centers]), np.concatenate([wall, bottom_cap, top_cap])


def tube(
    inner_radius: float = 0.5, outer_radius: float = 1.0, height: float = 2.0, segments: int = 32
) -> Shape:
    """Make a cylinder with a bore, along z and centred on the origin.

    Parameters
    ----------
    inner_radius, outer_radius, height : float
    segments : int
        The number of flat sides, inside and outside.

    Examples
    --------
    >>> import octcollide as oc
    >>> bushing = oc.Mesh(*oc.shapes.tube(0.5, 1.0, 2.0))
    >>> bool(oc.raycast_any(bushing, [0, 0, 5], [0, 0, -1]))  # down the bore
    False
    """
    _require_positive(inner_radius=inner_radius, outer_radius=outer_radius, height=height)
    _require_at_least(3, segments=segments)
    if inner_radius >= outer_radius:
        raise ValueError(
            f"inner_radius is {inner_radius}; it must be less than outer_radius, {outer_radius}."
        )
    radii = [outer_radius, outer_radius, inner_radius, inner_radius]
    heights = np.array([-1, 1, 1, -1]) * (height / 2)
    return _revolve(np.column_stack([radii, heights]), segments, closed=True)


def torus(
    major_radius: float = 1.0, minor_radius: float = 0.25, segments: int = 48, sides: int = 24
) -> Shape:
    """Make a ring about the z axis, centred on the origin.

    Parameters
    ----------
    major_radius : float
        From the axis to the middle of the ring's body.
    minor_radius : float
        Of the body's cross-section.
    segments, sides : int
        The number of steps around the axis, and around the cross-section.

    Examples
    --------
    >>> import octcollide as oc
    >>> vertices, faces = oc.shapes.torus(2.0, 0.5, segments=8, sides=4)
    >>> float(vertices[:, 0].max()), len(faces)
    (2.5, 64)
    """
    _require_positive(major_radius=major_radius, minor_radius=minor_radius)
    _require_at_least(3, segments=segments, sides=sides)
    if minor_radius >= major_radius:
        raise ValueError(
            f"minor_radius is {minor_radius}; it must be less than major_radius, {major_radius}."
        )
    section = minor_radius * _unit_circle(sides) + [major_radius, 0]
    return _revolve(section, segments, closed=True)


def level() -> Shape:
    """Make a small game level, with Y up.

    A floor at y = 0 spans -10 to 10 in x and z, inside four walls 4 high that face inward. On it
    stand two platforms with ramps, a flight of stairs and four pillars; x and z from -2 to 2 are
    clear. The level is open to the sky, so it is a surface and not a solid.

    Examples
    --------
    >>> import octcollide as oc
    >>> level = oc.Mesh(*oc.shapes.level())
    >>> float(oc.raycast(level, [0.5, 3, 1], [0, -1, 0]).distance)
    3.0
    """
    floor = _sheet([-10, 0, -10], [0, 0, 20], [20, 0, 0], 20, 20)
    wall = _sheet([-10, 0, -10], [20, 0, 0], [0, 4, 0], 10, 2)
    platform = combine(box([-9, 0, -9], [-5, 2, -5]), _ramp([-5, 0, -9], [1, 2, -6]))
    stairs = [box([5 + step / 2, 0, -8], [5.5 + step / 2, (step + 1) / 4, -4]) for step in range(8)]
    column, column_faces = cylinder(0.5, 3.0, 16)
    # Rolling the axes is a rotation: it stands the cylinder up and keeps its winding.
    pillar = np.roll(column, -1, axis=1) + np.array([3.5, 1.5, 3.5]), column_faces
    return combine(
        floor,
        *(_turned_about_y(wall, quarters) for quarters in range(4)),
        *(_turned_about_y(platform, quarters) for quarters in (0, 2)),
        *stairs,
        *(_turned_about_y(pillar, quarters) for quarters in range(4)),
    )


def combine(*shapes: tuple[ArrayLike, ArrayLike]) -> Shape:
    """Put several shapes into one, in order, without welding or cutting anything.

    Parameters
    ----------
    *shapes : (vertices, faces)

    Examples
    --------
    >>> import octcollide as oc
    >>> vertices, faces = oc.shapes.combine(oc.shapes.box(0, 1), oc.shapes.box(2, 3))
    >>> len(vertices), len(faces), int(faces[12:].min())
    (16, 24, 8)
    """
    all_vertices = [np.empty((0, 3))]
    all_faces = [np.empty((0, 3), np.int64)]
    offset = 0
    for vertices, faces in shapes:
        all_vertices.append(np.asarray(vertices, np.float64).reshape(-1, 3))
        all_faces.append(np.asarray(faces, np.int64).reshape(-1, 3) + offset)
        offset += len(all_vertices[-1])
    return np.concatenate(all_vertices), np.concatenate(all_faces)


def _enclosing_capsule(radius: float, length: float, quarter_segments: int) -> Shape:
    """Hold all points within `radius` of a stretch of the z axis that is centred on the origin."""
    segments = 4 * quarter_segments
    widening = _PAST_ROUNDING / math.cos(math.pi / segments)
    arc = _unit_circle(segments)[: quarter_segments + 1] * (radius * widening)
    upper = arc * [widening, 1] + [0, length / 2]
    upper[-1, 0] = 0
    profile = np.concatenate([upper[::-1] * [1, -1], upper])
    vertices, faces = _revolve(profile, segments, closed=False)
    # The ring at each pole becomes one vertex, and the faces that lose their area are dropped.
    vertices, numbers = np.unique(vertices + 0.0, axis=0, return_inverse=True)
    faces = numbers.reshape(-1)[faces].astype(np.int64)
    return vertices, faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]


def _icosahedron() -> Shape:
    golden = (1 + math.sqrt(5)) / 2
    rectangle = np.array([[-1, golden, 0], [1, golden, 0], [-1, -golden, 0], [1, -golden, 0]])
    vertices = np.concatenate([np.roll(rectangle, shift, axis=1) for shift in range(3)])
    # The faces are the triples of mutual neighbours. Each is found once in either winding.
    adjacent = np.isclose(np.linalg.norm(vertices[:, None] - vertices, axis=2), 2)
    triples = np.argwhere(adjacent[:, :, None] & adjacent[:, None, :] & adjacent[None, :, :])
    keep = (triples.argmin(axis=1) == 0) & (np.linalg.det(vertices[triples]) > 0)
    return vertices / math.hypot(1, golden), triples[keep].astype(np.int64)


def _subdivide(vertices: NDArray[np.float64], faces: NDArray[np.int64]) -> Shape:
    """Cut each face into four at its edges' midpoints, which neighbours share."""
    ends = np.roll(faces, -1, axis=1)
    keys = np.minimum(faces, ends) * len(vertices) + np.maximum(faces, ends)
    edges, edge_of = np.unique(keys.ravel(), return_inverse=True)
    midpoints = (vertices[edges // len(vertices)] + vertices[edges % len(vertices)]) / 2
    corners = np.hstack([faces, edge_of.reshape(-1, 3) + len(vertices)])
    quarters = corners[:, [0, 3, 5, 1, 4, 3, 2, 5, 4, 3, 4, 5]].reshape(-1, 3)
    return np.concatenate([vertices, midpoints]), quarters


def _unit_circle(count: int) -> NDArray[np.float64]:
    angles = np.arange(count) * (2 * np.pi / count)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _revolve(profile: ArrayLike, segments: int, *, closed: bool) -> Shape:
    """Spin rows of (radius, z) about the z axis. Where the profile rises, faces look outward."""
    profile = np.asarray(profile, np.float64)
    vertices = np.empty((segments, len(profile), 3))
    vertices[..., :2] = _unit_circle(segments)[:, None] * profile[:, :1]
    vertices[..., 2] = profile[:, 1]
    grid = np.arange(segments * len(profile)).reshape(segments, -1)
    return vertices.reshape(-1, 3), _grid_faces(np.pad(grid, [(0, 1), (0, int(closed))], "wrap"))


def _sheet(corner: ArrayLike, first: ArrayLike, second: ArrayLike, rows: int, cols: int) -> Shape:
    """Tile the parallelogram with sides `first` and `second`; it faces ``first x second``."""
    along_first = np.outer(np.arange(rows + 1), np.asarray(first)) / rows
    along_second = np.outer(np.arange(cols + 1), np.asarray(second)) / cols
    vertices = (np.asarray(corner) + along_first[:, None] + along_second).reshape(-1, 3)
    return vertices, _grid_faces(np.arange(len(vertices)).reshape(rows + 1, cols + 1))


def _ramp(low: ArrayLike, high: ArrayLike) -> Shape:
    """Make the half of a box that slopes down toward +x."""
    corners, _ = box(low, high)
    quads = _split_quads([[0, 1, 3, 2], [0, 4, 5, 1], [2, 3, 5, 4]])
    return corners[:6], np.concatenate([quads, np.array([[0, 2, 4], [1, 5, 3]])])


def _turned_about_y(shape: Shape, quarters: int) -> Shape:
    quarter_turn = np.array([[0, 0, 1], [0, 1, 0], [-1, 0, 0]])
    return shape[0] @ np.linalg.matrix_power(quarter_turn, quarters).T, shape[1]


def _grid_faces(grid: NDArray[np.int64]) -> NDArray[np.int64]:
    return _split_quads(np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], -1))


def _split_quads(quads: ArrayLike) -> NDArray[np.int64]:
    return np.asarray(quads, np.int64)[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def _corner(value: ArrayLike, name: str) -> NDArray[np.float64]:
    corner = np.asarray(value, np.float64)
    if corner.shape not in ((), (3,)) or not np.isfinite(corner).all():
        raise ValueError(f"{name} is {value!r}; it must be one finite number or three.")
    return np.broadcast_to(corner, 3)


def _require_positive(**lengths: float) -> None:
    for name, length in lengths.items():
        if not 0 < length < math.inf:
            raise ValueError(f"{name} is {length}; it must be positive and finite.")


def _require_at_least(least: int, **counts: int) -> None:
    for name, count in counts.items():
        try:
            operator.index(count)
        except TypeError:
            raise TypeError(f"{name} is {count!r}; it must be an integer.") from None
        if count < least:
            raise ValueError(f"{name} is {count}; it must be at least {least}.")
