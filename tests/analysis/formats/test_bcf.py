"""Reports as BCF 2.1, read back by bcf-client and held to buildingSMART's specification."""

import io
import re
import sys
import zipfile

import numpy as np
import pytest
from ifc_files import Building
from lxml import etree
from numpy.testing import assert_allclose
from peers import require_module

import octcollide as oc
from octcollide import cli, shapes

bcfxml = require_module("bcf.bcfxml")

CUBE = oc.Mesh(*shapes.box(0, 400))
WALL, DUCT, BEAM = ("0" * 20 + end for end in ("_w", "$d", "1b"))
UUID = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def site(names=("wall", "duct", "beam"), order=slice(None), depth=50):
    scene = oc.Scene("mm")
    places = [1000, 0, 0], [1400 - depth, 100, 100], [1000, 410, -200]
    for name, id, place in list(zip(names, (WALL, DUCT, BEAM), places, strict=True))[order]:
        scene.add(name, CUBE, oc.transform(place), id=id, tags={"file": f"{id[-1]}.ifc"})
    return scene


def topics_of(report, folder):
    report.save(folder / "report.bcf")
    with bcfxml.load(folder / "report.bcf") as archive:
        found = [
            (each.markup, each.viewpoints["viewpoint.bcfv"]) for each in archive.topics.values()
        ]
    return sorted(found, key=lambda topic: topic[0].topic.index)


def vector(point):
    return np.array([point.x, point.y, point.z])


def test_a_clash_is_a_topic_with_both_ids_and_a_camera_on_it_in_metres(tmp_path):
    report = oc.check(site(), ignore=[("beam", "*")])
    ((markup, view),) = topics_of(report, tmp_path)
    assert (markup.topic.title, markup.topic.topic_type) == ("wall and duct", "Clash")
    assert "depth: 50 mm" in markup.topic.description
    assert [file.filename for file in markup.header.file] == ["w.ifc", "d.ifc"]
    assert sorted(view.get_selected_guids()) == sorted([WALL, DUCT])
    camera = view.visualization_info.perspective_camera
    to_clash = report[0].point / 1000 - vector(camera.camera_view_point)
    direction, up = vector(camera.camera_direction), vector(camera.camera_up_vector)
    assert_allclose(direction, to_clash / np.linalg.norm(to_clash))
    assert 0.3 < np.linalg.norm(to_clash) < 3
    assert (direction @ up, up[2] > 0) == (pytest.approx(0), True)
    assert 45 <= camera.field_of_view <= 60


def test_a_pair_has_one_topic_over_all_poses_and_only_if_it_fails(tmp_path):
    path = CUBE.at(oc.transform([[x, 0, 0] for x in (400, 390, 300)]))
    ((markup, view),) = topics_of(oc.check(path, CUBE), tmp_path)
    assert "pose: 2" in markup.topic.description
    assert view.get_elements_visibility() == (True, [])  # No viewer could find these parts.
    assert topics_of(oc.check(CUBE.at(path.matrix[0]), CUBE), tmp_path) == []
    topics = topics_of(oc.check(site(), clearance=20, ignore=[("beam", "duct")]), tmp_path)
    assert [markup.topic.topic_type for markup, _ in topics] == ["Clash", "Clearance"]


def test_ids_outlive_renaming_reordering_moving_and_storing(tmp_path):
    def ids(report):
        return {markup.topic.guid for markup, _ in topics_of(report, tmp_path)}

    (first := oc.check(site())).save(tmp_path / "first.json")
    later = site(("x", "y", "z"), slice(None, None, -1), depth=60)
    assert len(ids(first)) == 2
    assert ids(first) == ids(oc.check(later)) == ids(oc.load_report(tmp_path / "first.json"))
    assert ids(first) == ids(oc.check(later.select("y"), later.select("x", "z")))


