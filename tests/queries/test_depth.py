"""`penetration`, against arithmetic and a sampling oracle."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import generators
from oracles.compare import assert_fields, assert_identical, fields_of
from oracles.depth import deepest_sample, depths_inside
from oracles.placement import Part
from oracles.targets import body_of, scene_of
from oracles.variants import VARIANTS, extruded, hollow, moved, retriangulated, sheet

import octcollide as oc
from octcollide import shapes
from octcollide.shapes import box

CUBE = box(0, 2)
BRACKET = extruded([(1, 1), (1, 3), (0, 3), (0, 0), (3, 0), (3, 1)], 0, 2)
SQUARE = sheet([-2, -2, 0], [4, 0, 0], [0, 4, 0])

# Two solids, and the greatest sum of the distances to their surfaces.
OVERLAPS = {
    "peg in a face": (CUBE, box([1.75, 0.5, 0.5], [3, 1.5, 1.5]), 0.25),
    "walls end to end": (box(0, [4, 1, 3]), box([3.5, 0, 0], [8, 1, 3]), 0.5),
    "bars edge through edge": (
        box([-5, -0.5, -0.5], [5, 0.5, 0.5]),
        box([2.5, 0.4, -2], [3.5, 1.4, 8]),
        0.1,
    ),
    "corner in a corner": (CUBE, box([1.75, 1.5, 1.25], 4), 0.25),
    "barely in": (CUBE, box([1.999, 0, 0], [4, 2, 2]), 0.001),
    "copy": (CUBE, CUBE, 2),
    "copy of a plate": (box(0, [4, 3, 0.1]), box(0, [4, 3, 0.1]), 0.1),
    "buried": (box(0, 4), box(1, 2), 2),
    "bars in one layer": (box([-4, -1, 0], [4, 1, 0.5]), box([-1, -4, 0], [1, 4, 0.5]), 0.5),
    "too big for its cavity": (hollow(box(-3, 3), box(-1, 1)), box(-1, [1.25, 1, 1]), 0.25),
}
MATES = {
    "face on face": (CUBE, box([0, 0, 2], [2, 2, 4])),
    "small face on a face": (CUBE, box([0.5, 0.5, 2], [1.5, 1.5, 3])),
    "overhang": (CUBE, box([1, 1, 2], [3, 3, 4])),
    "edge on edge": (CUBE, box([2, 2, 0], [4, 4, 2])),
    "corner on corner": (CUBE, box(2, 4)),
    "in the angle of a bracket": (BRACKET, box([1, 1, 0], [3, 3, 2])),
    "filling a cavity": (hollow(box(-3, 3), box(-1, 1)), box(-1, 1)),
    "plug in a bore": (shapes.tube(0.5, 1, 2, 12), shapes.cylinder(0.5, 2, 12)),
}


@pytest.fixture(params=VARIANTS.values(), ids=VARIANTS)
def variant(request):
    return request.param


def room_at(point, *solids):
    """Give a point's depth in each of some (vertices, faces)."""
    return np.array([depths_inside(v[f], point[None])[0] for v, f in solids])


@pytest.mark.parametrize("name", OVERLAPS)
def test_overlap_has_its_depth_at_a_point_inside_both(name, variant):
    *pair, expected = OVERLAPS[name]
    found = oc.penetration(*variant.bodies(*pair))
    depth, room = found.depth / variant.scale, room_at(variant.restore(found.point), *pair)
    assert found.converged
    assert 0.99 * expected <= depth <= expected + variant.slack
    assert room.min() >= -variant.slack
    assert depth == pytest.approx(room.sum(), abs=2 * variant.slack)


@pytest.mark.parametrize("name", MATES)
def test_mating_parts_have_no_depth_and_a_point_of_contact(name, variant):
    bodies = variant.bodies(*MATES[name])
    found = oc.penetration(*bodies)
    assert found.converged
    assert 0 <= found.depth / variant.scale <= variant.slack
    if oc.collides(*bodies):
        assert_allclose(room_at(variant.restore(found.point), *MATES[name]), 0, atol=variant.slack)
    else:
        assert np.isnan(found.point).all()


