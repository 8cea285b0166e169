"""What trimesh writes, and the slips that it forgives."""

import gzip
import json

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from oracles.scene_files import (
    DAE_SHAPE,
    TRIANGLES,
    dae,
    load,
    model_3mf,
    package_3mf,
    triangles,
    words,
    zipped,
)

import octcollide as oc

BOX = trimesh.creation.box([1, 2, 3])
TEXT_STL = BOX.export(file_type="stl_ascii")
PLY = """ply
format ascii 1.0
element vertex 3
property float x
property float y
property float z
element face 1
property list uchar int vertex_indices
end_header
0 0 0
1 0 0
0 1 0
"""


def box_gltf(*nodes):
    document = json.loads(BOX.scene().export(file_type="gltf", embed_buffers=True)["model.gltf"])
    return json.dumps({**document, "nodes": nodes, "scenes": [{"nodes": [0]}]})


@pytest.mark.parametrize("kind", ["stl", "stl_ascii", "obj", "ply", "off", "glb", "gltf"])
def test_an_export_comes_back_with_its_corners_in_order(kind, tmp_path):
    BOX.export(tmp_path / f"box.{kind}")
    assert_allclose(triangles(oc.load_scene(tmp_path / f"box.{kind}")), BOX.triangles)


def test_zae_is_read_alone_and_within_an_archive():
    zae = zipped({"part.dae": dae()})
    assert_allclose(triangles(load(zae, "zae")), TRIANGLES)
    assert len(load(zipped({"a.dae": dae(), "b.zae": zae}), "zip").names) == 2


@pytest.mark.parametrize("name", ["b.xaml", "b.fbx.gz"])
def test_a_model_that_is_not_read_is_not_lost_from_an_archive(name):
    with pytest.raises(oc.LoadError, match=name):
        load(zipped({"a.dae": dae(), name: "x"}), "zip")


def test_a_compressed_file_stands_in_for_its_unread_twin():
    archive = zipped({"a.stl.gz": gzip.compress(TEXT_STL.encode()), "a.fbx": "x"})
    with pytest.warns(oc.LoadWarning, match=r"a\.fbx"):
        assert_allclose(triangles(load(archive, "zip")), BOX.triangles)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_zeros_may_follow_a_text_stl_but_not_replace_its_end(encoding):
    padded, cut = (text.encode(encoding) + bytes(800) for text in (TEXT_STL, TEXT_STL[:-200]))
    assert_allclose(triangles(load(padded, "stl")), BOX.triangles)
    with pytest.raises(oc.LoadError, match="zero bytes"):
        load(cut, "stl")


def test_ply_indices_may_be_written_as_floats():
    assert load(PLY + "3.0 0.0 1.000e+00 2.0\n", "ply").merged().faces.tolist() == [[0, 1, 2]]


@pytest.mark.parametrize("index", ["1.5", "nan", "inf", "1e300"])
def test_ply_indices_must_be_whole(index):
    with pytest.raises(oc.LoadError, match="not a whole number"):
        load(PLY + f"3 0 {index} 2\n", "ply")


def test_rounding_in_the_last_row_of_a_matrix_is_forgiven():
    matrix = np.eye(4)
    matrix[0, 3], matrix[3] = 5, [1e-8, 0, 0, 0.99999994]
    shift = np.array([5, 0, 0])
    gltf = box_gltf({"mesh": 0, "matrix": matrix.T.ravel().tolist()})
    assert_allclose(triangles(load(gltf, "gltf")), BOX.triangles + shift)
    collada = dae(f"<node><matrix>{words(matrix)}</matrix>{DAE_SHAPE}</node>")
    assert_allclose(triangles(load(collada, "dae")), TRIANGLES + shift)


def test_a_projective_matrix_is_refused():
    with pytest.raises(oc.LoadError, match="affine"):
        load(box_gltf({"mesh": 0, "matrix": np.diag([1, 1, 1, 1.01]).ravel().tolist()}), "gltf")


def test_a_quaternion_of_zeros_turns_nothing():
    scene = load(box_gltf({"mesh": 0, "rotation": [0, 0, 0, 0]}), "gltf")
    assert_allclose(triangles(scene), BOX.triangles)


def test_scales_that_multiply_out_of_range_are_a_load_error(tmp_path):
    scale = {"scale": [1e30] * 3}
    (tmp_path / "box.gltf").write_text(box_gltf({"children": [1], **scale}, {"mesh": 0, **scale}))
    with pytest.raises(oc.LoadError, match=r"box\.gltf.*limit"):
        oc.load_mesh(tmp_path / "box.gltf")


def test_an_entity_does_not_vanish_from_an_attribute():
    model = model_3mf().replace("<model", '<!DOCTYPE model SYSTEM "none.dtd"><model')
    # The libxml2 in lxml 5.0 reports the entity itself, and later ones only warn.
    with pytest.raises(oc.LoadError, match=r"uses entities|Entity 'minus' not defined"):
        load(package_3mf(model.replace('x="', 'x="&minus;', 1)), "3mf")
