"""Triangulation of polygons, concave ones too, and of triangle lists, fans and strips."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide._base.content_error import ContentError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


def triangulate(vertices: ArrayLike, corners: ArrayLike, sizes: ArrayLike) -> NDArray[np.int64]:
    """Give the (F, 3) faces that cover some polygons, in their order and with their winding.

    `corners` holds the vertex numbers of all polygons end to end, and `sizes` how many each has.
    A polygon of n corners gives n - 2 faces, so points and lines give none. One that touches or
    crosses itself may give fewer.
    """
    points = np.asarray(vertices)
    corners, sizes = np.asarray(corners, np.int64).ravel(), np.asarray(sizes, np.int64)
    if (sizes < 0).any() or sizes.sum() != len(corners):
        raise ContentError(f"its polygons claim {sizes.sum()} corners, but have {len(corners)}.")
    check_corners(corners, len(points))
    if (sizes == 3).all():
        return corners.reshape(-1, 3)

    points = points.astype(np.float64, copy=False)
    starts, sizes = (np.cumsum(sizes) - sizes)[sizes > 2], sizes[sizes > 2]
    first_faces = np.cumsum(sizes - 2) - (sizes - 2)
    owners = np.repeat(np.arange(len(sizes)), sizes - 2)
    seconds = starts[owners] + np.arange(len(owners)) - first_faces[owners] + 1
    faces = corners[np.column_stack([starts[owners], seconds, seconds + 1])]

    # A fan covers its polygon exactly unless one of its triangles faces backwards.
    with np.errstate(all="ignore"):  # `Mesh` refuses coordinates that are not finite.
        a, b, c = (points[column] for column in faces.T)
        face_normals = np.cross(b - a, c - a)
        normals = np.add.reduceat(face_normals, first_faces)
        facing = np.einsum("ij,ij->i", face_normals, normals[owners])
    folded = np.unique(owners[(facing < 0) & np.isfinite(facing)])

    quads = folded[sizes[folded] == 4]
    other_diagonal = np.array([[1, 2, 3], [1, 3, 0]])
    faces[first_faces[quads, None] + [0, 1]] = corners[starts[quads, None, None] + other_diagonal]

    kept = np.ones(len(faces), bool)
    for polygon in folded[sizes[folded] > 4]:
        ring = corners[starts[polygon] :][: sizes[polygon]]
        cut, first = ring[_clip_ears(points[ring], normals[polygon])], first_faces[polygon]
        faces[first : first + len(cut)] = cut
        kept[first + len(cut) : first + len(ring) - 2] = False
    return np.compress(kept, faces, axis=0)


def with_holes(vertices: NDArray[np.float64], rings: list[NDArray[np.int64]]) -> NDArray[np.int64]:
    """Give the faces of a polygon whose first ring is its outline, with that ring's winding."""
    corners = np.concatenate(rings)
    outline = vertices[rings[0]] - vertices[rings[0][0]]
    flat = _flattened(vertices[corners], np.cross(outline[:-1], outline[1:]).sum(axis=0))
    return corners[_earcut(flat, [len(ring) for ring in rings])]


def check_corners(corners: NDArray[Any], vertex_count: int) -> None:
    if len(corners) and not 0 <= corners.min() <= corners.max() < vertex_count:
        outside = corners[(corners < 0) | (corners >= vertex_count)]
        raise ContentError(
            f"a face uses vertex {outside[0]}, but there are {vertex_count} vertices."
        )


def from_list(indices: NDArray[Any]) -> NDArray[Any]:
    if len(indices) % 3:
        raise ContentError(f"a list of triangles has {len(indices)} corners, not a multiple of 3.")
    return indices.reshape(-1, 3)


def from_fan(indices: NDArray[Any]) -> NDArray[Any]:
    return np.column_stack([indices[:1].repeat(len(indices[2:])), indices[1:-1], indices[2:]])


def unstrip(corners: ArrayLike, sizes: ArrayLike) -> NDArray[np.int64]:
    """Give the faces of triangle strips, laid out as for `triangulate`. -1 starts a strip anew.

    Triangles that repeat a vertex number only join strips or turn them, and are left out.
    """
    joined = np.insert(np.asarray(corners, np.int64), np.cumsum(sizes, dtype=np.int64), -1)
    places = np.arange(len(joined))
    is_odd = (places - np.maximum.accumulate(np.where(joined == -1, places + 1, 0)))[:-2] % 2 == 1
    a, b, c = joined[:-2], joined[1:-1], joined[2:]
    faces = np.column_stack([np.where(is_odd, b, a), np.where(is_odd, a, b), c])
    kept: NDArray[np.int64] = faces[(faces != -1).all(axis=1) & (a != b) & (b != c) & (a != c)]
    return kept


def _clip_ears(ring: NDArray[np.float64], normal: NDArray[np.float64]) -> NDArray[np.int64]:
    """Give one polygon's faces, as indices into its ring."""
    flat = _flattened(ring, normal)
    faces = _earcut(flat, [len(ring)])
    if len(faces) == len(ring) - 2:
        return faces
    return np.concatenate([faces, _collinear_faces(flat, faces)])[: len(ring) - 2]


def _flattened(points: NDArray[np.float64], normal: NDArray[np.float64]) -> NDArray[np.float64]:
    """Project exactly to 2D by dropping an axis, so that winding about `normal` is positive."""
    axis = int(np.abs(normal).argmax())
    plane = [(axis + 1) % 3, (axis + 2) % 3]
    return np.ascontiguousarray(points[:, plane if normal[axis] > 0 else plane[::-1]])


def _earcut(flat: NDArray[np.float64], ring_sizes: list[int]) -> NDArray[np.int64]:
    """Give anticlockwise faces for an outline and its holes, whose corners are concatenated."""
    from mapbox_earcut import triangulate_float64

    ends = np.cumsum(ring_sizes).astype(np.uint32)
    return triangulate_float64(flat, ends).reshape(-1, 3).astype(np.int64)


def _collinear_faces(flat: NDArray[np.float64], faces: NDArray[np.int64]) -> NDArray[np.int64]:
    """Give degenerate triangles for the collinear corners that earcut dropped.

    The neighbouring polygons use those corners, so without them a closed mesh would be open.
    """
    used = np.unique(faces)
    if not len(used):
        return np.empty((0, 3), np.int64)
    unused = np.setdiff1d(np.arange(len(flat)), used)
    before = used[np.searchsorted(used, unused) - 1]
    collinear: NDArray[np.int64] = np.column_stack([before, unused, (unused + 1) % len(flat)])
    u, v = (flat[collinear[:, i]] - flat[before] for i in (1, 2))
    areas = np.abs(u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0])
    return np.compress(areas <= 1e-12 * np.ptp(flat, axis=0).prod(), collinear, axis=0)
