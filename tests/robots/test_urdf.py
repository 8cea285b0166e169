"""The links and joints of a URDF, and its faults."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from oracles.kinematics import link_matrices
from robot_files import CUBE, cubes, element, joint, link, write
from scipy.spatial.transform import Rotation

import octcollide as oc
from octcollide.robots.urdf import read_description

QUARTER = math.pi / 2


def positions(description, q):
    return link_matrices(description, q)[:, :3, 3]


def slider(name, parent, child, content=""):
    return joint(name, parent, child, "prismatic", content)


def test_an_arm_reaches_where_arithmetic_says(describe):
    arm = describe(
        cubes(["tip", "base", "upper", "lower"]),
        slider("reach", "lower", "tip", '<origin xyz="1 0 0"/><limit lower="0" upper="0.5"/>'),
        joint("shoulder", "base", "upper", "continuous", '<axis xyz="0 0 7"/><limit upper="1"/>'),
        joint("elbow", "upper", "lower", "fixed", f'<origin xyz="2 0 0" rpy="0 {-QUARTER} 0"/>'),
    )
    assert arm.name == "generated"
    assert [each.name for each in arm.links] == ["tip", "base", "upper", "lower"]
    assert arm.joints == ("reach", "shoulder")
    assert_array_equal(arm.limits, [[0, 0.5], [-np.inf, np.inf]])
    assert (arm.disabled, arm.warnings) == (None, ())
    expected = [[0, 2, 1.25], [0, 0, 0], [0, 0, 0], [0, 2, 0]]
    assert_allclose(positions(arm, [0.25, QUARTER]), expected, atol=1e-15)


@given(st.integers(0, 2**32))
def test_a_random_tree_in_any_order_has_the_poses_of_scipys_rotations(tmp_path_factory, seed):
    rng = np.random.default_rng(seed)
    poses, joints, q = [np.eye(4)], [], {}
    for index in range(1, 7):
        parent, kind = rng.integers(index), rng.choice(["fixed", "revolute", "prismatic"])
        vectors = xyz, rpy, axis = rng.normal(size=(3, 3))
        q[f"j{index}"] = rng.normal()
        step = q[f"j{index}"] * axis / np.linalg.norm(axis)
        origin = oc.transform(xyz, rotation=Rotation.from_euler("xyz", rpy).as_matrix())
        turn = Rotation.from_rotvec(step * (kind == "revolute")).as_matrix()
        motion = oc.transform(step * (kind == "prismatic"), rotation=turn)
        poses.append(poses[parent] @ origin @ motion)
        words = [" ".join(map(str, vector)) for vector in vectors]
        content = '<origin xyz="{}" rpy="{}"/><axis xyz="{}"/>'.format(*words)
        joints.append(joint(f"j{index}", parent, index, kind, content))
    order = rng.permutation(7)
    path = tmp_path_factory.mktemp("tree") / "tree.urdf"
    tree = read_description(write(path, *rng.permutation(joints), cubes(order)))
    found = link_matrices(tree, [q[name] for name in tree.joints])
    assert_allclose(found, np.array(poses)[order], atol=1e-13)


def test_an_origin_may_be_a_quaternion(describe):
    origin = f'<origin quat_xyzw="0 0 {0.5**0.5} {0.5**0.5}"/>'
    robot = describe(cubes("ab"), slider("j", "a", "b", origin))
    assert_allclose(positions(robot, [2])[1], [0, 2, 0], atol=1e-15)


def test_mimic_joints_follow_their_leader_through_a_chain(describe):
    hand = describe(
        cubes("abcd"),
        slider("third", "a", "d", '<mimic joint="second" multiplier="3" offset="1"/>'),
        slider("second", "a", "c", '<mimic joint="first" multiplier="-2" offset="0.5"/>'),
        slider("first", "a", "b"),
    )
    assert hand.joints == ("first",)
    assert_array_equal(positions(hand, [2])[:, 0], [0, 2, -3.5, -9.5])


def test_the_mimic_of_a_fixed_joint_is_held_at_its_offset(describe):
    with pytest.warns(oc.LoadWarning, match="is held still") as caught:
        hand = describe(
            cubes("abcd"),
            joint("still", "a", "b", "fixed"),
            joint("turn", "a", "c", content=f'<mimic joint="still" offset="{QUARTER}"/>'),
            slider("slide", "c", "d", '<axis xyz="0 1 0"/><mimic joint="turn" multiplier="2"/>'),
        )
    assert hand.warnings == tuple(str(each.message) for each in caught)
    assert (hand.joints, hand.limits.shape) == ((), (0, 2))
    assert_allclose(positions(hand, [])[3], [0, 0, math.pi], atol=1e-15)


@pytest.mark.parametrize("kind", ["floating", "planar"])
def test_a_joint_of_several_freedoms_is_held_at_its_origin(describe, kind):
    with pytest.warns(oc.LoadWarning, match=f"The {kind} joint 'free' is held at its origin"):
        robot = describe(cubes("ab"), joint("free", "a", "b", kind, '<origin xyz="1 2 3"/>'))
    assert_array_equal(positions(robot, [])[1], [1, 2, 3])


def test_what_other_programs_add_is_passed_over(describe):
    robot = describe(
        cubes("ab"),
        "<!-- two -- dashes -->",
        joint("j", "a", "b"),
        '<transmission name="t"><joint name="j"/></transmission>',
        '<gazebo><sensor:camera name="eye"/><link name="extra"/></gazebo>',
    )
    assert (len(robot.links), robot.joints) == (2, ("j",))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_as_editors_save_it(tmp_path, encoding):
    path = write(
        tmp_path / "größe.URDF",
        cubes(["Fuß", "Zehe"]),
        slider("Gelenk ä", "Fuß", "Zehe", '<origin xyz=" 0,5\t+1E0\n.25 "/>'),
    )
    text = '\n<!-- © -->\n<?xml version="1.0"?>\n' + path.read_text("utf-8")
    path.write_text(text, encoding, newline="\r\n")
    robot = read_description(str(path))
    assert (robot.links[0].name, robot.joints) == ("Fuß", ("Gelenk ä",))
    assert_array_equal(positions(robot, [0])[1], [0.5, 1, 0.25])


def hinge(content, kind="revolute"):
    return cubes("ab") + joint("j", "a", "b", kind, content)


FAULTS = {
    "in the joint 'j', <mimic> names 'x', which is not a joint": hinge('<mimic joint="x"/>'),
    "mimic one another in a cycle: 'j'": hinge('<mimic joint="j"/>'),
    "'j', <origin> has xyz=\"0 nan 0\"; it must be 3 finite": hinge('<origin xyz="0 nan 0"/>'),
    "'j', <origin> has rpy=\"0 inf 0\"": hinge('<origin rpy="0 inf 0"/>'),
    "'j', <origin> has xyz=\"1 2\"": hinge('<origin xyz="1 2"/>'),
    "'j', <origin> has xyz=\"1,2,3\"": hinge('<origin xyz="1,2,3"/>'),
    "'j', <origin> has both rpy and quat": hinge('<origin rpy="0 0 0" quat_xyzw="0 0 0 1"/>'),
    "'j', <origin> stands 2 times": hinge('<origin xyz="1 0 0"/><origin rpy="1 0 0"/>'),
    "If this is xacro, name the file .xacro": hinge('<origin xyz="${length} 0 0"/>'),
    "'j', <axis> is zero": hinge('<axis xyz="0 0 0"/>'),
    "'j', <limit> has lower=\"nan\"": hinge('<limit lower="nan" upper="1"/>'),
    "'j', the lower limit, 2.0, exceeds": hinge('<limit lower="2" upper="1"/>'),
    "'j', the type is 'ball'": hinge("", "ball"),
    "'j', <child> names 'x', which is not a link": cubes("a") + joint("j", "a", "x"),
    "'j', there is no <parent>": cubes("a") + '<joint name="j" type="fixed"/>',
    "its joints form a cycle: 'j'": cubes("a") + joint("j", "a", "a"),
    "its joints form a cycle: 'k', 'j'": cubes("abc") + joint("j", "b", "c") + joint("k", "c", "b"),
    "the link 'b' is the child of two joints, 'j' and 'k'": hinge("") + joint("k", "a", "b"),
    "it has 2 roots, 'a', 'b'": cubes("ab"),
    "two links are named 'a', on lines 2 and 3": cubes("aa"),
    "two joints are named 'j'": hinge("") + cubes("c") + joint("j", "b", "c"),
    "the <link> on line 2 has no name": "<link/>",
    "it has no <link>": "",
    "its XML is damaged or cut short": '<link name="a">',
    'Load its visual geometry with geometry="visual"': link("a", element(CUBE, kind="visual")),
    'There is nothing for geometry="visual" either': link("a"),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named_with_its_file(describe, message):
    with pytest.raises(oc.LoadError, match=r"robot\.urdf") as caught:
        describe(FAULTS[message])
    assert message in str(caught.value)


def test_a_file_that_is_cut_short_anywhere_is_refused(tmp_path):
    path = write(tmp_path / "robot.urdf", hinge("<!-- note -->"))
    whole = path.read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(oc.LoadError):
            read_description(path)


def test_what_is_no_urdf_is_refused(tmp_path):
    path = tmp_path / "model.sdf"
    with pytest.raises(FileNotFoundError, match=r"model\.sdf"):
        read_description(path)
    path.write_text("<sdf/>")
    with pytest.raises(oc.LoadError, match="XML of the kind <sdf>, not <robot>"):
        read_description(path)
    with pytest.raises(oc.LoadError, match="it is a folder"):
        read_description(tmp_path)
    with pytest.raises(ValueError, match="path is XML text"):
        read_description("<robot/>")
    with pytest.raises(TypeError, match="srdf is of type int"):
        read_description(path, srdf=1)
    with pytest.raises(ValueError, match="geometry is 'both'"):
        read_description(path, geometry="both")
