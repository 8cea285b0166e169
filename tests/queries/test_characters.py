"""`move_capsules`. Levels are built with y up, and a walker's position is its lowest point."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import octcollide as oc
from octcollide import shapes

FLOOR = shapes.box([-99, -1, -99], [99, 0, 99])
UP = np.array([0, 1.0, 0])


def level_of(*parts):
    return oc.Mesh(*shapes.combine(*parts))


def quad(*corners):
    return np.array(corners, float), np.array([[0, 1, 2], [0, 2, 3]])


def extruded(*profile):
    """Make the sheet that has this profile in x and y."""
    pairs = itertools.pairwise(profile)
    return shapes.combine(*(quad((*p, -99), (*p, 99), (*q, 99), (*q, -99)) for p, q in pairs))


def slope(degrees):
    rise = np.tan(np.radians(degrees))
    return extruded((-50, -50 * rise), (50, 50 * rise))


def stairs(riser, tread, count=6):
    corners = [(1 + i * tread, (i + k) * riser) for i in range(count) for k in (0, 1)]
    return level_of(extruded((-99, 0), *corners, (99, count * riser)))


def walk(level, foot, move, steps=1, radius=0.3, height=1.0, **options):
    """Give the walker's place after each step, and whether it was grounded there."""
    foot, places, grounded = np.array(foot, float), [], []
    for _ in range(steps):
        start = foot + radius * UP
        result = oc.move_capsules(
            level, start, start + height * UP, radius, move, up="y", **options
        )
        assert np.all(result.resolved)
        foot = foot + result.move
        places.append(foot)
        grounded.append(result.grounded)
    return np.array(places), np.array(grounded)


def test_a_free_move_is_made_in_full():
    result = oc.move_capsules(level_of(FLOOR), [0, 5, 0], [0, 6, 0], 0.3, [1, -2, 3], up="y")
    assert_array_equal(result.move, [1, -2, 3])
    assert (result.hit, result.resolved, result.grounded) == (False, True, False)
    assert (np.isnan(result.ground_normal).all(), result.ground_object) == (True, -1)


def test_it_slides_along_the_crease_of_a_ramp_and_a_wall():
    level = level_of(
        quad((-9, 4, -9), (-9, 0, 0), (99, 0, 0), (99, 4, -9)),
        quad((-9, -1, 0), (-9, 9, 0), (99, 9, 0), (99, -1, 0)),
    )
    places, grounded = walk(level, [0, 0.65, -1], [0.07, -0.08, 0.07], 600, 0.35, 0.65)
    assert_allclose(places[-1, [0, 2]], [42, -0.35], atol=1e-9)
    assert grounded[20:].all()


def test_it_slides_down_the_crease_of_two_steep_faces_and_stands_in_a_level_one():
    groove = level_of(extruded((-9, 18), (0, 0), (9, 18)))
    places, grounded = walk(groove, [0.1, 1, 0], [0, -0.1, 0.05], 40)
    assert_allclose(places[-1], [0, 0.3 * 5**0.5 - 0.3, 2], atol=1e-6)
    assert grounded[-1]
    tilt = oc.transform(quaternion_xyzw=[np.sin(0.25), 0, 0, np.cos(0.25)])
    places, grounded = walk(groove.at(tilt), [0, 1, 0], [0, -0.1, 0], 40)
    assert_allclose(places[-1] - places[-2], 0.1 * np.sin(0.5) * tilt[:3, 2], atol=1e-9)
    assert not grounded.any()


@pytest.mark.parametrize("degrees", [0, 15, 44, 45])
def test_gravity_moves_it_nowhere_on_ground_within_the_limit(degrees):
    places, grounded = walk(level_of(slope(degrees)), [0, 0.2, 0], [0, -0.3, 0], 300)
    assert (places == places[0]).all()
    assert_allclose(places[0], [0, 0.3 / np.cos(np.radians(degrees)) - 0.3, 0], atol=1e-12)
    assert grounded.all()


@pytest.mark.parametrize("options", [{}, {"step_height": 0.5, "snap": 0.5}])
@pytest.mark.parametrize(("degrees", "limit"), [(46, 45), (80, 45), (10, 5), (1, 0)])
def test_it_slides_down_what_is_steeper_and_cannot_climb_it(degrees, limit, options):
    angle, options = np.radians(degrees), options | {"max_slope_degrees": limit}
    resting = [0, 0.3 / np.cos(angle) - 0.3, 0]
    for push in 0, 0.2:
        places, grounded = walk(level_of(slope(degrees)), resting, [push, -0.1, 0], 5, **options)
        downhill = -0.1 * np.sin(angle) * np.array([np.cos(angle), np.sin(angle), 0])
        assert_allclose(np.diff(places, axis=0), [downhill] * 4, atol=1e-9)
        assert not grounded.any()
    places, grounded = walk(
        level_of(FLOOR, slope(degrees)), [-1, 0, 0], [0.1, -0.01, 0.1], 30, **options
    )
    assert_allclose(places[-1], [-0.3 * np.tan(angle / 2), 0, 3], atol=1e-5)
    assert grounded.all()


