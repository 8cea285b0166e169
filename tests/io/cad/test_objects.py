"""Shapes and assemblies that are handed over in memory."""

from types import SimpleNamespace

import pytest
from numpy.testing import assert_allclose
from oracles.cad_files import bodies, box, cylinder
from peers import require_module

import octcollide as oc
from octcollide.io.formats.cad.kernel import all_of, occ

require_module("OCP")


def test_a_shape_is_in_millimetres():
    scene = oc.load_scene(box((1, 2, 3)))
    assert (scene.names, scene.units) == (["part"], "mm")
    assert_allclose(scene.bounds, [[1, 2, 3], [11, 12, 13]])
    assert_allclose(oc.load_mesh([box(), box((10, 0, 0))], units="cm").bounds[1], [2, 1, 1])


def test_a_shape_does_not_gain_triangles():
    oc.load_scene(shape := cylinder(5))
    for face in all_of("Face", shape):
        assert occ.BRep_Tool.Triangulation_s(face, occ.TopLoc_Location()) is None


def test_a_shape_without_faces_is_refused():
    with pytest.raises(oc.LoadError, match="no triangles"):
        oc.load_scene(bodies())


def test_a_component_without_faces_is_named():
    def compound(label, shape, *children):
        """What is read of a Compound of build123d."""
        return SimpleNamespace(label=label, wrapped=shape, children=children)

    top = compound("top", bodies(box()), compound("frame", box()), compound("cover", bodies()))
    with pytest.warns(oc.LoadWarning, match=r"without any faces.*: cover\.$"):
        scene = oc.load_scene(top)
    assert scene.names == ["frame"]


def test_cadquery():
    cq = pytest.importorskip("cadquery")
    block = cq.Workplane().box(10, 10, 10)
    unit = cq.Assembly(name="unit", loc=cq.Location((0, 0, 100)))
    unit.add(block, name="a").add(block, name="b", loc=cq.Location((8, 1, 1)))
    scene = oc.load_scene(cq.Assembly(name="top").add(unit))
    assert [scene[name].parent.name for name in "ab"] == ["unit", "unit"]
    assert scene["a"].mesh is scene["b"].mesh
    assert_allclose(scene.bounds, [[-5, -5, 95], [13, 6, 106]])
    assert_allclose(oc.check(scene).clashes[0].depth, 2, rtol=0.01)
    for source in (block, block.val(), cq.Assembly(block)):
        assert oc.load_scene(source).names == ["part"]


def test_build123d():
    bd = pytest.importorskip("build123d")
    with bd.BuildPart() as block:
        bd.Box(10, 10, 10)
    a, b = block.part.moved(bd.Pos()), block.part.moved(bd.Pos(8, 1, 1))
    a.label, b.label = "a", "b"
    unit = bd.Compound(label="unit", children=[a, b])
    unit.locate(bd.Pos(0, 0, 100))
    scene = oc.load_scene(bd.Compound(label="top", children=[unit]))
    assert [scene[name].parent.name for name in "ab"] == ["unit", "unit"]
    assert_allclose(scene.bounds, [[-5, -5, 95], [13, 6, 106]])
    assert_allclose(oc.load_mesh(block).bounds, [[-5, -5, -5], [5, 5, 5]])
    with pytest.raises(oc.LoadError, match="no triangles"):
        oc.load_scene(bd.Part())
