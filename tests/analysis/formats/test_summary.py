"""What a report says when it is printed."""

import re

import pytest

import octcollide as oc
from octcollide import shapes
from octcollide._base.labels import short_names


def prose(report):
    return " ".join(str(report).split())


def table(report):
    return [re.split(r" {2,}", line.strip()) for line in re.findall(r"(?m)^  .*", str(report))]


@pytest.mark.parametrize(
    ("places", "clearance", "verdict"),
    [
        ([0, 2], 0, "Passed: no clashes among 2 parts."),
        ([0, 1.5], 0, "Failed: 1 clash among 2 parts."),
        ([0, 5], 1, "Passed: no clashes among 2 parts, and nothing closer than 1 mm."),
        ([0, 2], 1, "Failed: no clashes among 2 parts, but 1 pair closer than 1 mm."),
        ([0, 1.5, 4], 1, "Failed: 1 clash among 3 parts, and 1 more pair closer than 1 mm."),
        ([0, [1.5, 1.75]], 0, "Failed: 1 clash among 2 parts over 2 poses."),
    ],
)
def test_the_first_line_is_the_verdict(row, places, clearance, verdict):
    scene = row({f"part {i}": x for i, x in enumerate(places)})
    assert str(oc.check(scene, clearance=clearance)).splitlines()[0] == verdict


def test_each_kind_is_counted_and_listed(every_kind):
    report = oc.check(every_kind, clearance=1)
    assert "1 duplicate, 1 contained, 2 overlapping, 1 touching and 1 near" in str(report)
    assert table(report)[2][2] == "seed inside case"
    assert [line[:-1] for line in table(report)[3:]] == [
        ["overlap", "crossing", "flat and upright"],
        ["overlap", "0.25 mm", "overlap 1 and overlap 2"],
        ["touch", "touch 1 and touch 2"],
        ["near", "0.5 mm", "near 1 and near 2"],
    ]
    assert "mere surfaces, with no inside: flat and upright." in prose(report)
    assert str(report).isascii()
    assert "touch 1" not in str(oc.check(every_kind))


def test_repeats_of_two_meshes_fold_into_the_line_of_their_worst(row):
    scene = row({"a": 0, "b": 1.75, "c": 3.25, "d": 5})
    scene.add("bar", oc.Mesh(*shapes.box([6.875, 0, 0], [9, 2, 2])))
    assert [line[1:4] for line in table(oc.check(scene))[1:]] == [
        ["0.5 mm", "3", "b and c"],
        ["0.125 mm", "1", "d and bar"],
    ]


def test_a_long_list_is_cut_but_shows_every_kind():
    scene = oc.Scene()
    for i in range(31):
        scene.add(f"box {i}", oc.Mesh(*shapes.box([i, 0, 0], [i + 1.25, 1, 1])))
    scene.add("last", oc.Mesh(*shapes.box([32, 0, 0], [33, 1, 1])))
    report = oc.check(scene, tolerance=0, clearance=0.751)
    assert [line[0] for line in table(report)[1:]] == ["overlap"] * 16 + ["near"] * 4
    assert "Not shown: 40 pairs." in prose(report)  # of 30 overlaps and 30 near


def test_a_motion_tells_when(row):
    report = oc.check(row({"wall": 0, "cart": [5, 2.5, 1.75, 1.5, 2, 1.75, 5, 1.75]}), clearance=1)
    assert "clash at 4 poses, starting at pose 2 with wall and cart." in prose(report)
    assert table(report)[1][:-1] == ["overlap", "0.5 mm", "wall and cart", "2-3, 5, +1 more", "3"]


def test_it_tells_what_auto_would_forgive_and_what_was_left_out(row):
    scene = row({"a": 50, "b": 51.75, "c": 60, "d": 60}, units=None)
    scene.add("bore", oc.Mesh(*shapes.tube(5, 8, 4, 24)))
    scene.add("shaft", oc.Mesh(*shapes.cylinder(5, 10, 17)))
    text = prose(oc.check(scene, ignore=[("c", "d")]))
    assert '"auto" would forgive 1 of the 2 overlaps' in text
    assert "Ignored as asked: 1 pair" in text
    assert "no unit" in text
    assert "no pair of parts to test" in prose(oc.check(scene["a"]))


def test_places_far_from_the_origin_keep_their_detail(row):
    assert "(5000002" in str(oc.check(row({"a": 5e6, "b": 5e6 + 2.25}), clearance=1))


def test_long_names_are_short_in_the_summary_and_whole_in_the_data(row):
    long = "Open CASCADE STEP translator 6.2 62.6.1.1#1:75:74:117"
    report = oc.check(row({long: 0, "lid\x1b[0m\n#1:5:2": 1.75}))
    assert table(report)[1][2] == r"Open CASCADE...6.2 62.6.1.1 and lid\x1b[0m\n"
    assert report[0].a == long


@pytest.mark.parametrize(
    "names",
    [
        ["pin", "pin#2", "pin#1:2", "pin #1"],
        ["pin#1:15:24:9", "pin#1:15:25:9", "pin#1:27:24:9", "pin#1:27:25:9"],
        ["pin#1:2", "pin#1:2:1", "pin#2:1"],
        [f"{'long ' * 8}{i}{' long' * 8}" for i in range(3)],
    ],
)
def test_short_names_tell_parts_apart(names):
    assert len(set(short_names(names).values())) == len(names)


def test_a_real_assembly_of_one_repeated_fault_takes_one_line(data):
    report = oc.check(oc.load_scene(data / "assemblies" / "pins.glb"))
    ((kind, _, pairs, parts, _),) = table(report)[1:]
    assert (kind, pairs) == ("overlap", "6")
    assert re.fullmatch(r"sides and dowel #\d+", parts)
    assert "would forgive all 6 overlaps" in prose(report)


def test_a_touch_across_a_gap_over_the_clearance_is_not_called_closer(row):
    report = oc.check(row({"a": 0, "b": 2.25}), tolerance=0.5, clearance=0.125)
    assert "but 1 pair touching or closer than 0.125 mm." in prose(report)


def test_a_short_name_never_fits_a_part_that_is_not_listed(row):
    left, right = (f"Bracket assembly {s} side mounting plate, issue 4" for s in ("left", "right"))
    assert table(oc.check(row({left: 0, right: 10, "pin": 1.5})))[1][2] == f"{left} and pin"


def test_the_spaces_of_other_scripts_stay_spaces(row):
    names = "歯車\N{IDEOGRAPHIC SPACE}A", "vis\N{NO-BREAK SPACE}M4"
    assert " and ".join(names) in str(oc.check(row({names[0]: 0, names[1]: 1.5})))
