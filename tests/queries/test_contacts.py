"""sphere_contacts and capsule_contacts."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from oracles import generators, nearest, pushes, strategies
from oracles.arithmetic import length, rational
from oracles.compare import assert_fields
from oracles.placement import Soup
from oracles.targets import body_of

import octcollide as oc

FLOOR = [[-4, 0, -4], [-4, 0, 4], [4, 0, 4], [4, 0, -4]], [[0, 1, 2], [0, 2, 3]]


def test_sphere_beside_a_seam_touches_one_face_and_the_edge_of_the_other(frame):
    result = oc.sphere_contacts(frame.target(FLOOR), frame.point([1.2, 0.4, 1]), 0.5 * frame.scale)
    gap = np.sqrt(0.18)
    order = slice(None, None, -1 if frame.reverse_faces else 1)
    frame.check(
        result,
        query=[0, 0],
        face=[0, 1],
        point=[[1.1, 0, 1.1], [1.2, 0, 1]][order],
        normal=[np.array([0.1, 0.4, -0.1]) / gap, [0, 1, 0]][order],
        depth=[0.5 - gap, 0.1][order],
    )


def test_contact_behind_a_face_points_to_the_side_of_the_shape(frame):
    floor, radius = frame.target(FLOOR), 0.5 * frame.scale
    start, end = frame.point([2, -0.1, -1]), frame.point([2, -3, -1])
    expected = {"normal": [[0, -1, 0]], "depth": [0.4], "point": [[2, 0, -1]]}
    frame.check(oc.sphere_contacts(floor, start, radius), **expected)
    frame.check(oc.capsule_contacts(floor, start, end, radius), **expected)


def test_capsule_through_a_face_has_the_depth_of_its_shorter_way_out(frame):
    axis = frame.point([2, -3, -1]), frame.point([2, 1, -1])
    result = oc.capsule_contacts(frame.target(FLOOR), *axis, 0.5 * frame.scale)
    frame.check(result, normal=[[0, -1, 0]], depth=[1.5], point=[[2, 0, -1]])


def test_every_copy_of_a_face_is_a_contact():
    mesh = oc.Mesh(FLOOR[0], np.tile([0, 2, 3], (100_000, 1)))
    assert_array_equal(oc.sphere_contacts(mesh, [2, 0.4, -1], 0.5).face, np.arange(100_000))


def test_random_sphere_contacts_equal_the_oracle(world):
    centers, _, radii = generators.capsules_near(world.rng, world.soup.triangles, 100)
    expected = pushes.contacts(world.soup, centers, centers, radii)
    del expected["distance"], expected["by_face"]
    assert len(expected["query"]) > 20
    assert_fields(oc.sphere_contacts(world.target, centers, radii), expected, atol=1e-9)


def test_random_capsule_contacts_equal_the_oracle(world):
    capsules = generators.capsules_near(world.rng, world.soup.triangles, 100)
    expected = pushes.contacts(world.soup, *capsules)
    del expected["distance"], expected["by_face"]
    assert len(expected["query"]) > 20
    assert_fields(oc.capsule_contacts(world.target, *capsules), expected, atol=1e-9)


@given(
    strategies.lattice_parts(max_faces=4),
    strategies.lattice_points(3),
    st.sampled_from([0.3, 0.9, 1.7, 2.9]),
)
def test_lattice_contacts_equal_the_exact_oracle(part, points, radius):
    triangles = Soup([part]).triangles
    starts = np.array([points[0], points[1], triangles[0, 0]])
    ends = np.array([points[0], points[2], triangles[1, 1]])
    gaps = nearest.gap(rational(triangles), rational(starts)[:, None], rational(ends)[:, None])
    result = oc.capsule_contacts(body_of(part), starts, ends, radius)
    query, face = np.nonzero(gaps <= radius)
    assert_fields(result, {"query": query, "face": face})
    on_axis = nearest.nearest_on_segment(starts[query], ends[query], result.point)
    assert_allclose(length(on_axis - result.point), gaps[query, face], atol=1e-12)
    assert_allclose(length(result.normal), 1, atol=1e-12)
    move = result.normal * result.depth[:, None]
    after = nearest.gap(triangles[face], starts[query] + move, ends[query] + move)
    assert (after >= radius - 1e-9).all()
