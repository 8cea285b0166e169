"""Robots and continuous reports in views, charts and pages."""

import json
import pickle

import numpy as np
import pytest
from lxml import html
from numpy.testing import assert_allclose

import octcollide as oc
from octcollide import samples
from octcollide.view import palette

PATH = np.array([[-2, 1.5, 0], [-1, 1.5, 0], [1, 1.5, 0]])


@pytest.fixture(scope="module")
def robot():
    return samples.robot_arm()


@pytest.fixture
def post():
    return oc.Mesh(*oc.shapes.box([0.6, 0, 0], [0.61, 0.01, 2]))


@pytest.fixture
def passing(cube):
    """It meets `cube` at 1.4, when it has come from -10 to -2."""
    return cube.at(oc.transform([[x, 0, 0] for x in (-12, -10, 10)]))


def test_a_robot_is_shown_at_rest(robot):
    parts = oc.show(robot)._drawing.parts
    assert [part.name for part in parts] == robot.names
    assert_allclose(parts[3].matrix[:3, 3], [0, 0, 0.7])


def test_the_arm_is_drawn_at_the_moment_of_contact(robot, post, tmp_path):
    report = robot.check(PATH, post)
    view, time = report.show(), report[0].time
    drawing = view._drawing
    expected = robot.matrices([-1 + 2 * (time - 1), 1.5, 0])[3]
    assert_allclose(drawing.parts[3].matrix_at(drawing.pose), expected, atol=1e-12)
    assert [note.text for note in drawing.notes] == ["forearm / obstacle: contact between poses"]
    assert_allclose(drawing.marks[0].at(drawing.pose)[0, 0], report[0].point)
    assert "5 parts at 3 poses" in repr(view)
    plot = view._plot()
    assert plot.time == time
    assert_allclose(plot.objects[3].model_matrix[str(time)][:3, :3], expected[:3, :3], atol=1e-6)
    view.save(tmp_path / "contact.png")


def test_any_time_can_be_shown_and_colours_start_at_the_contact(passing, cube):
    report = oc.check(passing, cube, continuous=True)
    for pose, x, color in [
        (1, -10, palette.GHOST),
        (1.3001, -3.998, palette.GHOST),
        (1.5, 0, palette.VERMILION),
        (-1, 10, palette.GHOST),
    ]:
        drawing = report.show(pose=pose)._drawing
        assert drawing.parts[0].matrix_at(drawing.pose)[0, 3] == pytest.approx(x)
        assert_allclose(drawing.parts[0].color_at(drawing.pose), color)
        assert not drawing.notes
    with pytest.raises(IndexError, match="from 0 to 2"):
        report.show(pose=2.5)
    with pytest.raises(TypeError, match="continuous"):
        oc.check(passing, cube).show(pose=1.5)


def test_other_items_keep_their_poses_beside_a_continuous_report(passing, cube):
    report = oc.check(passing, cube, continuous=True)
    drawing = oc.show(passing, report, oc.distance(passing, cube), pose=2)._drawing
    assert drawing.parts[0].matrix_at(drawing.pose)[0, 3] == 10
    assert_allclose(drawing.marks[0].at(drawing.pose)[0, :, 0], [9, 1])


def test_a_sweep_is_drawn_at_the_pose_that_its_step_starts_from(passing, cube, robot, post):
    drawing = oc.show(oc.sweep(passing, cube), passing, cube)._drawing
    assert (drawing.pose, drawing.pose_count) == (1, 3)
    assert drawing.marks[2].at(1)[0, 0, 0] == pytest.approx(-1)
    for steps in (PATH[1], PATH[2]), (PATH[:-1], PATH[1:]):
        marks = oc.show(post, robot.sweep(*steps, post))._drawing.marks
        assert marks[2].at(0)[0, 0, 0] == pytest.approx(0.61, abs=0.011)


def test_a_robots_distances_are_lines_of_their_length(robot, post):
    gaps = robot.distance(PATH, post, self_pairs=False)
    near = robot.near_pairs(PATH, post, max_distance=0.53, self_pairs=False)
    for result, expected in (gaps, gaps.distance[1:2]), (near, near.distance[near.pose == 1]):
        lines = oc.show(result, robot.at(PATH), post)._drawing.marks[0].at(1)
        assert len(lines)
        assert_allclose(np.linalg.norm(lines[:, 1] - lines[:, 0], axis=1), expected)
    with pytest.raises(TypeError, match="no points to draw"):
        oc.show(robot.sample_pairs(1))


def test_the_chart_follows_the_gap_between_poses_and_marks_the_contact(passing, cube):
    report = oc.check(passing, cube, continuous=True)
    times, gaps = report.plot().axes[0].lines[0].get_data()
    x = np.interp(times, [0, 1, 2], [-12, -10, 10])
    assert len(times) > 100
    assert_allclose(gaps, np.maximum(abs(x) - 2, 0), atol=1e-3)
    for each in report, pickle.loads(pickle.dumps(report)):
        mark = next(line for line in each.plot().axes[0].lines if line.get_marker() == "X")
        assert_allclose(mark.get_xydata(), [[1.4, 0]], atol=1e-3)


def test_the_chart_has_a_line_for_each_clearance(robot, post):
    lines = robot.check(PATH, post, clearance=0.02, self_clearance=0.11).plot().axes[0].lines
    levels = {line.get_label(): line.get_ydata()[0] for line in lines if len(line.get_ydata())}
    assert (levels["clearance asked for"], levels["self-clearance asked for"]) == (0.02, 0.11)


def page_of(report, folder):
    report.save(folder / "report.html")
    return html.parse(folder / "report.html").getroot()


def test_the_page_gives_a_contact_its_time(passing, cube, tmp_path):
    report = oc.check(passing, cube, continuous=True)
    page = page_of(report, tmp_path)
    (row,) = page.xpath("//tr[@class='fails']")
    assert row.get("data-caption").startswith("contact between poses, pose 1.")
    assert float(row[2].get("data-key")) == report[0].time
    assert report[0].time in json.loads(page.get_element_by_id("model").text)["stops"]


def test_the_page_fails_what_only_a_self_clearance_fails(robot, tmp_path):
    report = robot.check([[0, 0, 0], [1, 0, 0]], self_clearance=0.11)
    page = page_of(report, tmp_path)
    assert page.body.get("class") == "failed"
    assert len(page.xpath("//tr[@class='fails']")) == len(report) == 2
    assert page.xpath("//tr/@data-is") == ["near", "near"]
