import csv

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

import octcollide as oc


@pytest.mark.parametrize(
    ("name", "triangles"),
    [
        ("stanford-bunny.obj", 69_451),
        ("nefertiti.obj", 99_938),
        ("fandisk.obj", 12_946),
        ("spot.obj", 5_856),
        ("rocker-arm.obj", 20_088),
    ],
)
def test_scans_have_their_published_triangle_counts(data, name, triangles):
    assert len(oc.load_mesh(data / "meshes" / name).faces) == triangles


@pytest.mark.parametrize("name", ["meshes/featuretype.STL", "meshes/ADIS16480.STL", "level.glb"])
def test_the_geometry_is_what_trimesh_sees(data, name):
    expected = trimesh.load_scene(data / name, process=False)
    mesh = oc.load_mesh(data / name)
    assert len(mesh.faces) == len(expected.triangles)
    # trimesh rounds nearly rigid matrices.
    assert_allclose(mesh.bounds, expected.bounds, atol=1e-6 * expected.scale)


def test_the_level_is_in_metres_and_named_after_its_file(data):
    scene = oc.load_scene(data / "level.glb")
    assert (scene.names, scene.units) == (["level", "level#2"], "m")


def test_a_scan_of_triangle_strips_is_closed(data):
    mesh = oc.load_mesh(data / "meshes/igea.ply")
    # By Euler's formula, a closed surface without handles has 2V - 4 triangles.
    assert (len(mesh.vertices), len(mesh.faces)) == (134_345, 2 * 134_345 - 4)
    assert mesh.closed
    assert mesh.to_trimesh().is_winding_consistent


@pytest.mark.parametrize(
    ("name", "parts"), [("pins.glb", 7), ("FM1_satellite.3DXML", 62), ("cycloidal.3DXML", 72)]
)
def test_assemblies_keep_names_places_units_and_instancing(data, name, parts):
    path = data / "assemblies" / name
    scene = oc.load_scene(path)
    assert (len(scene.names), scene.units) == (parts, "mm")
    assert len({id(scene[part].mesh) for part in scene.names}) < parts
    with path.with_suffix(".expected.csv").open(newline="") as file:
        pairs = [(row["a"], row["b"]) for row in csv.DictReader(file)]
    assert {part for pair in pairs for part in pair} <= set(scene.names)
    boxes = {part: scene.select(part).bounds for part in scene.names}
    for a, b in pairs:  # These are the parts within 0.5 mm of each other.
        assert (np.maximum(boxes[a][0] - boxes[b][1], boxes[b][0] - boxes[a][1]) <= 0.5).all()


def test_robot_links_load_as_one_scene_named_by_file(data):
    paths = sorted((data / "ur5").glob("*.stl"))
    scene = oc.load_scene(paths)
    assert scene.names == [path.stem for path in paths]
    # A binary STL is 84 bytes, and 50 for each triangle.
    expected = [(path.stat().st_size - 84) // 50 for path in paths]
    assert [len(scene[name].mesh.faces) for name in scene.names] == expected
