import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import octcollide as oc
from octcollide._base.polygons import triangulate, unstrip, with_holes

# Each ring is anticlockwise, and comes with its area.
RINGS = {
    "square": ([(0, 0), (2, 0), (2, 2), (0, 2)], 4),
    "dart": ([(0, 0), (2, 1), (4, 0), (2, 3)], 4),
    "U": ([(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)], 7),
    "L with corners along its edges": (
        [(0, 0), (1, 0), (2, 0), (3, 0), (3, 1), (2, 1), (1, 1), (1, 2), (1, 3), (0, 3), (0, 1)],
        5,
    ),
    "keyhole": (
        [(0, 0), (3, 0), (3, 3), (0, 3), (0, 0), (1, 1), (1, 2), (2, 2), (2, 1), (1, 1)],
        8,
    ),
}


def vector_areas(vertices, faces):
    a, b, c = vertices[faces].transpose(1, 0, 2)
    return np.cross(b - a, c - a) / 2


@pytest.mark.parametrize("name", RINGS)
@pytest.mark.parametrize("scale", [1e-9, 1, 1e6])
def test_a_polygon_is_covered_once_from_any_corner_in_any_plane(name, scale):
    ring, area = RINGS[name]
    rng = np.random.default_rng(1)
    planes = [np.eye(3)[axes] for axes in ([0, 1], [1, 0], [1, 2], [2, 1], [2, 0], [0, 2])]
    for plane in [*planes, np.linalg.qr(rng.normal(size=(3, 3)))[0][:2]]:
        vertices = np.array(ring) @ plane * scale
        for start in range(len(ring)):
            faces = triangulate(vertices, np.roll(range(len(ring)), start), [len(ring)])
            areas = vector_areas(vertices, faces) @ np.cross(*plane) / scale**2
            assert_allclose([areas.sum(), np.abs(areas).sum()], area)


@pytest.mark.parametrize("axes", [[0, 1], [1, 0], [1, 2], [2, 1], [2, 0], [0, 2]])
@pytest.mark.parametrize("hole", [[4, 5, 6, 7], [7, 6, 5, 4]])
def test_a_polygon_with_a_hole_is_covered_once_and_wound_like_its_outline(axes, hole):
    plane = np.eye(3)[axes]
    vertices = [(0, 0), (3, 0), (3, 3), (0, 3), (1, 1), (1, 2), (2, 2), (2, 1)] @ plane
    faces = with_holes(vertices, [np.arange(4), np.array(hole)])
    areas = vector_areas(vertices, faces) @ np.cross(*plane)
    assert (areas.sum(), np.abs(areas).sum()) == (8, 8)


@pytest.mark.parametrize("name", ["dart", "U", "L with corners along its edges"])
def test_a_prism_stays_closed(name):
    ring = RINGS[name][0]
    n = len(ring)
    vertices = [(x, y, z) for z in (0, 1) for x, y in ring]
    walls = [[i, (i + 1) % n, (i + 1) % n + n, i + n] for i in range(n)]
    for start in range(n):
        cap = np.roll(range(n), start)
        faces = triangulate(
            vertices, np.concatenate([cap[::-1], cap + n, *walls]), [n, n] + [4] * n
        )
        assert len(faces) == 4 * n - 4
        assert oc.Mesh(vertices, faces).closed


def test_faces_keep_the_order_of_their_polygons_and_lines_give_none():
    vertices = [(x, y, 0) for x, y in RINGS["square"][0]]
    faces = triangulate(vertices, [3, 2, 1, 0, 1, 0, 1, 2, 3, 2, 1, 0], [3, 2, 4, 0, 3])
    assert_array_equal(faces, [[3, 2, 1], [0, 1, 2], [0, 2, 3], [2, 1, 0]])
    assert triangulate(vertices, [0, 1], [2]).shape == (0, 3)


@pytest.mark.parametrize("corner", [-1, 3])
def test_a_corner_must_be_a_vertex(corner):
    with pytest.raises(ValueError, match=f"vertex {corner}, but there are 3"):
        triangulate(np.eye(3), [0, 1, corner], [3])


def test_strips_alternate_restart_and_drop_their_joins():
    faces = unstrip([0, 1, 2, 3, 4, -1, 5, 6, 7, 1, 1, 2, 3], [9, 4])
    assert_array_equal(faces, [[0, 1, 2], [2, 1, 3], [2, 3, 4], [5, 6, 7], [2, 1, 3]])
