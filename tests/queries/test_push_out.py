"""collide_spheres and collide_capsules."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import generators, nearest, pushes
from oracles.arithmetic import length, unit
from oracles.compare import assert_fields
from oracles.placement import Part, Soup
from oracles.targets import body_of, mesh_of, scene_of

import octcollide as oc
from octcollide import shapes

RADIUS = 0.5
UP = np.array([0.0, 1, 0])
QUAD = [[0, 1, 2], [0, 2, 3]]
FLOOR = [[-4, 0, -4], [-4, 0, 4], [4, 0, 4], [4, 0, -4]], QUAD
TRIANGLE = [[0, 0, 0], [0, 0, 4], [4, 0, 0]], [[0, 1, 2]]


def wall(x, facing):
    """A square across the x axis, whose front looks along +x or -x."""
    corners = [[x, -4, -4], [x, 4, -4], [x, 4, 4], [x, -4, 4]]
    return corners[::facing], QUAD


def sphere(frame, target, center, **options):
    return oc.collide_spheres(target, frame.point(center), RADIUS * frame.scale, **options)


def capsule(frame, target, start, end, **options):
    axis = frame.point(start), frame.point(end)
    return oc.collide_capsules(target, *axis, RADIUS * frame.scale, **options)


def assert_pushed(frame, result, push):
    push = np.asarray(push, float)
    frame.check(result, hit=True, resolved=True, push=push, depth=length(push), normal=unit(push))


def collide(kind, target, starts, ends, radii, **options):
    if kind == "spheres":
        return oc.collide_spheres(target, starts, radii, **options)
    return oc.collide_capsules(target, starts, ends, radii, **options)


def random_shapes(kind, rng, soup, count):
    starts, ends, radii = generators.capsules_near(rng, soup.triangles, count)
    return starts, starts if kind == "spheres" else ends, radii


@pytest.fixture(params=["spheres", "capsules"])
def kind(request):
    return request.param


@pytest.mark.parametrize("x", [1.1, 1.0], ids=["beside the seam", "on the seam"])
def test_shape_over_a_floor_seam_is_pushed_straight_up(frame, x):
    floor = frame.target(FLOOR)
    for result in sphere(frame, floor, [x, 0.4, 1]), capsule(frame, floor, [x, 0.4, 1], [x, 2, 1]):
        assert_pushed(frame, result, 0.1 * UP)
        frame.check(result, point=[x, 0, 1], object=0)


def test_capsule_lying_across_a_seam_is_pushed_straight_up(frame):
    assert_pushed(frame, capsule(frame, frame.target(FLOOR), [-2, 0.4, 1], [3, 0.4, 0]), 0.1 * UP)


def test_shape_that_just_touches_is_a_hit_of_no_depth(frame):
    floor = frame.target(FLOOR)
    start, end = [2, 0.5, -1], [2, 1.5, -1]
    for result in sphere(frame, floor, start), capsule(frame, floor, start, end):
        frame.check(result, hit=True, depth=0, normal=UP, push=[0, 0, 0], resolved=True)
    assert not sphere(frame, floor, [2, 0.5 + 2.0**-28, -1]).hit


def test_sunken_sphere_leaves_by_the_front_or_by_the_nearest_side(frame):
    floor = frame.target(FLOOR)
    assert_pushed(frame, sphere(frame, floor, [2, -0.1, -1]), 0.6 * UP)
    assert_pushed(frame, sphere(frame, floor, [2, -0.1, -1], toward="nearest"), -0.4 * UP)


@pytest.mark.parametrize("center", [[1.1, -0.1, 1], [1, -0.1, 1]], ids=["beside", "under"])
def test_sphere_sunk_at_a_seam_leaves_by_the_front(frame, center):
    assert_pushed(frame, sphere(frame, frame.target(FLOOR), center), 0.6 * UP)


@pytest.mark.parametrize("toward", ["front", "nearest"])
def test_sphere_centred_in_a_face_leaves_by_the_front(frame, toward):
    assert_pushed(frame, sphere(frame, frame.target(FLOOR), [2, 0, -1], toward=toward), 0.5 * UP)


@pytest.mark.parametrize("inside_out", [False, True])
def test_thin_slab_pushes_by_its_near_side_alone(frame, inside_out):
    vertices, faces = shapes.box([-4, -0.02, -4], [4, 0, 4])
    slab = frame.target((vertices, faces[:, ::-1] if inside_out else faces))
    assert_pushed(frame, sphere(frame, slab, [2, 0.1, -1]), 0.4 * UP)
    assert_pushed(frame, sphere(frame, slab, [2, -0.12, -1]), -0.4 * UP)
    assert_pushed(frame, sphere(frame, slab, [2, -0.005, -1]), 0.505 * UP)


def test_room_that_is_not_solid_keeps_its_winding(frame):
    vertices, faces = shapes.box(0, 4)
    room = frame.target((vertices, faces[:, ::-1]), solid=False)
    assert_pushed(frame, sphere(frame, room, [2, -0.1, 1]), 0.6 * UP)
    assert_pushed(frame, sphere(frame, room, [0.1, 0.2, 0.3]), [0.4, 0.3, 0.2])
    assert_pushed(frame, capsule(frame, room, [1, 0.4, 2], [0.3, 2, 2]), [0.2, 0.1, 0])


def test_solid_with_faces_wound_both_ways_pushes_to_its_outside(frame):
    vertices, faces = shapes.box(-2, 2)
    faces[[2, 3]] = faces[[2, 3], ::-1]
    box = frame.target((vertices, faces))
    for outward in [*np.eye(3), *-np.eye(3)]:
        beside = 0.7 * np.roll(outward, 1)
        assert_pushed(frame, sphere(frame, box, 1.9 * outward + beside), 0.6 * outward)
        assert_pushed(frame, sphere(frame, box, 2.1 * outward + beside), 0.4 * outward)


def test_cavity_of_a_solid_is_outside_it(frame):
    vertices, faces = shapes.box(-2, 2)
    hollow = frame.target(shapes.combine(shapes.box(-6, 6), (vertices, faces[:, ::-1])))
    assert_pushed(frame, sphere(frame, hollow, [1, -2.1, 0.5]), 0.6 * UP)


def test_sphere_deep_inside_a_solid_touches_nothing(frame):
    frame.check(sphere(frame, frame.target(shapes.box(-2, 2)), [0, 0, 0]), hit=False, resolved=True)


def test_wall_through_the_middle_of_the_bounds_is_found(frame):
    walls = frame.target(shapes.combine(*[wall(x, 1) for x in range(-16, 17, 2)]))
    assert_pushed(frame, sphere(frame, walls, [0.25, 0, 0]), [0.25, 0, 0])
    assert_pushed(frame, sphere(frame, walls, [0.25, 1, -2]), [0.25, 0, 0])


def test_sphere_near_a_corner_is_pushed_by_the_nearest_edge(frame):
    result = sphere(frame, frame.target(TRIANGLE), [0.3, 0.2, -0.1])
    assert_pushed(frame, result, (0.5 - np.sqrt(0.05)) * unit(np.array([0, 2, -1])))
    frame.check(result, point=[0.3, 0, 0])


def test_sphere_beside_a_boundary_is_pushed_away_and_not_lifted(frame):
    away = np.array([0.45, -0.01, 0])
    result = sphere(frame, frame.target(FLOOR), [4.45, -0.01, 0])
    assert_pushed(frame, result, (0.5 - length(away)) * unit(away))


def groove(half_angle):
    x, y = 64 * np.sin(half_angle), 64 * np.cos(half_angle)
    vertices = [[0, 0, -4], [0, 0, 4], [x, y, 4], [x, y, -4], [-x, y, -4], [-x, y, 4]]
    return vertices, [*QUAD, [1, 0, 4], [1, 4, 5]]


def test_sphere_in_a_narrow_groove_rises_along_the_bisector(frame):
    sine = np.sin(np.radians(5))
    result = sphere(frame, frame.target(groove(np.radians(5))), [0, 0.49 / sine, 1])
    assert_pushed(frame, result, 0.01 / sine * UP)


def test_move_of_over_twice_the_length_of_the_shape_is_not_made(frame):
    sine = np.sin(np.radians(5))
    target = frame.target(groove(np.radians(5)))
    frame.check(sphere(frame, target, [0, 0.33 / sine, 1]), resolved=True, depth=0.17 / sine)
    frame.check(sphere(frame, target, [0, 0.32 / sine, 1]), resolved=False, depth=0.18)
    lying = capsule(frame, target, [0, 0.32 / sine, 1], [0, 0.32 / sine, 2])
    frame.check(lying, resolved=True, depth=0.18 / sine)


def test_capsule_through_a_face_moves_wholly_to_one_side(frame):
    triangle = frame.target(TRIANGLE)
    for axis in ([1, -7, 1], [1, 5, 1]), ([1, 5, 1], [1, -7, 1]):
        assert_pushed(frame, capsule(frame, triangle, *axis), 7.5 * UP)
        assert_pushed(frame, capsule(frame, triangle, *axis, toward="nearest"), -5.5 * UP)
        frame.check(capsule(frame, triangle, *axis), point=[1, 0, 1])


def test_capsule_is_pushed_by_an_edge_that_meets_its_middle(frame):
    result = capsule(frame, frame.target(FLOOR), [4.3, -3, 1], [4.3, 2, 1])
    assert_pushed(frame, result, [0.2, 0, 0])
    frame.check(result, point=[4, 0, 1])


def test_capsule_sunk_behind_a_wall_leaves_by_it_though_an_edge_is_as_near(frame):
    ledge = [[0, 0, -4], [0, 0, 4], [0.05, 0, 4], [0.05, 0, -4]], QUAD
    target = frame.target(shapes.combine(wall(0, 1), ledge))
    assert_pushed(frame, capsule(frame, target, [-0.1, -1, 1], [-0.1, 1, 1]), [0.65, 0, 0])


def test_sphere_between_close_walls_takes_the_first_push_and_is_unresolved(frame):
    walls = frame.target(shapes.combine(wall(-0.4, 1), wall(0.4, -1)))
    result = sphere(frame, walls, [0.05, 1, -2])
    frame.check(result, hit=True, resolved=False, push=[-0.15, 0, 0], point=[0.4, 1, -2])
    midway = sphere(frame, walls, [0, 1, -2])
    frame.check(midway, hit=True, resolved=False, depth=0.1)
    assert_allclose(np.abs(frame.restore(midway).normal), [1, 0, 0])


@pytest.mark.parametrize("order", [1, -1])
def test_equally_near_contacts_go_to_the_smallest_push_then_the_lowest_normal(order):
    facing = oc.Mesh(*shapes.combine(*[wall(-0.25, 1), wall(0.25, -1)][::order]))
    assert_allclose(oc.collide_spheres(facing, [0, 1, -2], 0.5).push, [-0.25, 0, 0])
    # The second wall would push by 0.75. The third leaves no way out, so the first push is shown.
    trap = oc.Mesh(*shapes.combine(*[wall(-0.25, 1), wall(0.25, 1), wall(1, -1)][::order]))
    result = oc.collide_spheres(trap, [0, 1, -2], 0.5)
    assert_fields(result, {"push": [0.25, 0, 0], "resolved": False})


def test_equally_near_faces_go_to_the_lowest_object_then_the_lowest_face():
    scene = scene_of([Part(*map(np.array, FLOOR))] * 12)
    assert_fields(oc.collide_spheres(scene, [1, 0.25, 1], 0.5), {"object": 0, "face": 0})


def test_hundred_thousand_copies_of_a_face_push_once():
    mesh = oc.Mesh(TRIANGLE[0], np.tile([0, 1, 2], (100_000, 1)))
    expected = {"push": 0.1 * UP, "resolved": True, "face": 0}
    assert_fields(oc.collide_spheres(mesh, [1, 0.4, 1], 0.5), expected)
    assert_fields(oc.collide_capsules(mesh, [1, 0.4, 1], [1, 2, 1], 0.5), expected)


def test_faces_without_area_push_as_segments_and_points(frame):
    segment = frame.target(([[0, 0, 0], [2, 0, 0], [4, 0, 0]], [[0, 1, 2]]))
    point = frame.target(([[1, 0, 0]], [[0, 0, 0]]))
    for target in segment, point:
        assert_pushed(frame, sphere(frame, target, [1, -0.3, 0]), -0.2 * UP)
        assert_pushed(frame, capsule(frame, target, [1, 0.3, -2], [1, 0.3, 2]), 0.2 * UP)
        frame.check(sphere(frame, target, [1, 0, 0]), hit=True, resolved=True, depth=0.5)
    assert_allclose(frame.restore(sphere(frame, segment, [1, 0, 0])).push[0], 0, atol=1e-8)


def test_shapes_of_no_radius_hit_what_they_touch():
    floor = oc.Mesh(*FLOOR)
    points = oc.collide_spheres(floor, [[2, 0, -1], [2, 1e-9, -1]], 0)
    assert_fields(points, {"hit": [True, False], "depth": [0, 0]})
    segment = oc.collide_capsules(floor, [2, -1, -1], [2, 3, -1], 0)
    assert_fields(segment, {"hit": True, "push": UP, "resolved": True})


@pytest.mark.parametrize("pose", generators.POSES)
def test_flat_floor_pushes_along_its_normal_however_it_is_cut(kind, pose):
    rng = np.random.default_rng(0)
    vertices, faces = generators.terrain(rng, cells=24)
    vertices = (vertices + rng.uniform(-0.015, 0.015, vertices.shape)) * [8, 0, 8]
    part = Part(vertices, rng.permutation(faces), pose(rng))
    placed = part.triangles()
    normal = unit(np.cross(placed[0, 1] - placed[0, 0], placed[0, 2] - placed[0, 0]))
    # Feet on corners and edges too, where rounding decides which face they are within.
    inner = placed[np.abs(vertices[part.faces]).max(axis=(1, 2)) < 4]
    feet = np.concatenate([inner[:, 0], inner[:, :2].mean(axis=1), inner.mean(axis=1)])
    heights = rng.uniform(-0.45, 0.45, (len(feet), 1))
    starts = feet + heights * normal
    result = collide(kind, body_of(part), starts, starts + normal, 0.5)
    assert result.resolved.all()
    assert_allclose(result.push, (0.5 - heights) * normal, atol=1e-9)


@pytest.mark.parametrize("offset", [0, 1e4, 5e6])
def test_grazing_contacts_are_not_culled(kind, offset):
    rng = np.random.default_rng(1)
    vertices, faces = shapes.sphere(1.0, 3)
    ball = oc.Mesh(vertices + offset, faces)
    radii = rng.uniform(0.01, 2, len(vertices))
    for margin in (-1e-8, 1e-8):
        starts = vertices * (1 + radii + margin)[:, None] + offset
        assert_array_equal(collide(kind, ball, starts, starts + vertices, radii).hit, margin < 0)


@pytest.mark.parametrize("toward", ["front", "nearest"])
def test_random_pushes_equal_the_oracle(world, kind, toward):
    probes = random_shapes(kind, world.rng, world.soup, 40)
    expected = pushes.push_out(world.soup, *probes, toward)
    result = collide(kind, world.target, *probes, toward=toward)
    assert expected["hit"].any()
    assert_fields(result, expected, atol=1e-8)
    assert_allclose(result.normal, unit(expected["push"]), atol=1e-6)


def test_resolved_pushes_free_the_shapes(world, kind):
    starts, ends, radii = random_shapes(kind, world.rng, world.soup, 200)
    result = collide(kind, world.target, starts, ends, radii)
    left = pushes.clearance(world.soup, starts + result.push, ends + result.push, radii)
    assert (result.hit & result.resolved).any()
    assert_array_equal(left >= radii * (1 - pushes.FREE), result.resolved)


def test_reported_contact_is_the_nearest(world, kind):
    starts, ends, radii = random_shapes(kind, world.rng, world.soup, 100)
    result = collide(kind, world.target, starts, ends, radii)
    least = pushes.clearance(world.soup, starts, ends, radii)
    hit = np.isfinite(least)
    assert_array_equal(result.hit, hit)
    points = result.point[hit]
    triangles = world.soup.triangles[world.soup.index(result.object[hit], result.face[hit])]
    assert_allclose(nearest.nearest_on_triangle(triangles, points), points, atol=1e-10)
    on_axis = nearest.nearest_on_segment(starts[hit], ends[hit], points)
    assert_allclose(length(on_axis - points), least[hit], atol=1e-10)


def test_capsule_of_no_length_is_a_sphere(world):
    centers, _, radii = random_shapes("spheres", world.rng, world.soup, 200)
    spheres = oc.collide_spheres(world.target, centers, radii)
    expected = {name: getattr(spheres, name) for name in ("hit", "push", "point", "resolved")}
    assert_fields(oc.collide_capsules(world.target, centers, centers, radii), expected)


@pytest.mark.parametrize("toward", ["front", "nearest"])
def test_order_of_faces_and_corners_does_not_change_a_push(kind, toward):
    rng = np.random.default_rng(2)
    part = Part(*shapes.level())
    shuffled = Part(part.vertices, np.roll(rng.permutation(part.faces), 1, axis=1))
    starts = generators.points_near(rng, part.triangles(), 4000, 0.3)
    starts[::2] = np.round(starts[::2] * 4) / 4  # on the level's own grid, where contacts tie
    first, second = (
        collide(kind, mesh_of(level), starts, starts + UP, 0.375, toward=toward)
        for level in (part, shuffled)
    )
    assert_fields(second, {"hit": first.hit, "resolved": first.resolved, "push": first.push})


@pytest.mark.parametrize("pose", generators.POSES)
def test_inside_out_solid_pushes_like_one_wound_outward(kind, pose):
    rng = np.random.default_rng(3)
    part = Part(*generators.ring(rng), pose(rng))
    soup = Soup([part])
    probes = random_shapes(kind, rng, soup, 30)
    inside_out = body_of(Part(part.vertices, part.faces[:, ::-1], part.matrix))
    assert_fields(collide(kind, inside_out, *probes), pushes.push_out(soup, *probes), atol=1e-8)
