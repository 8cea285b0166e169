import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

import octcollide as oc
from octcollide import shapes

CUBE = oc.Mesh(*shapes.box(0, 1))


def family(scene):
    return [(name, scene[name].parent and scene[name].parent.name) for name in scene]


@pytest.fixture
def cart():
    scene = oc.Scene(units="ft")
    scene.add("world", matrix=oc.transform([5, 0, 0]))
    scene.add("cart", CUBE, oc.transform(quaternion_xyzw=[0, 0, 1, 1]), parent="world")
    scene.add("crate", CUBE, oc.transform([2, 0, 0], scale=1.000001), parent="cart")
    return scene


def test_trimesh_sees_the_same_scene(cart):
    foreign = cart.to_trimesh()
    assert sorted(foreign.graph.nodes_geometry) == ["cart", "crate"]
    assert len(foreign.geometry) == 1
    assert_allclose(foreign.bounds, [[3.999999, 0, 0], [5, 3.000001, 1.000001]], atol=1e-12)
    assert_allclose(foreign.convert_units("inches").bounds[1, 0], 60)


def test_a_scene_comes_back_from_trimesh_unchanged(cart):
    back = oc.load_scene(cart.to_trimesh())
    assert (family(back), back.units) == (family(cart), "ft")
    assert back["cart"].mesh is back["crate"].mesh
    for name in cart:
        assert_array_equal(back[name].matrix, cart[name].matrix)


def test_an_empty_scene_goes_to_trimesh():
    assert oc.Scene(units="m").to_trimesh().is_empty


def test_a_child_that_was_listed_before_its_parent_is_placed_under_it():
    foreign = trimesh.Scene()
    foreign.add_geometry(CUBE.to_trimesh(), node_name="child", parent_node_name="parent")
    foreign.graph.update("parent", "grandparent", matrix=oc.transform([1, 0, 0]))
    foreign.graph.update("grandparent", matrix=oc.transform([0, 2, 0]))
    scene = oc.load_scene(foreign)
    assert family(scene) == [("grandparent", None), ("parent", "grandparent"), ("child", "parent")]
    assert_array_equal(scene.bounds, [[1, 2, 0], [2, 3, 1]])


def test_the_base_frame_is_the_world_even_if_it_is_not_the_root(cart):
    foreign = cart.to_trimesh()
    foreign.graph.base_frame = "cart"
    scene = oc.load_scene(foreign)
    assert sorted(scene.names) == ["cart", "crate"]
    assert_allclose(scene.bounds, [[0, 0, 0], [3.000001, 1.000001, 1.000001]], atol=1e-12)


def test_points_and_lines_are_not_meshes():
    foreign = trimesh.Scene()
    foreign.add_geometry(trimesh.PointCloud(np.eye(3) * 9), node_name="points")
    foreign.add_geometry(trimesh.load_path([[0, 0, 0], [9, 9, 9]]), node_name="line")
    foreign.add_geometry(CUBE.to_trimesh(), node_name="cube")
    with pytest.warns(oc.LoadWarning, match="point cloud.*: points"):
        scene = oc.load_scene(foreign)
    assert scene.names == ["cube"]
    assert "point cloud" in oc.check(foreign, CUBE).warnings[0]


def test_nodes_whose_names_read_alike_are_numbered():
    foreign = trimesh.Scene()
    for node in (1, "1"):
        foreign.add_geometry(CUBE.to_trimesh(), node_name=node)
    assert oc.load_scene(foreign).names == ["1", "1#2"]


def test_a_cycle_is_refused():
    foreign = trimesh.Scene()
    foreign.add_geometry(CUBE.to_trimesh(), node_name="a", parent_node_name="b")
    foreign.graph.update("b", "a")
    with pytest.raises(ValueError, match="cycle"):
        oc.load_scene(foreign)


def test_a_bad_matrix_is_refused_with_its_nodes_name():
    foreign = trimesh.Scene()
    foreign.add_geometry(CUBE.to_trimesh(), node_name="flat", transform=np.diag([1, 1, 0, 1]))
    with pytest.raises(ValueError, match=r"'flat'.*singular"):
        oc.raycast(foreign, [0, 0, 0], [0, 0, 1])


def test_add_converts_a_trimesh_mesh_and_merges_a_trimesh_scene(cart):
    scene = oc.Scene()
    assert_array_equal(scene.add("cube", CUBE.to_trimesh()).mesh.vertices, CUBE.vertices)
    assert_allclose(scene.add("cart", cart.to_trimesh()).mesh.bounds, cart.bounds)
    assert scene.names == ["cube", "cart"]
