import io

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from oracles.scene_files import DAE_SHAPE, FACES, TRIANGLES, dae, load, triangles, words

import octcollide as oc

INPUT = '<input semantic="VERTEX" source="#v" offset="0"/>'


def flat(corners):
    return np.column_stack([corners, np.zeros(len(corners))])


def test_coordinates_stay_as_stored_whatever_the_up_axis_and_materials():
    scene = load(dae(metres="0.0254"), "dae")
    assert (scene.names, scene.units) == (["part"], "in")
    assert_array_equal(triangles(scene), TRIANGLES)


def test_transforms_apply_as_in_trimesh():
    pytest.importorskip("collada")
    steps = """<translate>1 2 3</translate><rotate>0 0.6 0.8 40</rotate><scale>1 2 3</scale>
    <matrix>0 -1 0 4  1 0 0 5  0 0 1 6  0 0 0 1</matrix>"""
    text = dae(f'<node id="a">{steps}<node id="b">{steps}{DAE_SHAPE}</node></node>')
    expected = trimesh.load_scene(io.BytesIO(text.encode()), "dae").triangles
    assert_allclose(triangles(load(text, "dae")), expected, atol=1e-4)


def test_lookat_points_minus_z_at_its_interest():
    scene = load(dae(f"<node><lookat>5 0 0  0 0 0  0 1 0</lookat>{DAE_SHAPE}</node>"), "dae")
    assert_array_equal(scene.bounds, [[5, 0, -1], [8, 2, 0]])


def test_instances_keep_their_names_and_parents_and_share_a_mesh():
    nodes = "".join(
        f'<node name="{name}"><translate>{x} 0 0</translate><instance_node url="#n"/></node>'
        for name, x in [("left", 0), ("right", 5)]
    )
    scene = load(dae(nodes, library=f'<node id="n" name="bolt">{DAE_SHAPE}</node>'), "dae")
    assert scene.names == ["bolt", "bolt#2"]
    assert scene["bolt#2"].parent.name == "right"
    assert scene["bolt"].mesh is scene["bolt#2"].mesh
    assert_array_equal(scene.bounds, [[0, 0, 0], [6, 2, 3]])


def test_other_inputs_are_passed_over():
    inputs = '<input semantic="NORMAL" source="#gone" offset="0"/>' + INPUT.replace('"0"', '"1"')
    pairs = words(np.column_stack([np.full(12, 9), FACES.ravel()]))
    text = dae(primitives=f'<triangles count="4">{inputs}<p>{pairs}</p></triangles>')
    assert_array_equal(triangles(load(text, "dae")), TRIANGLES)


L_SHAPE = [[2, 1], [1, 1], [1, 2], [0, 2], [0, 0], [2, 0]]
FRAME = [[0, 0], [3, 0], [3, 3], [0, 3], [1, 1], [2, 1], [2, 2], [1, 2]]


@pytest.mark.parametrize(
    ("kind", "body", "corners", "area"),
    [
        ("polylist", "<vcount>6</vcount><p>0 1 2 3 4 5</p>", L_SHAPE, 3),
        ("polygons", "<p>0 1 2 3 4 5</p>", L_SHAPE, 3),
        ("polygons", "<ph><p>0 1 2 3</p><h>4 5 6 7</h></ph>", FRAME, 8),
        ("polygons", "<ph><p>3 2 1 0</p><h>4 5 6 7</h></ph>", FRAME, -8),
        ("tristrips", "<p>0 1 3 2</p>", FRAME, 9),
        ("trifans", "<p>0 1 2 3</p>", FRAME, 9),
    ],
)
def test_polygons_are_covered_once_and_keep_their_side(kind, body, corners, area):
    text = dae(primitives=f'<{kind} count="1">{INPUT}{body}</{kind}>', vertices=flat(corners))
    a, b, c = triangles(load(text, "dae")).transpose(1, 0, 2)
    areas = np.cross(b - a, c - a)[:, 2] / 2
    assert (areas.sum(), np.abs(areas).sum()) == (area, abs(area))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('url="#g"', 'url="#gone"', "'#gone', which is not in the file"),
        ('url="#g"', 'url="other.dae#g"', "not in the file"),
        ('source="#p"', 'source="#gone"', "positions from 'gone'"),
        ('<triangles count="4"', '<triangles count="5"', "claims 5 faces"),
        ('count="4" stride', 'count="4000000000" stride', "claims 4,000,000,000 vertices"),
        ("instance_geometry", "instance_controller", "skinned or morphed"),
        ("<p>0", "<p>4", "vertex 4"),
        ("3.0<", "NaN<", "finite"),
        (DAE_SHAPE, f'<asset><unit meter="0.01"/></asset>{DAE_SHAPE}', "part of it is in cm"),
    ],
)
def test_what_would_give_the_wrong_shape_is_refused(old, new, message):
    with pytest.raises(oc.LoadError, match=message):
        load(dae().replace(old, new), "dae")


def test_an_entity_is_not_read_from_another_file(tmp_path):
    (tmp_path / "number").write_text("3.0")
    doctype = f'<!DOCTYPE COLLADA [<!ENTITY z SYSTEM "{(tmp_path / "number").as_uri()}">]>'
    text = dae().replace("<COLLADA", doctype + "<COLLADA").replace("3.0<", "&z;<")
    with pytest.raises(oc.LoadError, match="entities"):
        load(text, "dae")
