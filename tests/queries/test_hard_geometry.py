"""Shapes on which rounding, or a mesh's own oddity, could turn an answer round."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import octcollide as oc


def floor(half_width):
    corners = np.array([[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1]]) * half_width
    return oc.Mesh(corners, [[0, 2, 1], [0, 3, 2]])


def double_sided(vertices, faces):
    faces = np.asarray(faces)
    both = np.concatenate([faces, faces[:, ::-1]])
    return oc.Mesh(vertices, np.random.default_rng(0).permutation(both))


@pytest.mark.parametrize("angle", [0, 0.7])
def test_a_filler_face_on_a_t_junction_does_not_push_through_the_floor(angle):
    corners = [[0, 0, 0], [3, 0, 9], [9, 0, 0], [1, 0, 3], [-9, 0, 9]]
    mesh = oc.Mesh(corners, [[0, 1, 2], [0, 4, 3], [3, 4, 1], [0, 3, 1]])
    cos, sin = np.cos(angle), np.sin(angle)
    turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    centers = np.linspace([0.2, -0.2, 0.6], [2.6, -0.2, 7.8], 50) @ turn.T
    push = oc.collide_spheres(mesh.at(oc.transform(rotation=turn)), centers, 0.5).push
    assert_allclose(push, np.tile(turn @ [0, 0.7, 0], (50, 1)), atol=1e-12)


def test_a_face_that_is_a_segment_pushes_away_from_itself():
    segment = oc.Mesh([[0, 0, 0], [1, 3, 0], [3, 9, 0]])
    assert_allclose(oc.collide_spheres(segment, [0.1, 0.3, 0.2], 0.5).push, [0, 0, 0.3], atol=1e-12)


@pytest.mark.parametrize(("half_width", "radius"), [(1e7, 0.5), (1e4, 1e-3), (1e9, 0.5)])
@pytest.mark.parametrize("height", [-0.2, 0, 0.6])
def test_a_small_sphere_on_the_seam_of_a_huge_floor_goes_straight_up(half_width, radius, height):
    along = np.random.default_rng(0).uniform(-1, 1, 200)
    centers = np.column_stack([along, np.full(200, height * radius), along])
    push = oc.collide_spheres(floor(half_width), centers, radius).push
    assert_allclose(push, np.tile([0, (1 - height) * radius, 0], (200, 1)), atol=1e-5 * radius)


def test_a_capsule_with_no_radius_does_not_slip_through_a_seam():
    rng = np.random.default_rng(0)
    on_seam = rng.uniform(-3, 3, (2000, 1)) * [1, 0, 1]
    half_axes = rng.uniform([-1, 0.1, -1], 1, (2000, 3))
    assert oc.collide_capsules(floor(4), on_seam - half_axes, on_seam + half_axes, 0).hit.all()


@pytest.mark.parametrize(("overshoot", "counts"), [(-1e-17, False), (0, False), (1e-17, True)])
def test_the_sign_of_a_tiny_overshoot_decides_a_hit_at_the_centre(overshoot, counts):
    hits = oc.vertex_ray_hits(oc.Mesh(*oc.shapes.box(-1, 1)), floor(100), overshoot=overshoot)
    assert np.sum(hits.source == 0) == (8 if counts else 0)


@pytest.mark.parametrize("far", [1e12, 3e38])
def test_a_far_vertex_of_no_face_changes_no_answer(far):
    vertices, faces = oc.shapes.sphere()
    plain, stray = oc.Mesh(vertices, faces), oc.Mesh(np.vstack([vertices, [far, 0, 0]]), faces)
    stray._core.validate()
    points = np.random.default_rng(0).normal(size=(100, 3))
    assert np.array_equal(oc.signed_distance(stray, points), oc.signed_distance(plain, points))


def test_a_double_sided_export_keeps_its_inside_and_its_outside():
    cube = double_sided(*oc.shapes.box(0, 4))
    assert cube.closed
    assert oc.contains(cube, [[1, 2, 3], [5, 2, 3]]).tolist() == [True, False]
    sunk = [[1, 2, 3.9], [0.1, 2, 1]]
    assert_allclose(oc.collide_spheres(cube, sunk, 0.5).push, [[0, 0, 0.6], [-0.6, 0, 0]])


def test_a_double_sided_sheet_is_no_solid():
    sheet = double_sided(floor(1).vertices, floor(1).faces)
    assert not sheet.closed
    assert not sheet.solid


def test_a_mesh_too_small_to_compute_with_is_refused():
    with pytest.raises(ValueError, match="limit is 1e-70"):
        oc.Mesh(*oc.shapes.box(0, 1e-80))


def test_a_point_swept_a_short_way_does_not_pass_through_a_huge_slanted_wall():
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]
    wall = floor(1e3).at(oc.transform(rotation=turn * np.linalg.det(turn)))
    above = np.random.default_rng(1).uniform([-9, 0.005, -9], [9, 0.005, 9], (1000, 3))
    axes = wall.matrix[:3, :3]
    assert_allclose(oc.sweep_spheres(wall, above @ axes.T, 0, -0.01 * axes[:, 1]).time, 0.5, 1e-6)


@pytest.mark.parametrize("scale", [(1, 1, 1), (3, 0.5, -2)])
def test_a_part_tilted_in_its_own_coordinates_gives_the_same_answers_with_both_splits(scale):
    rng = np.random.default_rng(0)
    vertices, faces = oc.shapes.tube(0.5, 1, 20, 64)
    vertices = vertices @ np.linalg.qr(rng.normal(size=(3, 3)))[0] + 100
    points = (vertices[rng.integers(len(vertices), size=200)] + rng.normal(size=(200, 3))) * scale
    ball = oc.Mesh(*oc.shapes.sphere(0.3, 1)).at(oc.transform(points))
    answers = []
    for split in "adaptive", "regular":
        mesh = oc.Mesh(vertices, faces, split=split)
        mesh._core.validate()
        tube = mesh.at(oc.transform(scale=scale))
        answers.append(
            [
                tube.bounds,
                oc.signed_distance(tube, points),
                oc.raycast(tube, points, points[::-1] - points).face,
                oc.distance(tube, ball).distance,
                oc.vertex_ray_hits(tube, ball).count,
            ]
        )
    for adaptive, regular in zip(*answers, strict=True):
        assert np.array_equal(adaptive, regular)
