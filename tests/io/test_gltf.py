import socket

import DracoPy
import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from oracles.scene_files import FACES, TRIANGLES, VERTICES, Gltf, load, triangles

import octcollide as oc

QUARTER_TURN = [0, 0, 0.5**0.5, 0.5**0.5]


def turned(points):
    return points[..., [1, 0, 2]] * [-1, 1, 1]


@pytest.fixture
def gltf():
    return Gltf()


def test_vertices_faces_and_places_are_those_that_trimesh_saved():
    ball = trimesh.creation.icosphere(1)
    source = trimesh.Scene()
    matrix = oc.transform([1, 2, 3], quaternion_xyzw=[1, 2, 3, 4], scale=[1, 2, 3])
    source.add_geometry(ball, node_name="ball", transform=matrix)
    part = load(source.export(file_type="glb"), "glb")["ball"]
    assert_array_equal(part.mesh.vertices, ball.vertices.astype("f4"))
    assert_array_equal(part.mesh.faces, ball.faces)
    assert_allclose(part.matrix, matrix)


def test_a_node_scales_then_turns_then_moves(gltf):
    gltf.node |= {"scale": [2, 1, 1], "rotation": QUARTER_TURN, "translation": [0, 0, 5]}
    expected = turned(TRIANGLES * [2, 1, 1]) + np.array([0, 0, 5])
    assert_allclose(triangles(gltf.load()), expected, atol=1e-12)


@pytest.mark.parametrize("dtype", ["i1", "u1", "<i2", "<u2"])
@pytest.mark.parametrize("normalized", [False, True])
def test_quantised_positions_are_read_through_their_stride(gltf, dtype, normalized):
    padded = np.column_stack([VERTICES, np.full(4, 99)]).astype(dtype)
    view = gltf.view(padded.tobytes(), byteStride=padded[0].nbytes)
    index = gltf.accessor(padded[:, :3], bufferView=view, normalized=normalized)
    gltf.primitive["attributes"]["POSITION"] = index
    divisor = np.iinfo(dtype).max if normalized else 1
    assert_allclose(triangles(gltf.load()), TRIANGLES.astype(float) / divisor)


@pytest.mark.parametrize("has_base", [True, False])
def test_a_sparse_accessor_replaces_some_rows(gltf, has_base):
    accessor = gltf.json["accessors"][0]
    accessor["sparse"] = {
        "count": 3,
        "indices": {"bufferView": gltf.view(bytes([1, 2, 3])), "componentType": 5121},
        "values": {"bufferView": gltf.view((2 * VERTICES[1:]).tobytes())},
    }
    if not has_base:
        del accessor["bufferView"]
    assert_array_equal(triangles(gltf.load()), 2 * TRIANGLES)


@pytest.mark.parametrize(
    ("mode", "faces"), [(5, [[0, 1, 2], [2, 1, 3]]), (6, [[0, 1, 2], [0, 2, 3]])]
)
def test_strips_and_fans_become_triangles_and_lines_are_left_out(gltf, mode, faces):
    gltf.mesh["primitives"] = [{"attributes": {"POSITION": 0}, "mode": m} for m in (1, mode)]
    assert_array_equal(gltf.load()["part"].mesh.faces, faces)


def test_primitives_with_vertices_of_their_own_are_one_object(gltf):
    gltf.mesh["primitives"].append(
        {"attributes": {"POSITION": gltf.accessor(VERTICES + 5)}, "indices": 1}
    )
    scene = gltf.load()
    assert scene.names == ["part"]
    assert_array_equal(triangles(scene), [*TRIANGLES, *(TRIANGLES + 5)])


def test_a_stray_index_cannot_reach_another_primitive(gltf):
    gltf.primitive["indices"] = gltf.accessor(np.array([0, 1, 4], "u1"))
    gltf.mesh["primitives"].append({"attributes": {"POSITION": gltf.accessor(VERTICES[:3])}})
    with pytest.raises(oc.LoadError, match="vertex 4, but there are 4"):
        gltf.load()


def test_draco_is_decoded(gltf):
    packed = DracoPy.encode(VERTICES, FACES.astype("u4"), quantization_bits=20, preserve_order=True)
    extension = {"bufferView": gltf.view(packed), "attributes": {"POSITION": 0}}
    gltf.primitive["extensions"] = {"KHR_draco_mesh_compression": extension}
    for accessor in gltf.json["accessors"]:
        del accessor["bufferView"]
    assert_allclose(triangles(gltf.load()), TRIANGLES, atol=1e-5)


def test_meshes_on_and_under_cameras_are_kept(gltf):
    gltf.json["cameras"] = [{"type": "perspective"}]
    gltf.node |= {"camera": 0, "children": [1], "translation": [5, 0, 0]}
    gltf.json["nodes"].append({"name": "hood", "mesh": 0})
    assert_array_equal(triangles(gltf.load()), [*(TRIANGLES + np.array([5, 0, 0]))] * 2)