@pytest.mark.parametrize("angle", np.radians([0, 20, 45, 60, 100]))
def test_it_cannot_climb_a_steep_pyramid_by_its_ridge(angle):
    corners = [[-2, 0, -2], [2, 0, -2], [2, 0, 2], [-2, 0, 2], [0, 5, 0]]
    level = level_of(FLOOR, (corners, [[0, 4, 1], [1, 4, 2], [2, 4, 3], [3, 4, 0]]))
    way = np.array([np.cos(angle), 0, np.sin(angle)])
    places, _ = walk(level, [-1.9, 0, -1.9] - 2 * way, 0.05 * way - 0.01 * UP, 90, step_height=0.4)
    assert places[:, 1].max() < 0.4


def test_uphill_it_keeps_its_heading_and_travels_no_farther_than_asked():
    level, resting = level_of(slope(30)), [0, 0.3 / np.cos(np.pi / 6) - 0.3, 0]
    rise = np.tan(np.pi / 6)
    assert_allclose(walk(level, resting, [1, -1, 1])[0][0] - resting, [1, rise, 1])
    expected = np.array([1, rise, 1]) * np.sqrt(2 / (2 + rise**2))
    assert_allclose(walk(level, resting, [1, 0, 1])[0][0] - resting, expected)


@pytest.mark.parametrize("height", [0, 1])
@pytest.mark.parametrize("stride", [0.004, 0.05, 0.4, 2])
@pytest.mark.parametrize("gravity", [0, 0.1])
def test_it_steps_onto_what_is_no_higher_than_the_step_height(stride, gravity, height):
    level = level_of(FLOOR, shapes.box([1, 0, -99], [99, 0.3, 99]))
    move, steps = [stride, -gravity, stride / 2], round(2 / stride)
    limits = [0, 0.25, 0.299, 0.3, 0.35, 5]
    places, grounded = walk(level, [0, 0, 0], move, steps, height=height, step_height=limits)
    assert_allclose(places[-1, :3], [[0.7, 0, 1]] * 3, atol=1e-6)
    assert_allclose(places[-1, 3:], [[2, 0.3, 1]] * 3, atol=0.03)
    assert_allclose(places[-1, 3:, 1], 0.3, atol=1e-6 if gravity else 0.03)
    assert grounded.all() or not gravity


@pytest.mark.parametrize("stride", [0.02, 0.25, 6])
@pytest.mark.parametrize("radius", [0.1, 0.3, 0.5, 1])
@pytest.mark.parametrize(("riser", "tread"), [(0.18, 0.25), (0.2, 0.2), (0.4, 0.5)])
def test_it_walks_up_and_down_stairs_without_leaving_the_ground(riser, tread, radius, stride):
    level, steps = stairs(riser, tread), int(8 / stride) + 1
    options = {"radius": radius, "step_height": riser, "snap": riser}
    places, grounded = walk(level, [-0.5, 0, 0], [stride, -0.01, 0], steps, **options)
    assert places[-1, 1] == pytest.approx(6 * riser)
    assert grounded.all()
    if stride < tread:
        options["step_height"] = 0
        places, grounded = walk(level, [5, 6 * riser, 0], [-stride, 0, 0], steps, **options)
        assert places[-1, 1] == pytest.approx(0, abs=1e-9)
        assert grounded.all()


@pytest.mark.parametrize(
    "profile",
    [[(1, 0), (1, 0.3)], [(1, 0), (1.2, 0.3), (9, 0.3)], [(1, 0), (1, 0.2), (1.05, 0.3), (9, 0.3)]],
    ids=["a sheet", "a sloping kerb", "a bevel"],
)
def test_a_step_need_not_be_square(profile):
    level = level_of(FLOOR, extruded(*profile))
    places, _ = walk(level, [0, 0, 0], [0.02, -0.05, 0], 150, step_height=[0.25, 0.35])
    assert (places[-1, :, 0] > 2.5).tolist() == [False, True]


