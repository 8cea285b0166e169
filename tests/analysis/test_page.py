"""What a report's page holds. tests/browser shows that it works."""

import json
import pickle
import sys

import numpy as np
import pytest
from lxml import html
from peers import require_module

import octcollide as oc
from octcollide import samples
from octcollide.cli import main
from octcollide.view.page import close_ups, listing, model

NAMES = ["<b>", '"><script>', "</script><!--", "$view ${script}", "&amp;", "é歯車", "\udcff", "a\n"]


@pytest.fixture
def page_of(tmp_path):
    def save(report):
        report.save(tmp_path / "report.html")
        return html.parse(tmp_path / "report.html").getroot()

    return save


def without_parts(report):
    return pickle.loads(pickle.dumps(report))


def data(page, name):
    return json.loads(page.get_element_by_id(name).text)


def header(page):
    return page.find(".//header").text_content()


def table(page):
    return [[cell.text_content() for cell in row] for row in page.xpath("//*[@id='findings']//tr")]


def test_names_stay_text_and_nothing_is_linked(row, page_of):
    require_module("k3d")
    page = page_of(oc.check(row({name: 1.75 * i for i, name in enumerate(NAMES)})))
    assert page.findtext(".//h1") == "Failed: 7 clashes among 8 parts."
    assert [script.get("id") for script in page.iter("script")] == [
        "table-data",
        "model",
        "arrays",
        "library",
        None,
    ]
    assert page.xpath("//b | //@src | //@href") == ["data:,"]
    spelled_out = {*NAMES[:-2], "\\udcff", "a\\n"}
    assert set(page.xpath("//td[@class='part']/text()")) == spelled_out
    assert set(page.xpath("//td[@class='part']/@title")) == spelled_out


def test_the_table_has_every_finding_with_the_inner_part_first(every_kind, page_of):
    rows = table(page_of(without_parts(oc.check(every_kind, clearance=1))))
    assert rows[0] == ["kind", "depth", "gap", "part", "other part", "where", "rule"]
    assert [row[0] for row in rows[1:3]] == ["duplicate", "contained"]
    assert rows[2][3:5] == ["seed", "case"]
    assert [row[:5] for row in rows[3:]] == [
        ["overlap", "crossing", "", "flat", "upright"],
        ["overlap", "0.25 mm", "", "overlap 1", "overlap 2"],
        ["touch", "", "", "touch 1", "touch 2"],
        ["near", "", "0.5 mm", "near 1", "near 2"],
    ]


def test_the_page_holds_every_sentence_of_the_summary(every_kind, page_of):
    report = without_parts(oc.check(every_kind, clearance=1))
    sentences = html.fromstring(report._repr_html_()).xpath("//p//text()")
    text = page_of(report).text_content()
    assert len(sentences) > 2
    assert all(sentence in text for sentence in sentences)


def test_without_the_extra_the_page_gives_the_command(row, page_of, monkeypatch):
    monkeypatch.setitem(sys.modules, "k3d", None)
    page = page_of(oc.check(row({"left": 0, "right": 1.5})))
    assert 'pip install "k3d>=3.2,<3.3" "matplotlib>=3.8"' in header(page)
    assert page.find(".//canvas") is None
    assert table(page)[1][:4] == ["overlap", "0.5 mm", "left", "right"]


def test_a_loaded_report_says_to_check_again(row, page_of, tmp_path):
    oc.check(row({"left": 0, "right": 1.5})).save(tmp_path / "report.json")
    page = page_of(oc.load_report(tmp_path / "report.json"))
    assert "run the check again" in header(page)
    assert page.find(".//canvas") is None
    assert len(table(page)) == 2


def test_too_many_parts_leave_those_of_the_findings_and_the_largest(row, page_of, monkeypatch):
    require_module("k3d")
    monkeypatch.setattr(model, "_MOST_PARTS", 3)
    scene = row({"a": 0, "b": 10, "large": 20, "left": 40, "right": 41.5})
    scene["large"].matrix = oc.transform([20, 0, 0], scale=2)
    page = page_of(oc.check(scene))
    assert "room for 3 of 5 parts" in header(page)
    assert set(data(page, "model")["parts"]) == {"2", "3", "4"}
    assert len(data(page, "model")["meshes"]) == 1


def test_room_goes_to_the_worst_findings(row, page_of, monkeypatch):
    require_module("manifold3d")
    monkeypatch.setattr(model, "_MOST_TRIANGLES", 4 * 12)
    monkeypatch.setattr(close_ups, "_MOST_FACES_READ", close_ups._LEAST_FACES_CHARGED)
    page = page_of(oc.check(row({"a": 0, "b": 1.75, "c": 9, "d": 10.5, "e": 20, "f": 21.25})))
    worst, second, third = data(page, "model")["findings"]
    assert "volume" in worst
    assert second["skipped"]
    assert "matrices" not in third


