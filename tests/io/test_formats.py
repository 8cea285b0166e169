import base64
import io
import json
import struct

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import octcollide as oc

TRIANGLE = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], "<f4")


def load(content, file_type):
    data = content.encode() if isinstance(content, str) else content
    return oc.load_scene(io.BytesIO(data), file_type=file_type)


def gltf_document(nodes, roots, uri=None):
    """Mesh 0 is a nameless triangle. Mesh 1, "pair", is two of them in different materials."""
    primitives = [{"attributes": {"POSITION": 0}, "material": i} for i in range(2)]
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": roots}],
        "nodes": nodes,
        "meshes": [{"primitives": primitives[:1]}, {"name": "pair", "primitives": primitives}],
        "materials": [{}, {}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, **({"uri": uri} if uri else {})}],
    }


@pytest.fixture(params=["gltf", "glb"])
def load_nodes(request):
    def as_text(nodes, roots):
        uri = "data:application/octet-stream;base64," + base64.b64encode(TRIANGLE).decode()
        return load(json.dumps(gltf_document(nodes, roots, uri)), "gltf")

    def as_binary(nodes, roots):
        text = json.dumps(gltf_document(nodes, roots)).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", 36, b"BIN") + TRIANGLE.tobytes()
        return load(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks, "glb")

    return as_text if request.param == "gltf" else as_binary


def test_gltf_repeats_are_numbered_in_file_order_and_share_their_mesh(load_nodes):
    nodes = [{"name": "bolt", "mesh": 0, "translation": [x, 0, 0]} for x in range(3)]
    scene = load_nodes(nodes, [2, 0, 1])
    assert scene.names == ["bolt", "bolt#2", "bolt#3"]
    assert [scene[name].matrix[0, 3] for name in scene.names] == [0, 1, 2]
    assert scene["bolt"].mesh is scene["bolt#3"].mesh


def test_gltf_hierarchy_is_kept_when_children_are_stored_first(load_nodes):
    nodes = [
        {"name": "Tür", "mesh": 0, "translation": [1, 0, 0]},
        {"name": "world", "children": [0], "scale": [2, 2, 2]},
    ]
    scene = load_nodes(nodes, [1])
    assert scene["Tür"].parent.name == "world"
    assert_array_equal(scene.bounds, [[2, 0, 0], [4, 2, 0]])


def test_a_gltf_node_is_one_object_whatever_its_materials(load_nodes):
    scene = load_nodes([{"name": "sign", "mesh": 1}], [0])
    assert list(scene) == ["sign"]
    assert len(scene["sign"].mesh.faces) == 2


def test_a_nameless_gltf_node_takes_the_name_of_its_mesh_or_its_file(load_nodes):
    scene = load_nodes([{"children": [1, 2]}, {"mesh": 1}, {"mesh": 0}], [0])
    assert list(scene) == ["node 0", "pair", "mesh"]


def test_gltf_nodes_outside_the_scene_are_left_out(load_nodes):
    scene = load_nodes([{"name": "spare", "mesh": 0}, {"name": "used", "mesh": 0}], [1])
    assert list(scene) == ["used"]


def test_a_gltf_buffer_is_looked_for_beside_the_file(tmp_path):
    path = tmp_path / "sail.gltf"
    path.write_text(json.dumps(gltf_document([{"mesh": 0}], [0], "sail.bin")))
    with pytest.raises(oc.LoadError, match=r"sail\.gltf.*missing: sail\.bin"):
        oc.load_mesh(path)
    (tmp_path / "sail.bin").write_bytes(TRIANGLE.tobytes())
    assert_array_equal(oc.load_mesh(path).vertices, TRIANGLE)
    with pytest.raises(oc.LoadError, match="Pass the path"):
        load(path.read_bytes(), "gltf")


def test_obj_objects_come_in_file_order_whatever_their_materials():
    text = "mtllib absent.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0\n"
    text += "o hull\nusemtl red\nf 1/1 2/1 3/1\nusemtl blue\nf 1/1 2/1 4/1\no keel\nf 2 3 4\n"
    scene = load(text, "obj")
    assert [(name, len(scene[name].mesh.faces)) for name in scene] == [("hull", 2), ("keel", 1)]


def test_a_quad_is_two_triangles():
    scene = load("v 0 0 0\nv 2 0 0\nv 2 3 0\nv 0 3 0\nf 1 2 3 4\n", "obj")
    assert scene.merged().to_trimesh().area_faces.tolist() == [3, 3]


def test_stl_solids_are_objects_with_no_vertex_welded_and_no_face_dropped():
    corners = "".join(f"vertex {x} {y} {z}\n" for x, y, z in TRIANGLE)
    facet = f"facet normal 0 0 1\nouter loop\n{corners}endloop\nendfacet\n"
    scene = load("".join(f"solid {n}\n{facet * 2}endsolid {n}\n" for n in ["lid", "jar"]), "stl")
    assert scene.names == ["lid", "jar"]
    assert_array_equal(scene["jar"].mesh.vertices, np.tile(TRIANGLE, (2, 1)))
    assert len(scene["jar"].mesh.faces) == 2