def test_it_does_not_step_without_headroom_or_from_the_air():
    step = shapes.box([1, 0, -99], [99, 0.3, 99])
    low = level_of(FLOOR, step, shapes.box([-9, 1.8, -99], [99, 3, 99]))
    assert walk(low, [0, 0, 0], [0.05, -0.1, 0], 60, step_height=0.5)[0][-1, 0] < 1
    ledge = level_of(shapes.box([1, -9, -99], [99, 0.4, 99]))
    assert_allclose(walk(ledge, [0, 0, 0], [2, 0, 0], step_height=0.5)[0], [[0.7, 0, 0]])


@pytest.mark.parametrize("options", [{"step_height": 0.5}, {"snap": 0.3}])
@pytest.mark.parametrize("setback", [1e-6, 1e-3, 0.03])
def test_a_narrow_ledge_is_part_of_the_wall(setback, options):
    courses = (shapes.box([1 + i * setback, i / 4, -9], [9, (i + 1) / 4, 9]) for i in range(12))
    level = level_of(FLOOR, *courses)
    places, _ = walk(level, [0, 2, 0], [0.1, -0.05, 0], 100, **options)
    assert_allclose(places[-1, 1], 0, atol=1e-6)


@pytest.mark.parametrize("degrees", [0, 1e-5, 0.03, 5])
@pytest.mark.parametrize("way", [-1, 1])
def test_it_walks_along_a_ditch_either_way(degrees, way):
    tilt = oc.transform(quaternion_xyzw=[np.tan(np.radians(degrees / 2)), 0, 0, 1])
    ditch = level_of(extruded((-9, 12), (0, 0), (9, 12))).at(tilt)
    places, grounded = walk(ditch, [0, 0.25, 0], [0.01, -0.1, 0.05 * way], 40)
    assert places[-1, 2] == pytest.approx(2 * way, abs=0.01)
    assert grounded.all()


@pytest.mark.parametrize("radius", [0.3, 0.5, 1])
@pytest.mark.parametrize("degrees", [0, 10, 20])
def test_a_step_is_measured_from_its_own_foot(degrees, radius):
    for kerb in 0.59, 0.63:
        level = level_of(slope(degrees), shapes.box([0, 0, -9], [9, kerb, 9]))
        places, _ = walk(level, [-2, 0, 0], [0.05, -0.2, 0], 60, radius, step_height=0.6)
        assert (places[-1, 0] > 0) == (kerb < 0.6)


@pytest.mark.parametrize("stride", [0.008, 0.025, 0.08])
def test_it_climbs_steep_stairs_at_any_speed(stride):
    steps, level = int(3 / stride), stairs(0.28, 0.15)
    places, _ = walk(level, [0, 0, 0], [stride, -0.01, 0], steps, 0.5, step_height=0.3)
    assert places[-1, 1] == pytest.approx(6 * 0.28)


def test_a_move_that_is_level_but_for_rounding_is_no_jump():
    level = level_of(FLOOR, shapes.box([1, 0, -9], [9, 0.2, 9]))
    for rise in -1e-8, 1e-8:
        places, grounded = walk(level, [0, 0, 0], [0.1, rise, 0], 20, step_height=0.3, snap=0.1)
        assert (places[-1, 1], grounded.all()) == (pytest.approx(0.2), True)


def test_a_ceiling_that_comes_down_turns_it_like_a_wall():
    level = level_of(FLOOR, extruded((0, 3), (9, -1)))
    places, grounded = walk(level, [0, 0, 0], [0.1, -0.1, 0.1], 60)
    assert_allclose(places[-1, 1:], [0, 6], atol=1e-9)
    assert_allclose(places[-1, 0], (1.7 - 0.3 * np.hypot(1, 4 / 9)) * 9 / 4)
    assert grounded.all()


def test_snap_keeps_it_on_ground_that_drops_by_no_more():
    level = level_of(FLOOR, shapes.box([-9, 0, -9], [0, 0.5, 9]))
    for stride in 0.03, 2:
        steps = int(3 / stride)
        places, grounded = walk(level, [-1, 0.5, 0], [stride, 0, 0], steps, snap=[0, 0.45, 0.5])
        assert grounded.all(axis=0).tolist() == [False, False, True]
        assert_allclose(places[-1, [0, 2], 1], [0.5, 0], atol=1e-9)
    assert_allclose(walk(level, [3, 0, 0], [0, 0.01, 0], 2, snap=1)[0][-1], [3, 0.02, 0])
    assert_allclose(walk(level, [3, 0.1, 0], [1, 0, 0], snap=1)[0], [[4, 0.1, 0]])


