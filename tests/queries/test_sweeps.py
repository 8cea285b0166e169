"""sweep_spheres and sweep_capsules."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import generators, pairs
from oracles.arithmetic import dot, length, unit
from oracles.compare import assert_identical
from oracles.nearest import gap, nearest_on_segment, nearest_on_triangle
from oracles.placement import Part, place
from oracles.targets import body_of

import octcollide as oc
from octcollide import shapes

RADIUS = 0.5
UP = np.array([0.0, 1, 0])
QUAD = [[0, 1, 2], [0, 2, 3]]
FLOOR = [[-4, 0, -4], [-4, 0, 4], [4, 0, 4], [4, 0, -4]], QUAD
WALL = [[2, -4, -4], [2, -4, 4], [2, 4, 4], [2, 4, -4]], QUAD
AXES = {"sphere": None, "standing capsule": [0, 1, 0], "lying capsule": [0, 0, 1]}


@pytest.fixture(params=AXES.values(), ids=AXES)
def sweep(request, frame):
    """Sweep a shape that has its start at `start`, and no part lower or farther along x."""

    def run(shape, start, move, radius=RADIUS):
        target, start = frame.target(shape), frame.point(start)
        rest = radius * frame.scale, frame.vector(move)
        if request.param is None:
            return oc.sweep_spheres(target, start, *rest)
        return oc.sweep_capsules(target, start, start + frame.vector(request.param), *rest)

    return run


def tiled_floor(cells=8):
    vertices, faces = generators.terrain(np.random.default_rng(0), cells)
    return vertices * [4, 0, 4], faces


def test_falling_shape_stops_on_the_floor(frame, sweep):
    result = sweep(FLOOR, [2, 2, -1], [0, -4, 0])
    frame.check(result, hit=True, time=0.375, normal=UP, object=0)
    assert_allclose(frame.restore(result).point[:2], [2, 0], atol=1e-8)


@pytest.mark.parametrize("height", [0.5, 0.4999, 0.25], ids=["resting", "pressed", "sunk"])
@pytest.mark.parametrize("floor", [FLOOR, tiled_floor()], ids=["two faces", "tiles"])
def test_shape_on_a_floor_slides_across_seams_or_leaves_but_does_not_sink(
    frame, sweep, floor, height
):
    moves = [[6, 0, 0], [6, 0, -3], [0, 1, 0], [6, 1e-3, 0], [0, 0, 0], [0, -1, 0], [6, -1e-3, 0]]
    result = sweep(floor, [-3, height, 1], moves)
    frame.check(result, hit=[False] * 5 + [True] * 2, time=[np.inf] * 5 + [0, 0])


@pytest.mark.parametrize("height", [0.5, 0.25])
def test_sliding_shape_is_stopped_by_a_wall_or_a_low_kerb(frame, sweep, height):
    result = sweep(shapes.combine(tiled_floor(), WALL), [-2.5, height, 1], [8, 0, 0])
    frame.check(result, time=0.5, normal=[-1, 0, 0])
    kerb = shapes.combine(tiled_floor(), shapes.box([2, 0, -4], [3, 0.1, 4]))
    half_chord = np.sqrt(RADIUS**2 - (height - 0.1) ** 2)
    frame.check(sweep(kerb, [-2, height, 1], [8, 0, 0]), time=(4 - half_chord) / 8)


def test_contact_counts_only_if_it_deepens_by_a_millionth_of_the_radius(frame, sweep):
    result = sweep(FLOOR, [2, 0.5, -1], np.outer([-0.9e-6, -1.1e-6], UP) * RADIUS)
    frame.check(result, hit=[False, True])
    result = sweep(FLOOR, [2, 1.5, -1], np.outer([-1, -1 - 0.4e-6, -1 - 0.6e-6], UP))
    frame.check(result, hit=[False, False, True])


@pytest.mark.parametrize("radius", [0.5, 1e-4, 1e-12, 0])
@pytest.mark.parametrize("speed", [4, 1e4, 1e9])
def test_no_shape_passes_through_a_wall_from_either_side(frame, sweep, radius, speed):
    result = sweep(WALL, [[0, 1, 1], [4, 1, 1]], [[speed, 0, 0], [-speed, 0, 0]], radius)
    time = (2 - radius) / speed
    frame.check(result, hit=[True, True], time=[time, time], normal=[[-1, 0, 0], [1, 0, 0]])


def test_sphere_meets_an_edge_a_corner_a_needle_and_a_point(frame):
    needle, speck = ([[4, 0, -4], [4, 0, 0], [4, 0, 4]], [[0, 1, 2]]), ([[4, 0, 4]], [[0, 0, 0]])
    for shape, z in (FLOOR, 1), (FLOOR, 4), (needle, 1), (speck, 4):
        start, move = frame.point([4.3, 2.4, z]), frame.vector([0, -4, 0])
        result = oc.sweep_spheres(frame.target(shape), start, RADIUS * frame.scale, move)
        frame.check(result, time=0.5, point=[4, 0, z], normal=[0.6, 0.8, 0])


def test_middle_of_a_capsule_meets_what_its_ends_pass_by(frame):
    spike = frame.target(([[0, 0, 0], [-1, -3, 0], [1, -3, 0]], [[0, 1, 2]]))
    ends = frame.point([[0, 2.5, -5], [0, 2.5, 5]])
    result = oc.sweep_capsules(spike, *ends, RADIUS * frame.scale, frame.vector([0, -4, 0]))
    frame.check(result, time=0.5, point=[0, 0, 0], normal=UP)


def test_shape_passes_down_a_shaft_that_just_fits(frame, sweep):
    shaft = shapes.combine(WALL, (np.subtract(WALL[0], [1, 0, 0]), QUAD))
    frame.check(sweep(shaft, [1.5, 9, 0], [0, -20, 0]), hit=False)


def test_axis_that_starts_in_a_face_is_stopped_only_against_its_push(frame):
    floor, moves = frame.target(FLOOR), frame.vector([[0, -1, 0], [0, 1, 0], [-4, 0, 3]])
    radius = RADIUS * frame.scale
    result = oc.sweep_spheres(floor, frame.point([2, 0, -1]), radius, moves)
    frame.check(result, time=[0, np.inf, np.inf])
    ends = frame.point([[2, -1, -1], [2, 0.25, -1]])
    frame.check(oc.sweep_capsules(floor, *ends, radius, moves), time=[np.inf, 0, np.inf])


def test_capsule_that_starts_through_a_floor_is_stopped_by_a_wall_under_it(frame):
    cellar = frame.target(shapes.combine(FLOOR, (np.minimum(WALL[0], [9, -0.1, 9]), QUAD)))
    ends = frame.point([[0, -1, 1], [0, 3, 1]])
    result = oc.sweep_capsules(cellar, *ends, RADIUS * frame.scale, frame.vector([4, 0, 0]))
    frame.check(result, time=0.375, normal=[-1, 0, 0])


def test_ties_go_to_the_lowest_object_and_then_the_lowest_face():
    scene = oc.Scene()
    for index in range(20):
        pile = oc.Mesh(FLOOR[0], QUAD * 20, solid=False)
        scene.add(str(index), pile, oc.transform([0, -(index < 3), 0]))
    result = oc.sweep_spheres(scene, [2, 2, -1], RADIUS, [0, -4, 0])
    assert (result.object, result.face) == (3, 1)


def swept_gaps(triangles, starts, ends, moves, max_gap):
    """Measure from the parallelogram that each axis sweeps; anything over `max_gap` may be inf."""
    halves = np.stack([starts, ends, ends + moves, starts + moves], axis=1)[:, QUAD]
    halves = halves.reshape(-1, 3, 3)
    i, j = np.nonzero(pairs.box_gaps(halves, triangles) <= np.repeat(max_gap, 2)[:, None])
    gaps = np.full(len(starts), np.inf)
    np.minimum.at(gaps, i // 2, pairs.triangle_gaps(halves[i], triangles[j]))
    return gaps


def test_shapes_are_free_until_their_time_and_touch_then(world):
    rng, triangles = world.rng, world.soup.triangles
    starts = generators.points_near(rng, triangles, 30, 0.5)
    ends = starts + rng.normal(0, 0.1, (30, 3)) * (np.arange(30) % 2)[:, None]
    radii, moves = rng.uniform(0.01, 0.1, 30), rng.normal(0, 0.4, (30, 3))
    moves[::3] = generators.points_near(rng, triangles, 10, 0) - starts[::3]
    is_free = swept_gaps(triangles, starts, ends, 0 * moves, radii) > radii
    starts, ends, radii, moves = (column[is_free] for column in (starts, ends, radii, moves))

    result = oc.sweep_capsules(world.target, starts, ends, radii, moves)
    hit, made = result.hit, moves * np.minimum(result.time, 1)[:, None]
    assert hit.any()
    assert (swept_gaps(triangles, starts, ends, made, radii) > radii - 1e-11).all()
    faces = triangles[world.soup.index(result.object[hit], result.face[hit])]
    starts, ends, point = (starts + made)[hit], (ends + made)[hit], result.point[hit]
    assert_allclose(gap(faces, starts, ends), radii[hit], rtol=0, atol=1e-11)
    assert_allclose(nearest_on_triangle(faces, point), point, rtol=0, atol=1e-11)
    offsets = nearest_on_segment(starts, ends, point) - point
    assert_allclose(offsets, result.normal[hit] * radii[hit, None], rtol=0, atol=1e-10)


def test_sphere_is_a_capsule_of_no_length_and_a_point_is_a_ray(world):
    origins, directions = generators.rays_near(world.rng, world.soup.triangles, 300)
    moves = unit(directions) * 3
    spheres = oc.sweep_spheres(world.target, origins, 0.1, moves)
    assert_identical(spheres, oc.sweep_capsules(world.target, origins, origins, 0.1, moves))
    rays = oc.raycast(world.target, origins, moves, far=3)
    points = oc.sweep_spheres(world.target, origins, 0, moves)
    assert_allclose(points.time * 3, rays.distance, rtol=0, atol=1e-8)


@pytest.mark.parametrize("radius", [0.05, 1e-9, 0])
@pytest.mark.parametrize("spread", [1, 5e6])
def test_shapes_aimed_at_every_seam_of_a_closed_mesh_do_not_leak(radius, spread):
    rng = np.random.default_rng(1)
    part = Part(*generators.blob(rng, 2), generators.mirrored(rng, spread))
    triangles, center = part.triangles(), part.matrix[:3, 3]
    seams = np.concatenate([triangles[:, 0], triangles[:, :2].mean(axis=1)])
    assert oc.sweep_spheres(body_of(part), center, radius, (seams - center) * 2).hit.all()


@pytest.mark.parametrize("axis", [[0, 0, 0], [0.1, 0.2, 0]], ids=["spheres", "capsules"])
@pytest.mark.parametrize("spread", [1, 5e6])
def test_shapes_that_stop_and_slide_again_and_again_never_get_out(axis, spread):
    rng = np.random.default_rng(2)
    part = Part(*generators.blob(rng), generators.rigid(rng, spread))
    room, at = body_of(part, solid=False), np.tile(part.matrix[:3, 3], (200, 1))
    for step in range(24):
        if step % 4 == 0:
            moves = rng.normal(0, 1, at.shape)
        result = oc.sweep_capsules(room, at, at + axis, 0.1, moves)
        at = at + moves * np.minimum(result.time, 1)[:, None]
        normals = np.nan_to_num(result.normal)
        moves = moves - normals * dot(normals, moves)[:, None]
    assert oc.contains(body_of(part), at).all()
    assert gap(part.triangles(), at[:, None], at[:, None] + axis).min() > 0.1 * (1 - 24e-6)


@pytest.mark.parametrize("axis", [[0, 0, 0], [0, 1, 0], [0.6, 0, 0.3]], ids=str)
@pytest.mark.parametrize("spread", [1, 5e6])
def test_landed_shapes_slide_over_a_tilted_floor_of_many_faces(axis, spread):
    rng = np.random.default_rng(3)
    matrix = generators.rigid(rng, spread)
    floor, turn = oc.Mesh(*tiled_floor()).at(matrix), matrix[:3, :3].T
    starts = place(rng.uniform([-1, 1, -1], [1, 2, 1], (300, 3)), matrix)
    axis, fall = axis @ turn, [0, -3, 0] @ turn
    landing = oc.sweep_capsules(floor, starts, starts + axis, RADIUS, fall)
    assert_allclose(length(landing.normal - UP @ turn), 0, atol=1e-7)
    starts += np.outer(landing.time, fall)
    slides = rng.uniform(-2, 2, (300, 3)) * [1, 0, 1] @ turn
    assert_array_equal(oc.sweep_capsules(floor, starts, starts + axis, RADIUS, slides).hit, False)
    again = oc.sweep_capsules(floor, starts, starts + axis, RADIUS, fall)
    assert_allclose(again.time, 0, atol=1e-8)
