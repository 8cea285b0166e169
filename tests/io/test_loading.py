import io
import sys

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

import octcollide as oc
from octcollide import shapes

BOUNDS = np.array([[0, 0, 0], [1, 2, 3]])


def block(units=None):
    mesh = trimesh.Trimesh(*shapes.box(*BOUNDS), process=False)
    if units:
        mesh.units = units
    return mesh


@pytest.fixture
def save(tmp_path):
    def save(name, source=None):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        (block() if source is None else source).export(path)
        return path

    return save


@pytest.mark.parametrize("file_type", ["stl", "obj", "ply", "off", "glb", "gltf", "3mf"])
def test_each_format_gives_the_triangles_that_were_saved(save, file_type):
    mesh = oc.load_mesh(save(f"block.{file_type}"))
    assert_array_equal(mesh.vertices[mesh.faces], block().triangles)


@pytest.mark.parametrize("file_type", ["stl", "obj", "ply", "off"])
def test_a_nameless_file_gives_its_stem(save, file_type):
    assert oc.load_scene(save(f"left {{v1.2}}.{file_type}")).names == ["left {v1.2}"]


def test_a_path_may_be_text_and_its_extension_any_case(save):
    path = save("block.stl")
    assert oc.load_scene(str(path.rename(path.with_suffix(".STL")))).names == ["block"]


def test_file_type_overrides_the_extension(save):
    path = save("block.stl")
    assert len(oc.load_mesh(path.rename(path.with_suffix(".obj")), file_type=".STL").faces) == 12


def test_an_open_file_gives_its_type_and_name_and_stays_open(save):
    with save("block.ply").open("rb") as file:
        assert oc.load_scene(file).names == ["block"]
        assert not file.closed


def test_a_stream_is_read_from_where_it_stands():
    stream = io.BytesIO(b"preamble" + block().export(file_type="stl"))
    stream.seek(8)
    scene = oc.load_scene(stream, file_type="stl")
    assert scene.names == ["mesh"]
    assert_array_equal(scene.bounds, BOUNDS)


def test_a_trimesh_mesh_keeps_its_name_or_that_of_its_file(save):
    named = block()
    named.metadata["name"] = "brick"
    loaded = trimesh.load(save("block.stl"))
    assert oc.load_scene([named, loaded, block()]).names == ["brick", "block", "mesh"]


def test_a_list_is_one_scene_with_repeats_numbered(save):
    paths = [save("a/bolt.stl"), save("nut.obj"), save("b/bolt.stl"), save("bolt.ply")]
    assert oc.load_scene(iter(paths)).names == ["bolt", "nut", "bolt#2", "bolt#3"]
    assert len(oc.load_mesh(paths).faces) == 48


def test_each_file_of_a_list_keeps_its_own_hierarchy(save):
    scene = oc.Scene()
    scene.add("crate", block(), parent=scene.add("cart"))
    path = save("cart.glb", scene.to_trimesh())
    assert oc.load_scene([path, path])["crate#2"].parent.name == "cart#2"


def test_solid_and_split_reach_every_mesh(save):
    paths = [save("a.stl"), save("b.stl")]
    options = {"solid": False, "split": "regular"}
    for mesh in (oc.load_scene(paths, **options)["b"].mesh, oc.load_mesh(paths, **options)):
        assert (mesh.solid, mesh.split) == (False, "regular")


class TestUnits:
    def test_a_stated_unit_is_kept(self, save):
        scene = oc.load_scene(save("block.glb"))
        assert scene.units == "m"
        assert_array_equal(scene.bounds, BOUNDS)

    def test_a_file_that_states_none_is_labelled_not_scaled(self, save):
        path = save("block_inches.stl")
        assert oc.load_scene(path).units is None
        scene = oc.load_scene(path, units="millimetres")
        assert scene.units == "mm"
        assert_array_equal(scene.bounds, BOUNDS)

    def test_conversion_goes_into_meshes_and_positions_so_that_a_move_keeps_it(self):
        source = oc.Scene(units="m")
        cart = source.add("cart", matrix=oc.transform([1, 0, 0], scale=2))
        source.add("crate", block(), oc.transform([0, 1, 0]), parent=cart)
        scene = oc.load_scene(source.to_trimesh(), units="mm")
        assert_array_equal(scene.bounds, [[1000, 2000, 0], [3000, 6000, 6000]])
        scene["cart"].matrix = scene["crate"].matrix = np.eye(4)
        assert_array_equal(scene.bounds, BOUNDS * 1000)

    def test_converting_leaves_the_source_alone(self):
        source = block("in")
        assert_allclose(oc.load_mesh(source, units="mm").bounds, BOUNDS * 25.4)
        assert_array_equal(source.bounds, BOUNDS)

    def test_files_in_different_units_need_one_to_be_chosen(self, save):
        paths = [save("metres.glb"), save("millimetres.3mf")]
        with pytest.raises(oc.LoadError, match=r"metres.glb' is in m and .* is in mm.*units="):
            oc.load_scene(paths)
        scene = oc.load_scene(paths, units="cm")
        sizes = [scene[name].mesh.bounds for name in scene.names]
        assert_allclose(sizes, [BOUNDS * 100, BOUNDS / 10])

    def test_one_silent_file_leaves_the_unit_of_a_list_unknown(self, save):
        assert oc.load_scene([save("a.glb"), save("b.stl")]).units is None

    def test_an_unknown_or_mixed_unit_matters_only_for_converting(self):
        for source in (block("cubits"), trimesh.Scene([block("mm"), block("in")])):
            assert oc.load_scene(source).units is None
            with pytest.raises(oc.LoadError, match="units"):
                oc.load_scene(source, units="mm")