def test_it_tells_what_it_stands_on():
    scene = oc.Scene()
    scene.add("floor", level_of(FLOOR))
    scene.add("ramp", level_of(slope(30)))
    starts = np.array([[-5, 9, 0], [5, 9, 0]])
    result = oc.move_capsules(scene, starts, starts, 0.5, [0, -20, 0], up=[0, 2, 0])
    assert result.ground_object.tolist() == [0, 1]
    assert_allclose(result.ground_normal, [UP, [-0.5, 0.75**0.5, 0]])


def test_one_that_starts_sunk_is_pushed_out_first():
    for depth in 1e-5, 0.1, 0.4, 0.5:
        assert_allclose(
            walk(level_of(FLOOR), [0, -depth, 0], [1, 0, 0])[0], [[1, 0, 0]], atol=1e-12
        )
    wall = level_of(extruded((0, -9), (0, 9)))
    for side in -1, 1:
        places, _ = walk(wall, [0.05 * side, 0, 0], [-side, 0, 0])
        assert_allclose(places, [[0.3 * side, 0, 0]])


def test_being_pushed_out_takes_it_through_no_wall():
    scene = oc.Scene()
    scene.add("floor", level_of(FLOOR))
    scene.add("sheet", level_of(extruded((0, 9), (0, 0))))
    for side in -1, 1:
        for depth in 0.2, 0.4:
            places, _ = walk(scene, [0.2 * side, -depth, 0], [0, 0, 0])
            assert_allclose(places, [[0.3 * side, 0, 0]], atol=1e-12)
    walls = level_of(*(shapes.box([x, -9, -9], [x + 0.05, 9, 9]) for x in (-0.25, 0)))
    assert not oc.move_capsules(
        walls, [-0.09, 0, 0], [-0.09, 1, 0], 0.3, [0, 0, 0], up="y"
    ).resolved


def test_in_a_room_whose_faces_look_inward_it_stays_inside():
    vertices, faces = shapes.box([-5, 0, -5], 5)
    room = oc.Mesh(vertices, faces[:, ::-1])
    assert_allclose(walk(room, [0, -0.25, 0], [0, -0.1, 0])[0], [[0, 0, 0]], atol=1e-12)


def test_one_without_room_stays_where_it_is():
    level = level_of(FLOOR, shapes.box([-9, 1.5, -9], [9, 2, 9]))
    result = oc.move_capsules(level, [0, 0.3, 0], [0, 1.3, 0], 0.3, [1, -1, 0], up="y")
    assert (result.resolved, result.grounded, result.move.tolist()) == (False, False, [0, 0, 0])


@pytest.mark.parametrize("radius", [0, 1e-12, 0.3])
def test_no_move_is_too_long_and_no_radius_too_small(radius):
    level = level_of(FLOOR, extruded((1, -9), (1, 9)))
    places, grounded = walk(level, [0, 1, 0], [1e3, -1e4, 1], 5, radius=radius)
    assert (places[:, 0] < 1).all()
    assert (places[:, 1] > -1e-9).all()
    assert_allclose(places[-1], [1 - radius, 0, 5], atol=1e-3)
    assert grounded.all()


@pytest.mark.parametrize(("scale", "place"), [(1e-9, 0), (1e9, 0), (1, 5e6)])
def test_scale_place_and_the_way_up_change_nothing(scale, place):
    turn = oc.transform([place] * 3, quaternion_xyzw=[1, 2, 3, 4], scale=scale)
    level, axes = stairs(0.2, 0.3), turn[:3, :3]
    options = {"up": axes[:, 1], "step_height": 0.25 * scale, "snap": 0.1 * scale}
    start, move = (turn @ [0, 0.3, 0, 1])[:3], np.array([0.05, -0.05, 0.02])
    for _ in range(80):
        ends = start, start + axes[:, 1]
        start = (
            start
            + oc.move_capsules(level.at(turn), *ends, 0.3 * scale, axes @ move, **options).move
        )
    expected = walk(level, [0, 0, 0], move, 80, step_height=0.25, snap=0.1)[0][-1] + 0.3 * UP
    assert_allclose(np.linalg.solve(axes, start - place), expected, atol=1e-3)


