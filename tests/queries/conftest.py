"""Fixtures that turn one case into its whole kind."""

from dataclasses import dataclass, field
from types import SimpleNamespace

import numpy as np
import pytest
from oracles import generators
from oracles.compare import assert_fields, fields_of
from oracles.placement import Part, Soup
from oracles.targets import body_of, mesh_of, scene_of

import octcollide as oc

POSITIONS = {"point", "point_a", "point_b", "origin", "segment"}


@dataclass
class Frame:
    """Moves a case to other coordinates, and its result back, so that one answer fits all."""

    scale: float = 1.0
    axes: np.ndarray = field(default_factory=lambda: np.eye(3))
    offset: tuple = (0.0, 0.0, 0.0)
    by_matrix: bool = False
    reverse_faces: bool = False

    def point(self, points):
        return self.vector(points) + self.offset

    def vector(self, vectors):
        return np.asarray(vectors, float) @ self.axes.T * self.scale

    def matrix(self):
        return np.block([[self.axes * self.scale, np.c_[list(self.offset)]], [np.eye(4)[3]]])

    def target(self, shape, **options):
        vertices, faces = map(np.asarray, shape)
        if self.reverse_faces:
            faces = np.roll(faces[::-1], 1, axis=1)
        if self.by_matrix:
            return oc.Mesh(vertices, faces, **options).at(self.matrix())
        return oc.Mesh(self.point(vertices), faces, **options)

    def restore(self, result):
        fields = fields_of(result)
        for name in fields.keys() & POSITIONS:
            fields[name] = fields[name] - self.offset
        for name in fields.keys() & (POSITIONS | {"push", "distance", "depth"}):
            fields[name] = fields[name] / self.scale
        for name in fields.keys() & (POSITIONS | {"push", "normal", "direction"}):
            fields[name] = fields[name] @ self.axes
        return SimpleNamespace(**fields)

    def check(self, result, **expected):
        # Far out, coordinates are rounded to 1e-9, which a narrow groove magnifies.
        assert_fields(self.restore(result), expected, atol=2e-8 if any(self.offset) else 1e-12)


FAR = (5e6, -3e6, 1e6)
FRAMES = {
    "as given": Frame(),
    "faces reversed": Frame(reverse_faces=True),
    "tiny": Frame(scale=2.0**-30),
    "huge": Frame(scale=2.0**30),
    "far": Frame(offset=FAR),
    "turned": Frame(axes=np.eye(3)[[1, 2, 0]]),
    "tiny by matrix": Frame(scale=2.0**-30, by_matrix=True),
    "huge by matrix": Frame(scale=2.0**30, axes=np.eye(3)[[2, 0, 1]], by_matrix=True),
    "far and mirrored by matrix": Frame(axes=-np.eye(3), offset=FAR, by_matrix=True),
}


@pytest.fixture(params=FRAMES.values(), ids=FRAMES)
def frame(request):
    return request.param


WORLDS = [
    *[(make_mesh, None) for make_mesh in generators.MESHES],
    *zip(generators.MESHES, [*generators.POSES, *generators.POSES[2:]], strict=True),
    (generators.blob, generators.mirrored),
    (None, 3),
    (None, 14),
]


def _world_id(index):
    make_mesh, pose = WORLDS[index]
    if make_mesh is None:
        return f"scene of {pose}"
    return f"{pose.__name__} {make_mesh.__name__}" if pose else make_mesh.__name__


@pytest.fixture(params=range(len(WORLDS)), ids=_world_id)
def world(request):
    """A random mesh, body or scene: the `target`, its `soup` for oracles, and an `rng`."""
    make_mesh, pose = WORLDS[request.param]
    rng = np.random.default_rng(request.param)
    if make_mesh is None:
        parts = generators.scattered_parts(rng, pose)
        target = scene_of(parts)
    elif pose is None:
        parts = [Part(*make_mesh(rng))]
        target = mesh_of(parts[0])
    else:
        parts = [Part(*make_mesh(rng), pose(rng))]
        target = body_of(parts[0])
    return SimpleNamespace(target=target, soup=Soup(parts), rng=rng)