class TestRefusals:
    @pytest.mark.parametrize("name", ["absent.stl", "absent.unknown", "{}"])
    def test_a_missing_file_is_not_found(self, tmp_path, name):
        with pytest.raises(FileNotFoundError, match=name):
            oc.load_mesh(tmp_path / name)

    @pytest.mark.parametrize("content", [b"", b"<html>Not found</html>", bytes(range(256))])
    @pytest.mark.parametrize(
        "file_type", ["stl", "obj", "ply", "off", "glb", "gltf", "3mf", "3dxml", "dae", "txt"]
    )
    def test_a_file_that_holds_no_mesh_is_named(self, tmp_path, file_type, content):
        path = tmp_path / f"broken.{file_type}"
        path.write_bytes(content)
        with pytest.raises(oc.LoadError, match=f"broken.{file_type}"):
            oc.load_scene(path)

    def test_points_alone_are_no_mesh(self, save):
        with pytest.raises(oc.LoadError, match="no triangles"):
            oc.load_mesh(save("scan.ply", trimesh.PointCloud(np.eye(3))))

    def test_one_empty_file_fails_a_list(self, save, tmp_path):
        (tmp_path / "empty.obj").write_text("# nothing\n")
        with pytest.raises(oc.LoadError, match=r"empty\.obj"):
            oc.load_scene([save("good.stl"), tmp_path / "empty.obj"])

    @pytest.mark.parametrize("source", [[], trimesh.Trimesh(), trimesh.Scene()])
    def test_an_empty_source_is_refused(self, source):
        with pytest.raises(oc.LoadError, match="source"):
            oc.load_scene(source)

    def test_a_coordinate_that_is_not_a_number_is_refused_not_dropped(self):
        text = b"o sail\nv 0 0 0\nv 1 0 0\nv 0 nan 0\nf 1 2 3\n"
        with pytest.raises(oc.LoadError, match=r"'sail'.*vertices\[2\]"):
            oc.load_mesh(io.BytesIO(text), file_type="obj")

    def test_a_folder_is_refused(self, tmp_path):
        with pytest.raises(oc.LoadError, match="folder"):
            oc.load_scene(tmp_path)

    def test_a_nameless_stream_needs_its_type(self):
        with pytest.raises(oc.LoadError, match="file_type must be one of"):
            oc.load_scene(io.BytesIO(b"solid"))

    def test_a_missing_module_is_named_by_its_package(self, monkeypatch):
        monkeypatch.setitem(sys.modules, "lxml", None)
        with pytest.raises(oc.LoadError, match=r"Run: pip install lxml$"):
            oc.load_scene(io.BytesIO(b"<COLLADA/>"), file_type="dae")

    def test_iges_names_the_bindings(self, monkeypatch):
        monkeypatch.setitem(sys.modules, "OCP", None)
        with pytest.raises(oc.LoadError, match=r"un: pip install cadquery-ocp-novtk$"):
            oc.load_scene(io.BytesIO(b"S      1"), file_type="igs")

    def test_a_missing_package_comes_with_the_command_to_install_it(self, monkeypatch):
        monkeypatch.setitem(sys.modules, "cascadio", None)
        monkeypatch.setitem(sys.modules, "OCP", None)
        monkeypatch.setattr("sysconfig.get_platform", lambda: "linux-x86_64")
        package = "cadquery-ocp-novtk" if sys.version_info < (3, 15) else "cascadio"
        with pytest.raises(oc.LoadError, match=rf"Run: pip install {package}$"):
            oc.load_scene(io.BytesIO(b"ISO-10303-21;"), file_type="step")

    @pytest.mark.parametrize(
        ("source", "message"),
        [
            (io.StringIO("solid"), "'rb'"),
            (b"solid", "BytesIO"),
            (None, "source is of type NoneType"),
            ([3], r"source\[0\] is of type int"),
        ],
    )
    def test_what_is_no_source_is_a_type_error(self, source, message):
        with pytest.raises(TypeError, match=message):
            oc.load_scene(source, file_type="stl")

    @pytest.mark.parametrize("option", ["units", "split"])
    def test_a_bad_option_is_not_blamed_on_the_file(self, save, option):
        with pytest.raises(ValueError, match=option) as raised:
            oc.load_scene(save("block.glb"), **{option: "nonsense"})
        assert not isinstance(raised.value, oc.LoadError)


@pytest.mark.parametrize("name", ["arm.urdf", "arm.xacro"])
def test_a_robot_is_sent_to_its_own_loader(tmp_path, name):
    (tmp_path / name).write_text('<robot name="arm"/>')
    with pytest.raises(oc.LoadError, match=r"it is a robot\. Read it with load_robot"):
        oc.load_scene(tmp_path / name)
