import sys

import pytest
from numpy.testing import assert_array_equal
from peers import require_module
from robot_files import cubes, element, joint, link

import octcollide as oc
from octcollide.robots.urdf import read_description


def write_xacro(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    namespace = 'xmlns:xacro="http://www.ros.org/wiki/xacro"'
    path.write_text(f'<robot name="generated" {namespace}>{content}</robot>', "utf-8")
    return path


@pytest.mark.parametrize("name", ["arm.urdf.xacro", "arm.urdf"])
def test_macros_are_expanded_from_the_packages_of_each_call(tmp_path, name):
    require_module("xacrodoc")
    path = write_xacro(
        tmp_path / name,
        '<xacro:include filename="$(find parts)/block.xacro"/><xacro:block name="b"/>'
        + cubes("a")
        + joint("j", "a", "b"),
    )
    for size in 1, 3:
        block = link("${name}", element(f'<box size="${{2 * {size}}} 2 2"/>'))
        folder = tmp_path / f"release {size}"
        macro = f'<xacro:macro name="block" params="name">{block}</xacro:macro>'
        write_xacro(folder / "block.xacro", macro)
        robot = read_description(path, packages={"parts": folder})
        assert [each.name for each in robot.links] == ["b", "a"]
        assert_array_equal(robot.links[0].mesh.bounds[1], [size, 1, 1])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<link name="${unset}"/>', "unset"),
        ("<xacro:unknown/>", "unknown"),
        ('<xacro:include filename="gone.xacro"/>', r"gone\.xacro"),
        ('<xacro:include filename="$(find gone)/a.xacro"/>', "the package 'gone' was not found"),
    ],
)
def test_a_fault_is_named_with_its_file(tmp_path, content, message):
    require_module("xacrodoc")
    with pytest.raises(oc.LoadError, match=rf"(?s)arm\.xacro.*could not expand it: .*{message}"):
        read_description(write_xacro(tmp_path / "arm.xacro", content))


def test_without_xacrodoc_the_error_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "xacrodoc", None)
    with pytest.raises(oc.LoadError, match="pip install xacrodoc"):
        read_description(write_xacro(tmp_path / "arm.xacro", cubes("a")))
