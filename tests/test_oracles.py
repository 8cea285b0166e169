"""The oracles themselves, against arithmetic, sampling and each other."""

from fractions import Fraction

import numpy as np
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from oracles import generators, nearest, pushes, rays
from oracles.arithmetic import dot, length, rational
from oracles.placement import Part, Soup

from octcollide import shapes


def test_rational_crossing_is_not_rounded():
    triangle = rational([[[1, 0, 0], [0, 1, 0], [0, 0, 1]]])
    _, t, _, on_boundary = rays.crossings(triangle, rational([[0, 0, 0]]), rational([[1, 1, 1]]))
    assert (t.tolist(), on_boundary.tolist()) == ([Fraction(1, 3)], [False])


def test_rational_nearest_pair_is_not_rounded():
    triangles = rational([[[1, 0, 0], [0, 1, 0], [0, 0, 1]], [[1, 1, 1], [1, 1, 1], [1, 1, 1]]])
    starts, ends = rational([[0, 0, 0], [0, 0, 0]]), rational([[0, 0, 0], [3, 3, 1]])
    offsets = np.subtract(*nearest.nearest_pair(triangles, starts, ends))
    assert dot(offsets, offsets).tolist() == [Fraction(1, 3), 3 - Fraction(49, 19)]


def test_float_and_rational_rays_agree_in_general_position():
    rng = np.random.default_rng(0)
    soup = Soup([Part(*generators.blob(rng, 0), generators.mirrored(rng))])
    probes = generators.rays_near(rng, soup.triangles, 10)
    rounded, exact = rays.all_hits(soup, *probes), rays.all_hits(soup, *probes, exact=True)
    assert len(exact["ray"]) > 5
    for name in exact:
        assert_allclose(rounded[name], exact[name], atol=1e-12)


def test_mirrored_box_keeps_its_fronts_outside():
    soup = Soup([Part(*shapes.box(1, 2), np.diag([-1.0, 1, 1, 1]))])
    hits = rays.all_hits(soup, np.array([[0, 1.2, 1.3]]), np.array([[-1.0, 0, 0]]), side="front")
    assert_array_equal(hits["distance"], [1])


def test_nearest_points_equal_those_of_trimesh():
    triangles, points = np.split(np.random.default_rng(1).normal(size=(500, 4, 3)), [3], axis=1)
    expected = trimesh.triangles.closest_point(triangles, points[:, 0])
    assert_allclose(nearest.nearest_on_triangle(triangles, points[:, 0]), expected, atol=1e-12)


def test_gap_of_a_segment_is_the_least_over_its_points():
    rng = np.random.default_rng(2)
    triangles, (starts, ends) = rng.normal(size=(100, 3, 3)), rng.normal(size=(2, 100, 3))
    samples = np.linspace(starts, ends, 201)
    sampled = length(samples - nearest.nearest_on_triangle(triangles, samples)).min(axis=0)
    gaps = nearest.gap(triangles, starts, ends)
    assert (gaps <= sampled + 1e-12).all()
    assert (gaps >= sampled - length(ends - starts) / 400).all()


def test_sphere_in_the_corner_of_a_room_clears_all_three_walls():
    vertices, faces = shapes.box(0, 4)
    center = np.array([[0.1, 0.2, 0.3]])
    result = pushes.push_out(Soup([Part(vertices, faces[:, ::-1])]), center, center, 0.5)
    assert_allclose(result["push"], [[0.4, 0.3, 0.2]], atol=1e-12)
