"""Rays, points, spheres, capsules and boxes to try against a mesh."""

from dataclasses import dataclass

import numpy as np

from .meshes import Floats, Geometry


@dataclass(frozen=True)
class Touching:
    """Capsules that touch the front of a face. The spheres at their starts touch it too."""

    starts: Floats
    ends: Floats
    radius: float
    off_face: Floats  # the move that takes each shape off the face that it was put on


def scattered_rays(geometry: Geometry, count: int) -> tuple[Floats, Floats]:
    """Origins in and around a mesh, and directions to random points of its box.

    All numbers are float32 values.
    """
    rng = np.random.default_rng(0)
    low, high = _box_of_detail(geometry)
    margin = (high - low) / 2
    origins = rng.uniform(low - margin, high + margin, (count, 3))
    directions = unit(rng.uniform(low, high, (count, 3)) - origins)
    return origins.astype(np.float32).astype(float), directions.astype(np.float32).astype(float)


def points_through_box(geometry: Geometry, count: int) -> Floats:
    """Points spread evenly through a mesh's box, as float32 values."""
    low, high = _box_of_detail(geometry)
    points = np.random.default_rng(0).uniform(low, high, (count, 3))
    return points.astype(np.float32).astype(float)


def points_near_surface(geometry: Geometry, count: int) -> Floats:
    """Points within 1% of the box's diagonal of random faces, as float32 values."""
    rng = np.random.default_rng(0)
    low, high = _box_of_detail(geometry)
    corners = geometry.vertices[rng.choice(geometry.faces, count)]
    feet = np.einsum("nk,nkj->nj", rng.dirichlet([1, 1, 1], count), corners)
    lengths = rng.uniform(0, 0.01 * np.linalg.norm(high - low), (count, 1))
    points: Floats = feet + lengths * unit(rng.normal(size=(count, 3)))
    return points.astype(np.float32).astype(float)


def points_on_seams(geometry: Geometry, count: int) -> Floats:
    """Random vertices and random points on edges, half of each."""
    rng = np.random.default_rng(0)
    corners = geometry.vertices[rng.permuted(rng.choice(geometry.faces, count), axis=1)]
    along = rng.random((count, 1))
    along[::2] = 0
    points: Floats = corners[:, 0] + along * (corners[:, 1] - corners[:, 0])
    return points


def touching_shapes(geometry: Geometry, radius: float, count: int) -> Touching:
    """Spread shapes evenly over the surface, sunk by 5 to 95% of their radius.

    A capsule's axis is two radii long, and leans away from the face in a random direction.
    """
    rng = np.random.default_rng(0)
    feet, normals = _spread_over_surface(geometry, count, rng)
    heights = radius * rng.uniform(0.05, 0.95, (count, 1))
    starts = feet + heights * normals
    axes = unit(rng.normal(size=(count, 3)))
    axes *= np.sign(np.sum(axes * normals, axis=1, keepdims=True))
    return Touching(starts, starts + 2 * radius * axes, radius, (radius - heights) * normals)


def touching_boxes(
    geometry: Geometry, half_size: Floats, count: int, depths: tuple[float, float]
) -> tuple[Floats, Floats]:
    """Spread boxes along the axes over the surface: their centres, and the moves off their faces.

    A box stands on a random point of a face with its lowest corner, edge or side, and is then sunk
    by a random share within `depths` of the way to its centre.
    """
    rng = np.random.default_rng(0)
    feet, normals = _spread_over_surface(geometry, count, rng)
    corners = np.sign(normals) * half_size
    shares = rng.uniform(*depths, (count, 1))
    radii = np.sum(corners * normals, axis=1, keepdims=True)
    return feet + (1 - shares) * corners, shares * radii * normals


def _spread_over_surface(
    geometry: Geometry, count: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Points spread evenly over the surface, and its normals there."""
    corners = geometry.vertices[geometry.faces]
    crosses = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(crosses, axis=1)
    faces = rng.choice(len(areas), count, p=areas / areas.sum())
    feet = np.einsum("nk,nkj->nj", rng.dirichlet([1, 1, 1], count), corners[faces])
    return feet, unit(crosses[faces])


def _box_of_detail(geometry: Geometry) -> Floats:
    """Leave out the farthest vertices, so that a few huge triangles do not draw the probes away."""
    return np.quantile(geometry.vertices, [0.001, 0.999], axis=0)


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return scaled
