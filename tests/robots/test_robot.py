"""`Robot`, on the sample arm and on random trees of joints."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from oracles.kinematics import link_matrices
from peers import require_module
from robot_files import cubes, element, joint, link, write

import octcollide as oc
from octcollide import shapes
from octcollide.robots.urdf import read_description
from octcollide.samples import robot_arm

ARM = robot_arm()
POST = oc.Mesh(*shapes.box([0.6, 0, 0], [0.61, 0.01, 2]))
CRATE = oc.Mesh(*shapes.box(0, 0.1))
PAST_THE_POST = np.array([[-1, 1.5, 0], [1, 1.5, 0]])


def cell_of(**parts):
    scene = oc.Scene("m")
    for name, (mesh, matrix) in parts.items():
        scene.add(name, mesh, matrix)
    return scene


def numbers(values):
    return " ".join(map(str, values))


def random_robot(rng, folder):
    """Thin links on all kinds of joint, with children before their parents, among thin plates."""
    content = []
    for i in range(7):
        shape = f'<box size="{numbers(rng.permutation([0.5, 0.02, 0.004]))}"/>'
        content.append(link(f"l{i}", element(shape, f'xyz="{numbers(rng.uniform(-0.3, 0.3, 3))}"')))
        if i:
            kind = (
                rng.choice(["revolute", "continuous", "prismatic", "fixed"])
                if i > 1
                else "revolute"
            )
            xyz, rpy = numbers(rng.uniform(-0.5, 0.5, 3)), numbers(rng.uniform(-3, 3, 3))
            terms = f'<origin xyz="{xyz}" rpy="{rpy}"/>'
            terms += f'<axis xyz="{numbers(rng.normal(size=3))}"/>'
            terms += '<mimic joint="j1" multiplier="-2" offset="0.3"/>' * (
                i == 4 and kind == "revolute"
            )
            content.append(
                joint(f"j{i}", f"l{rng.integers(max(i - 2, 0), i)}", f"l{i}", kind, terms)
            )
    path = write(folder / "random.urdf", *rng.permutation(content))
    plate = oc.Mesh(*shapes.box(0, [0.6, 0.6, 0.001]))
    poses = oc.transform(rng.uniform(-1.5, 1.5, (3, 3)), quaternion_xyzw=rng.normal(size=(3, 4)))
    return path, cell_of(**{f"plate {i}": (plate, pose) for i, pose in enumerate(poses)})


@given(st.integers(0, 2**32))
def test_queries_agree_with_numpy_kinematics_and_with_the_scene(tmp_path_factory, seed):
    rng = np.random.default_rng(seed)
    path, cell = random_robot(rng, tmp_path_factory.getbasetemp())
    robot = oc.load_robot(path)
    q = rng.uniform(-2, 2, (6, len(robot.joints)))
    base = oc.transform(rng.normal(size=(6, 3)) / 9, quaternion_xyzw=rng.normal(size=(6, 4)))
    matrices = robot.matrices(q, base=base)
    assert_allclose(matrices, base[:, None] @ link_matrices(read_description(path), q), atol=1e-13)
    scene = robot.at(q, base=base)
    assert_array_equal(np.stack([scene[name].world_matrix for name in robot.links], 1), matrices)
    to_cell = oc.distance(scene, cell).distance
    own = np.min(
        [np.full(6, np.inf)] + [oc.distance(scene[a], scene[b]).distance for a, b in robot.pairs],
        axis=0,
    )
    assert_array_equal(robot.distance(q, cell, base=base, self_pairs=False).distance, to_cell)
    found = robot.distance(q, cell, base=base)
    assert_array_equal(found.distance, np.minimum(own, to_cell))
    hit = robot.collides(q, cell, margin=0.2, self_margin=0.05, base=base)
    assert_array_equal(hit, (to_cell <= 0.2) | (own <= 0.05))

    way = 1e-7 * rng.normal(size=q.shape)
    ahead, behind = (robot.distance(q + sign * way, cell, base=base).distance for sign in (1, -1))
    is_free = found.distance > 0
    assert_allclose(
        (found.gradient * way).sum(axis=1)[is_free], (ahead - behind)[is_free] / 2, atol=1e-11
    )
    assert np.isnan(found.gradient[~is_free]).all()


@given(st.integers(0, 2**32), st.sampled_from([(0, 0), (0.05, 0.01)]))
def test_dense_sampling_finds_no_contact_before_the_time_given(tmp_path_factory, seed, margins):
    rng = np.random.default_rng(seed)
    path, cell = random_robot(rng, tmp_path_factory.getbasetemp())
    robot, options = oc.load_robot(path), dict(zip(["margin", "self_margin"], margins, strict=True))
    start, end = rng.uniform(-1, 1, (2, 4, len(robot.joints))) * [[[1]], [[4]]]
    found = robot.sweep(start, end, cell, resolution=1e-4, **options)
    for q0, q1, time in zip(start, end, found.time, strict=True):
        times = np.linspace(0, min(time, 1), 1000 * (time > 0), endpoint=time > 1)
        assert not robot.collides(q0 + np.outer(times, q1 - q0), cell, **options).any()
        wider = {key: margin + 1e-4 for key, margin in options.items()}
        assert time == np.inf or robot.collides(q0 + time * (q1 - q0), cell, **wider)


@given(st.integers(0, 2**32))
def test_a_wall_is_hit_if_the_farthest_reach_of_a_step_just_passes_it(tmp_path_factory, seed):
    rng = np.random.default_rng(seed)
    robot = oc.load_robot(random_robot(rng, tmp_path_factory.getbasetemp())[0])
    robot = robot.ignoring([("*", "*")])
    q = np.linspace(*rng.uniform(-2, 2, (2, len(robot.joints))), 500)
    base = oc.transform(quaternion_xyzw=rng.normal(size=4))
    wall = oc.Mesh(*shapes.box([20, -30, -30], [21, 30, 30]))
    gap = robot.distance(q, wall, base=base).distance.min()
    for past, is_hit in (1e-6, True), (-0.01, False):
        moved = wall.at(oc.transform([-gap - past, 0, 0]))
        assert robot.sweep(q[0], q[-1], moved, base=base, resolution=1e-9).hit == is_hit


@given(st.integers(0, 2**32))
def test_a_margin_is_met_exactly_from_the_distance_on(seed):
    rng = np.random.default_rng(seed)
    ball, scale = oc.Mesh(*shapes.sphere(0.2, 3)), rng.uniform(0.3, 3, 3) * rng.choice([-1, 1], 3)
    matrix = oc.transform([0, 0, 1], quaternion_xyzw=rng.normal(size=4), scale=scale)
    robot, q = (
        ARM.attach("ball", ball, "tool", matrix).ignoring([("*", "*")]),
        rng.uniform(-2, 2, 3),
    )
    place = oc.transform(rng.uniform(-2, 2, 3), quaternion_xyzw=rng.normal(size=4))
    for obstacle in ball.at(place), oc.Mesh(*shapes.box(0, [3, 3, 0.1])).at(place):
        gap = oc.distance(robot.at(q), obstacle).distance
        for margin in 0.9 * gap, np.nextafter(gap, 0), gap, 1.1 * gap:
            assert robot.collides(q, obstacle, margin=margin) == (gap <= margin)


def test_a_batch_gives_the_distances_of_single_calls_when_the_foot_is_often_nearest():
    q, base = np.random.default_rng(0).uniform(-2, 2, (60, 3)), oc.transform([0, 0, 0.05])
    floor = oc.Mesh(*shapes.box([-2, -2, -1], [2, 2, 0]))
    cell = cell_of(floor=(floor, None), post=(POST, oc.transform([[-0.3, 0, 0]] * 60)))
    found = ARM.distance(q, cell, base=base, self_pairs=False)
    assert {0, 3} <= set(found.object_a)
    cell["post"].matrix = oc.transform([-0.3, 0, 0])
    singles = [ARM.distance(row, cell, base=base, self_pairs=False) for row in q]
    for field in "distance", "point_a", "point_b", "object_a", "object_b", "gradient":
        assert_array_equal(getattr(found, field), [getattr(each, field) for each in singles])


def test_a_joint_may_turn_any_amount_in_a_step():
    found = ARM.sweep([1, 1.5, 0], [[6, 1.5, 0], [1 + 4 * np.pi, 1.5, 0]], POST)
    assert found.hit.tolist() == [False, True]
    assert found.time[1] == pytest.approx(
        (2 * np.pi - 1 - np.arctan(0.02 / 0.6)) / (4 * np.pi), abs=1e-4
    )
    assert (found.object_a[1], found.object_b[1]) == (3, 4)


def test_the_scene_has_joints_as_groups_and_sweeps_as_the_robot_does():
    scene = ARM.at(PAST_THE_POST)
    assert set(scene) == {*ARM.links, "joint:turn", "joint:shoulder", "joint:elbow", "joint:flange"}
    assert (scene.names, scene.units) == (ARM.names, "m")
    assert not any(scene[name].children for name in ARM.links)
    assert oc.sweep(scene, POST).time == pytest.approx(
        ARM.sweep(*PAST_THE_POST, POST).time, abs=1e-4
    )


def test_which_pairs_are_tested(tmp_path):
    joints = [
        joint("j1", "a", "b"),
        joint("j2", "b", "c", "fixed"),
        joint("j3", "c", "d"),
        joint("j4", "a", "e"),
    ]
    path = write(tmp_path / "robot.urdf", cubes("abcde"), *joints)
    assert list(map("".join, oc.load_robot(path).pairs)) == ["ad", "be", "ce", "de"]
    srdf = write(tmp_path / "robot.srdf", '<disable_collisions link1="d" link2="a"/>')
    robot = oc.load_robot(path, srdf=srdf)
    assert list(map("".join, robot.pairs)) == ["ab", "ac", "ae", "bd", "be", "cd", "ce", "de"]
    loaded = (
        robot.ignoring([("e", "*")]).attach("x", CRATE, "c", touching="d").attach("y", CRATE, "a")
    )
    assert list(map("".join, loaded.pairs)) == [
        "ab",
        "ac",
        "ax",
        "bd",
        "by",
        "cd",
        "cy",
        "dy",
        "ex",
        "ey",
        "xy",
    ]
    assert (len(robot.pairs), loaded.names[-2:], loaded.links) == (8, ["x", "y"], robot.links)
    rows = robot.sample_pairs(5)
    assert (rows.share.tolist(), np.count_nonzero(rows.tested)) == ([1] * 10, 8)


def test_an_attached_part_moves_with_its_link():
    loaded = ARM.attach("crate", CRATE, "tool", oc.transform([0, 0, 0.2]))
    ceiling = oc.Mesh(*shapes.box([-1, -1, 1.5], [1, 1, 2]))
    for robot in loaded, pickle.loads(pickle.dumps(loaded)):
        gap = robot.distance([0, 0, 0], ceiling, self_pairs=False)
        assert (gap.distance, gap.object_a, gap.object_b) == (pytest.approx(0.1), 4, 5)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("forearm", CRATE, "tool"), "'forearm', which is taken"),
        (("crate", CRATE, "tol"), "Did you mean 'tool'"),
        (("crate", CRATE, "tool", np.eye(4)[None]), "matrix is a stack"),
        (("crate", None, "tool"), "no faces"),
    ],
)
def test_a_bad_attachment_is_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        ARM.attach(*arguments)


def test_positions_may_come_by_name():
    by_name = {"time": [0, 1], "elbow": 0, "turn": [-1, 1], "shoulder": 1.5}
    table = require_module("pandas").DataFrame(by_name)
    for q in by_name, table, table.to_records():
        assert_array_equal(ARM.matrices(q), ARM.matrices(PAST_THE_POST))
    assert ARM.sweep(table.iloc[0], table.iloc[1], POST).hit is True


@pytest.mark.parametrize(
    ("q", "options", "cause"),
    [
        ([0, 0], {}, r"shape \(3,\) or \(N, 3\), not \(2,\).*'elbow'"),
        ([[0, 0, 0], [0, np.nan, 0]], {}, r"\[1\] has nan for the joint 'shoulder'"),
        ([0, 0, 1e7], {}, "'elbow'.*limit of 1e6"),
        ({"turn": 0, "elbow": 0}, {}, "no position for 'shoulder'"),
        ({"turn": [0], "shoulder": [0, 1], "elbow": 0}, {}, "'turn' has 1, 'shoulder' has 2"),
        ([0, 0, 0], {"base": oc.transform(scale=2)}, "base scales"),
        (np.zeros((2, 3)), {"base": [np.eye(4)] * 3}, "has 2 poses but base has 3"),
        (
            np.zeros((2, 3)),
            {"obstacles": POST.at([np.eye(4)] * 3)},
            "has 2 poses but obstacles has 3",
        ),
        ([0, 0, 0], {"obstacles": oc.Scene("mm")}, "obstacles are in mm"),
        ([0, 0, 0], {"ignore": [("base", "table")]}, "'table' matches no object"),
    ],
)
def test_bad_input_is_named(q, options, cause):
    for query in ARM.collides, ARM.distance, ARM.check:
        with pytest.raises(ValueError, match=cause):
            query(q, **options)


def test_stacks_of_obstacles_and_bases_go_pose_by_pose_but_not_into_a_sweep():
    stack = oc.transform([[0, 0, 0], [0, 5, 0]])
    for options in {"obstacles": POST.at(stack)}, {"obstacles": POST, "base": stack}:
        assert ARM.collides([0, 1.5, 0], **options).tolist() == [True, False]
        with pytest.raises(ValueError, match="has a stack of poses, but sweep takes one"):
            ARM.sweep(*PAST_THE_POST, **options)


def test_a_base_on_a_table_collides_until_it_is_ignored():
    cell = cell_of(table=(oc.Mesh(*shapes.box([-1, -1, -1], [1, 1, 0])), None))
    ignore = [("base", "table")]
    assert ARM.collides([0, 0, 0], cell)
    assert not ARM.collides([0, 0, 0], cell, ignore=ignore)
    assert not ARM.sweep(*PAST_THE_POST, cell, ignore=ignore).hit
    gap = ARM.distance([0, 0, 0], cell, ignore=ignore, self_pairs=False, max_distance=0.05)
    assert (gap.distance, gap.object_a, gap.gradient.tolist()) == (np.inf, -1, [0, 0, 0])


def test_a_check_keeps_the_two_clearances_apart(tmp_path):
    path, ceiling = [[0, 0, 0], [1, 0, 0]], oc.Mesh(*shapes.box([-1, -1, 1.5], [1, 1, 2]))
    assert ARM.check(path, ceiling, clearance="39cm").ok
    assert set(ARM.check(path, ceiling, clearance="41cm").b) == {"obstacle"}
    report = ARM.check(path, ceiling, self_clearance=0.11)
    assert (report.ok, set(report.a), set(report.b)) == (False, {"base"}, {"upper_arm"})
    report.save(tmp_path / "report.json")
    assert oc.load_report(tmp_path / "report.json") == report == pickle.loads(pickle.dumps(report))


def test_a_check_follows_the_base_and_the_obstacles_between_poses():
    sideways = oc.transform([[0, -1, 0], [0, 1, 0]])
    for options, time in (
        ({"obstacles": POST, "base": sideways}, 0.49),
        ({"obstacles": POST.at(sideways)}, 0.485),
    ):
        for path in [0, 1.5, 0], [[0, 1.5, 0]] * 2:
            (found,) = ARM.check(path, **options)
            assert (found.a, found.time) == ("forearm", pytest.approx(time, abs=1e-4))


def test_an_obstacle_may_have_the_name_of_a_link():
    assert ARM.check(PAST_THE_POST, cell_of(base=(POST, None))).b.tolist() == ["base#2"]


def test_a_path_in_degrees_is_warned_of():
    report = ARM.check([[90, 6.5, 0]], strict=True)
    assert not report.ok
    assert "limits of shoulder (6.5 at pose 0, outside -2 to 2)" in report.warnings[0]


def test_a_robot_cannot_be_changed():
    with pytest.raises(AttributeError):
        ARM.joints = []
    with pytest.raises(ValueError, match="read-only"):
        ARM.limits[0] = 0
    with pytest.raises(TypeError, match="read-only"):
        ARM.names.append("more")
