"""Each shortcut of self_intersections, against exact brute force."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from oracles import generators, triangles
from oracles.placement import place

import octcollide as oc
from octcollide import shapes

SPOKES = 50  # enough for a star to be set apart
VIEW = np.array([137.0, 251, 359])  # the line along which stars are seen


def assert_as_brute_force(corners, rng):
    """Try the triangles loose and welded, with faces and corners in a random order."""
    corners = np.array([rng.permutation(each) for each in rng.permutation(corners)], float)
    low, high = corners.min(axis=1), corners.max(axis=1)
    boxes_meet = (low[:, None] <= high).all(axis=2)
    expected = [
        [i, j]
        for i, j in np.argwhere(np.triu(boxes_meet & boxes_meet.T, 1)).tolist()
        if triangles.meet_unjoined(corners[i], corners[j])
    ]
    vertices, faces = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    loose = oc.Mesh(corners.reshape(-1, 3), split="regular")
    for mesh in loose, oc.Mesh(vertices, faces.reshape(-1, 3)):
        assert oc.self_intersections(mesh).tolist() == expected
    return expected


def circle(count, laps=1):
    angles = np.arange(count) * (2 * np.pi * laps / count)
    return np.column_stack([np.cos(angles), np.sin(angles), np.zeros(count)])


def fan(apex, boundary):
    return np.stack([np.broadcast_to(apex, boundary.shape), boundary, np.roll(boundary, -1, 0)], 1)


def tilted(corners, rng):
    return place(corners.reshape(-1, 3), generators.rigid(rng)).reshape(-1, 3, 3)


def folded(rng):
    return fan([0, 0, 0], circle(SPOKES) + rng.normal(0, 0.1, (SPOKES, 3)) * [1, 1, 0])


def with_odd_faces(_):
    """A copy, a T-junction, a point, and needles from the apex and through it."""
    disc = fan([0, 0, 0], circle(SPOKES))
    apex, p, q = disc[3]
    odd = [[apex, p, q], [apex, p / 2, [0, 0, 1]], [apex] * 3, [apex, apex, q], [apex, p, -p]]
    return np.concatenate([disc, odd, [[-0.0 * p, q, q]]])


def edge_on(rng):
    weights = rng.integers(-3, 4, (SPOKES, 2))
    return fan([0, 0, 0], weights @ np.array([VIEW, [64, 0, 0]]))


def round_the_view(rng):
    """Faces that hold the line of view, or miss it by a hair, among others."""
    side = rng.integers(-99, 100, (SPOKES, 3)) * 2.0 ** -rng.integers(0, 48, (SPOKES, 1))
    return np.stack([0 * side, VIEW + side, VIEW * rng.choice([-1, 1], (SPOKES, 1)) - side], 1)


def pierced(rng):
    loose = generators.confetti(rng, 12)[0].reshape(-1, 3, 3)
    crossing = rng.normal(0, 0.5, (6, 3, 3))
    return np.concatenate([fan([0, 0, 0.1], circle(SPOKES)), loose, crossing])


STARS = {
    "two laps": lambda _: fan([0, 0, 0], circle(SPOKES + 1, laps=2)),
    "two laps of a cone": lambda _: fan([0, 0, 1], circle(SPOKES + 1, laps=2)),
    "folded": folded,
    "from the boundary": lambda _: fan([1, 0, 0], circle(SPOKES)[np.r_[:9, 10, 9, 11:SPOKES]]),
    "from outside": lambda _: fan([1.5, 0, 0], circle(SPOKES)),
    "odd faces": with_odd_faces,
    "on a lattice": lambda rng: fan([0, 0, 0], rng.integers(-2, 3, (SPOKES, 3))),
    "edge on": edge_on,
    "round the view": round_the_view,
    "pierced": pierced,
}


@pytest.mark.parametrize("name", STARS)
def test_large_star_equals_brute_force(name):
    rng = np.random.default_rng(1)
    corners = STARS[name](rng)
    assert assert_as_brute_force(corners, rng)
    assert_as_brute_force(tilted(corners, rng).astype(np.float32), rng)


def test_stars_that_share_faces_and_cross_equal_brute_force():
    rng = np.random.default_rng(2)
    boundary = circle(SPOKES + 4)
    both = [fan([0, 0, 0], boundary), fan(boundary[0], boundary[:, [0, 2, 1]] / 2)]
    bridges = [[[0, 0, 0], boundary[0], point] for point in rng.normal(size=(4, 3))]
    assert assert_as_brute_force(np.concatenate([*both, bridges]), rng)


def test_row_of_crossing_fans_has_the_pairs_of_each_two():
    rng = np.random.default_rng(3)
    fans = [tilted(fan([0, 0, 0.3], circle(SPOKES)), rng) for _ in range(12)]
    meshes = [oc.Mesh(each.reshape(-1, 3)) for each in fans]
    expected = []
    for i, j in combinations(range(len(fans)), 2):
        found = oc.intersections(meshes[i], meshes[j])
        expected.append(np.column_stack([found.face_a + i * SPOKES, found.face_b + j * SPOKES]))
    found = oc.self_intersections(oc.Mesh(np.reshape(fans, (-1, 3))))
    assert len(found) > 100
    assert_array_equal(found, np.unique(np.concatenate(expected), axis=0))


@pytest.mark.parametrize("scale", [1, 2.0**-200, 2.0**100])
@pytest.mark.parametrize("tilts", [False, True])
def test_sheet_with_vertices_moved_onto_and_over_edges_equals_brute_force(scale, tilts):
    rng = np.random.default_rng(4)
    grid = np.arange(36).reshape(6, 6)
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    faces = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    vertices = np.column_stack([*np.divmod(np.arange(36.0), 6), np.zeros(36)])
    vertices[rng.choice(36, 10), :2] += rng.integers(-3, 4, (10, 2)) / 2
    vertices[rng.choice(36, 6)] += rng.integers(-1, 2, (6, 3)) * 2.0**-50
    corners = tilted(vertices[faces], rng) if tilts else vertices[faces]
    assert assert_as_brute_force(corners * scale, rng)


def test_long_faces_whose_boxes_all_overlap_equal_brute_force():
    rng = np.random.default_rng(5)
    ends = rng.normal(size=(72, 1, 3))
    corners = ends * [[1], [-1], [-1]] + rng.normal(0, 0.1, (72, 3, 3))
    assert assert_as_brute_force(corners, rng)


def test_only_the_copied_face_of_a_finely_divided_cylinder_is_found():
    vertices, faces = shapes.cylinder(10, 2, 8192)
    for copied in range(1, len(faces), len(faces) // 4):
        mesh = oc.Mesh(vertices, np.vstack([faces, faces[copied]]))
        assert oc.self_intersections(mesh).tolist() == [[copied, len(faces)]]
