"""`check(continuous=True)`."""

import json
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import octcollide as oc
from octcollide import shapes

CUBE = oc.Mesh(*shapes.box(0, 1))
WALL = oc.Mesh(*shapes.box([50, -9, -9], [50.5, 9, 9]))


def moving(*places):
    return CUBE.at(oc.transform([[x, 0, 0] if np.isscalar(x) else x for x in places]))


@pytest.fixture
def tunnelling():
    return oc.check(moving(-9, 0, 100), WALL, continuous=True, tolerance=5)


def test_a_contact_between_poses_is_an_overlap_that_no_tolerance_forgives(tunnelling):
    (found,) = tunnelling
    assert (found.kind, found.pose, found.converged, tunnelling.ok) == ("overlap", 1, False, False)
    assert np.isnan(found.depth)
    assert 1.49 - 1e-5 < found.time <= 1.49
    assert found.point[0] == pytest.approx(50, abs=1e-3)
    assert "between poses" in repr(tunnelling)
    assert "Rounding is at most" not in repr(tunnelling)
    assert "in 1 step, starting at pose 1.489" in repr(tunnelling)
    assert len(tunnelling.compare(tunnelling).worse) == 1


def test_without_it_the_summary_says_that_the_motion_was_not_checked():
    report = oc.check(moving(0, 100), WALL)
    assert report.ok
    assert "The motion between poses was not checked." in repr(report)
    assert "and the motion between them" in repr(oc.check(moving(0, 9), WALL, continuous=True))


def test_a_step_whose_end_clashes_is_not_listed_again():
    report = oc.check(moving(0, 49.25, 0), WALL, continuous=True)
    assert [(f.pose, f.time, f.depth) for f in report] == [(1, 1, 0.25)]


def test_a_touch_fails_only_between_parts_that_move_against_each_other():
    scene = oc.Scene()
    scene.add("floor", CUBE, oc.transform([0, 0, -1]))
    scene.add("post", CUBE)
    cart = scene.add("cart", matrix=moving(9, 5).matrix)
    scene.add("crate", CUBE, parent=cart)
    scene.add("lid", CUBE, oc.transform([0, 0, 1]), parent=cart)
    report = oc.check(scene, continuous=True)
    assert (report.ok, report.kind.tolist()) == (True, ["touch"] * 3)
    assert np.isnan(report.time).tolist() == (report.pose == -1).tolist()

    cart.matrix = moving(1).matrix.repeat(2, axis=0)
    assert oc.check(scene, continuous=True).ok
    cart.matrix = moving(9, 1).matrix
    report = oc.check(scene, continuous=True)
    assert oc.check(scene).ok
    assert not report.ok
    assert not report.compare(oc.check(scene)).ok
    assert oc.check(scene, continuous=True, ignore=[("cart", "post"), ("cart", "floor")]).ok


def test_a_clearance_that_is_lost_between_poses_gives_the_closest_approach():
    passing = moving([0, 9.25, 0], [100, 9.25, 0])
    assert oc.check(passing, WALL, continuous=True, clearance=0.24).ok
    report = oc.check(passing, WALL, continuous=True, clearance=2)
    (found,) = report
    assert (found.kind, found.pose, report.ok) == ("near", 0, False)
    assert found.distance == pytest.approx(0.25, rel=0.012)
    assert 0.489 < found.time < 0.506
    assert len(report.compare(report).unchanged) == 1


def test_a_step_is_not_listed_as_near_if_an_end_is():
    report = oc.check(moving(0, 48.5), WALL, continuous=True, clearance=1)
    assert [(f.pose, f.kind, f.distance) for f in report] == [(1, "near", 0.5)]


def test_a_step_that_comes_closer_than_its_ends_is_listed_and_is_worse():
    start = [50, 9.4, 0]
    leaving = oc.check(moving(start, [40, 20, 0]), WALL, continuous=True, clearance=0.5)
    assert [(f.time, round(f.distance, 9)) for f in leaving] == [(0, 0.4)]
    grazing = oc.check(moving(start, [60, 4, 0]), WALL, continuous=True, clearance=0.5)
    assert [f.kind for f in grazing] == ["near", "near"]
    assert grazing[0].distance < 0.2
    assert 0 < grazing[0].time < 1
    assert not grazing.compare(leaving).ok
    assert grazing.compare(grazing).ok


def test_a_comparison_says_that_the_steps_beside_an_accepted_clash_have_no_depth():
    report = oc.check(moving(0, 49.5), WALL, continuous=True)
    assert "1 pair with an unchanged clash may go deeper" in " ".join(
        str(report.compare(report)).split()
    )
    plain = oc.check(moving(0, 49.5), WALL)
    assert "may go deeper" not in str(plain.compare(plain))


def test_it_is_stored_in_format_2_and_comes_back_whole(tunnelling, tmp_path):
    tunnelling.save(tmp_path / "report.json")
    assert json.loads((tmp_path / "report.json").read_bytes())["format_version"] == 2
    assert tunnelling.__getstate__()["version"] == 2
    for copy in oc.load_report(tmp_path / "report.json"), pickle.loads(pickle.dumps(tunnelling)):
        assert copy == tunnelling
        assert (copy.continuous, copy.ok, copy[0].time) == (True, False, tunnelling[0].time)


def test_workers_give_the_same_report_and_steps_count_as_progress():
    scene = oc.Scene()
    scene.add("cube", CUBE, moving(*[0, 100] * 5).matrix)
    scene.add("wall", WALL)
    scene.add("ghost", WALL, oc.transform([-20, 0, 0]))
    options, seen = {"continuous": True, "ignore": [("ghost", "cube")]}, []
    report = oc.check(scene, **options, progress=lambda *state: seen.append(state))
    assert (sorted(report.pose), set(report.b), seen[-1]) == (list(range(9)), {"wall"}, (9, 9))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert oc.check(scene, **options, executor=pool) == report


def test_a_scene_that_stands_still_is_checked_as_ever():
    assert oc.check(CUBE, CUBE.at(oc.transform([1, 0, 0])), continuous=True).ok
    with pytest.raises(TypeError, match="continuous is 'yes'"):
        oc.check(CUBE, WALL, continuous="yes")
