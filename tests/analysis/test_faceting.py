"""A tolerance of "auto" forgives the facets of curves, and nothing on flats."""

import numpy as np
import pytest
from oracles import generators
from oracles.variants import VARIANTS, Variant, extruded, moved, retriangulated

import octcollide as oc
from octcollide.shapes import box, combine, cylinder, sphere, tube


def twinned(shape, rng):
    return combine(shape, generators.inside_out(retriangulated(shape, rng)))


def repeated(shape, _):
    return shape[0], np.vstack([shape[1], shape[1][::3]])


FORMS = [*VARIANTS.values(), Variant(twinned), Variant(repeated, VARIANTS["turned"].matrix)]


def finding_of(*bodies, tolerance="auto"):
    (finding,) = oc.check(*bodies, tolerance=tolerance)
    return finding


def roof(profile):
    """A prism 100 long under a profile that runs from right to left."""
    return extruded([(profile[-1][0], -300), (profile[0][0], -300), *profile], 0, 100)


def pointed(corners):
    """A pyramid 10 high over a convex outline about the origin."""
    count = len(corners)
    vertices, faces = extruded(corners, -50, 0)
    walls_and_floor = faces[(faces < count).any(axis=1)]
    slopes = [(count + i, count + (i + 1) % count, 2 * count) for i in range(count)]
    return np.vstack([vertices, [0, 0, 10]]), np.vstack([walls_and_floor, slopes])


def arc(center, radius, degrees):
    angles = np.radians(degrees)
    return list(center + radius * np.column_stack([np.cos(angles), np.sin(angles)]))


def sag(radius, facets):
    return radius * (1 - np.cos(np.pi / facets))


def duct(x, y):
    return box([x - 2, y, 40], [x + 2, y + 30, 60])


FILLETED = roof([*arc([80, 30], 20, [0, 22.5, 45, 67.5, 90]), (-100, 50)])
ON_FLATS = {
    "one shallow edge": (roof([(200, 30), (100, 50), (0, 50)]), box([70, 47, 40], [90, 80, 60])),
    "gable": (roof([(50, 0), (0, 13), (-50, 0)]), duct(0, 13 - 3.9)),
    "gable, barely": (roof([(50, 0), (0, 13), (-50, 0)]), duct(0, 12.9)),
    "gambrel": (roof([(80, 0), (45, 35), (0, 47), (-45, 35), (-80, 0)]), duct(0, 46.5)),
    "chamfers": (roof([(60, 40), (30, 50), (-30, 50), (-60, 40)]), duct(25, 49.9)),
    "folded plate": (roof([(80 - 20 * i, 4 * (i % 2)) for i in range(9)]), duct(20, 3.9)),
    "flat beside a fillet": (FILLETED, duct(76, 49.95)),
    "flat and its fillet": (FILLETED, box([60, 49.95, -10], [110, 80, 110])),
    "pyramid": (
        pointed([(-50, -50), (50, -50), (50, 50), (-50, 50)]),
        box([-9, -9, 9.9], [9, 9, 30]),
    ),
    "oblong pyramid": (
        pointed([(-300, -50), (300, -50), (300, 50), (-300, 50)]),
        box([-9, -9, 9.9], [9, 9, 30]),
    ),
}


@pytest.mark.parametrize("name", ON_FLATS)
def test_a_shallow_clash_on_flats_is_kept(name):
    for form in FORMS:
        finding = finding_of(*form.bodies(*ON_FLATS[name]))
        assert (finding.kind, finding.faceting) == ("overlap", 0)


def test_the_same_depth_on_the_fillet_is_forgiven():
    ball = moved(sphere(10, 2), [*arc([80, 30], 29.8, [45])[0], 50])
    for form in FORMS:
        assert finding_of(*form.bodies(FILLETED, ball), tolerance=None).kind == "overlap"
        assert finding_of(*form.bodies(FILLETED, ball)).kind == "touch"


def spun(shape, angle):
    cosine, sine = np.cos(angle), np.sin(angle)
    return shape[0] @ np.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]]), shape[1]


@pytest.mark.parametrize("seed", range(8))
def test_a_shaft_that_fits_is_forgiven_and_a_press_fit_is_not(seed):
    rng = np.random.default_rng(seed)
    shaft, bore = rng.integers(11, 50, 2).tolist()
    allowed = 1.5 * (sag(1, shaft) + sag(1, bore))
    for form in FORMS:
        angle = rng.uniform(0, 7)
        for radius, kind in (1, "touch"), (1 + 1.5 * allowed, "overlap"):
            pair = spun(cylinder(radius, 3, shaft), angle), tube(1, 2, 2, bore)
            finding = finding_of(*form.bodies(*pair))
            assert finding.kind == kind
            expected = 1.5 * (sag(radius, shaft) + sag(1, bore))
            assert finding.faceting / form.scale == pytest.approx(expected, rel=0.05)


def test_a_shaft_whose_rims_are_out_of_step_is_a_curve():
    vertices, faces = cylinder(1, 3, 24)
    is_top = vertices[:, 2:] > 0
    for twist in -0.4, -0.1, 0.1, 0.2:  # the folds stay under 35 degrees
        shaft = np.where(is_top, spun((vertices, faces), twist)[0], vertices), faces
        finding = finding_of(oc.Mesh(*shaft), oc.Mesh(*tube(0.995, 2, 4, 512)))
        assert finding.depth > 0.004
        assert finding.kind == "touch"


NEEDLE = (
    np.array([[0, 0, 0], [0.05, 0, 1], [0, 0.05, 1], [-0.05, -0.05, 1]]),
    np.array([[0, 2, 1], [0, 3, 2], [0, 1, 3], [1, 2, 3]]),
)


@pytest.mark.parametrize("foot", [box([-0.1, -0.1, 0], [0.1, 0.1, 1]), NEEDLE])
def test_a_clash_on_flats_does_not_hide_behind_deeper_facets(foot):
    for form in FORMS:
        for sunk, kind in (0, "touch"), (0.005, "overlap"):
            part = combine(spun(cylinder(1, 3, 12), np.pi / 12), moved(foot, [1.5, 0, 1 - sunk]))
            finding = finding_of(*form.bodies(part, tube(1, 2, 2, 12)))
            assert finding.depth / form.scale == pytest.approx(sag(1, 12), rel=0.02)
            assert finding.kind == kind


@pytest.mark.parametrize(("scale", "factor"), [([1, 1, 50], 1), ([3, -3, 0.5], 3)])
def test_a_sag_is_stretched_along_its_normal(scale, factor):
    pair = spun(cylinder(1, 3, 16), 0.1), tube(1, 2, 2, 16)
    finding = finding_of(*Variant(matrix=np.diag([*scale, 1.0])).bodies(*pair))
    assert finding.kind == "touch"
    assert finding.faceting == pytest.approx(3 * factor * sag(1, 16), rel=0.02)


def test_the_cycloidal_drive_has_the_same_clashes_wherever_it_stands(data):
    scene = oc.load_scene(data / "assemblies" / "cycloidal.3DXML", units="mm")
    tops = {name: scene[name].matrix for name in scene if scene[name].parent is None}

    def clashes():
        return {(finding.a, finding.b) for finding in oc.check(scene, tolerance="auto").clashes}

    expected = clashes()
    assert 0 < len(expected) <= 18
    rng = np.random.default_rng(0)
    for _ in range(10):
        move = generators.rigid(rng, 1000)
        for name, matrix in tops.items():
            scene[name].matrix = move @ matrix
        assert clashes() == expected
