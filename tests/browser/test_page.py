"""A report's page in a browser."""

import numpy as np
import pytest
from peers import require_module

import octcollide as oc

MARKUP = "<img src=x onerror=console.error(1)>"


@pytest.fixture(scope="module")
def report():
    """Two pairs that overlap and one that is near, far from the origin. The peg moves."""
    far = np.array([5e6, 0, 0])
    scene = oc.Scene("mm")
    cube = oc.Mesh(*oc.shapes.box(-1, 1))
    for name, position, scale in [
        ("block", [0, 0, 0], 20),
        ("peg", [[0, 0, 90], [0, 0, 18], [0, 0, 90]], 10),  # 12 deep at pose 1
        ("part 10", [100, 0, 0], 20),
        (MARKUP, [100, 0, 28], 10),  # 2 deep
        ("part 9", [200, 0, 0], 20),
        ("lid", [200, 0, 30.5], 10),
    ]:
        scene.add(name, cube, oc.transform(far + position, scale=scale))
    return oc.check(scene, clearance=1)


@pytest.fixture
def table_page(report, tab, tmp_path):
    """The page of a loaded report, which is quick to open since it has no view."""
    report.save(tmp_path / "report.json")
    oc.load_report(tmp_path / "report.json").save(tmp_path / "report.html")
    yield tab.open((tmp_path / "report.html").as_uri())
    assert tab.errors == tab.refused == []


def first_parts(page):
    return page.locator("#findings tbody tr:visible td:nth-child(5)").all_inner_texts()


def test_headings_sort_by_value_with_blanks_last(table_page):
    assert first_parts(table_page) == ["block", "part 10", "part 9"]
    for heading, expected in [
        ("depth", ["block", "part 10", "part 9"]),
        ("depth", ["part 10", "block", "part 9"]),
        ("gap", ["part 9", "block", "part 10"]),
        ("part", ["block", "part 9", "part 10"]),
        ("part", ["part 10", "part 9", "block"]),
    ]:
        table_page.locator(f"th button:text-is('{heading}')").click()
        assert first_parts(table_page) == expected, heading


def test_rows_are_filtered_by_name_and_kind(table_page):
    table_page.get_by_label("Filter by part name").fill("PART")
    assert first_parts(table_page) == ["part 10", "part 9"]
    table_page.get_by_label("Filter by kind").select_option("overlap")
    assert first_parts(table_page) == ["part 10"]
    assert table_page.locator("#count").inner_text() == "1 of 3"
    table_page.get_by_label("Filter by part name").fill("peg block")
    assert first_parts(table_page) == ["block"]


def test_without_webgl_the_table_works_and_the_page_says_why(report, tab, tmp_path):
    require_module("k3d")
    report.save(tmp_path / "report.html")
    tab.page.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")
    page = tab.open((tmp_path / "report.html").as_uri())
    assert page.get_by_text("needs a browser with WebGL 2").is_visible()
    page.get_by_label("Filter by kind").select_option("near")
    assert first_parts(page) == ["part 9"]
    assert tab.errors == []


def warm(pixels):
    return pixels[..., 0] - pixels[..., 2] > 50


def cool(pixels):
    return pixels[..., 2] - pixels[..., 0] > 15


def has_dot_in_the_middle(pixels):
    y, x = np.array(pixels.shape[:2]) // 2
    return np.median(pixels[y - 3 : y + 4, x - 3 : x + 4]) < 90


# This is one test since a view takes seconds to start when it is drawn in software.
def test_the_view_draws_and_follows_the_table(report, tab, tmp_path):
    require_module("k3d")
    report.save(tmp_path / "report.html")
    page = tab.open((tmp_path / "report.html").as_uri())
    frame = page.locator("#view iframe")

    def picture():
        page.locator("#view[aria-busy=false]").wait_for()
        return tab.pixels(frame)

    def state():
        """Give the world positions of the parts on show, and of what the camera looks at."""
        places, target = page.frames[1].evaluate(
            """async () => {
                const { ObjectsListJson, ObjectsById, controls } = (await K3DInstance).getWorld();
                const places = Object.values(ObjectsListJson)
                    .filter(({ id, type }) => type === "Mesh" && ObjectsById[id].visible)
                    .map(({ id }) => ObjectsById[id].matrixWorld.elements.slice(12, 15));
                return [places, controls.target.toArray()];
            }"""
        )
        return np.array(places), np.array(target)

    whole = picture()
    assert warm(whole).mean() > 0.002
    assert cool(whole).mean() > 0.01
    all_places, home = state()
    assert len(all_places) == 6
    to_world = [5e6, 0, 0] - all_places[0]  # The first part is the block.

    # The peg is drawn at the finding's pose, wherever the slider is and however rows are sorted.
    assert page.locator("#pose-number").inner_text() == "1"
    page.get_by_label("Pose").fill("2")
    away = picture()
    assert warm(away).sum() < warm(whole).sum()
    page.locator("th button:text-is('gap')").click()
    page.locator("#findings tr", has_text="peg").click()
    close_up = picture()
    places, target = state()
    assert places + to_world == pytest.approx(np.array([[5e6, 0, 0], [5e6, 0, 18]]), abs=0.01)
    assert target + to_world == pytest.approx(report[0].point, abs=0.01)
    assert warm(close_up).sum() > 5 * warm(whole).sum()
    assert has_dot_in_the_middle(close_up)

    page.keyboard.press("ArrowDown")
    assert has_dot_in_the_middle(picture())
    places, target = state()
    assert len(places) == 2
    assert target + to_world == pytest.approx(report[1].point, abs=0.01)
    assert page.locator("#second").inner_text() == MARKUP

    page.get_by_role("button", name="Show all parts").click()
    assert (np.abs(picture() - away).max(axis=2) > 30).mean() < 0.002
    places, target = state()
    assert len(places) == 6
    assert target == pytest.approx(home)
    assert tab.errors == tab.refused == []


def test_a_finding_between_poses_is_drawn_at_its_time(tab, tmp_path):
    require_module("k3d")
    cube = oc.Mesh(*oc.shapes.box(-1, 1))
    passing = cube.at(oc.transform([[x, 0, 0] for x in (-12, -10, 10)]))
    oc.check(passing, cube, continuous=True).save(tmp_path / "report.html")
    page = tab.open((tmp_path / "report.html").as_uri())

    def places():
        page.locator("#view[aria-busy=false]").wait_for()
        return page.frames[1].evaluate(
            """async () => {
                const { ObjectsListJson, ObjectsById } = (await K3DInstance).getWorld();
                return Object.values(ObjectsListJson)
                    .filter(({ id, type }) => type === "Mesh" && ObjectsById[id].visible)
                    .map(({ id }) => ObjectsById[id].matrixWorld.elements[12]);
            }"""
        )

    assert places() == pytest.approx([-2, 0], abs=0.01)
    assert float(page.locator("#pose-number").inner_text()) == pytest.approx(1.4, abs=0.002)
    page.get_by_label("Pose").fill("30")
    assert places() == pytest.approx([-11, 0], abs=0.01)
    assert page.locator("#pose-number").inner_text() == "0.500"
    page.locator("#findings tbody tr").click()
    assert places() == pytest.approx([-2, 0], abs=0.01)
    assert tab.errors == tab.refused == []