@pytest.mark.parametrize("name", [name for name in MATES if name != "plug in a bore"])
def test_exact_contact_has_a_depth_of_exactly_zero(name, frame):
    found = oc.penetration(*map(frame.target, MATES[name]))
    assert_fields(found, {"depth": 0, "object_a": 0, "object_b": 0}, atol=0)


@pytest.mark.parametrize("name", ["face on face", "small face on a face"])
def test_parts_one_bit_apart_have_no_point(name):
    below, (vertices, faces) = MATES[name]
    above = oc.Mesh(vertices + np.array([0, 0, np.spacing(2.0)]), faces)
    miss = {"depth": 0, "point": np.full(3, np.nan), "object_a": -1, "object_b": -1}
    assert_fields(oc.penetration(oc.Mesh(*below), above), miss | {"converged": True}, atol=0)


@pytest.mark.parametrize("scale", [3, -3, [-3, 3, 3], [3, 2, 50]], ids=str)
def test_depth_is_in_world_units_under_any_scale(scale):
    grown = oc.Mesh(*box(-1, 1)).at(oc.transform(scale=scale))
    peg = oc.Mesh(*box([2.5, -0.5, -0.5], [3.5, 0.5, 0.5]))
    assert oc.penetration(grown, peg).depth == pytest.approx(0.5)
    assert oc.penetration(peg, grown).depth == pytest.approx(0.5)


def test_boxes_on_a_grid_have_a_depth_just_where_they_share_a_volume():
    """Every way in which faces, edges and corners can line up."""
    spans = [(-1, 0), (-1, 1), (0, 1), (0, 3), (1, 2), (-1, 3), (-1, 4)]
    low, high = np.moveaxis(list(itertools.product(spans, repeat=3)), -1, 0).astype(float)
    boxes = oc.Mesh(*box(0, 1)).at(oc.transform(low, scale=high - low))
    found = oc.penetration(boxes, oc.Mesh(*box(0, 3)))
    shared = (np.minimum(high, 3) - np.maximum(low, 0)).min(axis=1)
    way_out = np.minimum(high, 3 - low).min(axis=1)
    assert_array_equal(found.depth > 0, shared > 0)
    assert (found.depth >= 0.99 * shared / 2).all()
    assert (found.depth <= way_out + 1e-12).all()


def test_balls_overlap_by_the_sum_of_their_radii_less_their_distance():
    ball = oc.Mesh(*shapes.sphere(1.0, 3))
    apart = np.array([0, 0.01, 0.5, 1, 1.5, 1.9])
    found = oc.penetration(ball, ball.at(oc.transform(np.outer(apart, [0.6, 0, 0.8]))))
    assert found.converged.all()
    # The faces of each ball lie up to 0.005 within its sphere.
    assert_allclose(found.depth, 2 - apart, rtol=0.01, atol=0.01)


def test_small_stud_on_a_large_mating_face_is_found(variant):
    stud = box([3.3, 7.1, -0.01], [3.31, 7.11, 0.5])
    upper = shapes.combine(box(0, [10, 10, 1]), stud)
    found = oc.penetration(*variant.bodies(upper, box([0, 0, -1], [10, 10, 0])))
    assert found.depth / variant.scale == pytest.approx(0.01, rel=0.01)


def test_large_mating_faces_of_unlike_triangles_converge():
    rng = np.random.default_rng(0)
    pair = MATES["face on face"]
    for _ in range(4):
        pair = [retriangulated(shape, rng) for shape in pair]
    found = oc.penetration(*VARIANTS["float32"].bodies(*pair))
    assert found.converged
    assert found.depth <= VARIANTS["float32"].slack


@pytest.mark.parametrize("pair", [MATES["in the angle of a bracket"], (CUBE, CUBE)])
def test_coincident_faces_converge_at_every_turn(pair):
    turns = np.array([generators.rigid(np.random.default_rng(seed), 0) for seed in range(100, 130)])
    rng = np.random.default_rng(0)
    a, b = (oc.Mesh(*retriangulated(shape, rng)).at(turns) for shape in pair)
    assert oc.penetration(b, a).converged.all()


def crate(rng):
    return box(-rng.uniform(0.1, 1, 3), rng.uniform(0.1, 1, 3))


