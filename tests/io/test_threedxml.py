import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from oracles.scene_files import link_3dxml, load, package_3dxml, rep_3dxml, structure_3dxml

import octcollide as oc


def test_every_face_element_is_read_once_and_coarser_levels_are_not():
    faces = """<PolygonalLOD><Faces><Face triangles="3 3 3"/></Faces></PolygonalLOD><Faces>
    <Face triangles="0 2 1"/><Face strips="0 1 2 3,1 2 3"/><Face fans="3 0 1 2"/></Faces>"""
    mesh = load(package_3dxml(rep=rep_3dxml(faces)), "3dxml").merged()
    expected = [[0, 2, 1], [0, 1, 2], [2, 1, 3], [1, 2, 3], [3, 0, 1], [3, 1, 2]]
    assert_array_equal(mesh.faces, expected)


def test_parts_are_named_and_placed_by_their_path():
    links = '<Reference3D id="6" name="arm"/>'
    links += link_3dxml("Instance3D", 7, 1, 6, "0 1 0 -1 0 0 0 0 1 0 0 7")
    links += link_3dxml("Instance3D", 8, 6, 2)
    links += link_3dxml("Instance3D", 9, 6, 2, "1 0 0 0 1 0 0 0 1 5 0 0")
    scene = load(package_3dxml(structure_3dxml(links)), "3dxml")
    assert (scene.names, scene.units) == (["part#1:7:6:8:2:4:3", "part#1:7:6:9:2:4:3"], "mm")
    assert_array_equal(scene.bounds, [[-2, 0, 7], [0, 6, 10]])


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"rep": b"V5_CFV3\0\1\2"}, "binary.*XML tessellation"),
        ({"structure": structure_3dxml().replace("TESSELLATED", "UVR")}, "UVR.*XML tessellation"),
        ({"structure": structure_3dxml().replace("part.3DRep", "gone")}, "missing: gone"),
        ({"structure": structure_3dxml(link_3dxml("Instance3D", 5, 1, 99))}, "'99'"),
    ],
)
def test_a_part_that_cannot_be_read_is_not_left_out(files, message):
    with pytest.raises(oc.LoadError, match=message):
        load(package_3dxml(**files), "3dxml")


def test_a_real_assembly_has_the_names_and_places_that_trimesh_gives(data):
    path = data / "assemblies/cycloidal.3DXML"
    scene, expected = oc.load_scene(path), trimesh.load_scene(path, process=False)
    assert sorted(scene.names) == sorted(expected.graph.nodes_geometry)
    for name in scene.names:
        matrix, geometry = expected.graph[name]
        assert len(scene[name].mesh.faces) == len(expected.geometry[geometry].faces)
        assert_allclose(scene[name].matrix, matrix, atol=1e-4)