@given(st.integers(0, 2**32), st.sampled_from([0.05, 0.5, 5]), st.sampled_from([20, 400]))
def test_among_random_triangles_it_ends_free_and_no_farther_than_it_may(seed, stride, faces):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(-2, 2, (faces, 1, 3)) + rng.normal(size=(faces, 3, 3)) * 3 / faces**0.5
    soup, starts, axes = (
        oc.Mesh(corners.reshape(-1, 3)),
        rng.uniform(-2, 2, (50, 3)),
        rng.normal(size=(50, 3)) / 5,
    )
    step, snap = rng.choice([0, 0.3], (2, 50))
    options = {"up": rng.normal(size=(50, 3)), "max_slope_degrees": rng.uniform(0, 90, 50)}
    for number in range(5):
        moves = rng.normal(size=(50, 3)) * stride
        result = oc.move_capsules(
            soup, starts, starts + axes, 0.2, moves, step_height=step, snap=snap, **options
        )
        starts = starts + result.move
        left = oc.collide_capsules(soup, starts, starts + axes, 0.2 * (1 - 1e-6))
        assert not (left.hit & result.resolved).any()
        is_plain = (step + snap == 0) & (number > 0)
        lengths = np.linalg.norm([result.move, moves], axis=2)[:, is_plain]
        assert (lengths[0] <= lengths[1] + 1e-4).all()


def test_nothing_leaves_a_closed_room():
    rng = np.random.default_rng(0)
    room = oc.Mesh(*shapes.torus(3, 1))
    starts = np.tile(room.vertices[room.vertices[:, 0].argmax()] * 0.75, (200, 1))
    assert oc.contains(room, starts).all()
    for _ in range(20):
        moves = rng.normal(size=(200, 3)) * rng.choice([0.1, 1, 100], (200, 1))
        starts += oc.move_capsules(
            room, starts, starts, 0.3, moves, up="y", step_height=0.4, snap=0.4
        ).move
        assert (oc.signed_distance(room, starts) < -0.3 * (1 - 1e-6)).all()


def test_a_thousand_walkers_on_a_real_level(data):
    """None passes through a face, none sticks where the way is free, and none at rest moves."""
    level, rng = oc.load_mesh(data / "level.glb"), np.random.default_rng(0)
    axis, radius, speed = 0.65 * UP, 0.35, 0.1
    starts = rng.uniform(*level.bounds, (9000, 3))
    is_free = ~oc.collide_capsules(level, starts, starts + axis, radius).hit
    starts = starts[is_free & oc.raycast_any(level, starts, -UP, side="front")][:1000]
    step_height, snap = rng.choice([0, 0.3], (2, 1000))
    headings, rises, grounded = rng.uniform(0, 7, 1000), np.zeros(1000), np.zeros(1000, bool)

    def flat(angles):
        return speed * np.column_stack([np.cos(angles), 0 * angles, np.sin(angles)])

    def move(moves):
        options = {"up": "y", "step_height": step_height, "snap": snap}
        return oc.move_capsules(level, starts, starts + axis, radius, moves, **options)

    stopped = 0
    for step in range(1000):
        headings += rng.uniform(0, 7, 1000) * (rng.random(1000) < 0.02)
        rises = np.where(grounded, 0.2 * (rng.random(1000) < 0.01), rises) - 0.01
        result = move(flat(headings) + np.outer(rises, UP))
        assert result.resolved.all()
        lengths = np.linalg.norm(result.move, axis=1)
        moved = lengths > 0
        assert not oc.raycast_any(
            level, starts[moved], result.move[moved], far=lengths[moved]
        ).any()

        is_stuck = grounded & (np.hypot(*result.move[:, ::2].T) < 0.05 * speed)
        stuck, ways = np.meshgrid(np.flatnonzero(is_stuck), np.radians([-70, -35, 0, 35, 70]))
        ends, detours = starts[stuck.ravel()], flat((headings[stuck] + ways).ravel())
        assert oc.sweep_capsules(level, ends, ends + axis, radius, detours).hit.all()
        stopped += is_stuck.sum()

        starts, grounded = starts + result.move, result.grounded
        if step % 10 == 0:
            assert not move(-UP).move[grounded].any()
    assert stopped > 1000
    assert grounded.mean() > 0.5


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"up": "w"}, ValueError, "up is 'w'"),
        ({"up": [0, 0, 0]}, ValueError, "up"),
        ({"max_slope_degrees": 91}, ValueError, "max_slope_degrees has 91"),
        ({"max_slope_degrees": [9, np.nan]}, ValueError, "max_slope_degrees has nan"),
        ({"max_slope_degrees": "45"}, TypeError, "max_slope_degrees"),
        ({"step_height": -1}, ValueError, "step_height"),
        ({"snap": np.inf}, ValueError, "snap"),
    ],
)
def test_a_bad_setting_is_refused(options, error, message):
    with pytest.raises(error, match=message):
        oc.move_capsules(level_of(FLOOR), UP, UP, 0.3, UP, **({"up": "y"} | options))
