"""Vertex rays that go in packets give the same bits as those that go alone.

Rays to the origin do not depend on the other vertices, and the first few rays of a pose always go
alone. So the same vertices, dealt out among meshes of eight, give the exact path's answer.
"""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from oracles import generators

import octcollide as oc
from octcollide import _core, shapes

GROUP = 8
POINT = [[0, 0, 0]]  # a face that no ray can hit


def sheets(rng, heights):
    """Grids of 6 by 6 squares across the z axis, on a lattice, and wound at random."""
    x, y = np.meshgrid(np.arange(-3, 4) / 4, np.arange(-3, 4) / 4)
    vertices = np.concatenate([np.c_[x.ravel(), y.ravel(), np.full(49, z)] for z in heights])
    corners = np.arange(len(vertices)).reshape(-1, 7, 7)[:, :-1, :-1].reshape(-1, 1)
    faces = np.concatenate([corners + np.array([0, 1, 8]), corners + np.array([0, 8, 7])])
    return vertices, rng.permuted(faces, axis=1)


def fins(rng):
    """A sheet, and before it faces whose planes pass through the origin or nearly so."""
    vertices, faces = sheets(rng, [1])
    tips = vertices[faces[:40]]
    tips[:, 2] = (tips[:, 0] + tips[:, 1]) / 4 + nudges(rng, (40, 3))
    return np.r_[vertices, tips.reshape(-1, 3)], np.r_[faces, 49 + np.arange(120).reshape(-1, 3)]


OBSTACLES = {
    "shared edges": lambda rng: sheets(rng, [1]),
    "ties": lambda rng: sheets(rng, [1, 1, 1 + 2.0**-22, 1 - 2.0**-40]),
    "about the centre": lambda rng: sheets(rng, [-1, 0, 2.0**-30, 1]),
    "grazed faces": fins,
    "ball": lambda rng: shapes.sphere(1.0, 2),
}

MATRICES = {
    "identity": lambda rng: np.eye(4),
    "mirrored": generators.mirrored,
    "far off": lambda rng: oc.transform([5e6, -3e8, 0]) @ generators.mirrored(rng),
    "tiny": lambda rng: np.diag([1e-30, 1e-30, 1e-30, 1]),
    "huge": lambda rng: np.diag([1e25, 1e25, -1e25, 1]),
    "flattened": lambda rng: generators.mirrored(rng) @ np.diag([1, 1e-7, 30, 1]),
    "sheared": lambda rng: np.eye(4) + 1e3 * np.diag([1, 1, 0], 1),
}


def nudges(rng, shape):
    """Zero, or a step of any size from float64's rounding to far over float32's."""
    return rng.integers(-1, 2, shape) * 2.0 ** -rng.integers(8, 50, shape)


def aimed_vertices(rng, vertices, faces, count=320):
    """Their rays pass through or by corners, edges and faces. Some start on a face."""
    weights = np.array([[4, 0, 0], [2, 2, 0], [3, 1, 0], [2, 1, 1], [1, 1, 2]]) / 4
    corners = vertices[rng.choice(faces, count)]
    aims = np.einsum("ni,nij->nj", rng.choice(weights, count), corners)
    aims += nudges(rng, (count, 3)) * rng.integers(0, 2, (count, 1))
    return aims * (rng.choice([1, 2, 2, 2], (count, 1)) + nudges(rng, (count, 1)))


def rows_of_single_rays(vertices, matrix, obstacle, stride, **options):
    casting = vertices[::stride]
    starts = range(0, len(casting), GROUP)
    groups = [oc.Mesh(casting[start : start + GROUP], POINT).at(matrix) for start in starts]
    alone = [oc.vertex_ray_hits(group, obstacle, **options) for group in groups]
    numbers = [(start + hits.vertex) * stride for start, hits in zip(starts, alone, strict=True)]
    return {"vertex": np.concatenate(numbers)} | {
        name: np.concatenate([getattr(hits, name) for hits in alone])
        for name in ["face", "distance", "point"]
    }


def assert_same_as_alone(vertices, matrix, obstacle, stride=1, **options):
    """Compare rows and counts on each instruction set, and return the count."""
    options |= {"center": "origin", "stride": stride}
    expected = rows_of_single_rays(vertices, matrix, obstacle, **options)
    count = len(expected["vertex"])
    whole, usual = oc.Mesh(vertices, POINT).at(matrix), _core.simd()
    try:
        for simd in _core.simd_levels():
            _core.set_simd(simd)
            assert oc.vertex_ray_hits(whole, obstacle, limit=0, **options).count == count, simd
            found = oc.vertex_ray_hits(whole, obstacle, **options)
            for name, values in expected.items():
                assert_array_equal(getattr(found, name), values, err_msg=f"{name} on {simd}")
    finally:
        _core.set_simd(usual)
    return count


@pytest.mark.parametrize("kind", OBSTACLES)
@given(
    seed=st.integers(0, 2**32),
    placing=st.sampled_from(list(MATRICES)),
    side=st.sampled_from(["double", "front", "back"]),
    overshoot=st.sampled_from([0, 0, 1e-12, -1e-12, 0.5, -1, 1e3]),
    stride=st.sampled_from([1, 1, 2]),
    is_turned=st.booleans(),
)
def test_packets_equal_single_rays(kind, seed, placing, side, overshoot, stride, is_turned):
    rng = np.random.default_rng(seed)
    vertices, faces = OBSTACLES[kind](rng)
    matrix = MATRICES[placing](rng)
    # Turned one way in the mesh and back by its matrix, the rays still graze but round otherwise.
    turn = oc.transform(quaternion_xyzw=rng.normal(size=4)) if is_turned else np.eye(4)
    assert_same_as_alone(
        aimed_vertices(rng, vertices, faces) @ turn[:3, :3],
        matrix @ turn,
        oc.Mesh(vertices, faces).at(matrix),
        stride,
        side=side,
        overshoot=overshoot * np.linalg.norm(matrix[:3, 2]),
    )


@pytest.mark.parametrize("overshoot", [0, 0.7, -0.2])
def test_packets_that_give_up_among_tiny_faces_lose_no_ray(overshoot):
    rng = np.random.default_rng(0)
    centers = rng.uniform(-0.6, 0.6, (6000, 1, 3))
    soup = oc.Mesh((centers + rng.normal(0, 0.02, (6000, 3, 3))).reshape(-1, 3))
    vertices, _ = shapes.sphere(1.0, 3)
    assert assert_same_as_alone(vertices, np.eye(4), soup, overshoot=overshoot) > 100