def test_a_slider_without_room_keeps_the_poses_of_findings(row, page_of, monkeypatch):
    require_module("k3d")
    monkeypatch.setattr(model, "_MOST_MATRICES", 10)
    path = np.where(np.arange(100) == 37, 1.5, 5).tolist()
    page = page_of(oc.check(row({"still": 0, "moving": path})))
    stops = data(page, "model")["stops"]
    assert len(stops) <= 10
    assert {0, 37, 99} <= set(stops)
    assert f"room for {len(stops)} of 100 positions" in header(page)


def test_a_long_path_hides_no_pair(row, page_of, monkeypatch):
    monkeypatch.setattr(listing, "_MOST_ROWS", 3)
    page = page_of(oc.check(row({"still": 0, "moving": [1.5] * 9, "a": 9, "b": 10.75})))
    assert [cells[3] for cells in table(page)[1:]] == ["still", "still", "a"]


def test_volumes_and_what_rules_forgave_are_shown(row, page_of):
    require_module("manifold3d")
    rule = oc.Rule("a", "b", tolerance=0.3, reason="<b>press fit")
    scene = row({"a": 0, "b": 1.75, "c": 9, "d": 10.5})
    report = oc.check(scene, rules=[rule], volumes=True)
    for page in page_of(report), page_of(report.compare(report)):
        assert dict(zip(*table(page)[:2], strict=True))["volume"] == "2 mm3"
        assert "forgave 1 pair, up to 0.25 mm deep<b>press fit" in page.text_content()


def test_a_finding_belongs_to_the_lowest_subassembly_of_several_pairs(page_of):
    scene, cube = oc.Scene(), oc.Mesh(*oc.shapes.box(0, 2))
    arm = scene.add("arm")
    servo = scene.add("servo", parent=arm)
    screw = scene.add("screw", parent=servo)
    places = [("head", screw, 0), ("shank", screw, 1.25), ("case", servo, 9), ("link", arm, 10.5)]
    for name, parent, x in [*places, ("table", None, 12.25)]:
        scene.add(name, cube, oc.transform([x, 0, 0]), parent=parent)
    assert data(page_of(oc.check(scene)), "table-data")["subassemblies"] == [
        "Within servo",
        "Within arm",
        "Between the top level and arm",
    ]


def test_a_robot_is_named_by_its_file(page_of, tmp_path):
    (tmp_path / "arm.urdf").write_text(samples.ROBOT_ARM_URDF)
    robot = pickle.loads(pickle.dumps(oc.load_robot(tmp_path / "arm.urdf")))
    assert page_of(robot.check([[0, 0, 0], [1, 0, 0]])).findtext(".//title").endswith("arm.urdf")


def test_resolved_findings_are_in_the_later_unit(row, page_of):
    scene = oc.Scene("m")
    scene.add("left", oc.Mesh(*oc.shapes.box(0, 0.002)))
    changes = oc.check(scene).compare(oc.check(row({"left": 0, "right": 1.5})))
    page = page_of(changes)
    assert table(page)[1][:5] == ["resolved", "overlap", "0.5 mm", "left", "right"]
    assert float(page.xpath("//td[@class='depth numeric']/@data-key")[0]) == pytest.approx(0.0005)
    assert page.findtext(".//h1").startswith("Passed against the earlier report")


def test_a_comparison_is_saved_only_as_a_page(row, tmp_path):
    report = oc.check(row({"left": 0, "right": 1.5}))
    with pytest.raises(ValueError, match=r"must end in \.html"):
        report.compare(report).save(tmp_path / "changes.json")
    assert not list(tmp_path.iterdir())


def test_with_a_baseline_the_command_saves_the_comparison_as_the_page(row, tmp_path):
    scene = row({"left": 0, "right": 1.5})
    scene.to_trimesh().export(tmp_path / "row.glb")
    old, new, page = (str(tmp_path / name) for name in ("old.json", "new.json", "page.html"))
    oc.check(scene).save(old)
    assert main(["check", str(tmp_path / "row.glb"), "--baseline", old, "-o", page, "-o", new]) == 0
    assert table(html.parse(page).getroot())[1][:2] == ["unchanged", "overlap"]
    assert len(oc.load_report(new)) == 1


def test_a_long_table_keeps_the_worst_and_says_so(row, page_of):
    report = oc.check(row({"still": 0, "moving": np.linspace(1.75, 1.5, 5001).tolist()}))
    page = page_of(without_parts(report))
    assert "5,000 of 5,001 findings" in header(page)
    assert [int(row[2]) for row in table(page)[1:]] == list(range(5000, 0, -1))


@pytest.mark.parametrize(("places", "views"), [({}, 0), ({"left": 0, "right": 5}, 1)])
def test_a_report_with_no_findings_has_no_table(row, page_of, places, views):
    require_module("k3d")
    page = page_of(oc.check(row(places)))
    assert page.findtext(".//h1").startswith("Passed")
    assert table(page) == []
    assert len(page.xpath("//*[@id='view']")) == views
