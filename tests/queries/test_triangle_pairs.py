"""One triangle against another, judged in exact rational arithmetic."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import generators, triangles
from oracles.arithmetic import dot, length, rational
from oracles.nearest import nearest_pair
from oracles.pairs import triangle_gaps
from oracles.placement import place

import octcollide as oc

COUNT = 250


def surface(faces):
    return oc.Mesh(np.reshape(faces, (-1, 3)), solid=False)


def on_lattice(rng, count=COUNT):
    return rng.integers(-2, 3, (count, 2, 3, 3)).astype(float)


def crowded(rng, count=COUNT):
    return rng.integers(-1, 2, (count, 2, 3, 3)).astype(float)


def coplanar(rng, count=COUNT):
    return rng.integers(-2, 3, (count, 2, 3, 2)) @ rng.integers(-2, 3, (count, 1, 2, 3)) * 1.0


def collinear(rng, count=COUNT):
    return rng.integers(-4, 5, (count, 2, 3, 1)) * rng.integers(-2, 3, (count, 1, 1, 3)) * 1.0


def degenerate(rng, count=COUNT):
    """Segments and points, against each other and against faces."""
    starts, steps = rng.integers(-1, 2, (2, count, 2, 1, 3))
    pairs = (starts + rng.integers(-2, 3, (count, 2, 3, 1)) * steps).astype(float)
    pairs[::2, 1] = on_lattice(rng, count)[::2, 1]
    return pairs


def nudged(rng, pairs):
    """Move some coordinates by one unit in the last place."""
    return np.nextafter(pairs, pairs + rng.choice([-1, 0, 0, 0, 0, 1], pairs.shape))


def crowded_and_nudged(rng, count=COUNT):
    return nudged(rng, crowded(rng, count) + 3)


def coplanar_and_nudged(rng, count=COUNT):
    return nudged(rng, coplanar(rng, count) + 16)


def degenerate_and_nudged(rng, count=COUNT):
    return nudged(rng, degenerate(rng, count) + 5)


def coplanar_until_turned(rng, count=COUNT):
    return place(coplanar(rng, count), generators.sheared(rng))


def corner_rounded_onto_a_face(rng, count=COUNT):
    pairs = rng.normal(size=(count, 2, 3, 3))
    face = pairs[:, 0]
    normals = np.cross(face[:, 1] - face[:, 0], face[:, 2] - face[:, 0])
    pairs[:, 1] *= np.sign(dot(pairs[:, 1], normals[:, None]))[..., None]
    pairs[:, 1, 0] = 0
    pairs[:, 1] += np.einsum("nc,ncx->nx", rng.dirichlet([1, 1, 1], count), face)[:, None]
    return pairs


def edge_rounded_onto_an_edge(rng, count=COUNT):
    pairs = np.array([[[-1, 0, 0], [1, 0, 0], [0, 0, 1]], [[0, -1, 0], [0, 1, 0], [0, 0, -1]]])
    pairs = pairs * rng.uniform(0.1, 1, (count, 2, 3, 1))
    return np.array([place(pair, generators.sheared(rng)) for pair in pairs])


def far_from_the_origin(rng, count=COUNT):
    return edge_rounded_onto_an_edge(rng, count) + np.array([5e6, -3e6, 1e6])


KINDS = [on_lattice, crowded, coplanar, collinear, degenerate, crowded_and_nudged]
KINDS += [coplanar_and_nudged, degenerate_and_nudged, coplanar_until_turned]
KINDS += [corner_rounded_onto_a_face, edge_rounded_onto_an_edge, far_from_the_origin]


@pytest.fixture(scope="module", params=KINDS)
def cases(request):
    """Pairs of triangles, each with its meshes and the exact corners of what it shares."""
    pairs = request.param(np.random.default_rng(KINDS.index(request.param)))
    shared = [triangles.shared_corners(*pair) for pair in pairs]
    assert 0.05 < np.mean([bool(corners) for corners in shared]) < 0.95
    return pairs, [(surface(s), surface(t)) for s, t in pairs], shared


def test_triangles_collide_exactly_when_they_share_a_point(cases):
    for pair, (a, b), shared in zip(*cases, strict=True):
        for order in (a, b), (b, a):
            assert oc.collides(*order) == bool(shared), pair.tolist()
            assert (oc.distance(*order).distance == 0) == bool(shared), pair.tolist()
            assert len(oc.intersections(*order).pose) == bool(shared), pair.tolist()


def test_segment_is_the_longest_chord_of_what_they_share(cases):
    for pair, (a, b), shared in zip(*cases, strict=True):
        if not shared:
            continue
        slack = 1e-13 * np.ptp(pair, axis=1).max() + 4 * np.spacing(np.abs(pair).max())
        for result in oc.intersections(a, b), oc.intersections(b, a):
            low, high = result.segment[0]
            assert result.coplanar[0] == triangles.are_coplanar(*pair), pair.tolist()
            assert tuple(low) <= tuple(high)
            assert abs(length(high - low) - triangles.longest_chord(shared)) <= slack, pair.tolist()
            for end in low, high:
                assert length(np.array(shared, float) - end).min() <= slack, pair.tolist()


def test_distance_is_right_to_rounding_and_its_points_lie_on_the_triangles(cases):
    for pair, (a, b), shared in list(zip(*cases, strict=True))[:100]:
        if shared:
            continue
        result, slack = oc.distance(a, b), 16 * np.spacing(np.abs(pair).max())
        assert oc.distance(b, a).distance == result.distance
        assert abs(length(result.point_a - result.point_b) - result.distance) <= slack
        assert triangles.holds(pair[0], result.point_a, slack), pair.tolist()
        assert triangles.holds(pair[1], result.point_b, slack), pair.tolist()
        assert oc.collides(a, b, margin=result.distance)
        assert not oc.collides(a, b, margin=np.nextafter(result.distance, 0))


@pytest.mark.parametrize("kind", KINDS[:5])
def test_distance_between_lattice_triangles_is_the_least(kind):
    pairs = kind(np.random.default_rng(20))
    found = [oc.distance(surface(s), surface(t)).distance for s, t in pairs]
    assert_allclose(found, triangle_gaps(pairs[:, 0], pairs[:, 1]), rtol=0, atol=1e-14)


def exact_gap(pair):
    faces, edged = rational(pair[:, None]), rational(pair[::-1])
    return length(np.subtract(*nearest_pair(faces, edged, np.roll(edged, 1, axis=1)))).min()


@pytest.mark.parametrize("thinness", [1e-4, 1e-8, 1e-12, 1e-16])
def test_distance_between_nearly_parallel_needles_is_right_to_rounding(thinness):
    rng = np.random.default_rng(21)
    for _ in range(4):
        pair = rng.normal(size=(2, 3, 3)) * [1, thinness, thinness]
        pair = place(pair, generators.rigid(rng))
        assert abs(oc.distance(*map(surface, pair)).distance - exact_gap(pair)) < 4e-15


@pytest.mark.parametrize("pose", generators.POSES)
def test_meshes_meet_where_their_placed_vertices_do(pose):
    # One matrix for both rounds every touching pair to one side or the other.
    rng = np.random.default_rng(22)
    first, second = crowded(rng, 20).swapaxes(0, 1)
    matrix = pose(rng, 100)
    expected = [
        [bool(triangles.shared_corners(s, t)) for t in place(second, matrix)]
        for s in place(first, matrix)
    ]
    result = oc.intersections(surface(first).at(matrix), surface(second).at(matrix))
    assert_array_equal([result.face_a, result.face_b], np.nonzero(expected))


@pytest.mark.parametrize("kind", KINDS[:9])
def test_faces_of_one_mesh_meet_exactly_where_they_are_not_joined(kind):
    rng = np.random.default_rng(23)
    for points in kind(rng, 8).reshape(-1, 6, 3):
        faces = np.array([rng.permutation(6)[:3] for _ in range(8)])
        expected = [
            [i, j]
            for i, j in combinations(range(len(faces)), 2)
            if triangles.meet_unjoined(points[faces[i]], points[faces[j]])
        ]
        for mesh in oc.Mesh(points, faces), surface(points[faces]):
            assert oc.self_intersections(mesh).tolist() == expected, points[faces].tolist()
