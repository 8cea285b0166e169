"""What the oracles take for a target: parts, and their triangles in world space."""

from dataclasses import dataclass, field, replace

import numpy as np


def place(points, matrix):
    """Apply a matrix, rounding exactly as the package promises to."""
    x, y, z = np.moveaxis(np.asarray(points, float)[..., None], -2, 0)
    return ((matrix[:3, 0] * x + matrix[:3, 1] * y) + matrix[:3, 2] * z) + matrix[:3, 3]


@dataclass(frozen=True)
class Part:
    """A mesh with a matrix, or with a stack of them."""

    vertices: np.ndarray
    faces: np.ndarray
    matrix: np.ndarray = field(default_factory=lambda: np.eye(4))

    def at_pose(self, pose):
        return self if self.matrix.ndim == 2 else replace(self, matrix=self.matrix[pose])

    def triangles(self):
        """Place the faces, rewinding them under a mirror so that each keeps its front."""
        order = [0, 1, 2] if np.linalg.det(self.matrix[:3, :3]) > 0 else [0, 2, 1]
        return place(self.vertices, self.matrix)[np.asarray(self.faces)[:, order]]


class Soup:
    """The triangles of some parts, by object and then by face."""

    def __init__(self, parts):
        sizes = [len(part.faces) for part in parts]
        self.triangles = np.concatenate([part.triangles() for part in parts])
        self.object = np.repeat(np.arange(len(parts)), sizes)
        self.face = np.concatenate([np.arange(size) for size in sizes])

    def index(self, objects, faces):
        """Find the triangles that a result names."""
        return np.searchsorted(self.object, objects) + faces