def test_namesakes_in_two_sets_get_topics_of_their_own(tmp_path):
    scenes = oc.Scene(), oc.Scene()
    for scene in scenes:
        scene.add("x", CUBE)
        scene.add("y", CUBE, oc.transform([300, 0, 0]))
    assert len(topics_of(oc.check(*scenes), tmp_path)) == 4


def test_an_id_of_22_letters_is_no_global_id(tmp_path):
    scene = oc.Scene()
    for side in "left_front", "left_right":
        scene.add(side, CUBE, id=f"motor_mount_{side}")
    ((_, view),) = topics_of(oc.check(scene), tmp_path)
    assert (view.get_selected_guids(), view.get_elements_visibility()) == ([], (True, []))


def test_names_stay_text(tmp_path):
    names = "<b>&amp;]]>", 'ü"\0\x1b\udc80', "beam"
    markup, _ = topics_of(oc.check(site(names), ignore=[("beam", "*")]), tmp_path)[0]
    assert markup.topic.title == r'<b>&amp;]]> and ü"\x00\x1b\udc80'


def test_the_archive_is_laid_out_as_the_specification_says(tmp_path):
    require_module("matplotlib")
    oc.check(site(), ignore=[("beam", "*")]).save(tmp_path / "report.bcf")
    with zipfile.ZipFile(tmp_path / "report.bcf") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert etree.fromstring(files.pop("bcf.version")).get("VersionId") == "2.1"
    (guid,) = {name.partition("/")[0] for name in files}
    assert re.fullmatch(UUID, guid)
    assert sorted(files) == [
        f"{guid}/{n}" for n in ("", "markup.bcf", "snapshot.png", "viewpoint.bcfv")
    ]

    def children(element):
        return " ".join(child.tag for child in element)

    markup, view = (
        etree.fromstring(files[f"{guid}/{n}"]) for n in ("markup.bcf", "viewpoint.bcfv")
    )
    assert children(markup) == "Header Topic Viewpoints"
    assert children(markup[1]) == "Title Index CreationDate CreationAuthor Description"
    assert (markup[1].get("Guid"), markup[2].get("Guid")) == (guid, view.get("Guid"))
    assert children(view) == "Components PerspectiveCamera"
    assert children(view[0]) == "Selection Visibility Coloring"


@pytest.mark.parametrize("other", [CUBE, oc.Mesh([[-9e3, 0, 200], [9e3, 0, 200], [0, 9e3, 200]])])
def test_the_snapshot_shows_what_is_shared_or_where_surfaces_cross(tmp_path, other):
    images = require_module("matplotlib.image")
    ((_, view),) = topics_of(oc.check(CUBE.at(oc.transform([380, 50, 50])), other), tmp_path)
    red, green, blue = np.moveaxis(images.imread(io.BytesIO(view.snapshot))[..., :3], 2, 0)
    assert 0.002 < ((red > green + 0.1) & (blue > green + 0.1)).mean() < 0.6


def test_without_matplotlib_there_is_no_snapshot(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.image", None)
    markup, view = topics_of(oc.check(site()), tmp_path)[0]
    assert (markup.viewpoints[0].snapshot, view.snapshot) == (None, None)


@pytest.mark.parametrize("options", [[], ["--split-bodies"]])
def test_the_command_takes_a_building_to_topics(tmp_path, options):
    building = Building()
    building.element("wall", [building.box((5, 0.2, 3)), building.box(at=(9, 0, 0))])
    building.element("duct", [building.box((0.3, 5, 0.3))], at=(1, -1, 2), kind="DuctSegment")
    building.save(path := tmp_path / "house.ifc")
    assert cli.main(["check", str(path), "-o", str(tmp_path / "house.bcf"), *options]) == 1
    scene = oc.load_scene(path)
    with bcfxml.load(tmp_path / "house.bcf") as archive:
        (topic,) = archive.topics.values()
        selected = topic.viewpoints["viewpoint.bcfv"].get_selected_guids()
    assert selected == [scene["duct"].id, scene["wall"].id]
