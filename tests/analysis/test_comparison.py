"""Setting a report beside an earlier one."""

import pytest

import octcollide as oc

GROUPS = ("new", "worse", "unchanged", "resolved")


def filled(changes):
    return " ".join(group for group in GROUPS if getattr(changes, group))


@pytest.mark.parametrize(
    ("before", "after", "options", "groups", "ok"),
    [
        (5, 1.75, {}, "new", False),
        (5, 2, {}, "new", True),
        (1.75, 1.75, {}, "unchanged", True),
        (1.75, 1.749, {}, "unchanged", True),
        (1.75, 1.74, {}, "worse", False),
        (1.75, 1.74, {"tolerance": 0.1}, "unchanged", True),
        (1.5, 1.75, {}, "unchanged", True),
        (1.75, 0, {}, "worse", False),
        (2, 1.75, {}, "worse", False),
        (1.75, 2, {}, "unchanged resolved", True),
        (1.75, 5, {}, "resolved", True),
        (5, 2.5, {"clearance": 1}, "new", False),
        (2.5, 2.25, {"clearance": 1}, "worse", False),
        (2.5, 2.75, {"clearance": 1}, "unchanged", True),
        (2.5, 2, {"clearance": 1}, "worse", False),
        (1.75, 2.5, {"clearance": 1}, "unchanged", True),
    ],
)
def test_a_moved_part_is_sorted_by_what_changed(row, before, after, options, groups, ok):
    earlier, later = (oc.check(row({"a": 0, "b": x}), **options) for x in (before, after))
    changes = later.compare(earlier)
    assert (filled(changes), changes.ok) == (groups, ok)
    assert str(changes).startswith("Passed" if ok else "Failed")


def test_every_kind_is_unchanged_beside_itself(every_kind):
    report = oc.check(every_kind, clearance=1)
    assert list(report.compare(report).unchanged) == list(report)
    assert filled(report.compare(report)) == "unchanged"


def test_parts_are_matched_by_name_in_any_order(row):
    earlier = oc.check(row({"a": 0, "b": 1.75, "c": 10, "d": 11.5}))
    changes = oc.check(row({"e": 11.5, "c": 10, "b": 1.75, "a": 0})).compare(earlier)
    assert [(f.a, f.b) for f in changes.unchanged] == [("b", "a")]
    assert [(f.a, f.b) for f in changes.new] == [("e", "c")]
    assert [(f.a, f.b) for f in changes.resolved] == [("c", "d")]


def test_between_two_sets_the_side_of_a_name_counts(row):
    earlier = oc.check(row({"x": 0, "y": 20}), row({"x": 10, "y": 1.75}))
    later = oc.check(row({"x": 20, "y": 0}), row({"x": 1.75, "y": 10}))
    assert filled(later.compare(earlier)) == "new resolved"


def test_motions_of_equal_length_are_compared_pose_by_pose(row):
    earlier = oc.check(row({"a": 0, "b": [5, 1, 1.75, 1.75]}))
    changes = oc.check(row({"a": 0, "b": [1.75, 1, 1.5, 5]})).compare(earlier)
    assert [getattr(changes, group).pose.tolist() for group in GROUPS] == [[0], [2], [1], [3]]


@pytest.mark.parametrize("before", [1.5, [1.75, 1.5]])
def test_otherwise_the_pairs_worst_stands_for_every_pose(row, before):
    earlier = oc.check(row({"a": 0, "b": before}))
    changes = oc.check(row({"a": 0, "b": [1.5, 1.75, 1.25]})).compare(earlier)
    assert [getattr(changes, group).pose.tolist() for group in GROUPS] == [[], [2], [0, 1], []]


def test_a_pair_that_starts_to_move_is_held_to_its_still_finding(row):
    earlier = oc.check(row({"a": 0, "b": 1.5, "far": [20, 30]}))
    changes = oc.check(row({"a": 0, "b": [1.5, 1.25]})).compare(earlier)
    assert [getattr(changes, group).pose.tolist() for group in GROUPS] == [[], [1], [0], []]


def test_units_are_converted(row):
    in_mm, in_cm = oc.check(row({"a": 0, "b": 1.5})), oc.check(row({"a": 0, "b": 1.75}, "cm"))
    assert filled(in_mm.compare(in_cm)) == "unchanged"
    assert filled(in_cm.compare(in_mm)) == "worse"


def test_misuse_is_refused(row):
    report = oc.check(row({}))
    with pytest.raises(TypeError, match=r"load_report\(path\)"):
        report.compare("old.json")
    with pytest.raises(TypeError, match=r"use \.ok"):
        bool(report.compare(report))


def test_a_longer_motion_is_held_to_the_greatest_depth_of_any_kind(cube):
    def report(*matrices):
        return oc.check(cube.at(matrices), cube.at(oc.transform(scale=5)))

    buried_by_little, away = oc.transform(scale=0.1), oc.transform([30, 0, 0])
    earlier = report(buried_by_little, oc.transform([8.5, 4, 4]))
    assert earlier.kind.tolist() == ["contained", "overlap"]
    assert earlier.depth[0] < earlier.depth[1]
    same, deeper = (report(buried_by_little, oc.transform([x, 4, 4]), away) for x in (8.5, 8.25))
    assert filled(same.compare(earlier)) == "unchanged"
    assert deeper.compare(earlier).worse.pose.tolist() == [1]


def test_rules_are_compared_in_one_unit(row):
    in_cm = oc.check(row({"a": 0}, "cm"), tolerance=0.07)
    assert "tolerance" not in str(oc.check(row({"a": 0}), tolerance=0.7).compare(in_cm))
    other = " ".join(str(oc.check(row({"a": 0}), tolerance=0.07).compare(in_cm)).split())
    assert "had a tolerance of 0.7 mm, and this has a tolerance of 0.07 mm" in other


def test_parts_that_are_gone_are_named(row):
    earlier = oc.check(row({"a": 0, "b": 1.75, "c": 10}))
    assert "Gone" not in str(oc.check(row({"a": 0, "b": 5, "c": 10, "d": 20})).compare(earlier))
    told = " ".join(str(oc.check(row({"a": 0, "d": 20})).compare(earlier)).split())
    assert "2 of the earlier 3 parts (b and c)" in told


def test_under_auto_other_facets_at_the_same_depth_are_no_worse():
    """A corner of a lying shaft is sunk into a plate. Its facets are coarse at first, then fine."""
    plate = oc.Mesh(*oc.shapes.box([1, -3, -3], [3, 3, 3]))

    def report(sides, depth, tolerance="auto"):
        shaft = oc.Mesh(*oc.shapes.cylinder(1, 2, sides))
        return oc.check(shaft.at(oc.transform([depth, 0, 0])), plate, tolerance=tolerance)

    coarse, fine = report(12, 0.02), report(96, 0.02)
    assert (coarse[0].kind, fine[0].kind) == ("touch", "overlap")
    assert filled(fine.compare(coarse)) == "unchanged"
    assert filled(report(96, 0.021).compare(coarse)) == "worse"
    assert filled(report(12, 0.02, None).compare(coarse)) == "worse"
