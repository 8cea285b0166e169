"""raycast, raycast_all and raycast_any."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from oracles import generators, rays, strategies
from oracles.compare import assert_fields
from oracles.placement import Part, Soup, place
from oracles.targets import body_of, scene_of

import octcollide as oc
from octcollide import shapes

SIDES = ["double", "front", "back"]
BOUNDARY = [[0, 0, 0], [4, 0, 0], [4, 4, 0], [0, 4, 0]]
SQUARE = BOUNDARY, [[0, 1, 2], [0, 2, 3]]
FAN = [*BOUNDARY, [1, 1, 0]], [[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]]
FLOOR = [[-4, 0, -4], [-4, 0, 4], [4, 0, 4], [4, 0, -4]], [[0, 1, 2], [0, 2, 3]]
DOWN = [0, 0, -1]


def assert_hits(frame, shape, origin, direction, distances, side="double", **limits):
    """Check that all three queries see one ray hit at these distances."""
    probe = frame.target(shape), frame.point(origin), frame.vector(direction)
    options = {name: limit * frame.scale for name, limit in limits.items()} | {"side": side}
    points = origin + np.outer(distances, direction) / np.linalg.norm(direction)
    frame.check(oc.raycast_all(*probe, **options), distance=distances, point=points)
    first = oc.raycast(*probe, **options)
    frame.check(first, hit=bool(distances), distance=min(distances, default=np.inf))
    assert oc.raycast_any(*probe, **options) == bool(distances)


def assert_equals_oracle(target, soup, origins, directions, exact=False, **options):
    rows = rays.all_hits(soup, origins, directions, exact=exact, **options)
    first = rays.first_hits(rows, len(origins))
    assert_fields(oc.raycast_all(target, origins, directions, **options), rows, atol=1e-9)
    assert_fields(oc.raycast(target, origins, directions, **options), first, atol=1e-9)
    assert_array_equal(oc.raycast_any(target, origins, directions, **options), first["hit"])
    return first["hit"]


def seam_points(rng, triangles, count):
    """Corners, and points that are on edges to within rounding."""
    chosen = triangles[rng.integers(len(triangles), size=count)]
    corner = rng.integers(3, size=count)
    starts, ends = chosen[np.arange(count), corner], chosen[np.arange(count), corner - 1]
    return starts + (ends - starts) * (rng.random((count, 1)) * (np.arange(count) % 2)[:, None])


@pytest.mark.parametrize("shape", [SQUARE, FAN], ids=["edge", "vertex"])
def test_ray_through_a_seam_hits_once(frame, shape):
    assert_hits(frame, shape, [1, 1, 3], DOWN, [3])
    assert_hits(frame, shape, [-1, 4, 6], [2, -3, -6], [7])
    probe = frame.target(shape), frame.point([1, 1, 3]), frame.vector(DOWN)
    frame.check(oc.raycast(*probe), face=0, object=0, normal=[0, 0, 1], point=[1, 1, 0])
    frame.check(oc.raycast_all(*probe), face=[0])


def test_boundary_and_corners_belong_to_a_face(frame):
    assert_hits(frame, SQUARE, [4, 1, 3], DOWN, [3])
    assert_hits(frame, SQUARE, [4, 0, 3], DOWN, [3])
    assert_hits(frame, SQUARE, [4 + 2.0**-28, 1, 3], DOWN, [])


def test_close_wide_plates_are_two_hits(frame):
    plate = (np.array(BOUNDARY) - [2, 2, 0]) * 250_000.0
    plates = shapes.combine((plate, SQUARE[1]), (plate + np.array([0, 0, 0.001]), SQUARE[1]))
    assert_hits(frame, plates, [0, 0, 1], DOWN, [0.999, 1])
    assert_hits(frame, plates, [123, -456, 1], DOWN, [0.999, 1])


def test_ray_that_starts_on_a_face_hits_it_unless_near_says_otherwise(frame):
    assert_hits(frame, shapes.box(0, 4), [1, 2, 0], [0, 0, 1], [0, 4])
    assert_hits(frame, shapes.box(0, 4), [1, 2, 0], [0, 0, 1], [4], near=1e-9)
    assert_hits(frame, shapes.box(0, 4), [1, 2, 0], DOWN, [0])


def test_side_chooses_the_faces_that_can_be_hit(frame):
    assert_hits(frame, FLOOR, [2, -3, -1], [0, 1, 0], [3])
    assert_hits(frame, FLOOR, [2, -3, -1], [0, 1, 0], [], side="front")
    assert_hits(frame, FLOOR, [2, -3, -1], [0, 1, 0], [3], side="back")
    assert_hits(frame, shapes.box(0, 4), [1, 2, 5], DOWN, [1], side="front")
    assert_hits(frame, shapes.box(0, 4), [1, 2, 5], DOWN, [5], side="back")


def test_normal_is_the_front_even_when_hit_from_behind(frame):
    result = oc.raycast(frame.target(FLOOR), frame.point([2, -3, -1]), frame.vector([0, 1, 0]))
    frame.check(result, normal=[0, 1, 0])


def test_ray_in_the_plane_of_a_face_misses_it(frame):
    assert_hits(frame, SQUARE, [-1, 2, 0], [1, 0, 0], [])
    assert_hits(frame, SQUARE, [1, 1, 0], [1, 1, 0], [])
    assert_hits(frame, shapes.box(0, 4), [-1, 2, 0], [1, 0, 0], [1, 5])


def test_ray_along_the_diagonal_of_a_box_hits_each_corner_once(frame):
    assert_hits(frame, shapes.box(0, [2, 3, 6]), [-2, -3, -6], [2, 3, 6], [7, 14])


def test_near_and_far_are_inclusive_lengths(frame):
    assert_hits(frame, shapes.box(0, 4), [1, 2, 5], [0, 0, -8], [1, 5], near=1, far=5)
    assert_hits(frame, shapes.box(0, 4), [1, 2, 5], [0, 0, -8], [1], far=4.99)
    assert_hits(frame, shapes.box(0, 4), [1, 2, 5], [0, 0, -8], [], near=1.01, far=4.99)


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("by_matrix", [False, True])
def test_short_ray_far_from_the_origin_keeps_its_precision(axis, by_matrix):
    along = np.eye(3)[axis]
    vertices, faces = shapes.box(0, 1.2)
    if by_matrix:
        box = oc.Mesh(vertices, faces).at(oc.transform(5e6 * along))
    else:
        box = oc.Mesh(vertices + 5e6 * along, faces)
    origin = np.where(along, 5e6 + 1.3, 0.5)
    assert oc.raycast(box, origin, -along).distance == pytest.approx(0.1, abs=1e-9)


@pytest.mark.parametrize("size", [5e-324, 1e-200, 1e-30, 1e30])
def test_direction_may_have_any_length(size):
    result = oc.raycast(oc.Mesh(*SQUARE), [3, -2, 4], [0, 3 * size, -4 * size])
    assert_fields(result, {"distance": 5, "point": [3, 1, 0]})


def test_ray_from_very_far_away_hits_a_small_face():
    origins = [[1, 1, 1e30], [3, 1, 1e12], [5, 1, 1e30]]
    assert_array_equal(oc.raycast(oc.Mesh(*SQUARE), origins, DOWN).distance, [1e30, 1e12, np.inf])


def test_coincident_objects_are_a_row_each_and_the_lowest_comes_first():
    scene = scene_of([Part(*map(np.array, SQUARE))] * 20)
    assert_fields(oc.raycast_all(scene, [1, 1, 3], DOWN), {"object": range(20), "face": [0] * 20})
    assert_fields(oc.raycast(scene, [1, 1, 3], DOWN), {"object": 0, "face": 0})


def test_coincident_faces_are_a_row_each_and_the_lowest_comes_first():
    mesh = oc.Mesh(BOUNDARY, [[0, 2, 3]] * 7 + [[0, 1, 2]] * 300)
    assert_array_equal(oc.raycast_all(mesh, [3, 1, 3], DOWN).face, range(7, 307))
    assert oc.raycast(mesh, [3, 1, 3], DOWN).face == 7


@pytest.mark.parametrize("side", SIDES)
def test_random_rays_equal_the_oracle(world, side):
    origins, directions = generators.rays_near(world.rng, world.soup.triangles, 60)
    assert assert_equals_oracle(world.target, world.soup, origins, directions, side=side).any()


def test_random_rays_with_their_own_limits_equal_the_oracle(world):
    origins, directions = generators.rays_near(world.rng, world.soup.triangles, 60)
    near, far = np.sort(world.rng.uniform(0, 5, (2, 60)), axis=0)
    hit = assert_equals_oracle(world.target, world.soup, origins, directions, near=near, far=far)
    assert hit.any()


def test_limits_compare_with_the_reported_distance(world):
    origins, directions = generators.rays_near(world.rng, world.soup.triangles, 200)
    first = oc.raycast(world.target, origins, directions)
    probe = world.target, origins[first.hit], directions[first.hit]
    distance = first.distance[first.hit]
    assert_array_equal(oc.raycast(*probe, near=distance, far=distance).distance, distance)
    assert oc.raycast_any(*probe, near=distance, far=distance).all()
    assert not oc.raycast_any(*probe, far=np.nextafter(distance, 0)).any()
    assert (oc.raycast(*probe, near=np.nextafter(distance, np.inf)).distance > distance).all()


@given(
    st.lists(strategies.lattice_parts(), min_size=1, max_size=2),
    strategies.lattice_points(5),
    st.sampled_from(SIDES),
)
def test_lattice_rays_equal_the_exact_oracle(parts, points, side):
    soup = Soup(parts)
    seams = np.concatenate([soup.triangles[:2, 0], soup.triangles[:2, 1:].mean(axis=1)])
    origins = np.concatenate([points[:4], points[:4], seams])
    directions = np.concatenate([seams, points[1:], points[:4]]) - origins
    directions[~directions.any(axis=1)] = DOWN
    assert_equals_oracle(scene_of(parts), soup, origins, directions, exact=True, side=side)


@pytest.mark.parametrize("pose", generators.POSES)
def test_rays_within_rounding_of_a_seam_choose_the_exact_face(pose):
    rng = np.random.default_rng(3)
    part = Part(*generators.blob(rng, 0), pose(rng))
    soup = Soup([part])
    origins = rng.normal(0, 3, (30, 3))
    directions = seam_points(rng, soup.triangles, 30) - origins
    assert assert_equals_oracle(body_of(part), soup, origins, directions, exact=True).any()


@pytest.mark.parametrize("spread", [1, 1e4, 5e6])
@pytest.mark.parametrize("pose", generators.POSES)
def test_no_ray_leaks_through_the_seams_of_a_closed_mesh(pose, spread):
    rng = np.random.default_rng(4)
    part = Part(*shapes.sphere(1.0, 3), pose(rng, spread))
    origins = place(rng.uniform(-0.5, 0.5, (10_000, 3)), part.matrix)
    directions = seam_points(rng, part.triangles(), len(origins)) - origins
    probe = body_of(part), origins, directions
    assert oc.raycast_any(*probe).all()
    assert_allclose(oc.raycast(*probe).distance, np.linalg.norm(directions, axis=1), rtol=1e-7)
    assert_array_equal(oc.raycast_all(*probe).ray, np.arange(len(origins)))


@pytest.mark.parametrize("squash", [1e-3, 1e-6, 1e-9])
def test_no_ray_leaks_from_a_mesh_that_its_matrix_nearly_flattens(squash):
    rng = np.random.default_rng(5)
    matrix = generators.rigid(rng) @ np.diag([1, squash, 1, 1]) @ generators.rigid(rng, 0)
    part = Part(*shapes.sphere(1.0, 2), matrix)
    origins = place(rng.uniform(-0.5, 0.5, (2000, 3)), matrix)
    directions = seam_points(rng, part.triangles(), len(origins)) - origins
    assert oc.raycast_any(body_of(part), origins, directions).all()


def test_rays_along_the_lines_of_a_grid_hit_once():
    vertices, faces = generators.terrain(np.random.default_rng(6), cells=32)
    x, z = np.meshgrid(*[np.linspace(-1, 1, 65)] * 2)
    origins = np.column_stack([x.ravel(), np.full(x.size, 2), z.ravel()])
    for down in ([0.0, -1, 0.0], [-0.0, -1, -0.0]):
        hits = oc.raycast_all(oc.Mesh(vertices, faces), origins, down)
        assert_array_equal(hits.ray, np.arange(len(origins)))
