import numpy as np
import pytest
from numpy.testing import assert_allclose

import octcollide as oc
from octcollide.view import widget

VERMILION, AMBER, SKY, PURPLE, GREY = 0xD55E00, 0xE69F00, 0x56B4E9, 0xCC79A7, 0x9AA5B1


def at(value, pose):
    """Read a k3d attribute, which may be a time series."""
    if not isinstance(value, dict):
        return value
    return value[str(max(key for key in map(int, value) if key <= pose))]


def drawn(view, name, pose=0):
    """Give the world points of the object of that name."""
    (found,) = (each for each in view._plot().objects if each.name == name)
    points = at(found.positions if found.type == "Points" else found.vertices, pose)
    matrix = at(found.model_matrix, pose)
    return (points @ matrix[:3, :3].T + matrix[:3, 3])[: None if at(found.visible, pose) else 0]


def test_poses_are_times(cube, slider):
    view = oc.show(slider)
    for pose, x in enumerate([4, 2.5, 1.75, 1.5, 5]):
        assert_allclose(drawn(view, "items[0]", pose), np.add(cube.vertices, [x, 0, 0]))


def test_distance_is_a_line_at_the_poses_that_have_a_gap(cube, slider):
    view = oc.show(slider, cube, oc.distance(slider, cube))
    assert_allclose(drawn(view, "distance", 1)[:, 0], [1.5, 1])
    assert not len(drawn(view, "distance", 2))
    assert_allclose(drawn(view, "distance", 4)[:, 0], [4, 1])


def test_vertex_rays_run_to_their_hits_from_the_first_pose_that_has_any(cube):
    corner_first = cube.at(oc.transform([[9, 9, 9], [1.5, 1.5, 1.5]]))
    view = oc.show(corner_first, cube, oc.vertex_ray_hits(corner_first, cube))
    assert view._plot().time == 1
    assert_allclose(drawn(view, "rays", 1), np.outer([0.5, 1, 1, 0.5], [1, 1, 1]), atol=1e-6)
    assert view._plot().objects[0].opacity < 1


def test_intersections_lie_on_both_surfaces(cube):
    other = cube.at(oc.transform([1, 1, 1]))
    points = drawn(oc.show(oc.intersections(cube, other)), "intersections")
    assert len(points) >= 12
    assert_allclose([np.abs(points).max(axis=1), np.abs(points - 1).max(axis=1)], 1)


@pytest.mark.parametrize("query", [oc.sphere_contacts, oc.collide_spheres])
def test_contacts_have_normals_and_misses_are_left_out(cube, query):
    view = oc.show(cube, query(cube, [[0.5, 0, 1.05], [9, 9, 9]], 0.1))
    foot, tip = drawn(view, "normals")
    assert_allclose([foot, (tip - foot) / np.linalg.norm(tip - foot)], [[0.5, 0, 1], [0, 0, 1]])


def test_octree_root_is_twelve_edges_that_move_with_the_mesh(slider):
    edges = drawn(oc.show(slider, octree=0), "octree of items[0]", 4).reshape(-1, 2, 3)
    assert len(np.unique(edges, axis=0)) == 12
    assert_allclose(np.abs(edges - [5, 0, 0]), 1)
    assert_allclose(np.linalg.norm(edges[:, 0] - edges[:, 1], axis=1), 2)


def test_capsule_surface_is_one_radius_from_its_axis():
    points = drawn(oc.show(capsules=([0, 0, 0], [0, 0, 3], 0.5)), "capsules")
    on_axis = np.clip(points, 0, [0, 0, 3])
    assert_allclose(np.linalg.norm(points - on_axis, axis=1), 0.5, rtol=1e-5)
    assert_allclose([points[:, 2].min(), points[:, 2].max()], [-0.5, 3.5], atol=0.01)


def test_spheres_move():
    centers = np.arange(18).reshape(3, 2, 3)
    assert_allclose(drawn(oc.show(spheres=(centers, 1)), "spheres", 2), centers[2])


def test_far_off_shapes_keep_their_detail(cube):
    far = oc.Mesh(cube.vertices / 100 + 5e6, cube.faces)
    assert_allclose(drawn(far.show(), "items[0]"), cube.vertices / 100, atol=1e-8)


def test_report_colours_its_parts_pose_by_pose(cube, slider):
    plot = oc.check(slider, cube, clearance=1).show()._plot()
    a, b = ([at(part.color, pose) for pose in range(5)] for part in plot.objects[:2])
    assert a == [GREY, AMBER, VERMILION, VERMILION, GREY]
    assert b == [GREY, SKY, SKY, SKY, GREY]
    assert plot.time == 3


def test_buried_part_is_solid_and_its_host_is_seen_through(cube):
    scene = oc.Scene()
    scene.add("host", cube)
    scene.add("<b>pin", cube, oc.transform(scale=0.1))
    scene.add("apart", cube, oc.transform([9, 0, 0]))
    host, pin, apart, *_, legend = widget.as_annotated_plot(oc.check(scene).show()._drawing).objects
    assert apart.opacity < host.opacity < pin.opacity == 1
    assert "1. host / &lt;b&gt;pin: contained" in legend.text


@pytest.mark.parametrize(("x", "color"), [(3.5, PURPLE), (4.5, SKY)])
def test_host_is_seen_through_even_beside_a_larger_part(cube, x, color):
    scene = oc.Scene()
    scene.add("pin", cube, oc.transform(scale=0.1))
    scene.add("bush", cube)
    scene.add("housing", cube, oc.transform([x, 0, 0], scale=3))
    pin, bush, housing, *_ = oc.check(scene, clearance=1).show()._plot().objects
    assert [pin.color, bush.color, housing.color] == [VERMILION, color, SKY]
    assert bush.opacity < 1


def test_intersections_may_come_before_a_result_with_more_poses(cube, slider):
    view = oc.show(oc.intersections(slider, cube), oc.distance(slider, cube))
    is_drawn = [len(drawn(view, "intersections", pose)) > 0 for pose in range(5)]
    assert is_drawn == [False, False, True, True, False]


def test_colour_none_hides_a_part(cube):
    assert oc.show(cube, colors=["none"])._plot().objects[0].opacity == 0


def test_sheared_and_mirrored_part_needs_no_shear_of_k3d(cube):
    slant = np.array([[0, -1, 0, 5], [-2, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    matrices = np.array([slant, slant[[1, 2, 0, 3]]])
    view = oc.show(cube.at(matrices), octree=0)
    for pose, matrix in enumerate(matrices):
        expected = cube.vertices @ matrix[:3, :3].T + matrix[:3, 3]
        assert_allclose(drawn(view, "items[0]", pose), expected, atol=1e-5)
        boxes = drawn(view, "octree of items[0]", pose)
        assert_allclose(np.ptp(boxes, axis=0), np.ptp(expected, axis=0), atol=1e-5)
        for each in view._plot().objects:
            linear = at(each.model_matrix, pose)[:3, :3]
            assert_allclose(np.triu(linear.T @ linear, 1), 0, atol=1e-6)


def test_a_cloud_is_drawn_as_points_in_their_places():
    points, shear = np.random.default_rng(0).random((20, 3)), np.eye(4)
    shear[0, 1] = 0.5
    scene = oc.Scene()
    scene.add("scan", oc.Mesh.from_points(points), shear)
    view = scene.show()
    assert view._plot().objects[0].type == "Points"
    assert_allclose(drawn(view, "scan"), points @ shear[:3, :3].T, atol=1e-6)
