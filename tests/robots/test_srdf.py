import pytest
from robot_files import cubes, joint, write

import octcollide as oc

CHAIN = cubes("abcd") + "".join(joint(b, a, b) for a, b in ("ab", "bc", "cd"))


def pair(verb, a, b):
    return f'<{verb}_collisions link1="{a}" link2="{b}" reason="Never"/>'


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ([], []),
        ([pair("disable", *"ca"), pair("disable", *"ac"), pair("disable", *"bb")], ["ac"]),
        ([pair("enable", *"cb"), '<disable_default_collisions link="b"/>'], ["ab", "bd"]),
        ([pair("disable", *"ad"), pair("enable", *"ad")], ["ad"]),
        (['<group name="arm"><link name="a"/><joint name="b"/></group>'], []),
    ],
)
def test_the_disabled_pairs(describe, tmp_path, content, expected):
    robot = describe(CHAIN, srdf=write(tmp_path / "robot.srdf", *content))
    assert robot.disabled == set(map(tuple, expected))


def test_an_unknown_link_is_a_warning(describe, tmp_path):
    srdf = write(tmp_path / "robot.srdf", pair("disable", "a", "hand"), pair("disable", *"ab"))
    with pytest.warns(oc.LoadWarning, match="'robot.srdf' names links that .* lacks: 'hand'"):
        robot = describe(CHAIN, srdf=srdf)
    assert (robot.disabled, len(robot.warnings)) == ({("a", "b")}, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [(CHAIN, "a URDF and not an SRDF"), ('<disable_collisions link1="a"/>', "line 2 has no link2")],
)
def test_a_fault_names_the_srdf(describe, tmp_path, content, message):
    with pytest.raises(oc.LoadError, match=rf"robot\.srdf.*{message}"):
        describe(CHAIN, srdf=write(tmp_path / "robot.srdf", content))
