"""Leaving pairs out by names, patterns and groups."""

import fnmatch
import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import octcollide as oc

# Each part's line of descent. All of them touch or overlap.
LINES = ["kit/bolt1", "plate", "kit/bag/nut1", "kit/bolt1/washer", "bolt2", "kit/bag/nut2"]
PATTERNS = st.sampled_from(["*", "kit", "bag", "b*", "bolt1", "bolt?", "*1", "plate", "nut2"])


@pytest.fixture(scope="module")
def heap(cube):
    scene = oc.Scene()
    for line in LINES:
        names = line.split("/")
        for parent, name in zip([None, *names], names, strict=False):
            if name not in scene:
                scene.add(name, cube if name == names[-1] else None, parent=parent)
    return scene


@given(st.lists(st.tuples(PATTERNS, PATTERNS), max_size=5))
def test_ignored_pairs_are_those_of_a_search_of_every_rule(heap, rules):
    expected = {
        (a[-1], b[-1])
        for a, b in itertools.combinations([line.split("/") for line in LINES], 2)
        if not any(
            fnmatch.filter(a, p) and fnmatch.filter(b, q)
            for rule in rules
            for p, q in (rule, rule[::-1])
        )
    }
    assert {(f.a, f.b) for f in oc.check(heap, ignore=rules)} == expected


def test_patterns_reach_into_both_sets_in_either_order(heap, row, cube):
    other = row({"wall": 1, "door": 1}, units=None)
    report = oc.check(heap["kit"], other, ignore=[("wall", heap["bag"]), ["*", "door"]])
    assert {(f.a, f.b) for f in report} == {("bolt1", "wall"), ("washer", "wall")}
    assert set(oc.check(other, cube, ignore=[("b", "door")]).a) == {"wall"}
    assert set(oc.check(cube, other, ignore=[("a", "door")]).b) == {"wall"}


def test_an_exact_name_wins_over_a_pattern(row):
    report = oc.check(row({"a*": 0, "ab": 0, "c": 0}), ignore=[("a*", "c")])
    assert {(f.a, f.b) for f in report} == {("a*", "ab"), ("ab", "c")}


def test_wide_patterns_and_many_rules_work_on_many_parts(cube):
    # Listed pair by pair, the first rule alone would be 50 million pairs.
    scene, count = oc.Scene(), 20_000
    places = oc.transform(np.arange(count)[:, None] * [1.75, 0, 0])
    for i, matrix in enumerate(places):
        scene.add(f"{'left' if i < count // 2 else 'right'} {i}", cube, matrix)
    rules = [("left *", "left *"), *((f"right {i}", "*") for i in range(count // 2 + 1, count))]
    assert [(f.a, f.b) for f in oc.check(scene, ignore=rules)] == [("left 9999", "right 10000")]


@pytest.mark.parametrize(
    ("ignore", "error", "message"),
    [
        ([("plate", "blot1")], ValueError, "'blot1' matches no object. Did you mean 'bolt1'"),
        ([("screw*", "plate")], ValueError, r"ignore pattern 'screw\*' matches no object"),
        (("plate", "bolt1"), TypeError, r"ignore\[0\] is 'plate'; it must be a pair"),
        ([("*", "*"), ("a", "b", "c")], TypeError, r"ignore\[1\]"),
        ([("plate", 3)], TypeError, r"ignore\[0\]"),
        ("plate", TypeError, "must be a list of pairs"),
    ],
)
def test_bad_rules_say_what_to_pass(heap, ignore, error, message):
    with pytest.raises(error, match=message):
        oc.check(heap, ignore=ignore)


def test_an_object_does_not_stand_for_its_namesake_in_the_other_set(row):
    ours, theirs = row({"x": 0, "y": 10}), row({"y": 1.5, "x": 11.5})
    report = oc.check(ours, theirs, ignore=[(ours["x"], theirs["y"])])
    assert [(f.a, f.b) for f in report] == [("y", "x")]


def test_an_object_stands_for_its_copy_in_a_snapshot_and_is_no_pattern(row):
    scene = row({"a*": 0, "ab": 0, "c": 0})
    rules = [(scene["a*"], "c")]
    assert oc.check(scene.select("a*", "c"), ignore=rules).ok
    with pytest.raises(ValueError, match=r"the object 'a\*', which is not among those checked"):
        oc.check(scene.select("ab", "c"), ignore=rules)


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("disc#1:5:2", "disc"),
        ("roller#1:101:7", "roller #101"),
        ("Open CASCADE STEP translator 6.2 62.6.1.1", "Open CASCADE...6.2 62.6.1.1"),
        ("pin#1:9", "pin#1:9"),  # Its short form is another part's name.
    ],
)
def test_a_part_can_be_named_as_the_summary_shows_it(row, name, label):
    rest = {"roller#1:102:7": 3.875, "pin #9": 20, "pin#1:8": 30}
    scene = row({name: 0, "hub": 1.75, **rest})
    assert f" {label} and hub " in str(oc.check(scene))
    report = oc.check(scene, clearance=1, ignore=[(label, "hub")])
    assert [(f.a, f.b) for f in report] == [("hub", "roller#1:102:7")]
