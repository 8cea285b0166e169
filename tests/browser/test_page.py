"""The view on a report's page, judged by its pixels. Tests share pages, which are slow to start."""

import sys

import numpy as np
import pytest
from peers import require_module

import octcollide as oc

MARKUP = "<img src=x onerror=console.error(1)>"
OUTLINES = 2  # pixels that the parts' outlines take from the overlap in a section
LONG_NAMES = ["housing of the " + "planetary_" * 9 + "gear", "retaining_" * 8 + "ring"]


def box(low, high):
    return oc.Mesh(*oc.shapes.box(low, high))


def assembly():
    """Pairs along x, far from the origin. The peg moves, and clashes at poses 20 and 70."""
    scene = oc.Scene("mm")
    plate, block = box([-50, -50, -20], [50, 50, 0]), box([-10, -10, 0], [10, 10, 20])
    sheet = oc.Mesh([[-20, 0, -9], [20, 0, -9], [0, 0, 30]])
    heights = np.full(100, 60.0)
    heights[[20, 70]] = -8, -4
    pairs = [
        ("bed", "peg", block, np.outer(heights, [0, 0, 1])),
        (*LONG_NAMES, block, [0, 0, -0.3]),
        ("table", MARKUP, sheet, [0, 0, 0]),
        ("shelf", "book", block, [0, 0, 0]),
        ("floor", "lid", block, [0, 0, 0.5]),
    ]
    for i, (below, above, mesh, offset) in enumerate(pairs):
        place = np.array([5e6 + 120 * i, 0, 0])
        scene.add(below, plate, oc.transform(place))
        scene.add(above, mesh, oc.transform(place + offset))
    return scene


class Viewer:
    """A saved page that has a view."""

    def __init__(self, tab, subject, path):
        require_module("k3d")
        subject.save(path)
        self.tab, self.page = tab, tab.open(path.as_uri())
        self.wait()

    def wait(self):
        self.page.locator("#view[aria-busy=false]").wait_for()

    def choose(self, text):
        self.page.locator("#findings tbody tr", has_text=text).first.locator(".kind").click()

    def pixels(self, canvas="#stage"):
        self.wait()
        return self.tab.pixels(self.page.locator(canvas))

    def text(self, name):
        return self.page.locator(f"#{name}").inner_text()

    def pixels_per_mm(self):
        length, unit = self.text("scale-bar").split()
        assert unit == "mm"
        return self.page.locator("#scale-bar").bounding_box()["width"] / float(length)

    def drag(self, canvas="#stage"):
        self.page.locator(canvas).drag_to(
            self.page.locator(canvas), target_position={"x": 20, "y": 150}
        )


