"""Where meshes are looked for. Each candidate is a cube whose size says which was found."""

import pytest
import trimesh
from robot_files import element, link, write

import octcollide as oc
from octcollide import shapes
from octcollide.robots.urdf import read_description


@pytest.fixture(autouse=True)
def without_ros(monkeypatch):
    monkeypatch.delenv("ROS_PACKAGE_PATH", raising=False)
    monkeypatch.delenv("AMENT_PREFIX_PATH", raising=False)


def package(folder, size, stated_name=None):
    (folder / "meshes").mkdir(parents=True)
    trimesh.Trimesh(*shapes.box(0, size)).export(folder / "meshes" / "a part.stl")
    if stated_name:
        (folder / "package.xml").write_text(f"<package><name>{stated_name}</name></package>")
    return folder


def size_found(folder, address="package://arm/meshes/a part.stl", **options):
    path = write(folder / "robot.urdf", link("a", element(f'<mesh filename="{address}"/>')))
    return read_description(path, **options).links[0].mesh.bounds.max()


def test_the_argument_comes_first_then_ancestors_then_the_environment(tmp_path, monkeypatch):
    home = tmp_path / "home" / "urdf"
    package(tmp_path / "install" / "share" / "arm", 1)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "install"))
    assert size_found(home) == 1
    package(tmp_path / "src" / "group" / "arm-main", 2, "arm")
    monkeypatch.setenv("ROS_PACKAGE_PATH", str(tmp_path / "src"))
    assert size_found(home) == 2
    package(tmp_path / "home" / "arm", 3)
    assert size_found(home) == 3
    given = package(tmp_path / "given" / "arm", 4)
    for packages in {"arm": given}, [given], [str(given.parent)], given.parent:
        assert size_found(home, packages=packages) == 4
    assert size_found(home, packages={"other": given}) == 3


@pytest.mark.parametrize(("folder", "stated_name"), [("arm", None), ("arm-1.2", "arm")])
def test_a_urdf_finds_the_package_that_it_is_in(tmp_path, folder, stated_name):
    assert size_found(package(tmp_path / folder, 2, stated_name) / "urdf" / "deep") == 2


def test_a_mesh_may_be_a_path_or_a_file_address(tmp_path):
    part = package(tmp_path, 2) / "meshes" / "a part.stl"
    for address in "../meshes/a part.stl", r"..\meshes\a part.stl", part, part.as_uri():
        assert size_found(tmp_path / "urdf", address) == 2


def test_what_is_not_found_is_named(tmp_path):
    with pytest.raises(oc.LoadError, match=r"link 'a', the package 'arm' was not found.*packages="):
        size_found(tmp_path)
    with pytest.raises(oc.LoadError, match=r"'package://arm/meshes/a part\.stl' is missing"):
        size_found(tmp_path, packages={"arm": tmp_path})
    with pytest.raises(oc.LoadError, match="is not a path, file:// or package://"):
        size_found(tmp_path, "other://part.stl")
    with pytest.raises(FileNotFoundError, match="gone', which is not a folder"):
        size_found(tmp_path, packages=[tmp_path / "gone"])
    with pytest.raises(TypeError, match="packages is 3"):
        size_found(tmp_path, packages=3)
