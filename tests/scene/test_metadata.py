"""Ids, tags, and what loading lost: through selections, pickles, patterns and reports."""

import csv
import pickle

import pytest

import octcollide as oc
from octcollide import shapes
from octcollide.matrices import IDENTITY
from octcollide.scene.graph import Row
from octcollide.scene.metadata import Metadata, Provenance

CUBE = oc.Mesh(*shapes.box(0, 1))


def clashing(*parts):
    """A scene of (name, id) in a row, each overlapping the next."""
    scene = oc.Scene()
    for place, (name, id) in enumerate(parts):
        scene.add(name, CUBE, oc.transform([0.75 * place, 0, 0]), id=id)
    return scene


@pytest.fixture
def building():
    scene = oc.Scene()
    scene.add("wall", CUBE, id="=W", tags={"class": ["Wall", "Element"], "storey": "Level 1"})
    scene.add("pipe", CUBE, oc.transform([0.5, 0, 0]), id="P", tags={"class": ("Pipe", "Element")})
    scene.add("class=Pipe", CUBE, oc.transform([9, 0, 0]))
    return scene


def test_they_survive_copies(building):
    for copy in (
        building,
        building.select("wall"),
        building.at_pose(0),
        pickle.loads(pickle.dumps(building)),
    ):
        assert (copy["wall"].id, copy["wall"].tags) == (
            "=W",
            {"class": ("Wall", "Element"), "storey": "Level 1"},
        )
    assert (building["class=Pipe"].id, building["class=Pipe"].tags) == (None, {})
    with pytest.raises(TypeError):
        building["wall"].tags["storey"] = "Roof"


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("class=Element", ["wall", "pipe"]),
        ("storey=Level ?", ["wall"]),
        ("class=W*", ["wall"]),
        ("class=P*", ["class=Pipe"]),
    ],
)
def test_a_pattern_matches_tags_unless_it_matches_a_name(building, pattern, names):
    assert building.select(pattern).names == names
    assert oc.check(building, ignore=[(pattern, "pipe")]).ok == ("wall" in names)


def test_a_tag_that_matches_nothing_is_an_error_with_advice(building):
    with pytest.raises(ValueError, match="Did you mean 'Wall'"):
        building.select("class=Wal")
    with pytest.raises(ValueError, match="'colour=red' matches no object"):
        oc.collides(building, ignore=[("colour=red", "*")])
    building.add("roof", CUBE, tags={"colour": "red"})
    assert building.select("colour=red").names == ["roof"]


@pytest.mark.parametrize(
    "options", [{"id": 7}, {"tags": "wall"}, {"tags": {"storey": 1}}, {"tags": {1: "a"}}]
)
def test_ids_and_tags_are_text(options):
    scene = oc.Scene()
    with pytest.raises(TypeError, match="must"):
        scene.add("wall", CUBE, **options)
    assert len(scene) == 0


def test_reports_keep_them(building, tmp_path):
    report = oc.check(building)
    report.save(tmp_path / "report.json")
    for copy in oc.load_report(tmp_path / "report.json"), pickle.loads(pickle.dumps(report)):
        assert copy == report
        assert (copy[0].id_a, copy.id_b.tolist()) == ("=W", ["P"])
    report.save(tmp_path / "report.csv")
    (row,) = csv.DictReader((tmp_path / "report.csv").read_text().splitlines())
    assert (row["id_a"], row["id_b"]) == ("'=W", "P")


@pytest.mark.parametrize(
    ("later", "is_same"),
    [
        ([("renamed", "1"), ("b", "2")], True),
        ([("a", "2"), ("b", "1")], True),
        ([("a", None), ("b", None)], True),
        ([("a", None), ("renamed", "2")], True),
        ([("a", "9"), ("b", "9")], True),  # An id that is shared tells nothing.
        ([("a", "3"), ("b", "2")], False),
        ([("renamed", None), ("b", "2")], False),
    ],
)
def test_baselines_match_by_id_where_both_have_one_and_otherwise_by_name(later, is_same):
    reports = [
        oc.check(clashing(*parts), strict=True) for parts in ([("a", "1"), ("b", "2")], later)
    ]
    for now, then in reports, reports[::-1]:
        changes = now.compare(then)
        assert (changes.ok, len(changes.new), len(changes.resolved)) == (
            is_same,
            1 - is_same,
            1 - is_same,
        )


def test_a_former_name_is_still_found():
    rows = [
        Row(name, None, CUBE, IDENTITY, Metadata(former_name=old))
        for name, old in (("frame", "NAUO1"), ("foot", "NAUO2"))
    ]
    scene = pickle.loads(pickle.dumps(oc.Scene._from_rows(rows)))
    assert (scene["NAUO2"].name, "NAUO1" in scene, scene.select("NAUO*").names) == (
        "foot",
        True,
        scene.names,
    )
    assert oc.check(scene, ignore=[("NAUO1", "NAUO2")]).ok


def test_what_loading_lost_is_a_warning_of_each_report_that_it_bears_on():
    rows = [
        Row("bracket", None, CUBE, IDENTITY, Metadata(losses=("Faces were lost",))),
        Row("lid", None, None, IDENTITY, Metadata(losses=("Saved empty",))),
        *(Row(name, None, CUBE, IDENTITY) for name in "ab"),
    ]
    scene = pickle.loads(
        pickle.dumps(oc.Scene._from_rows(rows, "m", Provenance(("The maps differ.",))))
    )
    assert oc.check(scene).warnings == (
        "The maps differ.",
        "Faces were lost: bracket.",
        "Saved empty: lid.",
    )
    assert oc.check(scene["a"], scene.select("b")).warnings == ("The maps differ.",)
