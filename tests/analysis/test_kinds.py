"""Which kind of finding a pair of parts is, under each form of tolerance."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles import generators
from oracles.variants import VARIANTS, extruded, hollow, moved, retriangulated, sheet

import octcollide as oc
from octcollide import shapes
from octcollide.shapes import box, cylinder, tube

CUBE = box(0, 2)
BRACKET = extruded([(1, 1), (1, 3), (0, 3), (0, 0), (3, 0), (3, 1)], 0, 2)
CASING = hollow(box(-3, 3), box(-1, 1))
SQUARE = sheet([-2, -2, 0], [4, 0, 0], [0, 4, 0])
TWO_SHELLS = shapes.combine(CUBE, moved(CUBE, [1, 0, 0]))
FOIL = box([-2, -2, 0], [2, 2, 0.1])


def scene_with(*parts):
    scene = oc.Scene()
    for name, part in zip("ab", parts, strict=True):
        body = part if isinstance(part, oc.Body) else oc.Mesh(*part).at(np.eye(4))
        scene.add(name, body.mesh, body.matrix)
    return scene


def finding_of(*parts, **options):
    (finding,) = oc.check(scene_with(*parts), **options)
    return finding


def kind_of(*parts, **options):
    return next((finding.kind for finding in oc.check(scene_with(*parts), **options)), None)


def spun(shape, angle):
    turn = oc.transform(quaternion_xyzw=[0, 0, np.sin(angle / 2), np.cos(angle / 2)])
    return shape[0] @ turn[:3, :3].T, shape[1]


# Two shapes, their kind and, where it is not the default, the tolerance.
CASES = {
    "copy": (CUBE, CUBE, "duplicate"),
    "copy of a concave part": (BRACKET, BRACKET, "duplicate"),
    "copy of a hollow part": (CASING, CASING, "duplicate"),
    "copy of a tube, spun by a facet": (
        tube(0.5, 1, 2, 8),
        spun(tube(0.5, 1, 2, 8), np.pi / 4),
        "duplicate",
    ),
    "copy off by rounding": (CUBE, moved(CUBE, 1e-5), "duplicate"),
    "copy off by less than the tolerance": (CUBE, moved(CUBE, 0.01), "duplicate", 0.02),
    "copy off by more than the tolerance": (CUBE, moved(CUBE, 0.01), "overlap", 0.005),
    "copy that is a little longer": (CUBE, box(0, [2, 2, 2.01]), "contained"),
    "copy of a foil, under a large tolerance": (FOIL, FOIL, "duplicate", 0.5),
    "copy of a surface": (SQUARE, SQUARE, "duplicate"),
    "buried": (box(0, 4), box(1, 2), "contained"),
    "buried, under a large tolerance": (box(0, 4), box(1, 2), "contained", 10),
    "flush with a face": (box(0, 4), box([1, 1, 3], [2, 2, 4]), "contained"),
    "flush in a corner": (box(0, 4), box(0, 1), "contained"),
    "flush at both ends": (box(0, 4), box([1, 1, 0], [2, 2, 4]), "contained"),
    "flush on five sides": (box(0, 4), box(0, [4, 4, 1]), "contained"),
    "proud by less than the tolerance": (box(0, 4), box(1, [2, 2, 4.01]), "contained", 0.02),
    "proud by more than the tolerance": (box(0, 4), box(1, [2, 2, 4.01]), "overlap", 0.005),
    "in the wall of a casing": (CASING, box(1.5, 2.5), "contained"),
    "hollow in its solid twin": (CASING, box(-3, 3), "contained"),
    "tube in a rod": (tube(0.5, 1, 2, 8), cylinder(1, 2, 8), "contained"),
    "surface in a solid": (box(-3, 3), SQUARE, "contained"),
    "surface in a solid, under a large tolerance": (box(-3, 3), SQUARE, "contained", 5),
    "in two shells that overlap": (TWO_SHELLS, box(0.5, [2.5, 1.5, 1.5]), "contained"),
    "two shells and their union": (TWO_SHELLS, box(0, [3, 2, 2]), "duplicate"),
    "surface through a foil": (FOIL, sheet([0.5, -1, -1], [0, 2, 0], [0, 0, 2]), "overlap", 0.5),
    "surface a little in a solid": (SQUARE, box(-1, [1, 1, 0.01]), "touch", 0.02),
    "covering a cavity": (CASING, box(-2, 2), "overlap"),
    "corners all inside, across a notch": (
        BRACKET,
        extruded([(2.5, 0.25), (2.75, 0.5), (0.5, 2.75), (0.25, 2.5)], 0.5, 1.5),
        "overlap",
    ),
    "one of two pieces buried": (box(0, 4), shapes.combine(box(1, 2), box(5, 6)), "overlap"),
    "peg in a face": (CUBE, box([1.75, 0.5, 0.5], [3, 1.5, 1.5]), "overlap"),
    "walls end to end": (box(0, [4, 1, 3]), box([3.5, 0, 0], [8, 1, 3]), "overlap"),
    "bars in one layer": (box([-4, -1, 0], [4, 1, 1]), box([-1, -4, 0], [1, 4, 1]), "overlap"),
    "deeper than rounding": (CUBE, moved(CUBE, [2 - 5e-5, 0, 0]), "overlap"),
    "deeper than the tolerance": (CUBE, moved(CUBE, [1.89, 0, 0]), "overlap", 0.1),
    "surface through a solid": (box(-1, 1), SQUARE, "overlap"),
    "surfaces that cross": (SQUARE, sheet([0.5, -1, -1], [0, 2, 0], [0, 0, 2]), "overlap", 5),
    "foils that cross": (FOIL, box([0, -1, -2], [0.1, 1, 2]), "overlap", 0.5),
    "foils that cross, boundaries flush": (FOIL, box([0, -2, -2], [0.1, 2, 2]), "overlap", 0.5),
    "foil through a block": (FOIL, box(-1, 1), "overlap", 5),
    "needle through a foil": (FOIL, box([0, 0, -1], [0.01, 0.01, 1]), "overlap", 0.5),
    "foil sunk by over half": (FOIL, box([-1, -1, 0.04], 1), "overlap", 0.5),
    "foil sunk by under half": (FOIL, box([-1, -1, 0.06], 1), "touch", 0.5),
    "foils face to face": (FOIL, moved(FOIL, [0, 0, 0.1]), "touch", 0.5),
    "foils a little in each other": (FOIL, moved(FOIL, [0, 0, 0.09]), "touch", 0.5),
    "foils a little apart": (FOIL, moved(FOIL, [0, 0, 0.2]), "touch", 0.5),
    "foil on a block": (FOIL, box([-3, -3, -3], [3, 3, 0]), "touch", 0.5),
    "face on face": (CUBE, box([0, 0, 2], [2, 2, 4]), "touch"),
    "small face on a face": (CUBE, box([0.5, 0.5, 2], [1.5, 1.5, 3]), "touch"),
    "corner on corner": (CUBE, box(2, 4), "touch"),
    "in by rounding": (CUBE, moved(CUBE, [2 - 2e-5, 0, 0]), "touch"),
    "apart by rounding": (CUBE, moved(CUBE, [2 + 2e-5, 0, 0]), "touch"),
    "in by less than the tolerance": (CUBE, moved(CUBE, [1.91, 0, 0]), "touch", 0.1),
    "corner in by less than the tolerance": (CUBE, moved(CUBE, 1.95), "touch", 0.1),
    "in the angle of a bracket": (BRACKET, box([1, 1, 0], [3, 3, 2]), "touch"),
    "filling a cavity": (CASING, box(-1, 1), "touch"),
    "plug in a bore": (tube(0.5, 1, 2, 12), cylinder(0.5, 2, 12), "touch"),
    "press fit": (tube(0.5, 1, 2, 12), cylinder(0.51, 2, 12), "touch", 0.02),
    "surface on a solid": (SQUARE, box([-3, -3, -1], [3, 3, 0]), "touch"),
    "surface standing on a surface": (SQUARE, sheet([0.5, -1, 0], [0, 2, 0], [0, 0, 2]), "touch"),
    "surfaces in one plane": (SQUARE, moved(SQUARE, [1, 0.5, 0]), "touch"),
    "apart by more than rounding": (CUBE, moved(CUBE, [2 + 5e-5, 0, 0]), None),
    "loose in a cavity": (CASING, box(-0.5, 0.5), None),
}


@pytest.mark.parametrize("name", CASES)
def test_kind_is_the_same_however_the_pair_is_stated(name):
    first, second, expected, *tolerance = CASES[name]
    kinds = {
        title: kind_of(
            *variant.bodies(first, second),
            tolerance=tolerance[0] * variant.scale if tolerance else None,
        )
        for title, variant in VARIANTS.items()
    }
    assert kinds == dict.fromkeys(VARIANTS, expected)


def test_boxes_on_a_grid_are_of_the_kind_that_their_spans_give():
    spans = [(-1, 0), (-1, 1), (0, 1), (0, 3), (1, 2), (-1, 3), (-1, 4)]
    low, high = np.moveaxis(list(itertools.product(spans, repeat=3)), -1, 0).astype(float)
    within, around = ((low >= 0) & (high <= 3)).all(1), ((low <= 0) & (high >= 3)).all(1)
    expected = np.select(
        [within & around, within | around, (high > 0).all(1)],
        ["duplicate", "contained", "overlap"],
        "touch",
    )
    boxes = oc.Mesh(*box(0, 1)).at(oc.transform(low, scale=high - low))
    report = oc.check(scene_with(boxes, box(0, 3)))
    assert {finding.pose: finding.kind for finding in report} == dict(enumerate(expected))


def test_copy_with_other_triangles_is_a_duplicate():
    rng = np.random.default_rng(0)
    for shape in generators.blob(rng), generators.ring(rng), generators.terrain(rng):
        assert kind_of(shape, retriangulated(retriangulated(shape, rng), rng)) == "duplicate"


def test_one_raised_vertex_keeps_a_copy_from_being_a_duplicate():
    vertices, faces = shapes.sphere(1.0, 2)
    raised = vertices * np.where(np.arange(len(vertices)) == 77, 1.001, 1)[:, None]
    assert kind_of((vertices, faces), (raised, faces)) == "contained"


def test_part_in_a_mere_skin_is_clear_of_it():
    parts = oc.Mesh(*box(0, 4), solid=False).at(np.eye(4)), box(1, 2)
    assert kind_of(*parts) is None
    finding = finding_of(*parts, clearance=1.5)
    assert (finding.kind, finding.distance, finding.depth) == ("near", 1, 0)


def test_part_with_a_small_hole_still_contains():
    vertices, faces = shapes.sphere(1.0, 2)
    assert kind_of((vertices, faces[1:]), box(-0.25, 0.25)) == "contained"
    assert kind_of((vertices, faces[1:]), (vertices, faces[1:])) == "duplicate"


@pytest.mark.parametrize("variant", VARIANTS.values(), ids=VARIANTS)
def test_gap_is_near_under_the_clearance_and_touch_under_the_tolerance(variant):
    bodies = variant.bodies(CUBE, box([2.25, 0.5, 0.5], [3, 1.5, 1.5]))
    finding = finding_of(*bodies, clearance=0.3 * variant.scale)
    assert (finding.kind, finding.depth) == ("near", 0)
    assert finding.distance / variant.scale == pytest.approx(0.25, abs=variant.slack)
    assert variant.restore(finding.point)[0] == pytest.approx(2.125, abs=variant.slack)
    assert kind_of(*bodies, clearance=0.2 * variant.scale) is None
    assert kind_of(*bodies, tolerance=0.3 * variant.scale) == "touch"


def test_tolerance_includes_its_limit_and_clearance_does_not():
    assert kind_of(CUBE, moved(CUBE, [1.75, 0, 0]), tolerance=0.25) == "touch"
    assert kind_of(CUBE, moved(CUBE, [2.25, 0, 0]), tolerance=0.25) == "touch"
    assert kind_of(CUBE, moved(CUBE, [2.25, 0, 0]), clearance=0.25) is None


def test_tolerance_of_zero_forgives_only_exact_contact():
    assert kind_of(CUBE, moved(CUBE, [2, 0, 0]), tolerance=0) == "touch"
    assert kind_of(CUBE, moved(CUBE, [2 + np.spacing(2.0), 0, 0]), tolerance=0) is None
    assert kind_of(CUBE, moved(CUBE, [2 - 1e-6, 0, 0]), tolerance=0) == "overlap"
    assert kind_of(CUBE, CUBE, tolerance=0) == "duplicate"
    assert kind_of(CUBE, box(0, 1), tolerance=0) == "contained"


def test_rounding_tolerance_follows_the_smaller_part():
    slab = box([-10, -10, -1], [10, 10, 0])
    tolerance = 1e-5 * np.sqrt(3)
    assert kind_of(slab, moved(box(0, 1), [0, 0, -0.9 * tolerance])) == "touch"
    assert kind_of(slab, moved(box(0, 1), [0, 0, -1.1 * tolerance])) == "overlap"


def test_rounding_tolerance_follows_stored_coordinates_and_not_placed_ones():
    far = np.array([0, 2.0**12, 0])
    for depth, kind in (0.9 * 2.0**-10, "touch"), (1.1 * 2.0**-10, "overlap"):
        pair = CUBE, moved(CUBE, [2 - depth, 0, 0])
        assert kind_of(*(((v + far).astype(np.float32), f) for v, f in pair)) == kind
        assert kind_of(*(oc.Mesh(*shape).at(oc.transform(far)) for shape in pair)) == "overlap"


def test_one_small_gap_is_found_among_a_thousand_parts():
    positions = 2.0 * np.array(list(itertools.product(range(10), repeat=3)))
    positions[555, 2] += 0.75
    scene, cube = oc.Scene(), oc.Mesh(*box(0, 1))
    for index, matrix in enumerate(oc.transform(positions)):
        scene.add(str(index), cube, matrix)
    (finding,) = oc.check(scene, clearance=0.3)
    assert (finding.a, finding.b, finding.kind, finding.distance) == ("555", "556", "near", 0.25)
    assert len(oc.check(scene, clearance=0.2)) == 0


def test_check_after_a_move_of_a_part_or_its_parent_sees_the_move():
    scene, cube = oc.Scene(), oc.Mesh(*CUBE)
    scene.add("still", cube)
    group = scene.add("group")
    child = scene.add("child", cube, parent=group)
    assert [finding.kind for finding in oc.check(scene)] == ["duplicate"]
    child.matrix = oc.transform([1, 0, 0])
    assert [finding.kind for finding in oc.check(scene)] == ["overlap"]
    group.matrix = oc.transform([1, 0, 0])
    assert [finding.kind for finding in oc.check(scene)] == ["touch"]


def sag(radius, facets):
    """How far the flats of a polygon lie within its circle."""
    return radius * (1 - np.cos(np.pi / facets))


FACET_COUNTS = [(12, 12), (12, 17), (16, 64), (24, 24), (64, 16), (48, 36), (96, 100)]


@pytest.mark.parametrize(("shaft", "bore"), FACET_COUNTS)
@pytest.mark.parametrize("length", [1.5, 2, 6], ids=["short", "flush", "long"])
def test_auto_forgives_a_shaft_of_the_size_of_its_bore(shaft, bore, length):
    pair = spun(cylinder(1, length, shaft), 0.1), tube(1, 2, 2, bore)
    for title in "as given", "turned and stored mirrored", "huge and turned", "cracked":
        variant = VARIANTS[title]
        assert kind_of(*variant.bodies(*pair)) == "overlap"
        finding = finding_of(*variant.bodies(*pair), tolerance="auto")
        assert finding.kind == "touch"
        assert 0 < finding.depth / variant.scale <= sag(1, bore) + variant.slack
        expected = 1.5 * (sag(1, shaft) + sag(1, bore))
        assert_allclose(finding.faceting / variant.scale, expected, rtol=0.05)


@pytest.mark.parametrize(("shaft", "bore"), [(48, 16), (36, 12)])
def test_auto_forgives_a_shaft_at_any_angle_in_its_bore(shaft, bore):
    halves = np.arange(50) / 100
    turns = oc.transform(quaternion_xyzw=np.c_[np.zeros((50, 2)), np.sin(halves), np.cos(halves)])
    scene = scene_with(oc.Mesh(*cylinder(1, 6, shaft)).at(turns), tube(1, 2, 2, bore))
    assert [finding.kind for finding in oc.check(scene, tolerance="auto")] == ["touch"] * 50


@pytest.mark.parametrize(("shaft", "bore"), FACET_COUNTS)
def test_auto_keeps_a_shaft_that_is_too_big_or_off_centre(shaft, bore):
    excess = 3 * (sag(1, shaft) + sag(1, bore))
    housing = tube(1, 2, 2, bore)
    for misfit in cylinder(1 + excess, 3, shaft), moved(cylinder(1, 3, shaft), [excess, 0, 0]):
        assert kind_of(spun(misfit, 0.1), housing, tolerance="auto") == "overlap"


def test_auto_takes_sharp_edges_for_real_ones():
    for pair in (
        (CUBE, moved(CUBE, [1.999, 0, 0])),
        (spun(cylinder(1, 3, 6), 0.1), tube(1, 2, 2, 6)),
    ):
        finding = finding_of(*pair, tolerance="auto")
        assert finding.kind == "overlap"
        assert finding.faceting == pytest.approx(0, abs=1e-12)


def test_auto_keeps_a_shaft_whose_flat_end_is_sunk_into_a_plate():
    plate = box([-3, -3, -2], [3, 3, -0.98])
    assert kind_of(cylinder(1, 2, 12), plate, tolerance="auto") == "overlap"


def test_auto_does_not_forgive_facets_that_cut_through_a_thin_sleeve():
    pair = spun(cylinder(1, 3, 12), np.pi / 12), tube(1, 1.01, 2, 12)
    assert kind_of(*pair, tolerance="auto") == "overlap"


def test_auto_still_finds_copies_and_buried_parts():
    shaft = cylinder(1, 3, 16)
    assert kind_of(shaft, shaft, tolerance="auto") == "duplicate"
    assert kind_of(shaft, spun(cylinder(1, 3, 24), 0.1), tolerance="auto") == "duplicate"
    assert kind_of(shaft, cylinder(0.5, 3, 16), tolerance="auto") == "contained"
