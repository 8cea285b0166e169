"""The UR5 and the Panda in a cell of boxes, against Pinocchio and Coal."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from robot_files import example_robots

import octcollide as oc


@pytest.fixture(scope="module", params=["ur5", "panda"])
def case(request, data):
    segments = json.loads((data / "robots/segments.json").read_bytes())
    stated, folder = segments["robots"][request.param], example_robots()
    robot = oc.load_robot(folder / stated["urdf"], srdf=folder / stated["srdf"])
    cell = oc.Scene("m")
    for box in segments["cell"]:
        half = np.array(box["size"]) / 2
        cell.add(box["name"], oc.Mesh(*oc.shapes.box(-half, half)), box["matrix"])
    answers = dict(np.load(data / f"robots/{request.param}.npz"))
    names = [*robot.names, *cell.names]
    columns = np.full((len(names), len(names)), -1)
    for column, pair in enumerate(answers["pairs"].tolist()):
        columns[tuple(sorted(map(names.index, pair)))] = column
    return SimpleNamespace(robot=robot, cell=cell, names=names, columns=columns, **stated | answers)


def test_joints_pairs_and_link_poses(case):
    robot = case.robot
    assert robot.joints == case.joints.tolist()
    own = {frozenset(pair) for pair in case.pairs.tolist() if pair[1] in robot.names}
    assert set(map(frozenset, robot.pairs)) == own
    order = [robot.links.index(link) for link in case.links]
    assert_allclose(robot.matrices(case.q[:200])[:, order], case.poses, atol=1e-12)


def test_verdicts_of_the_whole_and_of_each_pair(case):
    expected = case.hit | case.buried
    assert_array_equal(case.robot.collides(case.q, case.cell), expected.any(axis=1))
    rows = case.robot.near_pairs(case.q, case.cell, max_distance=0)
    found = np.zeros_like(expected)
    found[rows.pose, case.columns[rows.object_a, rows.object_b]] = True
    assert_array_equal(found, expected)


def test_distances_of_the_whole_and_of_each_pair(case):
    expected = np.where(case.buried[:100], 0, case.distance)
    rows = case.robot.near_pairs(case.q[:100], case.cell, max_distance=np.inf)
    found = np.full_like(expected, np.nan)
    found[rows.pose, case.columns[rows.object_a, rows.object_b]] = rows.distance
    assert_allclose(found, expected, atol=1e-6)
    assert_array_equal(case.robot.distance(case.q[:100], case.cell).distance, found.min(axis=1))


def test_steps_that_sampling_misses_are_found_no_later_than_their_first_hit(case):
    start, end, first_hit = (
        np.array([s[key] for s in case.missed]) for key in ("q0", "q1", "first_hit")
    )
    found = case.robot.sweep(start, end, case.cell)
    assert found.hit.all()
    assert (found.time <= first_hit).all()
    then = start + found.time[:, None] * (end - start)
    assert (case.robot.distance(then, case.cell).distance <= 1e-4).all()
    for q0, q1, time in zip(start, end, first_hit, strict=True):
        report = case.robot.check([q0, q1], case.cell)
        assert not report.ok
        assert report.time.min() <= time


def test_free_steps_are_proved(case):
    start, end = (np.array([step[key] for step in case.free]) for key in ("q0", "q1"))
    assert not case.robot.sweep(start, end, case.cell).hit.any()
    assert all(case.robot.check(step, case.cell).ok for step in zip(start, end, strict=True))
