"""Boxes: what they touch, and how they are pushed out."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from oracles import boxes, generators, strategies
from oracles.boxes import Boxes
from oracles.compare import assert_fields, assert_identical
from oracles.placement import Soup, place
from oracles.targets import body_of

import octcollide as oc
from octcollide import shapes

FLOOR = [[-4, 0, -4], [-4, 0, 4], [4, 0, 4], [4, 0, -4]], [[0, 1, 2], [0, 2, 3]]
BLOCK = shapes.box(-4, 0)
HALF = [0.5, 0.25, 1]
UP = [0, 1, 0]


def collide(frame, shape, center, half_size=HALF, **options):
    sizes = np.multiply(half_size, frame.scale)
    target = frame.target(shape)
    return oc.collide_boxes(target, frame.point(center), sizes, rotation=frame.axes, **options)


def tiled_floor(rng, cells):
    vertices, faces = generators.terrain(rng, cells)
    return (vertices + rng.uniform(-0.3, 0.3, vertices.shape) / cells) * [1, 0, 1], faces


def touched_by_mesh(triangles, center, half_size, rotation):
    """Ask `collides` about each triangle. A flat box is a mere surface."""
    mesh = oc.Mesh(*shapes.box(-half_size, half_size), solid=bool(half_size.all()))
    body = mesh.at(oc.transform(center, rotation=rotation))
    return [i for i, corners in enumerate(triangles) if oc.collides(body, oc.Mesh(corners))]


@pytest.mark.parametrize("foot", [(2, -1), (1, 1), (1.25, 1), (3.875, 0)])
def test_floor_pushes_straight_up_on_a_face_a_seam_or_the_rim(frame, foot):
    x, z = foot
    result = collide(frame, FLOOR, [x, 0.125, z])
    expected = {"push": [0, 0.125, 0], "normal": UP, "depth": 0.125, "point": [x, 0, z]}
    frame.check(result, hit=True, resolved=True, **expected)


def test_touching_counts_and_the_least_gap_does_not(frame):
    frame.check(collide(frame, FLOOR, [1, 0.25, 2]), hit=True, resolved=True, depth=0, normal=UP)
    frame.check(collide(frame, BLOCK, HALF), hit=True, resolved=True, depth=0)
    frame.check(collide(frame, FLOOR, [1, 0.25 + 2**-28, 2]), hit=False, push=[0, 0, 0])


@pytest.mark.parametrize(("toward", "rise"), [("front", 0.375), ("nearest", -0.125)])
def test_toward_decides_for_a_centre_behind_a_face(frame, toward, rise):
    frame.check(collide(frame, FLOOR, [1, -0.125, 1], toward=toward), push=[0, rise, 0])
    inside_out = generators.inside_out(BLOCK)
    frame.check(collide(frame, inside_out, [-2, -0.125, -2], toward=toward), push=[0, rise, 0])


@pytest.mark.parametrize("axis", range(3))
def test_outer_corner_pushes_along_the_least_overlap(frame, axis):
    overlap = np.full(3, 0.1875)
    overlap[axis] = 0.125
    result = collide(frame, BLOCK, HALF - overlap)
    frame.check(result, resolved=True, push=0.125 * np.eye(3)[axis])


def test_plank_that_lies_far_over_a_ledge_is_lifted(frame):
    result = collide(frame, BLOCK, [0.5, -0.0625, -2], [2, 0.125, 0.25])
    frame.check(result, resolved=True, push=[0, 0.1875, 0])


@pytest.mark.parametrize("cells", [2, 10, 60])
def test_plank_is_lifted_off_a_ledge_of_few_faces_or_of_hundreds(cells):
    vertices, faces = generators.terrain(np.random.default_rng(0), cells)
    vertices = vertices * [1, 0, 1]
    vertices = (vertices - vertices.max(axis=0)) / np.ptp(vertices[:, 0])
    result = oc.collide_boxes(
        oc.Mesh(vertices, faces), [0.5, -0.0625, -0.5], [1, 0.125, 0.25], toward="nearest"
    )
    assert result.resolved
    assert_allclose(result.push, [0, -0.0625, 0], atol=1e-12)


@pytest.mark.parametrize("quaternion", [[0, 0, 0, 1], [1, 2, 3, 4]])
def test_boxes_of_one_shape_get_the_answers_of_each_alone(quaternion):
    scene = oc.Scene()
    scene.add("upright", oc.Mesh(*BLOCK))
    scene.add("turned", oc.Mesh(*BLOCK), oc.transform([2, 2, 2], quaternion_xyzw=[4, 1, 2, 3]))
    centers = np.random.default_rng(0).uniform(-4, 4, (100, 3))
    together = oc.collide_boxes(scene, centers, HALF, quaternion_xyzw=quaternion)
    alone = [oc.collide_boxes(scene, c, HALF, quaternion_xyzw=quaternion).push for c in centers]
    assert set(together.object[together.hit]) == {0, 1}
    assert_array_equal(together.push, alone)


def test_wall_comes_before_the_edge_of_the_floor_that_it_stands_on(frame):
    wall = [[-4, 0, -4], [4, 0, -4], [0, 4, -4]], [[0, 1, 2]]
    result = collide(frame, shapes.combine(FLOOR, wall), [1, -0.125, -4.1875], [0.5, 0.5, 0.25])
    frame.check(result, resolved=True, push=[0, 0.625, 0.4375])


def test_inner_corner_clears_all_three_walls(frame):
    walls = shapes.combine(*[shapes.box(-4, 4 - 4 * axis) for axis in np.eye(3)])
    result = collide(frame, walls, [0.375, 0.1875, 0.75])
    frame.check(result, resolved=True, push=[0.125, 0.0625, 0.25])


def test_gap_narrower_than_the_box_has_no_room_but_its_mouth_has(frame):
    gap = shapes.combine(BLOCK, shapes.box([-4, 0.4375, -4], [0, 4, 0]))
    result = collide(frame, gap, [-2, 0.1875, -2])
    frame.check(result, hit=True, resolved=False, push=[0, 0.0625, 0])
    frame.check(collide(frame, gap, [0.25, 0.21875, -2]), resolved=True, push=[0.25, 0, 0])


def test_gap_as_wide_as_the_box_has_room(frame):
    gap = shapes.combine(BLOCK, shapes.box([-4, 0.5, -4], [0, 4, 0]))
    frame.check(collide(frame, gap, [-2, 0.125, -2]), resolved=True, push=[0, 0.125, 0])


def test_box_is_solid_and_the_target_is_its_faces():
    cube = oc.Mesh(*shapes.box(-1, 1))
    assert_array_equal(oc.box_contacts(cube, [0, 0, 0], [2, 2, 2]).face, range(12))
    assert not oc.collide_boxes(cube, [0, 0, 0], [0.5, 0.5, 0.5]).hit


@pytest.mark.parametrize("half_size", [[0, 0, 0], [0, 0.25, 0], [1, 0.25, 0], [1, 0, 1]])
def test_boxes_without_volume(frame, half_size):
    height = half_size[1] / 2
    result = collide(frame, FLOOR, [1, height, 1], half_size)
    frame.check(result, hit=True, resolved=True, push=[0, height, 0], normal=UP)
    frame.check(collide(frame, FLOOR, [1, half_size[1] + 2**-28, 1], half_size), hit=False)


def test_points_and_segments_push_along_the_least_overlap(frame):
    points = [[0.375, 0, 0], [0, 0, 0.75], [0, 0.5, 0]], [[0, 0, 0], [1, 1, 1], [2, 2, 2]]
    frame.check(collide(frame, points, [0, 0, -0.5]), push=[-0.125, 0, 0], point=[0.375, 0, 0])
    wire = [[-4, 0, 0], [4, 0, 0]], [[0, 1, 1]]
    frame.check(collide(frame, wire, [1, 0.125, 0.25]), resolved=True, push=[0, 0.125, 0])


@pytest.mark.parametrize("cells", [2, 9, 60])
@pytest.mark.parametrize("is_slanted", [False, True])
def test_flat_floor_pushes_any_box_straight_up_however_it_is_triangulated(cells, is_slanted):
    rng = np.random.default_rng(cells)
    vertices, faces = tiled_floor(rng, cells)
    pose = generators.rigid(rng) if is_slanted else np.eye(4)
    turns = boxes.turns(rng, 400)
    turns[::2] = np.eye(3)
    sizes = 0.2 * 10 ** rng.uniform(-2.5, 0, (400, 3))
    sizes[::7, 0] = 0
    feet = rng.uniform(-0.4, 0.4, (400, 3)) * [1, 0, 1]
    feet[::3] = vertices[np.argmin(np.linalg.norm(vertices - feet[::3, None], axis=2), axis=1)]
    radii = np.sum(abs(turns[:, 1]) * sizes, axis=1)
    heights = radii * rng.uniform(-0.99, 0.99, 400)
    sunk = Boxes(place(feet + np.outer(heights, UP), pose), sizes, pose[:3, :3] @ turns)
    result = sunk.ask(oc.collide_boxes, oc.Mesh(vertices, faces).at(pose))
    assert result.resolved.all()
    assert_allclose(result.push, np.outer(radii - heights, pose[:3, 1]), rtol=0, atol=1e-12)


@pytest.mark.parametrize("roughness", [1e-7, 1e-3])
@pytest.mark.parametrize(("toward", "way"), [("front", 1), ("nearest", -1)])
def test_toward_decides_under_an_uneven_floor_too(roughness, toward, way):
    rng = np.random.default_rng(0)
    vertices, faces = tiled_floor(rng, 20)
    vertices[:, 1] = rng.uniform(-roughness, roughness, len(vertices))
    centers = rng.uniform([-0.4, -0.09, -0.4], [0.4, -0.02, 0.4], (100, 3))
    floor = oc.Mesh(vertices, faces)
    result = oc.collide_boxes(floor, centers, [0.3, 0.1, 0.2], toward=toward)
    spheres = oc.collide_spheres(floor, centers, 0.1, toward=toward)
    alike = np.sign(spheres.push[:, 1]) == way  # a sphere under a low edge leaves at the back
    assert alike.mean() > 0.8
    assert result.resolved.all()
    assert_allclose((centers + result.push)[alike, 1], 0.1 * way, atol=40 * roughness)


def test_point_of_a_box_that_lies_on_many_faces_is_under_its_centre():
    vertices, faces = generators.terrain(np.random.default_rng(0), 20)
    centers = np.array([[0, 0.1, 0], [0.1, 0.1, 0.3], [0.123, 0.1, -0.2]])
    result = oc.collide_boxes(oc.Mesh(vertices * [1, 0, 1], faces), centers, [0.6, 0.2, 0.6])
    assert_allclose(result.point, centers * [1, 0, 1], atol=1e-9)


@pytest.mark.parametrize("solid", [shapes.box([-1, -2, -1], 1), shapes.sphere(1.0, 0)])
def test_corner_of_a_convex_solid_pushes_a_turned_box_the_shortest_way(solid):
    rng = np.random.default_rng(0)
    vertices, faces = solid
    centers = rng.choice(vertices, 600) * 1.05 + rng.normal(0, 0.03, (600, 3))
    mesh = oc.Mesh(vertices, faces)
    near = replace(boxes.near(rng, vertices[faces], 600), centers=centers)
    near = near[~oc.contains(mesh, centers)]
    shortest = np.maximum(boxes.convex_overlaps(vertices[faces], near), 0)
    assert np.count_nonzero(shortest) > 100
    result = near.ask(oc.collide_boxes, mesh)
    # A box that cuts one face and none of its edges goes along that face's normal.
    at_corner = np.bincount(near.ask(oc.box_contacts, mesh).query, minlength=len(shortest)) != 1
    assert_allclose(result.depth[at_corner], shortest[at_corner], rtol=0, atol=1e-9)


def test_contacts_are_the_faces_that_no_axis_parts(world):
    near = boxes.near(world.rng, world.soup.triangles, 30)
    overlaps = boxes.overlaps(world.soup.triangles, near)
    rows = near.ask(oc.box_contacts, world.target)
    faces = world.soup.index(rows.object, rows.face)
    assert_array_equal([rows.query, faces], np.nonzero(overlaps >= 0))
    assert len(faces)

    touching, corners = near[rows.query], world.soup.triangles[faces]
    assert (rows.depth >= overlaps[rows.query, faces] - 1e-9).all()
    tops = np.einsum("ncx,nx->nc", corners - touching.centers[:, None], rows.normal).max(axis=1)
    assert_allclose(rows.depth, touching.radii(rows.normal) + tops, atol=1e-9)
    local = np.einsum("nx,nxk->nk", rows.point - touching.centers, touching.rotations)
    assert (abs(local) <= touching.half_sizes + 1e-8).all()
    assert oc.closest_points(world.target, rows.point).distance.max() < 1e-9


@pytest.mark.parametrize("toward", ["front", "nearest"])
def test_resolved_boxes_are_free(world, toward):
    near = boxes.near(world.rng, world.soup.triangles, 300)
    result = near.ask(oc.collide_boxes, world.target, toward=toward)
    assert_array_equal(
        np.flatnonzero(result.hit), np.unique(near.ask(oc.box_contacts, world.target).query)
    )
    assert result.resolved[result.hit].mean() > 0.5
    assert_allclose(result.push, result.normal * result.depth[:, None], atol=1e-12)
    sizes = near.half_sizes - 1e-6 * near.half_sizes.min(axis=1, keepdims=True)
    freed = replace(near, half_sizes=sizes).moved(result.push)[result.resolved]
    assert len(freed.ask(oc.box_contacts, world.target).query) == 0
    assert boxes.overlaps(world.soup.triangles, freed[:10]).max() < 0


def test_order_of_faces_does_not_matter(world):
    triangles = world.soup.triangles
    near = boxes.near(world.rng, triangles, 300)
    shuffled = np.roll(world.rng.permutation(triangles), 1, axis=1)
    first, second = (
        near.ask(oc.collide_boxes, oc.Mesh(*generators.loose_triangles(each), solid=False))
        for each in (triangles, shuffled)
    )
    assert_fields(second, {"resolved": first.resolved, "push": first.push}, atol=1e-9)


@settings(max_examples=60)
@given(
    strategies.lattice_parts(),
    strategies.lattice_points(2),
    st.just((0, 0, 0, 1)) | st.tuples(*[st.integers(-1, 1)] * 4).filter(any),
)
def test_hits_on_a_lattice_equal_collides_with_a_box_mesh(part, box, quaternion):
    center, half_size = box[0], abs(box[1])
    rotation = oc.transform(quaternion_xyzw=quaternion)[:3, :3]
    expected = touched_by_mesh(Soup([part]).triangles, center, half_size, rotation)
    arguments = body_of(part), center, half_size
    assert oc.box_contacts(*arguments, quaternion_xyzw=quaternion).face.tolist() == expected
    assert oc.collide_boxes(*arguments, quaternion_xyzw=quaternion).hit == bool(expected)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1, 5e6), (1e-30, 0), (1e30, 1e33)])
def test_hits_within_rounding_equal_collides_with_a_box_mesh(scale, offset):
    rng = np.random.default_rng(0)
    for turn in *boxes.turns(rng, 2), *-boxes.turns(rng, 2), np.eye(3)[[1, 0, 2]]:
        center, half_size = scale * rng.normal(size=3) + offset, scale * rng.uniform(0.1, 1, 3)
        rotation = np.round(turn, rng.choice([2, 17]))
        vertices, faces = shapes.box(-half_size, half_size)
        surface = place(vertices, oc.transform(center, rotation=rotation))[faces]
        tips = np.concatenate([generators.points_near(rng, surface, 40, 0), surface[:, 2]])
        tips += np.spacing(tips) * rng.integers(-1, 2, tips.shape)
        far = center + (tips - center) * 3
        spikes = np.stack([tips, far, far + 0.01 * scale], axis=1)
        triangles = np.concatenate([spikes, np.stack([tips] * 3, axis=1)])
        target = oc.Mesh(*generators.loose_triangles(triangles))
        expected = touched_by_mesh(triangles, center, half_size, rotation)
        assert 0 < len(expected) < len(triangles)
        found = oc.box_contacts(target, center, half_size, rotation=rotation)
        assert found.face.tolist() == expected


@pytest.mark.parametrize("stretch", [[1, 1, 1], [1e6, 1e-6, 1], [1e-20, 1, 1e20]])
@pytest.mark.parametrize("size", [1e-12, 1, 1e12, 1e30])
def test_extreme_matrices_and_sizes_give_the_answers_of_the_placed_mesh(stretch, size):
    rng = np.random.default_rng(0)
    vertices, faces = generators.blob(rng)
    matrix = generators.rigid(rng) @ np.diag([*stretch, 1])
    placed = place(vertices, matrix)
    near = boxes.near(rng, placed[faces], 20)
    near = Boxes(rng.choice(placed, 20), near.half_sizes * size, near.rotations)
    for query, options in (oc.box_contacts, {}), (oc.collide_boxes, {"toward": "nearest"}):
        result = near.ask(query, oc.Mesh(vertices, faces).at(matrix), **options)
        assert_identical(result, near.ask(query, oc.Mesh(placed, faces), **options))
        assert np.isfinite(result.depth).all()
    assert result.hit.all()


def test_rotations_are_one_for_all_or_one_for_each():
    floor, quarter_turns = oc.Mesh(*FLOOR), [[0, 0, 0, 1], [0, 0, 1, 1], [1, 0, 0, 1]]
    each = oc.collide_boxes(floor, [1, 0, 2], HALF, quaternion_xyzw=quarter_turns)
    assert_array_equal(each.depth, [0.25, 0.5, 1])
    matrices = oc.transform(quaternion_xyzw=quarter_turns)[:, :3, :3]
    assert_identical(oc.collide_boxes(floor, [1, 0, 2], HALF, rotation=matrices), each)
    shared = oc.collide_boxes(floor, [[1, 0, 2], [1, 0.25, 2]], HALF, rotation=matrices[2])
    assert_array_equal(shared.depth, [1, 0.75])


@pytest.mark.parametrize("query", [oc.collide_boxes, oc.box_contacts])
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"half_sizes": [[1, 1, 1], [1, -2, 1]]}, r"half_sizes\[1\].*-2.*not be negative"),
        ({"rotation": 2 * np.eye(3)}, "must be a rotation matrix"),
        ({"rotation": [np.eye(3)] * 3}, "rotation has 3 rows but centers has 2"),
        ({"quaternion_xyzw": np.ones((3, 4))}, "quaternion_xyzw has 3 rows but centers has 2"),
        ({"quaternion_xyzw": np.zeros(4)}, "must not be zero"),
        ({"rotation": np.eye(3), "quaternion_xyzw": np.ones(4)}, "only one"),
    ],
)
def test_bad_sizes_and_rotations_are_refused(query, changes, message):
    with pytest.raises(ValueError, match=message):
        query(oc.Mesh(*FLOOR), **{"centers": np.zeros((2, 3)), "half_sizes": HALF} | changes)


@pytest.mark.parametrize("half_size", [[0.5, 0, 0.5], [0.5, 0, 0]])
def test_a_flat_box_that_is_resolved_is_free(half_size):
    level, rng = oc.Mesh(*shapes.level()), np.random.default_rng(0)
    centers = rng.uniform([-9, 0, -9], [9, 2, 9], (2000, 3))
    first = oc.collide_boxes(level, centers, half_size)
    again = oc.collide_boxes(level, (centers + first.push)[first.resolved], half_size)
    assert first.hit.sum() > 100
    assert again.depth.max() < 1e-6