def test_gpu_instances_share_a_mesh_and_move_with_their_node(gltf):
    attributes = {
        "TRANSLATION": gltf.accessor(np.array([[0, 0, 0], [5, 0, 0]], "<f4")),
        "ROTATION": gltf.accessor(np.array([[0, 0, 0, 1], QUARTER_TURN], "<f4")),
    }
    gltf.node["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    gltf.node["scale"] = [2, 2, 2]
    scene = gltf.load()
    assert scene.names == ["part[0]", "part[1]"]
    assert scene["part[0]"].mesh is scene["part[1]"].mesh
    expected = 2 * np.concatenate([TRIANGLES, turned(TRIANGLES) + np.array([5, 0, 0])])
    assert_allclose(triangles(scene), expected, atol=1e-12)


def test_morph_weights_come_from_the_node_or_else_the_mesh(gltf):
    gltf.primitive["targets"] = [{"POSITION": gltf.accessor(VERTICES)}]
    gltf.mesh["weights"] = [0.5]
    gltf.json["nodes"].append({"mesh": 0, "weights": [2]})
    gltf.json["scenes"][0]["nodes"].append(1)
    assert_array_equal(triangles(gltf.load()), [*(1.5 * TRIANGLES), *(3 * TRIANGLES)])


def test_a_skin_is_placed_by_its_joints_and_not_by_its_node(gltf):
    gltf.node["translation"] = [100, 0, 0]
    gltf.json["nodes"] += [{"translation": [4, 0, 0], "children": [2]}, {"translation": [0, 8, 0]}]
    unbind = oc.transform([[0, 0, 0], [0, 0, -4]]).transpose(0, 2, 1).astype("<f4")
    gltf.json["skins"] = [{"joints": [1, 2], "inverseBindMatrices": gltf.accessor(unbind)}]
    gltf.node["skin"] = 0
    gltf.primitive["attributes"] |= {
        "JOINTS_0": gltf.accessor(np.array([[0, 1, 0, 0]] * 4, "u1")),
        "WEIGHTS_0": gltf.accessor(np.array([[0.75, 0.25, 0, 0]] * 4, "<f4")),
    }
    assert_allclose(triangles(gltf.load()), TRIANGLES + np.array([4, 2, -1]), atol=1e-12)


def test_a_child_that_is_also_listed_as_a_root_is_placed_once(gltf):
    gltf.json["nodes"].append({"children": [0], "translation": [1, 1, 1]})
    gltf.json["scenes"][0]["nodes"].append(1)
    assert_array_equal(triangles(gltf.load()), TRIANGLES + 1)


@pytest.mark.parametrize(
    ("uri", "name"),
    [("my%20T%C3%BCr.bin", "my Tür.bin"), ("a%20b.bin",) * 2, (".\\a.bin", "a.bin")],
)
def test_a_buffer_is_found_however_its_name_is_escaped(gltf, tmp_path, uri, name):
    (tmp_path / name).write_bytes(gltf.binary)
    (tmp_path / "part.gltf").write_bytes(gltf.text(uri).encode())
    assert_array_equal(triangles(oc.load_scene(tmp_path / "part.gltf")), TRIANGLES)


def test_a_buffer_outside_the_folder_is_refused(gltf, tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "part.bin").write_bytes(gltf.binary)
    (tmp_path / "inner/part.gltf").write_text(gltf.text("../part.bin"))
    with pytest.raises(oc.LoadError, match="outside its folder"):
        oc.load_scene(tmp_path / "inner/part.gltf")


def test_nothing_is_fetched_and_no_image_is_opened(gltf, monkeypatch):
    for name in ("socket", "getaddrinfo"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("the network was used"))
    uri = "https://example.invalid/part"
    gltf.json["images"] = [{"uri": uri}, {"bufferView": gltf.view(b"no PNG")}]
    gltf.json["extensionsRequired"] = ["KHR_texture_basisu"]
    assert_array_equal(triangles(gltf.load()), TRIANGLES)
    with pytest.raises(oc.LoadError, match="never uses the network"):
        load(gltf.text(uri), "gltf")


@pytest.mark.parametrize(
    "name",
    ["ACME_mesh_packing", "ACME_flight_path", "KHR_materials_displacement", "CESIUM_RTC"],
)
def test_an_unknown_extension_that_may_shape_the_mesh_is_refused(gltf, name):
    gltf.json["extensionsRequired"] = [name]
    with pytest.raises(oc.LoadError, match=name):
        gltf.load()


def test_extensions_that_change_no_geometry_are_accepted_and_hidden_nodes_are_loaded(gltf):
    gltf.json["extensionsRequired"] = [
        *("KHR_node_visibility", "KHR_node_selectability", "KHR_node_hoverability"),
        *("KHR_interactivity", "EXT_structural_metadata", "EXT_mesh_features"),
        *("KHR_lights_punctual", "KHR_materials_unlit", "KHR_xmp_json_ld", "KHR_animation_pointer"),
    ]
    gltf.node["extensions"] = {"KHR_node_visibility": {"visible": False}}
    assert_array_equal(triangles(gltf.load()), TRIANGLES)


@pytest.mark.parametrize("collapsed", [0, 1])
@pytest.mark.parametrize("scale", [[0, 0, 0], [1, 0, 1]])
def test_a_skin_ignores_a_scale_of_zero_at_its_node_or_above(gltf, collapsed, scale):
    gltf.json["nodes"] += [{"children": [0]}, {"translation": [4, 0, 0]}]
    gltf.json["nodes"][collapsed]["scale"] = scale
    gltf.json |= {"scenes": [{"nodes": [1, 2]}], "skins": [{"joints": [2]}]}
    gltf.node["skin"] = 0
    gltf.primitive["attributes"] |= {
        "JOINTS_0": gltf.accessor(np.zeros((4, 4), "u1")),
        "WEIGHTS_0": gltf.accessor(np.array([[1, 0, 0, 0]] * 4, "<f4")),
    }
    scene = gltf.load()
    assert scene.names == ["part"]
    assert_array_equal(triangles(scene), TRIANGLES + np.array([4, 0, 0]))


def test_a_count_beyond_the_data_is_refused(gltf):
    gltf.json["accessors"][0]["count"] = 10**12
    with pytest.raises(oc.LoadError, match="claims more data"):
        gltf.load()


def test_too_many_gpu_instances_are_refused(gltf):
    attributes = {"SCALE": gltf.accessor(VERTICES, count=1_000_001)}
    gltf.node["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    with pytest.raises(oc.LoadError, match="limit of 1,000,000"):
        gltf.load()
