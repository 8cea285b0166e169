import copy
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from octcollide._base.names import NameList, match, unique

NAMES = ["bolt", "bolt*", "bolt 1", "Bolt 2", "nut[3]", "nut3", "a.b", "axb", "two\nlines"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("bolt", ["bolt"]),
        ("bolt*", ["bolt*"]),
        ("bol*", ["bolt", "bolt*", "bolt 1"]),
        ("?olt ?", ["bolt 1", "Bolt 2"]),
        ("nut[3]*", ["nut[3]"]),
        ("*]", ["nut[3]"]),
        ("?.b", ["a.b"]),
        ("two*s", ["two\nlines"]),
        ("*", NAMES),
    ],
)
def test_an_exact_name_wins_and_only_star_and_question_mark_are_special(pattern, expected):
    assert match(pattern, NAMES) == expected


def test_matching_nothing_is_an_error_that_offers_a_near_name():
    with pytest.raises(ValueError, match=r"ignore 'nutt3' matches no object.*mean 'nut3'"):
        match("nutt3", NAMES, "ignore")


def test_many_stars_do_not_make_matching_hang():
    with pytest.raises(ValueError, match="matches no object"):
        match("*a" * 30 + "b", ["a" * 200])


def test_repeats_are_numbered_in_order():
    assert unique(["a", "b", "a", "a", "b"]) == ["a", "b", "a#2", "a#3", "b#2"]


@given(st.lists(st.sampled_from(["a", "a#2", "a#3", "a#2#2", "b", ""])))
def test_numbering_makes_names_unique_and_keeps_each_first_one(names):
    result = unique(names)
    assert len(set(result)) == len(names)
    assert all(result[names.index(name)] == name for name in names)


def test_a_name_list_is_read_only_but_its_copies_are_plain_lists():
    names = NameList(["b", "a"])
    for change in (names.sort, names.clear, lambda: names.append("c"), lambda: names.__iadd__([])):
        with pytest.raises(TypeError, match="read-only"):
            change()
    for duplicate in (names[:], names.copy(), copy.copy(names), pickle.loads(pickle.dumps(names))):
        duplicate.sort()
        assert duplicate == ["a", "b"]
    assert names == ["b", "a"]
