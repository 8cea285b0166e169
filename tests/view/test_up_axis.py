"""Which way is up, when the caller does not say."""

import io
import json
import pickle

import pytest

import octcollide as oc
from octcollide import samples
from octcollide.cli import main


def up_of(view):
    return view._drawing.up


@pytest.fixture
def level(tmp_path):
    """A glTF file from some exporter that keeps to the standard."""
    files = oc.Mesh(*oc.shapes.level()).to_trimesh().export(file_type="gltf", embed_buffers=True)
    document = json.loads(files["model.gltf"])
    document["asset"]["generator"] = "a modeller"
    (tmp_path / "level.gltf").write_text(json.dumps(document))
    return tmp_path / "level.gltf"


def test_gltf_has_y_up_in_all_that_comes_of_it(level, cube):
    scene, mesh = oc.load_scene(level), oc.load_mesh(level)
    report = oc.check(cube, scene)
    items = [scene, mesh, report, scene.select("*"), scene[scene.names[0]]]
    items += [mesh.at(oc.transform([1, 2, 3])), *pickle.loads(pickle.dumps([scene, mesh]))]
    assert {up_of(oc.show(item, cube)) for item in items} == {"y"}
    assert {up_of(item.show()) for item in (scene, mesh, report)} == {"y"}
    assert {up_of(item.show(up="z")) for item in (scene, mesh, report)} == {"z"}


def test_a_real_level_lies_flat(data):
    level = oc.load_mesh(data / "level.glb")
    assert up_of(level.show()) == "xyz"[(level.bounds[1] - level.bounds[0]).argmin()]


def test_a_body_that_was_stood_on_another_axis_states_none(level):
    y_to_z = [[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]]
    assert up_of(oc.show(oc.load_mesh(level).at(y_to_z))) == "z"


def test_a_glb_that_trimesh_wrote_keeps_z_up():
    content = samples.gearbox().to_trimesh().export(file_type="glb")
    assert up_of(oc.load_scene(io.BytesIO(content), file_type="glb").show()) == "z"


@pytest.mark.parametrize(("axis", "beside_gltf"), [("x", "z"), ("y", "y"), ("z", "z")])
def test_collada_states_its_axis_and_files_that_disagree_have_z(tmp_path, level, axis, beside_gltf):
    path = tmp_path / "part.dae"
    path.write_text(f"""<COLLADA><asset><up_axis>{axis.upper()}_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="s"><float_array id="f" count="9">0 0 0 1 0 0 0 1 0</float_array><technique_common>
<accessor source="#f" count="3" stride="3"><param name="X"/><param name="Y"/><param name="Z"/>
</accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries><library_visual_scenes><visual_scene id="w">
<node><instance_geometry url="#g"/></node></visual_scene></library_visual_scenes></COLLADA>""")
    assert up_of(oc.load_scene(path).show()) == axis
    assert up_of(oc.load_scene([path, level]).show()) == beside_gltf


@pytest.mark.parametrize(("options", "up"), [([], "y"), (["--up", "X"], "x")])
def test_the_command_line_sets_the_axis_of_a_page(level, tmp_path, options, up):
    main(["check", str(level), "-o", str(tmp_path / "page.html"), *options])
    assert f"<option selected>{up}</option>" in (tmp_path / "page.html").read_text("utf-8")
