"""Other ways to state one arrangement of parts, which must not change what is said of it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

import octcollide as oc
from octcollide import shapes
from oracles import generators
from oracles.placement import place


def hollow(outer, cavity):
    return shapes.combine(outer, generators.inside_out(cavity))


def moved(shape, offset):
    return shape[0] + offset, shape[1]


def sheet(corner, first, second):
    """A parallelogram of two faces."""
    steps = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    return corner + steps @ np.array([first, second], float), np.array([[0, 1, 2], [0, 2, 3]])


def extruded(outline, low, high):
    """A prism along z, over an anticlockwise outline that is all in sight of its first corner."""
    count = len(outline)
    vertices = np.array([(x, y, z) for z in (low, high) for x, y in outline], float)
    this, following = np.arange(count), np.roll(np.arange(count), -1)
    cap = np.column_stack([0 * this, this, following])[1:-1]
    walls = np.column_stack([this, following, following + count, this + count])
    return vertices, np.vstack([cap[:, ::-1], cap + count, walls[:, :3], walls[:, [0, 2, 3]]])


def retriangulated(shape, rng):
    """Cut each face into three about a random point of it, and shuffle the faces."""
    vertices, faces = shape
    middles = np.einsum("fc,fcx->fx", rng.dirichlet([2, 2, 2], len(faces)), vertices[faces])
    apexes = np.repeat(np.arange(len(faces)) + len(vertices), 3)
    thirds = np.column_stack([faces.ravel(), np.roll(faces, -1, axis=1).ravel(), apexes])
    return np.vstack([vertices, middles]), rng.permutation(thirds)


def cracked(shape, rng):
    """Give each face its own corners, too far from its neighbours' to be equal."""
    vertices, faces = generators.loose_triangles(shape[0][shape[1]])
    return vertices + rng.uniform(-1e-8, 1e-8, vertices.shape) * np.ptp(vertices, axis=0), faces


def with_filler_faces(shape, _):
    """Add a face without area along an edge of each face."""
    return shape[0], np.vstack([shape[1][:, [0, 1, 1]], shape[1]])


@dataclass(frozen=True)
class Variant:
    """Remakes and moves a pair of shapes. `slack` is what that may change a length by."""

    remake: Callable = lambda shape, _: shape
    matrix: np.ndarray = field(default_factory=lambda: np.eye(4))
    stored_as: type | None = None
    swapped: bool = False
    slack: float = 1e-12

    @property
    def scale(self):
        return np.linalg.norm(self.matrix[:3, 0])

    def bodies(self, *pair):
        rng = np.random.default_rng(0)
        bodies = [self._body(*self.remake(shape, rng)) for shape in pair]
        return bodies[::-1] if self.swapped else bodies

    def restore(self, point):
        return np.linalg.solve(self.matrix[:3, :3], point - self.matrix[:3, 3])

    def _body(self, vertices, faces):
        if self.stored_as is None:
            return oc.Mesh(vertices, faces).at(self.matrix)
        return oc.Mesh(place(vertices, self.matrix).astype(self.stored_as), faces).at(np.eye(4))


def _turn(seed, scale=1.0, offset=(0, 0, 0)):
    matrix = generators.rigid(np.random.default_rng(seed), 0) @ np.diag([scale, scale, scale, 1])
    matrix[:3, 3] = offset
    return matrix


VARIANTS = {
    "as given": Variant(),
    "swapped": Variant(swapped=True),
    "turned": Variant(matrix=_turn(1)),
    "mirrored": Variant(matrix=np.diag([-1.0, 1, 1, 1])),
    "turned and stored mirrored": Variant(matrix=_turn(2, -1), stored_as=np.float64),
    "tiny": Variant(matrix=np.diag([*[2.0**-30] * 3, 1]), stored_as=np.float64),
    "huge": Variant(matrix=np.diag([*[2.0**30] * 3, 1]), stored_as=np.float64),
    "tiny and turned": Variant(matrix=_turn(3, 2.0**-30)),
    "huge and turned": Variant(matrix=_turn(4, 2.0**30), swapped=True),
    "far and turned": Variant(matrix=_turn(5, offset=(5e6, -3e6, 1e6)), slack=1e-8),
    "retriangulated": Variant(retriangulated),
    "retriangulated and turned": Variant(retriangulated, _turn(6), swapped=True),
    "float32": Variant(retriangulated, _turn(7), np.float32, slack=4e-6),
    "inside out": Variant(lambda shape, _: generators.inside_out(shape)),
    "cracked": Variant(cracked, slack=1e-6),
    "cracked and turned": Variant(cracked, _turn(8), slack=1e-6),
    "with filler faces": Variant(with_filler_faces, _turn(9)),
}
