"""collides and distance: cases known by arithmetic, and random meshes against brute force."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import generators, pairs
from oracles.arithmetic import length
from oracles.compare import assert_fields, assert_identical, fields_of
from oracles.generators import inside_out
from oracles.nearest import nearest_on_triangle
from oracles.placement import Part
from oracles.targets import body_of, scene_of

import octcollide as oc
from octcollide.shapes import box, combine, sphere, torus

NOWHERE = np.full(3, np.nan)
COLLISION = {"distance": 0, "point_a": NOWHERE, "point_b": NOWHERE, "face_a": -1, "face_b": -1}
NEEDLE = [[0, 0, 0], [2, 0, 0], [4, 0, 0]], [[0, 1, 2]]


def dot_at(point):
    return [point], [[0, 0, 0]]


HOLLOW = combine(box(-5, 5), inside_out(box(-3, 3)))
COLLIDING = {
    "buried": (box(1, 2), box(0, 4)),
    "mating faces": (box(0, 2), box([0, 0, 2], [2, 2, 4])),
    "small mating face": (box(0, 2), box([0.5, 0.5, 2], [1.5, 1.5, 3])),
    "edge to edge": (box(0, 2), box([2, 2, 0.5], [3, 3, 1])),
    "corner to corner": (box(0, 2), box(2, 3)),
    "pushed in": (box(0, 2), box([1.75, 0.5, 0.5], [3, 1.5, 1.5])),
    "flush walls": (box(0, [4, 1, 3]), box([3.5, 0, 0], [8, 1, 3])),
    "copy": (torus(1, 0.25, 8, 6), torus(1, 0.25, 8, 6)),
    "crossed sheets": (box([-2, -2, 0], [2, 2, 0.1]), box([0, -1, -3], [0.1, 1, 3])),
    "crossed bars": (box([-5, -0.5, -0.5], [5, 0.5, 0.5]), box([2.5, 0.4, -2], [3.5, 1.4, 8])),
    "rod": (box(-1, 1), box([0.5, -0.1, -0.1], [4.5, 0.1, 0.1])),
    "buried face": (generators.loose_triangles(np.eye(3)), box(-2, 2)),
    "buried needle": (NEEDLE, box(-5, 5)),
    "buried point": (dot_at([1, 2, 3]), box(0, 4)),
    "buried in an inside-out solid": (box(1, 2), inside_out(box(0, 4))),
    "buried where shells overlap": (box(1.25, 1.75), combine(box(0, 2), box(1, 3))),
    "buried in the wall round a cavity": (box(3.5, 4.5), HOLLOW),
    "round a cavity": (box(-4, 4), HOLLOW),
    "last shell buried": (combine(box(-9, -8), box(8, 9), box(1, 2)), box(0, 4)),
    "buried in the last shell": (box(1, 2), combine(box(-9, -8), box(8, 9), box(0, 4))),
    "buried in a solid with a hole": (box(-0.1, 0.1), (sphere(1, 1)[0], sphere(1, 1)[1][1:])),
}
APART = {
    "offset cubes": (box(0, 1), box([4, 5, 0], [5, 6, 1]), 5),
    "parallel faces": (box(0, 2), box([0.5, 0.5, 2.25], [1.5, 1.5, 3]), 0.25),
    "skew edges": (box([-5, 0, 0], [5, 1, 1]), box([2, 1.5, -4], [3, 2, 8]), 0.5),
    "needle and cube": (NEEDLE, box(10, 11), np.sqrt(236)),
    "needle and point": (NEEDLE, dot_at([1, 3, 0]), 3),
    "two points": (dot_at([1, 2, 3]), dot_at([3, 5, 9]), 7),
    "in a cavity": (box(-1, 2), HOLLOW, 1),
    "between shells": (box(1, 2), combine(box(-2, [0, 4, 4]), box([2.5, 0, 0], 4)), 0.5),
    "unused vertex buried": (([[1, 1, 1], [7, 1, 1]], [[1, 1, 1]]), box(0, 4), 3),
}


@pytest.mark.parametrize("name", COLLIDING)
def test_what_touches_or_is_buried_collides(frame, name):
    a, b = map(frame.target, COLLIDING[name])
    for order in (a, b), (b, a):
        assert oc.collides(*order)
        for limit in 0, np.inf:
            result = oc.distance(*order, max_distance=limit)
            frame.check(result, **COLLISION, object_a=0, object_b=0)


@pytest.mark.parametrize("name", APART)
def test_what_is_apart_has_its_distance_and_points_that_far_apart(frame, name):
    *shapes, gap = APART[name]
    a, b = map(frame.target, shapes)
    for order in (a, b), (b, a):
        result = oc.distance(*order)
        frame.check(result, distance=gap)
        assert_allclose(length(result.point_a - result.point_b), result.distance, rtol=1e-8)
        assert not oc.collides(*order)
        assert oc.collides(*order, margin=result.distance)
        assert_identical(oc.distance(*order, max_distance=result.distance), result)
        too_short = np.nextafter(result.distance, 0)
        assert not oc.collides(*order, margin=too_short)
        assert oc.distance(*order, max_distance=too_short).distance == np.inf


def test_part_inside_a_mere_surface_is_as_far_as_its_skin(frame):
    part, room = frame.target(box(1, 2)), frame.target(box(0, 4), solid=False)
    for order in (part, room), (room, part):
        assert not oc.collides(*order)
        frame.check(oc.distance(*order), distance=1)
    assert oc.collides(frame.target(box(1, 2), solid=False), frame.target(box(0, 4)))


@pytest.mark.parametrize("inset", [0, 0.5])
@pytest.mark.parametrize("floor", [0, 5e6])
@pytest.mark.parametrize("scale", [1, 2.0**-30, 2.0**30])
def test_lifting_by_one_unit_in_the_last_place_parts_mating_faces(inset, floor, scale):
    top = (floor + 2) * scale
    lower = oc.Mesh(*box([0, 0, floor * scale], [2 * scale, 2 * scale, top]))
    upper = oc.Mesh(*box(np.array([inset, inset, 0]) * scale, (2 - inset) * scale))
    ulp = np.spacing(top)
    moving = upper.at(oc.transform([[0, 0, top - ulp], [0, 0, top], [0, 0, top + ulp]]))
    for order in (moving, lower), (lower, moving):
        assert_array_equal(oc.collides(*order), [True, True, False])
        assert_allclose(oc.distance(*order).distance, [0, 0, ulp], rtol=1e-12)


@pytest.mark.parametrize("scale", [3, -3, [3, 0.125, -7]], ids=str)
def test_lengths_are_in_world_units_under_a_scale_or_a_mirror(scale):
    grown = oc.Mesh(*box(-1, 1)).at(oc.transform(scale=scale))
    other = oc.Mesh(*box([2.5, -0.5, -0.5], [3.5, 0.5, 0.5]))
    moving = other.at(oc.transform([[0, 0, 0], [-2, 0, 0], [0.5, 0, 0], [2.5, 0, 0]]))
    assert_array_equal(oc.distance(grown, moving).distance, [0, 0, 0, 2])
    assert_array_equal(oc.collides(moving, grown, margin=1.9), [True, True, True, False])


@pytest.mark.parametrize("small", [1e-6, 1e-12, 1e-25])
def test_speck_is_found_beside_and_inside_a_huge_part(small):
    huge, speck = oc.Mesh(*box([-1e6, -1e6, -1e6], [1e6, 1e6, 0])), oc.Mesh(*box(0, small))
    moving = speck.at(oc.transform(np.outer([-3, -0.5, 0, 2], [0, 0, small])))
    for order in (huge, moving), (moving, huge):
        assert_array_equal(oc.collides(*order), [True, True, True, False])
        assert_allclose(oc.distance(*order).distance, [0, 0, 0, 2 * small], rtol=1e-12)


@pytest.mark.parametrize("squash", [1e-4, 1e-9, 1e-20])
def test_flattened_and_drawn_out_bodies_keep_their_distance(squash):
    ball, cube = oc.Mesh(*sphere(1, 2)), oc.Mesh(*box(-1, 1))
    foil = cube.at(oc.transform(scale=[4, 4, squash]))
    wire = cube.at(oc.transform(scale=[4, squash, squash]))
    assert ball.bounds[0, 2] == -1
    moving = ball.at(oc.transform([[0, 0, 0.5], [0, 0, 1.5], [0, 0, -3]]))
    for thin in foil, wire:
        for order in (thin, moving), (moving, thin):
            expected = [0, 0.5 - squash, 2 - squash]
            assert_allclose(oc.distance(*order).distance, expected, rtol=0, atol=1e-14)


def test_gap_is_found_among_a_thousand_objects():
    cube, scene = oc.Mesh(*box(0, 1)), oc.Scene()
    for index, cell in enumerate(np.ndindex(10, 10, 10)):
        scene.add(f"cube {index}", cube, oc.transform(np.multiply(cell, 4)))
    probe = cube.at(oc.transform([4 * 6 + 1.25, 4 * 3, 4 * 7]))
    assert oc.collides(scene, probe, margin=0.3)
    assert not oc.collides(probe, scene, margin=0.2)
    assert_fields(oc.distance(scene, probe, max_distance=0.3), {"distance": 0.25, "object_a": 637})
    assert_fields(oc.distance(probe, scene, max_distance=0.2), {"distance": np.inf, "object_b": -1})


def test_ties_go_to_the_lowest_objects_and_then_the_lowest_faces():
    face = [[0, 0, 0], [4, 0, 0], [0, 4, 0], [0, 0, -1]]
    pile = oc.Mesh(face, [[3, 3, 3]] + [[0, 1, 2]] * 40, solid=False)
    tip = oc.Mesh([[1, 1, 0], [1, 1, 9]], [[1, 1, 1]] * 2 + [[0, 1, 1]] * 40, solid=False)
    below, above = oc.Scene(), oc.Scene()
    for index in range(20):
        below.add(f"pile {index}", pile, oc.transform([0, 0, -20 * (index < 3)]))
        above.add(f"tip {index}", tip, oc.transform([[0, 0, z + 20 * (index < 5)] for z in (2, 0)]))
    expected = {"distance": [2, 0], "object_a": [3, 3], "object_b": [5, 5]}
    assert_fields(oc.distance(below, above), expected | {"face_a": [1, -1], "face_b": [2, -1]})


def test_query_after_a_move_of_an_object_or_its_parent_sees_the_move():
    cube, scene = oc.Mesh(*box(0, 1)), oc.Scene()
    fixed, group = scene.add("fixed", cube), scene.add("group")
    child = scene.add("child", cube, parent=group)
    assert oc.collides(fixed, group)
    child.matrix = oc.transform([3, 0, 0])
    assert not oc.collides(fixed, group)
    group.matrix = oc.transform([[2, 0, 0], [-3, 0, 0]])
    assert_array_equal(oc.distance(fixed, child).distance, [4, 0])
    child.mesh = oc.Mesh(*box(-1, 1))
    assert_array_equal(oc.distance(scene.select(exclude="fixed"), fixed).distance, [3, 0])


def is_solid(part):
    """Among the generated meshes, those that are closed."""
    edges = np.sort(np.stack([part.faces, np.roll(part.faces, 1, axis=1)], -1).reshape(-1, 2))
    return (np.unique(edges, axis=0, return_counts=True)[1] == 2).all()


def assert_equals_brute_force(first, second, pose_count):
    """Compare two lists of parts, and give the distances."""
    a, b = (scene_of(parts) if len(parts) > 1 else body_of(parts[0]) for parts in (first, second))
    result, swapped = oc.distance(a, b), oc.distance(b, a)
    assert_identical(swapped.distance, result.distance)
    for pose in range(pose_count):
        ours, theirs = ([p.at_pose(pose).triangles() for p in parts] for parts in (first, second))
        table = np.array(
            [
                [
                    pairs.distance(s, t, is_solid(p), is_solid(q))
                    for q, t in zip(second, theirs, strict=True)
                ]
                for p, s in zip(first, ours, strict=True)
            ]
        )
        i, j = np.unravel_index(table.argmin(), table.shape)
        assert_allclose(result.distance[pose], table[i, j], rtol=1e-10)
        assert (result.object_a[pose], result.object_b[pose]) == (i, j)
        if table[i, j]:
            faces = np.array([ours[i][result.face_a[pose]], theirs[j][result.face_b[pose]]])
            points = np.array([result.point_a[pose], result.point_b[pose]])
            assert_allclose(nearest_on_triangle(faces, points), points, rtol=0, atol=1e-11)
            assert_allclose(length(points[0] - points[1]), table[i, j], rtol=1e-10)
    for margin in 0, *result.distance:
        assert_array_equal(oc.collides(a, b, margin=margin), result.distance <= margin)
        assert_array_equal(oc.collides(b, a, margin=margin), result.distance <= margin)
        near = oc.distance(a, b, max_distance=margin)
        for name, found in fields_of(near).items():
            is_near = result.distance <= margin
            assert_identical(found[is_near], getattr(result, name)[is_near])
        assert np.isinf(near.distance[result.distance > margin]).all()
    return result.distance


def test_random_meshes_at_affine_poses_equal_brute_force():
    rng = np.random.default_rng(0)
    found = []
    for index, make_mesh in enumerate(generators.MESHES):
        a = Part(*make_mesh(rng), generators.pose_stack(rng, 4, 2.5))
        b = Part(*generators.MESHES[(index + 2) % 5](rng), generators.POSES[index % 4](rng))
        found += list(assert_equals_brute_force([a], [b], 4))
    assert 0.15 < np.mean(np.equal(found, 0)) < 0.85


def test_small_part_in_and_round_a_solid_equals_brute_force():
    rng = np.random.default_rng(1)
    solid = Part(*generators.blob(rng), generators.mirrored(rng, 0))
    poses = solid.matrix @ generators.pose_stack(rng, 20, 0.9) @ oc.transform(scale=0.05)
    part = Part(*generators.blob(rng, 0), poses)
    distances = assert_equals_brute_force([part], [solid], 20)
    crossing = np.unique(oc.intersections(body_of(part), body_of(solid)).pose)
    assert len(crossing) + 3 < (distances == 0).sum() < 17


def test_scenes_with_moving_and_fixed_objects_equal_brute_force():
    rng = np.random.default_rng(2)
    first, second = (
        [
            Part(*make_mesh(rng), generators.pose_stack(rng, 4, 3)[slice(None) if moves else 0])
            for make_mesh, moves in members
        ]
        for members in (
            [(generators.blob, True), (generators.terrain, False), (generators.ring, True)],
            [(generators.ring, False), (generators.blob, True)],
        )
    )
    assert 0 < np.count_nonzero(assert_equals_brute_force(first, second, 4)) < 4


def test_large_scenes_give_the_least_over_their_pairs_of_objects():
    rng = np.random.default_rng(3)
    meshes = [oc.Mesh(*generators.blob(rng, 0)), oc.Mesh(*generators.confetti(rng, 5))]
    scenes, bodies = [oc.Scene(), oc.Scene()], [[], []]
    for index in range(40):
        matrices = generators.pose_stack(rng, 16, 16)
        body = meshes[index % 3 % 2].at(matrices if index % 4 < 2 else matrices[index % 16])
        scenes[index % 2].add(str(index), body.mesh, body.matrix)
        bodies[index % 2].append(body)
    table = np.array(
        [np.broadcast_to(oc.distance(a, b).distance, 16) for a in bodies[0] for b in bodies[1]]
    )
    assert 0 < np.count_nonzero(table.min(axis=0)) < 16
    object_a, object_b = np.divmod(table.argmin(axis=0), 20)
    expected = {"distance": table.min(axis=0), "object_a": object_a, "object_b": object_b}
    assert_fields(oc.distance(*scenes), expected, atol=0)
    assert_array_equal(oc.collides(*scenes, margin=0.5), table.min(axis=0) <= 0.5)


@pytest.mark.parametrize("margin", [0, 0.25, 1])
def test_one_pose_a_call_agrees_with_a_stack_and_keeps_its_own_matrix(margin):
    cube = oc.Mesh(*oc.shapes.box(0, 1))
    gaps = np.array([-0.5, 0, 2.0**-52, 0.25, 0.25 + 2.0**-52, 0.75, 1, 3])
    stack = oc.transform(np.outer(1 + gaps, [1, 0, 0]))
    bodies = [cube.at(matrix) for matrix in stack]
    assert_array_equal(oc.collides(cube.at(stack), cube, margin=margin), gaps <= margin)
    stack[:] = np.nan
    assert_array_equal([oc.collides(body, cube, margin=margin) for body in bodies], gaps <= margin)
    assert_array_equal([body.matrix[0, 3] for body in bodies], 1 + gaps)
