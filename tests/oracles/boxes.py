"""Boxes against triangles, by trying every separating axis of every pair."""

from dataclasses import dataclass, replace

import numpy as np

from oracles import generators


@dataclass(frozen=True)
class Boxes:
    """Centres (N, 3), half sizes (N, 3) and rotations (N, 3, 3)."""

    centers: np.ndarray
    half_sizes: np.ndarray
    rotations: np.ndarray

    def ask(self, query, target, **options):
        return query(target, self.centers, self.half_sizes, rotation=self.rotations, **options)

    def moved(self, moves):
        return replace(self, centers=self.centers + moves)

    def radii(self, normals):
        """Give how far each box extends along its normal."""
        return np.sum(abs(np.einsum("nx,nxk->nk", normals, self.rotations)) * self.half_sizes, 1)

    def __getitem__(self, rows):
        return Boxes(self.centers[rows], self.half_sizes[rows], self.rotations[rows])


def turns(rng, count):
    return np.array([generators.rigid(rng)[:3, :3] for _ in range(count)])


def near(rng, triangles, count):
    """Cubes, planks and rods that often touch."""
    centers = generators.points_near(rng, triangles, count, 0.2)
    return Boxes(centers, 0.3 * 10 ** rng.uniform(-1.3, 0, (count, 3)), turns(rng, count))


def _moves_along_axes(triangles, boxes, obstacles):
    """Give the move along each axis (box, face, axis) that clears the points of an obstacle."""
    edges = np.roll(triangles, -1, axis=1) - triangles
    columns = boxes.rotations.swapaxes(1, 2)
    shape = (len(columns), len(triangles), -1, 3)
    sides = np.cross(np.roll(columns, 1, axis=1), np.roll(columns, 2, axis=1))
    axes = np.concatenate(
        [
            np.cross(columns[:, None, None], edges[:, :, None]).reshape(shape),
            np.broadcast_to(sides[:, None], (*shape[:2], 3, 3)),
            np.broadcast_to(np.cross(edges[:, :1], edges[:, 1:2]), (*shape[:2], 1, 3)),
        ],
        axis=2,
    )
    with np.errstate(invalid="ignore"):
        axes = axes / np.linalg.norm(axes, axis=-1, keepdims=True)
    radii = np.sum(abs(axes @ boxes.rotations[:, None]) * boxes.half_sizes[:, None, None], -1)
    heights = axes @ (obstacles - boxes.centers[:, None, None]).swapaxes(-1, -2)
    return radii + np.minimum(heights.max(-1), -heights.min(-1))


def overlaps(triangles, boxes):
    """Give the shortest move that parts each box from each triangle; negative if they are apart."""
    return np.nanmin(_moves_along_axes(triangles, boxes, triangles), axis=2)


def convex_overlaps(triangles, boxes):
    """Give the shortest move that parts each box from a convex solid."""
    corners = np.unique(triangles.reshape(1, -1, 3), axis=1)
    return np.nanmin(_moves_along_axes(triangles, boxes, corners), axis=(1, 2))
