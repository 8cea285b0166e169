"""Pairs on which a tolerance, a sample or the order of the arguments could hide a clash."""

import numpy as np
import pytest

import octcollide as oc


def box(low, high):
    return oc.Mesh(*oc.shapes.box(low, high))


def kind_of(a, b, **options):
    scene = oc.Scene()
    scene.add("a", a)
    scene.add("b", b)
    (finding,) = oc.check(scene, **options)
    return finding.kind


@pytest.mark.parametrize("half_section", [(1, 0.005), (1, 0.0005), (0.005, 0.005)])
def test_no_tolerance_forgives_a_blade_sunk_deeper_than_it_is_thick(half_section):
    x, y = half_section
    blade = box([-x, -y, -0.05], [x, y, 2])
    assert kind_of(box(-5, [5, 5, 0]), blade, tolerance=0.1) == "overlap"


@pytest.mark.parametrize(("shift", "kind"), [(0, "duplicate"), (0.5, "overlap"), (1, "touch")])
def test_parts_stored_far_from_the_origin_still_clash(shift, kind):
    low = np.array([5e6, 0, 0])
    moved = low + np.array([shift, 0, 0])
    assert kind_of(box(low, low + 1), box(moved, moved + 1)) == kind


def test_a_duplicate_is_deep_though_most_of_its_area_is_a_thin_plate():
    part = oc.Mesh(*oc.shapes.combine(oc.shapes.box(2, [12, 12, 2.01]), oc.shapes.box(0, 1)))
    assert 0.9 < oc.penetration(part, part).depth <= 1


def test_swapping_two_solids_keeps_their_depth():
    ring, ball = oc.Mesh(*oc.shapes.torus(segments=16, sides=8)), oc.Mesh(*oc.shapes.sphere(0.7, 1))
    rng = np.random.default_rng(0)
    quaternions = rng.normal(size=(100, 4))
    quaternions /= np.linalg.norm(quaternions, axis=1, keepdims=True)
    moved = ring.at(oc.transform(rng.uniform(-1, 1, (100, 3)), quaternion_xyzw=quaternions))
    depth = oc.penetration(moved, ball).depth
    assert depth.max() > 0.1
    assert np.array_equal(depth, oc.penetration(ball, moved).depth)


def test_distant_pieces_do_not_widen_what_is_forgiven():
    cube = oc.shapes.box
    a = oc.Mesh(*oc.shapes.combine(cube(0, 1), cube(1e6, 1e6 + 1)))
    for low in 0.3, 0.45:
        b = oc.Mesh(*oc.shapes.combine(cube(low, low + 1), cube(-1e6, -1e6 + 1)))
        assert kind_of(a, b) == "overlap"


@pytest.mark.parametrize("thickness", [1e-2, 1e-3, 1e-4, 1e-5])
def test_crossing_foils_converge(thickness):
    pair = box(0, [10, 10, thickness]), box([5, 2, -3], [5 + thickness, 8, 3])
    (finding,) = oc.check(*pair)
    assert (finding.kind, finding.converged) == ("overlap", True)
