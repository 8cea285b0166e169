"""`overlap` and `Mesh.volume`."""

import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import octcollide as oc
from octcollide import shapes

VERTICES, FACES = shapes.box(0, 2)
SOUP = VERTICES[FACES]
CUBE = oc.Mesh(VERTICES, FACES)


def soup_of(low, high, reverse=False):
    vertices, faces = shapes.box(low, high)
    return vertices[faces[:, ::-1] if reverse else faces]


def mesh_of(*soups):
    return oc.Mesh(np.concatenate(soups).reshape(-1, 3))


def cracked():
    soup = SOUP.copy()
    soup[0, 0] += 1e-9
    return soup


DIRTY_CUBES = {
    "a soup": [SOUP],
    "inside out": [SOUP[:, ::-1]],
    "some faces reversed": [SOUP[:3, ::-1], SOUP[3:]],
    "a repeated face": [SOUP, SOUP[:1]],
    "two-sided": [SOUP, SOUP[:, ::-1]],
    "given twice": [SOUP, SOUP],
    "a crack": [cracked()],
    "two halves": [soup_of(0, [1, 2, 2]), soup_of([1, 0, 0], 2)],
    "two halves, one inside out": [soup_of(0, [1, 2, 2]), soup_of([1, 0, 0], 2, reverse=True)],
    "two halves that overlap": [soup_of(0, [1.5, 2, 2]), soup_of([0.5, 0, 0], 2)],
    "a body within": [SOUP, soup_of(0.5, 1.5)],
    "a face without area": [SOUP, [[[0, 0, 0], [0, 0, 0], [2, 0, 0]]]],
}


@pytest.mark.parametrize("dirt", DIRTY_CUBES)
def test_dirt_changes_no_volume(dirt):
    mesh = mesh_of(*DIRTY_CUBES[dirt])
    assert mesh.volume == pytest.approx(8)
    assert oc.overlap(mesh, CUBE.at(oc.transform([0.75, 1, 1]))).volume == pytest.approx(1.25)


@pytest.mark.parametrize("reverse", [False, True])
def test_a_cavity_is_empty_but_for_what_lies_in_it(reverse):
    hollow = soup_of(0, 4, reverse), soup_of(1, 3, not reverse)
    assert mesh_of(*hollow).volume == pytest.approx(64 - 8)
    assert mesh_of(*hollow, soup_of(1.5, 2.5, reverse)).volume == pytest.approx(64 - 8 + 1)
    assert oc.overlap(mesh_of(*hollow), CUBE).volume == pytest.approx(8 - 1)


def test_bodies_that_are_wound_against_each_other_add_up():
    assert mesh_of(SOUP, soup_of(3, 4, reverse=True)).volume == pytest.approx(9)


@given(st.integers(0, 2**32))
def test_the_volume_of_boxes_is_that_of_their_union(seed):
    """Those that overlap are wound alike, or one could be a cavity of another."""
    rng = np.random.default_rng(seed)
    lows = rng.integers(0, 3, (rng.integers(2, 5), 3))
    highs = lows + rng.integers(1, 3, lows.shape)
    cells = np.indices((4, 4, 4)).reshape(3, -1).T[:, None]
    layers = ((lows <= cells) & (cells < highs)).all(axis=2).sum(axis=1)
    is_reversed = np.resize(rng.random(1 if layers.max() > 1 else len(lows)) < 0.5, len(lows))
    mesh = mesh_of(*map(soup_of, lows, highs, is_reversed))
    assume(mesh.closed)
    assert mesh.volume == pytest.approx(np.count_nonzero(layers))


def test_what_has_no_inside_has_no_volume():
    assert math.isnan(mesh_of(SOUP[1:]).volume)
    assert math.isnan(oc.Mesh(VERTICES, FACES, solid=False).volume)
    assert oc.Mesh(np.zeros((0, 3))).volume == 0


corners = st.tuples(*[st.integers(0, 6)] * 3).map(np.array)
sizes = st.tuples(*[st.integers(1, 5)] * 3).map(np.array)


@given(corners, sizes, corners, sizes, st.integers(0, 99), st.sampled_from([1e-20, 1, 1e12]))
def test_two_boxes_share_the_box_between_their_bounds(low, size, other, other_size, seed, scale):
    rng = np.random.default_rng(seed)
    matrix = np.eye(4)
    matrix[:3] = rng.normal(size=(3, 4)) * scale  # sheared, and mirrored half the time
    a, b = (oc.Mesh(*shapes.box(p, p + s)) for p, s in [(low, size), (other, other_size)])
    sides = np.minimum(low + size, other + other_size) - np.maximum(low, other)
    expected = np.prod(np.maximum(sides, 0))
    shared = oc.overlap(a.at(matrix), b.at(matrix))
    assert shared.volume / abs(np.linalg.det(matrix)) == pytest.approx(expected, abs=1e-7)


def test_a_shallow_overlap_keeps_its_volume_at_map_coordinates():
    far = np.array([5e5, 5.4e6, 0])
    a, b = (oc.Mesh(*shapes.box(far + x, far + x + 1)) for x in (0, np.array([1 - 2**-12, 0, 0])))
    shared = oc.overlap(a, b)
    assert shared.volume == pytest.approx(2**-12)
    assert_allclose(shared.bounds - far, [[1 - 2**-12, 0, 0], [1, 1, 1]], atol=1e-9)


@pytest.mark.parametrize("x", [2, 3])
def test_parts_that_touch_or_are_apart_share_an_empty_mesh(x):
    shared = oc.overlap(CUBE, CUBE.at(oc.transform([x, 0, 0])))
    assert (len(shared.faces), shared.volume) == (0, 0)


def test_a_scene_is_the_union_of_its_parts():
    scene = oc.Scene()
    for name, x in {"left": 0, "right": 1, "far": 9}.items():
        scene.add(name, CUBE, oc.transform([x, 0, 0]))
    scene.add("nothing", oc.Mesh(np.zeros((0, 3))))
    assert oc.overlap(scene, oc.Mesh(*shapes.box(-1, [5, 1, 1]))).volume == pytest.approx(3)
    assert oc.overlap(oc.Scene(), CUBE).volume == 0


@pytest.mark.parametrize(
    ("b", "cause"),
    [
        (mesh_of(SOUP[1:]), "'b' is not closed.*intersections"),
        (oc.Mesh(VERTICES, FACES, solid=False), "'b' was declared not solid"),
        (CUBE.at(oc.transform([[0, 0, 0], [1, 0, 0]])), "'b' has a stack of poses"),
    ],
)
def test_what_cannot_share_a_volume_is_refused(b, cause):
    with pytest.raises(ValueError, match=cause):
        oc.overlap(CUBE, b)