@pytest.fixture(scope="module")
def shared_viewer(shared_tab, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "report.html"
    return Viewer(shared_tab, oc.check(assembly(), clearance=1), path)


@pytest.fixture
def viewer(shared_viewer):
    shared_viewer.page.keyboard.press("Escape")
    yield shared_viewer
    assert shared_viewer.tab.errors == shared_viewer.tab.refused == []


def channels(pixels):
    return np.moveaxis(pixels, -1, 0)


def magenta(pixels):
    red, green, blue = channels(pixels)
    return (green < 30) & (red > 90) & (blue > 60)


def vermilion(pixels):
    red, green, blue = channels(pixels)
    return (red - green > 55) & (green - blue > 30) & (green < 0.6 * red)


def amber(pixels):
    red, green, blue = channels(pixels)
    return (red - blue > 90) & (green > 0.65 * red) & (blue < 30)


def green(pixels):
    red, green, blue = channels(pixels)
    return (green - red > 70) & (green > blue + 10)


def extents(mask):
    """Give the height and the width of what a mask holds, in pixels."""
    return np.ptp(np.argwhere(mask), axis=0) + 1


def test_a_shallow_clash_is_drawn_to_scale_and_no_marker_covers_it(viewer):
    viewer.choose("0.3 mm")
    assert magenta(viewer.pixels()).mean() > 0.03
    band = magenta(viewer.pixels("#section"))
    rows, columns = np.nonzero(band)
    height = extents(band)[0] + OUTLINES
    assert height >= 15
    assert height / viewer.pixels_per_mm() == pytest.approx(0.3, rel=0.12)
    assert band[rows.min() + 1 : rows.max(), columns.min() + 1 : columns.max()].all()
    assert "what both parts occupy" in viewer.text("pair")


def test_the_section_plane_turns_shifts_and_cuts_away(viewer):
    viewer.choose("4 mm")
    whole = magenta(viewer.pixels()).sum()
    scale = viewer.pixels_per_mm()
    height = extents(magenta(viewer.pixels("#section")))[0] + OUTLINES
    assert height / scale == pytest.approx(4, rel=0.1)
    viewer.page.locator("#plane").select_option("z")
    assert extents(magenta(viewer.pixels("#section"))).min() / scale > 9
    viewer.page.get_by_label("Shift").fill("1")
    assert not magenta(viewer.pixels("#section")).any()
    viewer.page.get_by_label("Shift").fill("-1")
    assert magenta(viewer.pixels()).sum() > whole / 2
    viewer.page.get_by_label("Cut away").check()
    assert not magenta(viewer.pixels()).any()
    viewer.page.get_by_label("Cut away").uncheck()


def test_an_open_part_shows_its_crossing_curves_and_its_name_stays_text(viewer):
    viewer.choose("table")
    curves = magenta(viewer.pixels())
    assert 0 < curves.mean() < 0.02
    assert extents(curves).max() > min(curves.shape) / 4
    assert magenta(viewer.pixels("#section")).any()
    assert "where the surfaces cross" in viewer.text("pair")
    assert viewer.text("second") == MARKUP


@pytest.mark.parametrize(
    ("kind", "own", "other"), [("touch", green, amber), ("near", amber, green)]
)
def test_touch_and_near_have_their_own_colours(viewer, kind, own, other):
    assert all(colour(viewer.pixels()).any() for colour in (vermilion, green, amber))
    viewer.choose(kind)
    section = viewer.pixels("#section")
    assert own(section).any()
    assert not (other(section) | vermilion(section) | magenta(section)).any()
    assert not magenta(viewer.pixels()).any()


@pytest.mark.parametrize("canvas", ["#stage", "#section"])
def test_keys_work_after_the_view_is_dragged(viewer, canvas):
    viewer.choose("4 mm")
    before = viewer.pixels(canvas)
    viewer.drag(canvas)
    assert (viewer.pixels(canvas) != before).any()
    viewer.page.keyboard.press("ArrowDown")
    assert viewer.text("second") == LONG_NAMES[1]
    viewer.drag(canvas)
    viewer.page.keyboard.press("Escape")
    assert viewer.page.locator("#whole").is_visible()
    assert not viewer.page.locator("#section").is_visible()


def test_showing_all_parts_keeps_the_pose_of_the_finding(viewer):
    viewer.page.get_by_label("Pose").fill("70")
    at_70 = viewer.pixels()
    viewer.page.get_by_label("Pose").fill("5")
    assert vermilion(viewer.pixels()).sum() < vermilion(at_70).sum()
    viewer.choose("4 mm")
    viewer.page.get_by_role("button", name="Show all parts").click()
    assert viewer.text("pose-number") == viewer.page.get_by_label("Pose").input_value() == "70"
    assert (viewer.pixels() == at_70).all()


def test_the_view_follows_the_filter(viewer):
    viewer.choose("0.3 mm")
    viewer.page.get_by_label("Filter by part name").fill("ring")
    assert viewer.page.locator("#pair").is_visible()
    viewer.page.get_by_label("Filter by part name").fill("lid")
    pixels = viewer.pixels()
    assert not viewer.page.locator("#pair").is_visible()
    assert amber(pixels).any()
    assert not (vermilion(pixels) | magenta(pixels) | green(pixels)).any()
    viewer.page.get_by_label("Filter by part name").fill("")


def test_a_phone_shows_both_names_and_the_depth(viewer):
    page, size = viewer.page, viewer.page.viewport_size
    page.set_viewport_size({"width": 390, "height": 800})
    viewer.choose("0.3 mm")
    assert [viewer.text("first"), viewer.text("second")] == LONG_NAMES
    assert "depth 0.3 mm" in viewer.text("measures")
    caption = page.locator("#caption").bounding_box()
    assert 0 <= caption["y"] < caption["y"] + caption["height"] <= 800
    for cut in "html", "#caption", "#pair", "#findings .scrolling":
        assert page.locator(cut).evaluate("each => each.scrollWidth <= each.clientWidth"), cut
    assert page.locator("#caption").evaluate("each => each.scrollHeight <= each.clientHeight")
    row = page.locator("tr[aria-current]")
    assert row.locator(".part:visible").count() == 2
    assert not row.locator(".gap").is_visible()
    assert extents(magenta(viewer.pixels("#section")))[0] >= 13
    page.set_viewport_size(size)


def test_a_building_past_the_limit_lies_as_its_file_says_until_told_otherwise(tab, tmp_path):
    """A row of tiles along y, which is up for glTF, with one clash at its end."""
    cube = box(0, 1)
    scene = oc.Scene()
    for i in range(5010):
        scene.add(f"tile {i}", cube, oc.transform([2 * (i % 10), 2 * (i // 10), 0]))
    scene.add("stud", box(0.25, 0.75), oc.transform([18.5, 1000, 0]))
    scene._provenance = scene._provenance._replace(sources=(("tower.glb", "y"),))
    viewer = Viewer(tab, oc.check(scene), tmp_path / "report.html")
    assert "room for 5,000 of 5,011 parts" in viewer.page.locator("header").inner_text()
    assert viewer.page.locator("#up").input_value() == "y"
    height, width = extents((viewer.pixels() < 250).any(axis=2))
    assert height > 10 * width
    viewer.page.locator("#up").select_option("z")
    height, width = extents((viewer.pixels() < 250).any(axis=2))
    assert width > height / 2
    viewer.choose("stud")
    assert magenta(viewer.pixels()).any()
    assert tab.errors == tab.refused == []


def test_a_comparison_draws_contacts_between_poses_and_resolved_findings(tab, tmp_path):
    def report(height, names):
        scene, cube = oc.Scene("mm"), box(-1, 1)
        scene.add("post", cube)
        scene.add("passing", cube, oc.transform([[x, 0, 0] for x in (-12, -10, 10)]))
        scene.add("base", cube, oc.transform([0, 9, 0]))
        for name, z in zip(names, [height, -1.5], strict=False):
            scene.add(name, cube, oc.transform([0, 9, z]))
        return oc.check(scene, continuous=True)

    changes = report(2.5, ["cap"]).compare(report(1.5, ["cap", "foot"]))
    viewer = Viewer(tab, changes, tmp_path / "changes.html")
    assert float(viewer.text("pose-number")) == pytest.approx(1.4, abs=0.002)
    viewer.page.get_by_label("Pose").fill("30")
    assert viewer.text("pose-number") == "0.500"
    assert not vermilion(viewer.pixels()).any()

    # The cubes meet face to face, and at no pose are they within 8 mm.
    viewer.choose("passing")
    section = viewer.pixels("#section")
    red, _, blue = channels(section[len(section) // 2 - 40 : len(section) // 2 + 40])
    warm, cool = (np.flatnonzero(each.any(axis=0)) for each in (red > blue + 30, blue > red + 30))
    assert np.abs(warm[:, None] - cool).min() <= 4

    viewer.choose("cap")
    assert viewer.text("measures").startswith("resolved: it was overlap, depth 0.5 mm")
    assert not magenta(viewer.pixels("#section")).any()
    viewer.choose("foot")
    assert "is gone" in viewer.text("pair-note")
    assert tab.errors == tab.refused == []


def test_without_manifold_the_section_still_shows_the_overlap(tab, tmp_path, monkeypatch):
    """One part's faces are wound at random, too."""
    monkeypatch.setitem(sys.modules, "manifold3d", None)
    vertices, faces = oc.shapes.box(0, 10)
    faces = np.where(np.arange(12)[:, None] % 3 == 0, faces[:, ::-1], faces)
    scene = oc.Scene("mm")
    scene.add("block", oc.Mesh(vertices, faces))
    scene.add("pin", box([3, 3, 9], [7, 7, 15]))
    viewer = Viewer(tab, oc.check(scene), tmp_path / "report.html")
    viewer.choose("pin")
    size = extents(magenta(viewer.pixels("#section"))) + OUTLINES
    assert np.sort(size) / viewer.pixels_per_mm() == pytest.approx([1, 4], rel=0.12)
    assert magenta(viewer.pixels()).any()


def test_without_webgl_a_page_and_a_saved_view_say_why(tab, tmp_path):
    require_module("k3d")
    report = oc.check(assembly(), clearance=1)
    report.save(tmp_path / "report.html")
    report.show().save(tmp_path / "view.html")
    tab.page.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")
    page = tab.open((tmp_path / "report.html").as_uri())
    assert page.get_by_text("needs a browser with WebGL 2").is_visible()
    page.get_by_label("Filter by kind").select_option("near")
    assert page.locator("#count").inner_text() == "1 of 6"
    tab.open((tmp_path / "view.html").as_uri())
    assert page.get_by_text("needs a browser with JavaScript and WebGL 2").is_visible()
    assert page.title().startswith("Failed: 3 clashes")
    assert tab.errors == []


def test_with_webgl_a_saved_view_draws_and_has_no_message(tab, tmp_path):
    require_module("k3d")
    box(0, 1).show().save(tmp_path / "view.html")
    page = tab.open((tmp_path / "view.html").as_uri())
    page.locator("#canvasTarget canvas").first.wait_for()
    assert page.locator("#no-view").count() == 0
    assert tab.errors == tab.refused == []


def test_a_cloud_is_drawn_as_dots_in_every_view(tab, tmp_path):
    scene = oc.Scene("mm")
    scene.add("plate", box([-50, -50, -20], [50, 50, 0]))
    scene.add("scan", oc.Mesh.from_points(np.random.default_rng(0).uniform(-2, 30, (2000, 3))))
    viewer = Viewer(tab, oc.check(scene), tmp_path / "report.html")
    assert vermilion(viewer.pixels()).sum() > 2000
    viewer.choose("scan")
    assert vermilion(viewer.pixels()).sum() > 100
    assert vermilion(viewer.pixels("#section")).sum() > 100
    assert tab.errors == []
