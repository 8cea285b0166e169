import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import trimesh

import octcollide as oc
from octcollide import shapes

CUBE = oc.Mesh(*shapes.box(0, 1))
RAISED = oc.transform([0, 0, 2])


@pytest.fixture
def scene():
    scene = oc.Scene()
    scene.add("table", CUBE)
    scene.add("arm", CUBE, oc.transform([5, 0, 0]))
    scene.add("hand", CUBE, oc.transform([0.3, 0.2, 0.1]), parent="arm")
    return scene


def raised_cubes():
    """The cube [0, 1] x [0, 1] x [2, 3], as every kind of target."""
    vertices, faces = shapes.box([0, 0, 2], [1, 1, 3])
    scene, foreign = oc.Scene(), trimesh.Scene()
    foreign.add_geometry(trimesh.Trimesh(*shapes.box(0, 1)), transform=RAISED)
    return {
        "mesh": oc.Mesh(vertices, faces),
        "body": CUBE.at(RAISED),
        "object": scene.add("cube", CUBE, RAISED),
        "scene": scene,
        "trimesh": trimesh.Trimesh(vertices, faces),
        "trimesh scene": foreign,
        "duck": SimpleNamespace(vertices=vertices.tolist(), faces=faces.tolist()),
    }


@pytest.mark.parametrize("kind", raised_cubes())
def test_every_kind_of_target_works_alone_and_in_pairs(kind):
    target = raised_cubes()[kind]
    assert oc.raycast(target, [0.5, 0.25, 10], [0, 0, -1]).distance == 7
    crossing = oc.Scene().add("other", CUBE, oc.transform([0.3, 0.2, 2.1]))
    assert oc.vertex_ray_collides(target, crossing)
    assert oc.vertex_ray_collides(crossing.body, target)
    assert not oc.vertex_ray_collides(target, CUBE)


def test_a_trimesh_object_is_converted_anew_on_each_call():
    foreign = CUBE.to_trimesh()
    assert oc.raycast(foreign, [0.5, 0.25, 10], [0, 0, -1]).distance == 9
    foreign.apply_transform(RAISED)
    assert oc.raycast(foreign, [0.5, 0.25, 10], [0, 0, -1]).distance == 7


@pytest.mark.parametrize(
    ("value", "hint"),
    [
        ("part.stl", "load_scene"),
        (shapes.box(0, 1), r"Mesh\(vertices, faces\)"),
        (np.eye(3), r"Mesh\(vertices, faces\)"),
        ([], r"Mesh\(vertices, faces\)"),
        ([oc.Mesh(np.eye(3))] * 2, "add them to a Scene"),
        ((trimesh.creation.box(),), "add them to a Scene"),
        (None, "NoneType"),
        (trimesh.load_path(np.eye(3)), "Path3D"),
    ],
)
def test_what_is_no_target_is_named(value, hint):
    with pytest.raises(TypeError, match=f"^target is .*{hint}"):
        oc.raycast(value, [0, 0, 0], [0, 0, 1])
    with pytest.raises(TypeError, match=f"^b is .*{hint}"):
        oc.vertex_ray_collides(CUBE, value)


@pytest.mark.parametrize(
    "pair",
    [
        lambda s: (s["hand"], s),
        lambda s: (s["hand"], s["hand"]),
        lambda s: (s["arm"], s["hand"]),
        lambda s: (s, s.select("hand")),
        lambda s: (s.select("table", "hand"), s.select("arm").select("hand")),
    ],
)
def test_an_object_in_both_targets_is_refused(scene, pair):
    with pytest.raises(ValueError, match=r"'hand' is in both targets.*select\(exclude='hand'\)"):
        oc.vertex_ray_collides(*pair(scene))


def test_the_remedy_for_a_shared_object_works(scene):
    assert oc.vertex_ray_collides(scene["hand"], scene.select(exclude="hand"))
    assert not oc.vertex_ray_collides(scene["arm"], scene.select(exclude="arm"))


def test_an_object_that_has_moved_may_meet_its_snapshot(scene):
    before = scene.select("table")
    scene["table"].matrix = oc.transform([0.3, 0.2, 0.1])
    assert oc.vertex_ray_collides(before, scene)


def test_equal_names_in_different_scenes_are_different_objects(scene):
    other = oc.Scene()
    other.add("table", CUBE, RAISED)
    assert not oc.vertex_ray_collides(scene, other)


def test_scenes_and_duck_typed_targets_do_not_import_trimesh():
    script = """
import sys, types, octcollide as oc
duck = types.SimpleNamespace(vertices=[[0, 0, 0], [1, 0, 0], [0, 1, 0]], faces=[[0, 1, 2]])
oc.vertex_ray_collides(oc.Scene().add("a", duck), duck)
sys.exit("trimesh" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
