"""A batch gathers leaves and certifies contacts. It must answer as lone shapes do, which walk."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import generators
from oracles.arithmetic import unit
from oracles.compare import assert_identical, fields_of
from oracles.placement import Part, Soup
from oracles.targets import body_of, scene_of

import octcollide as oc
from octcollide import _core, shapes

BATCH = 32
TURN = [1, 2, 3, 9]
MATRICES = {
    "unmoved": np.eye(4),
    "turned": oc.transform([3, 1, 2], quaternion_xyzw=TURN),
    "mirrored": oc.transform([1, 0, 0], scale=[-2, 2, 2]),
    "a little uneven": oc.transform(quaternion_xyzw=TURN, scale=[1, 0.9, 0.95]),
    "tiny": oc.transform(quaternion_xyzw=TURN, scale=1e-25),
    "huge": oc.transform(quaternion_xyzw=TURN, scale=1e30),
    "far": oc.transform([5e6, -3e6, 1e6], quaternion_xyzw=TURN),
    "very far": oc.transform([1e10, 0, 0], quaternion_xyzw=TURN),
    "flattened": oc.transform(quaternion_xyzw=TURN, scale=[1, 1e-7, 1]),
    "sheared": np.array([[1, 0.1, 0, 0], [0, 1, 0, 0], [0, 0.05, 1, 0], [0, 0, 0, 1]]),
}
MAKERS = [*generators.MESHES, lambda _: shapes.level(), lambda _: shapes.box([0, 0, 0], [1, 2, 1])]


@contextmanager
def instruction_set(name):
    before = _core.simd()
    _core.set_simd(name)
    try:
        yield
    finally:
        _core.set_simd(before)


def push(target, starts, ends, radii, toward="front"):
    if ends is None:
        return oc.collide_spheres(target, starts, radii, toward=toward)
    return oc.collide_capsules(target, starts, ends, radii, toward=toward)


def assert_batches_answer_as_lone_shapes(target, starts, ends, radii, toward="front"):
    """The shapes that are sampled get no radius, to pass the trial. Points demand the frames."""
    radii = radii.copy()
    radii[::BATCH] = 0
    push(target, np.tile(starts, (100, 1)), None, 0.0)
    together = fields_of(push(target, starts, ends, radii, toward))
    for i in range(len(starts)):
        one = slice(i, i + 1)
        alone = push(target, starts[one], None if ends is None else ends[one], radii[one], toward)
        for name, expected in fields_of(alone).items():
            assert together[name][one].tobytes() == expected.tobytes(), f"{name} of shape {i}"


def awkward_shapes(rng, triangles, count):
    """Shapes over corners, edges and faces, which are sunk, centred in the face, or grazing it."""
    corners = triangles[rng.integers(len(triangles), size=count)]
    weights = rng.choice([0, 0, 1e-9, 1e-6, 0.5, 1, 1], (count, 3))
    weights[:, 0] = 1
    feet = np.einsum("nk,nkj->nj", weights / weights.sum(1, keepdims=True), corners)
    edges = corners[:, 1:] - corners[:, :1]
    size = np.median(np.abs(edges).max(axis=(1, 2)))
    normals = unit(np.cross(edges[:, 0] / size, edges[:, 1] / size))
    radii = size * rng.choice([1e-6, 0.02, 0.125, 0.5], count)
    heights = radii * rng.choice([-0.5, 0, 0.25, 0.5, 1 - 1e-7, 1, 1 + 1e-7], count)
    starts = feet + heights[:, None] * normals
    ways = np.stack([normals, unit(edges[:, 0] / size), rng.normal(size=(count, 3))])
    axes = ways[rng.integers(3, size=count), np.arange(count)]
    return starts, starts + axes * (radii * rng.choice([0, 1e-9, 2, 2], count))[:, None], radii


@pytest.mark.parametrize("are_spheres", [True, False], ids=["spheres", "capsules"])
@given(
    seed=st.integers(0, 2**32),
    make=st.sampled_from(MAKERS),
    placing=st.sampled_from(list(MATRICES)),
    copies=st.sampled_from([1, 1, 3, 12]),
    toward=st.sampled_from(["front", "nearest"]),
    simd=st.sampled_from(_core.simd_levels()),
)
def test_batches_answer_as_lone_shapes(are_spheres, seed, make, placing, copies, toward, simd):
    rng = np.random.default_rng(seed)
    shape = make(rng)
    step = np.ptp(shape[0], axis=0) * [1, 0, 0]
    parts = [Part(*shape, MATRICES[placing] @ oc.transform(i * step)) for i in range(copies)]
    target = body_of(parts[0]) if copies == 1 else scene_of(parts)
    starts, ends, radii = awkward_shapes(rng, Soup(parts).triangles, 2 * BATCH)
    ends = None if are_spheres else ends
    with instruction_set(simd):
        assert_batches_answer_as_lone_shapes(target, starts, ends, radii, toward)


@pytest.mark.parametrize("simd", _core.simd_levels())
@pytest.mark.parametrize("placing", ["unmoved", "turned", "a little uneven", "far"])
def test_shapes_as_large_as_their_distance_are_not_culled(placing, simd):
    rng = np.random.default_rng(0)
    part = Part(*generators.terrain(rng), MATRICES[placing])
    body = body_of(part)
    starts, ends, _ = generators.capsules_near(rng, Soup([part]).triangles, 4 * BATCH)
    radii = oc.closest_points(body, starts).distance
    for axis_ends in (None, starts + 1e-9 * (ends - starts)):
        with instruction_set(simd):
            assert_batches_answer_as_lone_shapes(body, starts, axis_ends, radii)
    assert body.mesh.octree.push_out_nbytes > 0


@pytest.mark.parametrize("radius", [0.3, 3])
def test_shapes_that_overflow_the_list_walk(radius):
    ball = oc.Mesh(*shapes.sphere(1.0, 4))
    centers = unit(np.random.default_rng(0).normal(size=(2 * BATCH, 3)))
    assert_batches_answer_as_lone_shapes(ball, centers, None, np.full(len(centers), radius))
    assert ball.octree.push_out_nbytes > 0


def test_faces_get_frames_only_once_batches_would_gain_by_them():
    vertices, faces = shapes.sphere(1.0, 4)
    ball = oc.Mesh(vertices, faces)
    tree_bytes, many = ball.octree.nbytes, np.tile(vertices, (4, 1))
    oc.collide_spheres(ball, vertices[:BATCH], 0.01)
    oc.collide_spheres(ball, many, 0.4)
    assert ball.octree.push_out_nbytes == 0
    oc.collide_spheres(ball, many, 0.01)
    assert 92 * len(faces) < ball.octree.push_out_nbytes < 200 * len(faces)
    assert ball.octree.nbytes == tree_bytes


def test_threads_that_need_the_frames_together_get_the_same_pushes():
    vertices, faces = shapes.sphere(1.0, 4)
    centers = np.tile(vertices, (4, 1)) + np.array([0.004, 0.002, 0])
    expected = oc.collide_spheres(oc.Mesh(vertices, faces), centers, 0.01)
    ball = oc.Mesh(vertices, faces)
    with ThreadPoolExecutor(4) as pool:
        for result in pool.map(lambda _: oc.collide_spheres(ball, centers, 0.01), range(4)):
            assert_identical(result, expected)
    assert ball.octree.push_out_nbytes > 0


@pytest.mark.parametrize("simd", _core.simd_levels())
@pytest.mark.parametrize("axis", [None, [0.01, 0, 0]], ids=["spheres", "capsules"])
@pytest.mark.parametrize("is_one_body", [True, False])
def test_a_push_toward_a_face_that_was_out_of_reach_is_not_the_last(is_one_body, axis, simd):
    """The roof is past the radius of 1, and touches a pushed shape only if it is under 2 high."""
    floor = np.array([[[-90.0, 0, -90], [0, 0, 90], [90, 0, -90]]])
    starts = np.tile([0.1, 0.25, 0.2], (BATCH, 1))
    ends = None if axis is None else starts + axis
    for height in [1.5, 2 - 1e-5, 2 + 1e-5, 2.5]:
        # Far faces beside it keep the roof out of the floor's leaf.
        roof = np.concatenate([floor[:, ::-1] / 100 + [0, height + i, 0] for i in range(16)])
        pieces = [np.concatenate([floor, roof])] if is_one_body else [floor, roof]
        parts = [Part(*generators.loose_triangles(piece), np.eye(4)) for piece in pieces]
        target = body_of(parts[0]) if is_one_body else scene_of(parts)
        with instruction_set(simd):
            assert_batches_answer_as_lone_shapes(target, starts, ends, np.ones(BATCH))
            result = push(target, starts, ends, np.r_[0, np.ones(BATCH - 1)])
        assert (result.resolved[1:] == (height > 2)).all()
