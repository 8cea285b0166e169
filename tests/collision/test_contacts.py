"""The normal and depth of the stand-in's contacts."""

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from oracles import generators
from oracles.variants import extruded, hollow, moved
from peers import require_module

import octcollide as oc
from octcollide import collision, shapes

BALL = moved(shapes.sphere(0.5, 3), [3.4, 2.9, 0.2])
NOTCHED_BLOCK = extruded([(-3, -3), (3, -3), (3, 3), (0, 3), (0, 0), (-3, 0)], -3, 3)


def answers(fixed, probe, pose=None, module=collision):
    """Give the first contact, and the data of the least distance."""
    manager = module.CollisionManager()
    manager.add_object("fixed", trimesh.Trimesh(*fixed))
    probe = trimesh.Trimesh(*probe)
    contacts = manager.in_collision_single(probe, pose, return_data=True)[1]
    return contacts[0], manager.min_distance_single(probe, pose, return_data=True)[1]


def test_a_ball_near_an_edge_of_a_block_leaves_by_the_nearest_face():
    block = shapes.box(-3, 3)
    contact, _ = answers(block, BALL)
    assert_allclose(contact.normal, [1, 0, 0], atol=1e-12)
    freed = oc.Mesh(*moved(BALL, contact.normal * contact.depth))
    assert oc.penetration(freed, oc.Mesh(*block)).depth < 1e-9


def test_two_unit_cubes_in_one_place_have_depth_one():
    contact, nearest = answers(shapes.box(0, 1), shapes.box(0, 1))
    assert (contact.depth, nearest.distance, abs(contact.normal).max()) == (1, -1, 1)


def test_a_concave_pair_starts_with_the_normal_that_frees_it_soonest():
    contact, _ = answers(NOTCHED_BLOCK, BALL)
    assert_allclose(contact.normal, [1, 0, 0], atol=1e-12)


def test_a_rod_through_a_plate_is_pushed_along_itself_however_narrow_it_is():
    plate, rod = shapes.box([-9, -9, 0], [9, 9, 1]), shapes.box([0, 0, -2], [0.1, 0.1, 6])
    contact, nearest = answers(plate, rod)
    assert_allclose([*contact.normal, contact.depth, nearest.distance], [0, 0, 1, 3, -3])
    pierced = hollow(plate, shapes.box([5, 5, 0.25], [6, 6, 0.75]))
    assert_allclose(answers(pierced, rod)[0].normal, [0, 0, 1])


def test_a_part_buried_in_a_concave_one_is_pointed_to_room_that_it_fits_in():
    crack = shapes.box([6.8, -5, -5], [6.9, 5, 5])
    contact, _ = answers(hollow(shapes.box(-10, 10), crack), shapes.box([7, 0, 0], [8, 1, 1]))
    assert_allclose(contact.normal, [1, 0, 0], atol=1e-12)


def random_hull(rng):
    hull = trimesh.convex.convex_hull(rng.normal(size=(20, 3)))
    return hull.vertices, hull.faces


@pytest.mark.parametrize("seed", range(4))
def test_a_convex_solid_dipped_in_a_block_has_the_normal_and_depth_that_trimesh_gives(seed):
    require_module("fcl")
    hull = random_hull(np.random.default_rng(seed))
    pair = shapes.box(-9, 9), hull, oc.transform([0, 0, 8.9 - hull[0][:, 2].min()])
    (ours, _), (theirs, _) = answers(*pair), answers(*pair, trimesh.collision)
    assert_allclose([*ours.normal, ours.depth], [*theirs.normal, theirs.depth], atol=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_convex_solids_deep_in_each_other_are_at_the_distance_that_trimesh_gives(seed):
    require_module("fcl")
    rng = np.random.default_rng(seed)
    pair = random_hull(rng), random_hull(rng), generators.rigid(rng, 0.5)
    (contact, nearest), (estimate, expected) = answers(*pair), answers(*pair, trimesh.collision)
    assert nearest.distance == pytest.approx(expected.distance, abs=1e-5)
    # FCL's contact, unlike its distance, is an estimate from above.
    assert contact.depth == -nearest.distance <= estimate.depth + 1e-5
    between = nearest.point("fixed") - nearest.point("__external")
    assert_allclose(between, contact.normal * contact.depth, atol=1e-9)
