"""Walks of two trees lose nothing, however deep the trees and however unlike their sizes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import generators, pairs
from oracles.compare import assert_identical

import octcollide as oc
from octcollide import shapes

SIZE_RATIOS = [1, 30, 1e3, 1e5, 1e7, 1e10]
MATRICES = [generators.rigid, generators.stretched, generators.sheared, generators.mirrored]


@pytest.fixture(autouse=True)
def _restore_threads():
    yield
    oc.set_threads(None)


def pinned_at_a_vertex(rng, shape, make_matrix, size, place):
    """A body with one of its vertices exactly at `place`, and the number of that vertex."""
    vertices, faces = shape
    pin = rng.choice(np.ravel(faces))
    matrix = make_matrix(rng)
    matrix[:3, :3] *= size
    matrix[:3, 3] = place
    return oc.Mesh(vertices - vertices[pin], faces, solid=False).at(matrix), pin


@pytest.mark.parametrize("make_matrix", MATRICES)
@pytest.mark.parametrize("ratio", SIZE_RATIOS)
def test_all_faces_that_share_one_point_meet(make_matrix, ratio):
    rng = np.random.default_rng(0)
    for place in rng.normal(size=(6, 3)) * np.array([0, 0, 1, 1, 1e4, 1e4])[:, None]:
        a, pin_a = pinned_at_a_vertex(rng, generators.blob(rng, 3), make_matrix, ratio, place)
        b, pin_b = pinned_at_a_vertex(rng, shapes.tube(0.5, 1, 9, 24), make_matrix, 1, place)
        found = oc.intersections(a, b)
        assert set(zip(found.face_a, found.face_b, strict=True)) >= {
            (face_a, face_b)
            for face_a in np.flatnonzero((a.mesh.faces == pin_a).any(axis=1))
            for face_b in np.flatnonzero((b.mesh.faces == pin_b).any(axis=1))
        }


@pytest.mark.parametrize("make_matrix", MATRICES)
@pytest.mark.parametrize("ratio", SIZE_RATIOS + [1 / ratio for ratio in SIZE_RATIOS[1:]])
def test_a_vertex_ray_that_starts_on_a_corner_hits(make_matrix, ratio):
    rng = np.random.default_rng(1)
    for place in rng.normal(size=(6, 3)) * np.array([0, 0, 0, 1, 1, 1])[:, None]:
        a, pin = pinned_at_a_vertex(rng, generators.blob(rng, 3), make_matrix, ratio, place)
        b, _ = pinned_at_a_vertex(rng, generators.blob(rng, 3), make_matrix, 1, place)
        hits = oc.vertex_ray_hits(a, b)
        assert_array_equal(hits.distance[(hits.source == 0) & (hits.vertex == pin)], [0])


def test_least_gap_is_found_among_thousands_that_are_nearly_as_small():
    rng = np.random.default_rng(2)
    vertices, faces = shapes.sphere(1.0, 3)
    inner = vertices * rng.uniform(0.899, 0.9, (len(vertices), 1))
    found = oc.distance(oc.Mesh(inner, faces), oc.Mesh(vertices, faces, solid=False))
    assert_allclose(found.distance, pairs.surface_distance(inner[faces], vertices[faces]), 1e-12)


@pytest.fixture(scope="module")
def large_ball():
    return oc.Mesh(*shapes.sphere(1.0, 7))


@pytest.mark.parametrize("limit", [None, 0, 50])
def test_threads_that_share_one_pose_cast_each_ray_once(large_ball, limit):
    wall = oc.Mesh([[0.5, -9, -9], [0.5, 9, -9], [0.5, 0, 9]])
    past_wall = np.flatnonzero(large_ball.vertices[:, 0] >= 0.5)
    oc.set_threads(3)
    hits = oc.vertex_ray_hits(large_ball, wall, limit=limit)
    own = oc.vertex_ray_hits(wall, large_ball).source == 0
    assert hits.count == len(past_wall) + own.sum()
    assert_array_equal(hits.vertex[hits.source == 0], past_wall[:limit])


@pytest.mark.parametrize("limit", [None, 50])
def test_threads_that_share_one_pose_list_each_crossing_once(large_ball, limit):
    wall = oc.Mesh([[0.51, -9, -9], [0.51, 9, -9], [0.51, 0, 9]])
    x = large_ball.vertices[large_ball.faces][..., 0]
    cut = np.flatnonzero((x.min(axis=1) <= 0.51) & (x.max(axis=1) >= 0.51))
    results = []
    for threads in 1, 3:
        oc.set_threads(threads)
        results.append(oc.intersections(large_ball, wall, limit=limit))
    assert_array_equal(results[1].face_a, cut[:limit])
    assert_identical(*results)
    assert_array_equal(oc.intersections(wall, large_ball, limit=limit).face_b, cut[:limit])
