"""vertex_ray_collides and vertex_ray_hits."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from oracles import generators, strategies
from oracles.compare import assert_fields, fields_of
from oracles.placement import Part
from oracles.targets import body_of, scene_of
from oracles.vertex_rays import vertex_hits

import octcollide as oc
from octcollide import shapes

OPTIONS = [
    {},
    {"center": "origin", "side": "front"},
    {"side": "back", "stride": 3},
    {"overshoot": 0.4},
    {"overshoot": -0.3, "stride": 2},
    {"overshoot": 50.0, "center": "origin"},
]


def cube_of_24_vertices():
    """A unit cube whose sides share no vertices, like the BoxGeometry of three.js."""
    vertices, faces = shapes.box(-0.5, 0.5)
    quads = np.column_stack([faces[::2], faces[1::2, 2]])
    return vertices[quads.ravel()], np.arange(24).reshape(6, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(
        -1, 3
    )


def assert_equals_oracle(a, b, parts_a, parts_b, exact=False, **options):
    expected = vertex_hits(parts_a, parts_b, exact=exact, **options)
    assert_fields(oc.vertex_ray_hits(a, b, **options), expected, atol=1e-9)
    assert_array_equal(oc.vertex_ray_hits(a, b, limit=0, **options).count, expected["count"])
    assert_array_equal(oc.vertex_ray_collides(a, b, **options), expected["count"] > 0)
    return expected["count"]


@pytest.mark.parametrize("side", ["front", "double"])
def test_cube_passing_through_a_cube_counts_as_in_threejs(frame, side):
    x = np.arange(-400, 201) / 100
    cube = oc.Mesh(*cube_of_24_vertices())
    moving = cube.at(frame.matrix() @ oc.transform(np.outer(x, [1, 0, 0])))
    pair = moving, cube.at(frame.matrix())
    expected = np.select([np.abs(x) > 1, np.abs(x) >= 0.5], [0, 24], 48)
    assert_array_equal(oc.vertex_ray_hits(*pair, center="origin", side=side).count, expected)
    assert_array_equal(oc.vertex_ray_collides(*pair, center="origin", side=side), expected > 0)


def test_rod_in_a_box_is_found_by_the_rays_of_the_rod(frame):
    box = frame.target(shapes.box(-1, 1))
    rod_shape = shapes.box([0.5, -0.1, -0.1], [4.5, 0.1, 0.1])
    rod = frame.target(rod_shape)
    assert oc.vertex_ray_collides(box, rod)
    tips = rod_shape[0][:4]
    to_center = [2.5, 0, 0] - tips
    expected = {
        "count": 4,
        "pose": [0] * 4,
        "vertex": range(4),
        "origin": tips,
        "direction": to_center / np.sqrt(4.02),
        "distance": [np.sqrt(4.02) / 4] * 4,
        "point": tips + to_center / 4,
    }
    frame.check(oc.vertex_ray_hits(box, rod), source=[1] * 4, **expected)
    frame.check(oc.vertex_ray_hits(rod, box), source=[0] * 4, **expected)


def test_bars_that_cross_edge_through_edge_are_missed(frame):
    first = frame.target(shapes.box([-5, -0.5, -0.5], [5, 0.5, 0.5]))
    second = frame.target(shapes.box([2.5, 0.4, -2], [3.5, 1.4, 8]))
    assert not oc.vertex_ray_collides(first, second)
    assert oc.vertex_ray_hits(first, second).count == 0


def test_ball_in_the_hole_of_a_ring_is_a_false_alarm(frame):
    ring, ball = shapes.torus(2, 0.25, 8, 4), shapes.sphere(0.5, 0)
    result = oc.vertex_ray_hits(frame.target(ring), frame.target(ball))
    frame.check(result, count=32, source=[0] * 32)


def test_hit_at_the_centre_counts_only_with_overshoot(frame):
    cube = frame.target(shapes.box([-1, -2, -2], [1, 2, 2]))  # 3 from each corner to the centre
    sheet = frame.target(([[0, -90, -90], [0, 90, -90], [0, 0, 180]], [[0, 1, 2]]))
    for overshoot, count in [(0, 0), (1e-6, 8), (-1e-6, 0)]:
        result = oc.vertex_ray_hits(cube, sheet, overshoot=overshoot * frame.scale)
        assert (result.source == 0).sum() == count


def test_overshoot_reaches_a_mesh_whose_bounds_are_apart(frame):
    cube = frame.target(shapes.box([-1, -2, -2], [1, 2, 2]))
    sheet = frame.target(([[2, -90, -90], [2, 90, -90], [2, 0, 180]], [[0, 1, 2]]))
    assert not oc.vertex_ray_collides(cube, sheet, overshoot=5.9 * frame.scale)
    result = oc.vertex_ray_hits(cube, sheet, overshoot=6.1 * frame.scale)
    frame.check(result, vertex=range(4), distance=[9] * 4)


def test_rays_to_an_origin_outside_the_mesh_reach_beyond_its_bounds():
    remote = oc.Mesh(*shapes.box([10, -0.5, -0.5], [11, 0.5, 0.5]))
    screen = oc.Mesh(*shapes.box([-1, -2, -2], [1, 2, 2])).at(oc.transform([5, 0, 0]))
    assert not oc.vertex_ray_collides(remote, screen)
    assert oc.vertex_ray_hits(remote, screen, center="origin").count == 8


def test_vertex_at_the_centre_casts_no_ray():
    star = oc.Mesh([[0, 0, 0], [1, 0, 0], [-1, 0, 0]], [[0, 1, 2]])
    sheet = oc.Mesh([[0, -9, -9], [0, 9, -9], [0, 0, 18]], [[0, 1, 2]])
    assert_fields(oc.vertex_ray_hits(star, sheet, overshoot=1), {"vertex": [1, 2]})


def test_vertices_that_no_face_uses_cast_rays_and_move_the_mean():
    vertices, faces = shapes.box(-1, 1)
    with_stray = oc.Mesh([*vertices, [18, 0, 0]], faces)
    result = oc.vertex_ray_hits(with_stray, oc.Mesh(*shapes.box([9, -1, -2], [10, 3, 1])))
    assert_fields(result, {"vertex": [8], "distance": [8]})
    assert not oc.vertex_ray_collides(with_stray, oc.Mesh(*shapes.box([-9, -1, -2], [-8, 3, 1])))


def test_the_mean_of_a_mesh_stored_far_off_is_as_precise_as_its_vertices():
    far = 1e10
    vertices = np.random.default_rng(0).uniform(-1, 1, (30_000, 3)) + far
    wall = oc.Mesh(np.array([[0.5, -9, -9], [0.5, 9, -9], [0.5, 0, 9]]) + far)
    hits = oc.vertex_ray_hits(oc.Mesh(vertices, [[0, 1, 2]]), wall, limit=50)
    way = (vertices - far).mean(axis=0) - (hits.origin - far)
    expected = way / np.linalg.norm(way, axis=1, keepdims=True)
    assert len(expected) == 50
    np.testing.assert_allclose(hits.direction, expected, atol=2 * np.spacing(far))


def test_stride_beyond_the_last_vertex_leaves_the_first():
    outer, inner = oc.Mesh(*shapes.box(-2, 2)), oc.Mesh(*shapes.box(-1, 1))
    assert_fields(oc.vertex_ray_hits(outer, inner, stride=2**40), {"vertex": [0], "source": [0]})


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("first", range(len(generators.MESHES)))
def test_random_bodies_equal_the_oracle(first, options):
    rng = np.random.default_rng(first)
    a = Part(*generators.MESHES[first](rng), generators.pose_stack(rng, 4))
    b = Part(*generators.MESHES[first - 2](rng), generators.POSES[first % 4](rng))
    assert assert_equals_oracle(body_of(a), body_of(b), [a], [b], **options).any()


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_random_scenes_equal_the_oracle(options):
    rng = np.random.default_rng(7)
    parts_a = [Part(*generators.blob(rng, 0), pose) for pose in generators.pose_stack(rng, 10, 3)]
    parts_b = [
        Part(*generators.confetti(rng, 10), generators.pose_stack(rng, 2, 2)),
        Part(*generators.terrain(rng, 3), generators.mirrored(rng)),
    ]
    parts_a[4] = Part(*generators.ring(rng), generators.pose_stack(rng, 2))
    counts = assert_equals_oracle(scene_of(parts_a), scene_of(parts_b), parts_a, parts_b, **options)
    assert counts.all()


def test_poses_from_deep_to_apart_equal_the_oracle():
    rng = np.random.default_rng(8)
    a = Part(*generators.blob(rng), generators.pose_stack(rng, 60, 1.5))
    b = Part(*generators.blob(rng), generators.pose_stack(rng, 60, 1.5)[::-1])
    counts = assert_equals_oracle(body_of(a), body_of(b), [a], [b])
    assert 10 < np.count_nonzero(counts) < 50


@pytest.mark.parametrize("offset", [0, 5e6])
def test_dense_meshes_whose_rays_are_culled_in_groups_equal_the_oracle(offset):
    rng = np.random.default_rng(9)
    poses = generators.pose_stack(rng, 4)
    poses[:, :3, 3] += offset
    a = Part(*generators.blob(rng, 3), poses)
    b = Part(*generators.blob(rng, 0), oc.transform(np.full(3, offset + 0.5)))
    expected = vertex_hits([a], [b])
    assert expected["count"].all()
    assert_fields(oc.vertex_ray_hits(body_of(a), body_of(b)), expected, atol=1e-7)


@given(
    strategies.lattice_parts(vertex_count=4, max_faces=4),
    strategies.lattice_parts(vertex_count=8),
    st.sampled_from(["mean", "origin"]),
    st.sampled_from(["double", "front", "back"]),
)
def test_lattice_meshes_equal_the_exact_oracle(a, b, center, side):
    assert_equals_oracle(body_of(a), body_of(b), [a], [b], exact=True, center=center, side=side)


@pytest.mark.parametrize("pose", generators.POSES)
def test_no_ray_slips_through_the_vertices_of_a_smaller_copy(pose):
    vertices, faces = shapes.sphere(1.0, 3)
    matrix = pose(np.random.default_rng(10))
    outer, inner = oc.Mesh(vertices, faces).at(matrix), oc.Mesh(vertices / 2, faces).at(matrix)
    result = oc.vertex_ray_hits(outer, inner, center="origin")
    assert_array_equal(result.vertex, np.arange(len(vertices)))


@pytest.mark.parametrize("limit", [0, 1, 7, 10**6])
def test_limit_keeps_the_first_rows_of_each_pose_and_the_whole_count(limit):
    rng = np.random.default_rng(11)
    parts_a = [Part(*generators.blob(rng), generators.pose_stack(rng, 6)) for _ in range(2)]
    b = Part(*generators.blob(rng))
    rows = vertex_hits(parts_a, [b])
    count = rows.pop("count")
    kept = np.arange(count.sum()) - np.searchsorted(rows["pose"], rows["pose"]) < limit
    expected = {name: column[kept] for name, column in rows.items()} | {"count": count}
    assert_fields(oc.vertex_ray_hits(scene_of(parts_a), body_of(b), limit=limit), expected)


def test_each_pose_of_a_stack_equals_a_call_of_its_own():
    rng = np.random.default_rng(12)
    a, b = oc.Mesh(*generators.ring(rng)), oc.Mesh(*generators.blob(rng))
    poses = generators.pose_stack(rng, 8)
    stacked = fields_of(oc.vertex_ray_hits(a.at(poses), b))
    counts, pose_of_row = stacked.pop("count"), stacked.pop("pose")
    for pose, matrix in enumerate(poses):
        rows = {name: column[pose_of_row == pose] for name, column in stacked.items()}
        assert_fields(oc.vertex_ray_hits(a.at(matrix), b), rows | {"count": counts[pose]}, atol=0)


def test_swapping_the_targets_keeps_the_counts():
    rng = np.random.default_rng(13)
    a = oc.Mesh(*generators.ring(rng)).at(generators.pose_stack(rng, 100, 2))
    b = scene_of(generators.scattered_parts(rng, 5))
    assert_array_equal(oc.vertex_ray_hits(a, b).count, oc.vertex_ray_hits(b, a).count)
    assert_array_equal(oc.vertex_ray_collides(a, b), oc.vertex_ray_collides(b, a))
