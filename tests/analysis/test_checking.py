"""What `check` finds, and what it refuses."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import octcollide as oc
from octcollide import shapes


def test_findings_come_by_kind_with_crossing_surfaces_deepest(every_kind):
    report = oc.check(every_kind, clearance=1)
    assert [(f.kind, f.a, f.b, f.pose) for f in report] == [
        ("duplicate", "twin 1", "twin 2", -1),
        ("contained", "case", "seed", -1),
        ("overlap", "flat", "upright", -1),
        ("overlap", "overlap 1", "overlap 2", -1),
        ("touch", "touch 1", "touch 2", -1),
        ("near", "near 1", "near 2", -1),
    ]
    assert_allclose(report.depth[2:], [np.nan, 0.25, 0, 0])
    assert_allclose(report.distance, [0, 0, 0, 0, 0, 0.5])
    assert_allclose(report.point[4:, 0], [12, 2.25])
    assert list(report.clashes) == list(report)[:4]


def test_deepest_and_closest_come_first(row):
    report = oc.check(row({"a": 0, "b": [2.75, 1.75, 2.25, 1.5, 2.5]}), clearance=1)
    assert report.pose.tolist() == [3, 1, 2, 4, 0]


@pytest.mark.parametrize(
    ("x", "clearance", "ok"),
    [(1.75, 0, False), (2, 0, True), (2, 0.25, False), (2.5, 0.75, False), (2.5, 0.5, True)],
)
def test_only_clashes_fail_unless_a_clearance_is_asked_for(row, x, clearance, ok):
    assert oc.check(row({"a": 0, "b": x}), clearance=clearance).ok is ok


QUARTERS = st.integers(0, 24).map(lambda i: i / 4)
PLACES = st.lists(QUARTERS | st.lists(QUARTERS, min_size=3, max_size=3), max_size=5)


@given(first=PLACES, second=st.none() | PLACES)
def test_pairs_poses_and_kinds_match_arithmetic(row, first, second):
    ours = {f"part {i}": x for i, x in enumerate(first)}
    theirs = ours if second is None else {f"part {i}": x for i, x in enumerate(second)}
    pairs = itertools.combinations(ours, 2) if second is None else itertools.product(ours, theirs)
    expected = []
    for a, b in pairs:
        offsets = np.abs(np.subtract(ours[a], theirs[b]))
        for pose, offset in enumerate(offsets) if offsets.ndim else [(-1, offsets)]:
            kinds = {"duplicate": offset == 0, "overlap": offset < 2, "touch": offset == 2}
            if offset < 2.5:
                expected.append((a, b, pose, next((k for k in kinds if kinds[k]), "near")))
    report = oc.check(row(ours), None if second is None else row(theirs), clearance=0.5)
    assert sorted((f.a, f.b, f.pose, f.kind) for f in report) == sorted(expected)


def test_a_long_motion_has_every_pose_once(row):
    places = (2 + np.arange(3000) / 4096).tolist()
    report = oc.check(row({"a": 0, "b": places}), tolerance=0, clearance=1)
    assert report.pose.tolist() == list(range(3000))
    assert_allclose(report.distance, np.subtract(places, 2))


def test_auto_forgives_facets_but_not_flat_overlaps(row):
    scene = row({"a": 50, "b": 51.99})
    scene.add("bore", oc.Mesh(*shapes.tube(5, 8, 4, 24)))
    scene.add("shaft", oc.Mesh(*shapes.cylinder(5, 10, 17)))
    assert set(oc.check(scene).clashes.a) == {"a", "bore"}
    assert set(oc.check(scene, tolerance="auto").clashes.a) == {"a"}


@pytest.mark.parametrize(
    ("given", "length"),
    [(0.3, 0.3), (np.float32(0.5), 0.5), ("0.3", 0.3), (" 3e2 um", 0.3), (".01in", 0.254)],
)
def test_lengths_are_converted_to_the_scenes_units(row, given, length):
    report = oc.check(row({"a": 0, "b": 1.75, "c": 10, "d": 11.25}), tolerance=given)
    assert report.tolerance == pytest.approx(length)
    assert report.kind.tolist() == ["overlap", "touch"]
    assert oc.check(row({}), clearance=given).clearance == pytest.approx(length)


def test_any_target_can_be_checked(row, cube):
    scene = row({"arm": 0, "wall": 1.75})
    scene.add("hand", cube, oc.transform([0, 1.5, 0]), parent="arm")
    assert [(f.a, f.b) for f in oc.check(scene["arm"])] == [("arm", "hand")]
    assert set(oc.check(scene["arm"], scene["wall"]).a) == {"arm", "hand"}
    lone = oc.check(cube.to_trimesh(), cube.at(oc.transform([1.75, 0, 0])))
    assert [(f.a, f.b, f.depth) for f in lone] == [("a", "b", 0.25)]
    assert len(oc.check(scene.to_trimesh()).clashes) == 3


@pytest.mark.filterwarnings("ignore:One mesh has no pair")
def test_nothing_to_test_passes(row, cube):
    empty = oc.Mesh(np.empty((0, 3)))
    for targets in [row({})], [cube], [cube, row({})], [cube, empty]:
        report = oc.check(*targets)
        assert report.ok
        assert report.point.shape == (0, 3)
        assert report.intervals == []


def test_a_report_is_not_changed_by_later_moves(row):
    scene = row({"a": 0, "b": 1.75})
    report = oc.check(scene)
    scene["b"].matrix = oc.transform([9, 0, 0])
    scene.remove("a")
    assert (report[0].a, report[0].depth) == ("a", 0.25)
    assert report._snapshot.matrices[1][0, 3] == 1.75


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"tolerance": -1}, ValueError, "tolerance is -1; it must be a length from 0"),
        ({"tolerance": np.nan}, ValueError, "tolerance is nan"),
        ({"tolerance": "Auto"}, ValueError, "must be 'auto' or a length"),
        ({"tolerance": "0,1mm"}, ValueError, "must be 'auto' or a length"),
        ({"tolerance": True}, TypeError, "tolerance is True"),
        ({"tolerance": "1 furlong"}, ValueError, "'furlong' is not a known unit. Use one such as"),
        ({"clearance": "auto"}, ValueError, "clearance is 'auto'; it must be a length"),
        ({"clearance": np.inf}, ValueError, "clearance is inf"),
        ({"clearance": 10**400}, ValueError, "must be a length from 0"),
        ({"clearance": None}, TypeError, "clearance is None"),
        ({"executor": 4}, TypeError, "executor is of type int"),
        ({"progress": "yes"}, TypeError, "progress is 'yes'"),
        ({"other": "b.stl"}, TypeError, "other is of type str"),
    ],
)
def test_bad_arguments_are_named(row, options, error, message):
    with pytest.raises(error, match=message):
        oc.check(row({"a": 0}), **options)


def test_a_unit_needs_a_scene_that_has_one(row):
    with pytest.raises(ValueError, match=r"state no unit.*units='mm'"):
        oc.check(row({"a": 0}, units=None), tolerance="0.1mm")
    assert oc.check(row({"a": 0}, units=None), row({"b": 5}), tolerance="1cm").tolerance == 10


def test_sets_that_do_not_go_together_are_refused(row):
    with pytest.raises(ValueError, match="scene is in mm but other is in m"):
        oc.check(row({"a": 0}), row({"b": 0}, units="m"))
    with pytest.raises(ValueError, match="scene has 2 poses but other has 3"):
        oc.check(row({"a": [0, 1]}), row({"b": [0, 1, 2]}))
    scene = row({"a": 0, "b": 0})
    with pytest.raises(ValueError, match="'a' is in both targets"):
        oc.check(scene["a"], scene)


def test_a_lone_mesh_passes_with_a_warning_that_names_the_other_loader(cube):
    for lone in cube, cube.at(oc.transform([1, 0, 0])), cube.to_trimesh():
        with pytest.warns(UserWarning, match="load_scene"):
            assert oc.check(lone).ok