def shell(rng):
    return hollow(box(-1, 1), box(-rng.uniform(0.5, 0.9, 3), rng.uniform(0.5, 0.9, 3)))


def pipe(rng):
    return shapes.tube(rng.uniform(0.3, 0.7), 0.8, 2, 7)


SOLIDS = [generators.blob, generators.ring, crate, shell, pipe]
SURFACES = [generators.confetti, generators.slivers, generators.terrain]
RANDOM_PAIRS = [
    *itertools.combinations_with_replacement(SOLIDS, 2),
    *zip(SURFACES, SOLIDS, strict=False),
]


def assert_reaches_the_oracle(first, second, first_is_solid):
    a, b = first.triangles(), second.triangles()
    sampled = max(deepest_sample(a, b), deepest_sample(b, a) if first_is_solid else 0)
    bodies = body_of(first, solid=first_is_solid), body_of(second)
    for found in oc.penetration(*bodies), oc.penetration(*bodies[::-1]):
        room = [depths_inside(triangles, found.point[None])[0] for triangles in (a, b)]
        assert found.converged
        assert found.depth >= 0.99 * sampled - 1e-4 > 0
        assert min(room) >= -1e-12
        assert found.depth == pytest.approx(sum(room), abs=1e-12)


@pytest.mark.parametrize(("make_first", "make_second"), RANDOM_PAIRS)
def test_depth_reaches_the_deepest_sample_and_is_true_at_its_point(make_first, make_second):
    rng = np.random.default_rng(RANDOM_PAIRS.index((make_first, make_second)))
    poses = rng.permutation(generators.pose_stack(rng, 4, 0.5))
    first, second = Part(*make_first(rng), poses[0]), Part(*make_second(rng), poses[1])
    assert_reaches_the_oracle(first, second, make_first in SOLIDS)


@pytest.mark.parametrize(("shaft", "bore"), [(5, 7), (12, 12), (16, 9)])
def test_shaft_whose_facets_cut_those_of_its_bore_reaches_the_deepest_sample(shaft, bore):
    turn = oc.transform(quaternion_xyzw=[0, 0, np.sin(0.1), np.cos(0.1)])
    parts = Part(*shapes.cylinder(1, 3, shaft), turn), Part(*shapes.tube(1, 2, 2, bore))
    assert_reaches_the_oracle(*parts, True)


@pytest.mark.parametrize("name", OVERLAPS)
def test_swapping_the_targets_keeps_the_depth(name):
    rng = np.random.default_rng(0)
    a, b = (oc.Mesh(*shape) for shape in OVERLAPS[name][:2])
    moving = a.at(np.array([np.eye(4), *(generators.rigid(rng, 0.5) for _ in range(20))]))
    assert_array_equal(oc.penetration(moving, b).depth, oc.penetration(b, moving).depth)


SHEETS_IN_CUBE = {
    "right through": (sheet([-5, -4, 0.75], [11, 0, 0], [0, 9, 0]), 0.75),
    "through the middle": (sheet([-5, -4, 1], [11, 0, 0], [0, 9, 0]), 1),
    "one edge in": (sheet([1.75, -4, 1], [5, 0, 0], [0, 9, 0]), 0.25),
    "buried": (sheet([0.25, 0.25, 0.5], [1.5, 0, 0], [0, 1.5, 0]), 0.5),
    "on a face": (sheet([-1, -1, 2], [4, 0, 0], [0, 4, 0]), 0),
}


@pytest.mark.parametrize("name", SHEETS_IN_CUBE)
def test_surface_in_a_solid_gives_its_deepest_point(name, variant):
    surface, expected = SHEETS_IN_CUBE[name]
    found = oc.penetration(*variant.bodies(surface, CUBE))
    depth = found.depth / variant.scale
    assert 0.99 * expected <= depth <= expected + variant.slack
    if expected:
        room = room_at(variant.restore(found.point), surface, CUBE)
        assert_allclose(room, [0, depth], atol=2 * variant.slack)


def folded(first, second):
    """Two sheets that are joined along the y axis, and run from there to two (x, z)."""
    wings = [sheet([0, -1, 0], [0, 2, 0], [x, 0, z]) for x, z in (first, second)]
    return shapes.combine(wings[0], generators.inside_out(wings[1]))


CROSSING = {
    "square through square": (SQUARE, sheet([0.5, -1, -1], [0, 2, 0], [0, 0, 2])),
    "at a slight angle": (SQUARE, sheet([-1, -1, -0.01], [2, 0, 0.02], [0, 2, 0])),
    "along a seam of one": (SQUARE, folded((1, 1), (1, -1))),
    "along a seam of each": (folded((-1, 0), (1, 0)), folded((0, 1), (0, -1))),
    "along a crease of each": (folded((1, 0), (0, 1)), folded((1, 1), (-1, 2))),
    "by way of a shared strip": (
        SQUARE,
        shapes.combine(folded((0, 1), (1, 0)), sheet([1, -1, -1], [0, 2, 0], [0, 0, 1])),
    ),
}
TOUCHING = {
    "standing on it": (SQUARE, sheet([0.5, -1, 0], [0, 2, 0], [0, 0, 2])),
    "crease on it": (SQUARE, folded((1, 1), (-1, 1))),
    "crease in a crease": (folded((1, 1), (-1, 1)), folded((1, 2), (-1, 2))),
    "crease against a crease": (folded((1, 1), (1, -1)), folded((-1, 2), (-1, -2))),
    "boundary on boundary": (SQUARE, sheet([2, -1, -1], [0, 2, 0], [0, 0, 2])),
    "in one plane": (SQUARE, moved(SQUARE, [1, 0.5, 0])),
    "copy": (folded((1, 1), (-1, 1)), folded((1, 1), (-1, 1))),
}


@pytest.mark.parametrize("name", CROSSING)
def test_surfaces_that_cross_have_no_depth_to_give(name, variant):
    found = oc.penetration(*variant.bodies(*CROSSING[name]))
    assert np.isnan(found.depth)
    assert_allclose(room_at(variant.restore(found.point), *CROSSING[name]), 0, atol=variant.slack)


@pytest.mark.parametrize("name", TOUCHING)
def test_surfaces_that_only_touch_have_a_depth_of_zero(name, variant):
    assert oc.penetration(*variant.bodies(*TOUCHING[name])).depth == 0


@pytest.mark.parametrize("name", ["peg in a face", "corner in a corner", "bars edge through edge"])
def test_closed_skins_that_overlap_cross(name):
    assert np.isnan(oc.penetration(*(oc.Mesh(*s, solid=False) for s in OVERLAPS[name][:2])).depth)


def test_scenes_give_their_deepest_pair_and_the_lowest_of_equals():
    row = scene_of([Part(*CUBE, oc.transform([0, 4 * i, 0])) for i in range(4)])
    pegs = [(0, 2), (3, 1.5), (1, 1.75), (2, 1.5), (2, 1.5)]
    others = scene_of([Part(*CUBE, oc.transform([x, 4 * i, 0])) for i, x in pegs])
    assert_fields(oc.penetration(row, others), {"depth": 0.5, "object_a": 2, "object_b": 3})
    assert_fields(oc.penetration(others, row), {"depth": 0.5, "object_a": 1, "object_b": 3})


def test_surfaces_that_cross_outrank_any_depth():
    first, second = (
        scene_of([Part(*box(5, 9)), Part(*shape)]) for shape in CROSSING["square through square"]
    )
    assert_fields(oc.penetration(first, second), {"depth": np.nan, "object_a": 1, "object_b": 1})


def test_each_pose_of_a_stack_is_answered_as_if_alone():
    rng = np.random.default_rng(0)
    mover = Part(*generators.ring(rng), generators.pose_stack(rng, 16, 2))
    still = oc.Mesh(*generators.blob(rng))
    together = oc.penetration(body_of(mover), still)
    assert_array_equal(together.object_a == 0, oc.collides(body_of(mover), still))
    assert 0 < np.count_nonzero(together.depth) < 16
    for pose in range(16):
        for name, found in fields_of(oc.penetration(body_of(mover.at_pose(pose)), still)).items():
            assert_identical(found, getattr(together, name)[pose])
