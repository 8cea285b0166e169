"""closest_points, contains and signed_distance."""

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from oracles import generators, strategies
from oracles.arithmetic import area_vector, dot, length, rational, unit
from oracles.compare import assert_fields, assert_identical, fields_of
from oracles.generators import inside_out, loose_triangles
from oracles.nearest import nearest_on_triangle
from oracles.placement import Part, Soup, place
from oracles.targets import body_of, scene_of
from oracles.winding import is_inside, winding_numbers

import octcollide as oc
from octcollide.shapes import box, combine, cylinder, sphere


def grid(low, high, count):
    return np.stack(np.meshgrid(*[np.linspace(low, high, count)] * 3), -1).reshape(-1, 3)


def as_soup(shape):
    return loose_triangles(shape[0][shape[1]])


def assert_inside(frame, shape, points, expected):
    assert_array_equal(oc.contains(frame.target(shape), frame.point(points)), expected)


def test_nearest_point_is_on_a_face_an_edge_or_a_corner(frame):
    cube = frame.target(box(0, 4))
    points = frame.point([[-2, -2, 2], [7, 1, 4], [6, 7, 10], [1, 2, 2.5], [4, 1, 2]])
    nearest = [[0, 0, 2], [4, 1, 4], [4, 4, 4], [0, 2, 2.5], [4, 1, 2]]
    frame.check(oc.closest_points(cube, points), distance=[8**0.5, 3, 7, 1, 0], point=nearest)
    signed = oc.signed_distance(cube, points) / frame.scale
    assert_allclose(signed, [8**0.5, 3, 7, -1, 0], rtol=0, atol=1e-12)


def test_face_without_area_is_the_segment_or_point_that_it_is(frame):
    target = frame.target(([[0, 0, 0], [2, 0, 0], [4, 0, 0], [9, 9, 9]], [[0, 1, 2], [3, 3, 3]]))
    result = oc.closest_points(target, frame.point([[1, 3, 0], [7, 4, 0], [9, 9, 8]]))
    frame.check(result, distance=[3, 5, 1], point=[[1, 0, 0], [4, 0, 0], [9, 9, 9]])


def test_nearest_points_equal_brute_force(world):
    triangles = world.soup.triangles
    count = 10_000 // len(triangles) + 3
    points = [generators.points_near(world.rng, triangles, count, s) for s in (1e-6, 0.3, 30)]
    points = np.concatenate(points)
    result = oc.closest_points(world.target, points)
    expected = length(nearest_on_triangle(triangles, points[:, None]) - points[:, None])
    assert_allclose(result.distance, expected.min(axis=1), rtol=0, atol=1e-11)
    named = triangles[world.soup.index(result.object, result.face)]
    assert_allclose(result.point, nearest_on_triangle(named, points), rtol=0, atol=1e-10)
    assert_allclose(length(result.point - points), result.distance, rtol=0, atol=1e-11)


@given(strategies.lattice_parts(), strategies.lattice_points(4, extent=3))
def test_nearest_points_on_a_lattice_equal_exact_arithmetic(part, points):
    exact = rational(points)[:, None]
    offsets = nearest_on_triangle(rational(part.triangles()), exact) - exact
    squares = dot(offsets, offsets)
    result = oc.closest_points(body_of(part), points)
    assert_allclose(result.distance, length(offsets).min(axis=1), rtol=0, atol=1e-14)
    assert_array_equal(squares[np.arange(4), result.face], squares.min(axis=1))


def test_max_distance_is_inclusive_and_changes_nothing_within_it(world):
    points = generators.points_near(world.rng, world.soup.triangles, 200, 0.5)
    result = oc.closest_points(world.target, points)
    assert_identical(oc.closest_points(world.target, points, max_distance=result.distance), result)
    short = oc.closest_points(world.target, points, max_distance=np.nextafter(result.distance, 0))
    for name, miss in {"distance": np.inf, "point": np.nan, "face": -1, "object": -1}.items():
        assert_array_equal(fields_of(short)[name], miss)


def test_ties_go_to_the_lowest_object_and_then_the_lowest_face():
    vertices, faces = box(-1, 1)
    scene = scene_of([Part(vertices + 9, faces)] + [Part(vertices, np.tile(faces, (9, 1)))] * 20)
    result = oc.closest_points(scene, vertices * 2)
    lowest = [np.nonzero((faces == vertex).any(axis=1))[0][0] for vertex in range(8)]
    assert_fields(result, {"object": [1] * 8, "face": lowest})


@pytest.mark.parametrize("change", [lambda shape: shape, inside_out, as_soup])
def test_overlapping_shells_and_cavities_come_out_right(frame, change):
    overlapping = change(combine(box(0, 2), box([1, 0, 0], [3, 2, 2])))
    points = [[0.5, 0.7, 0.9], [1.5, 0.7, 0.9], [2.5, 0.7, 0.9], [3.5, 0.7, 0.9]]
    assert_inside(frame, overlapping, points, [True, True, True, False])
    hollow = change(combine(box(-5, 5), inside_out(box(-0.001, 0.001))))
    assert_inside(frame, hollow, [[0, 0, 0], [1, 0, 0], [0.001, 0, 0]], [False, True, True])
    nested = change(combine(box(-5, 5), inside_out(box(-3, 3)), box(-2, 2), box(-1, 1)))
    assert_inside(frame, nested, np.outer([0, 1.5, 2.5, 4, 6], [1, 0, 0]), [1, 1, 0, 1, 0])
    apart = change(combine(box(0, 1), inside_out(box(2, 3))))
    assert_inside(frame, apart, np.outer([0.5, 1.5, 2.5], [1, 1, 1]), [True, False, True])
    doubled = change(combine(box(0, 1), box(0, 1), box(2, 3)))
    assert_inside(frame, doubled, np.outer([0.5, 1.5, 2.5], [1, 1, 1]), [True, False, True])


@pytest.mark.parametrize("seed", range(3))
def test_cubes_that_share_faces_edges_and_corners_hold_their_lattice_points(frame, seed):
    cells = np.argwhere(np.random.default_rng(seed).random((3, 3, 3)) < 0.4)
    points = grid(-0.5, 3.5, 9)
    expected = (np.abs(points[:, None] - cells - 0.5) <= 0.5).all(axis=2).any(axis=1)
    assert_inside(frame, combine(*[box(cell, cell + 1) for cell in cells]), points, expected)


def test_slanted_faces_edges_and_corners_are_inside(frame):
    corners = np.concatenate([np.eye(3), -np.eye(3)]) * 2
    faces = [
        [x, y, z][:: 1 if (x + y + z) % 2 else -1] for x in (0, 3) for y in (1, 4) for z in (2, 5)
    ]
    points = grid(-2.5, 2.5, 11)
    assert_inside(frame, (corners, faces), points, np.abs(points).sum(axis=1) <= 2)


@pytest.mark.parametrize("pose", generators.POSES)
@pytest.mark.parametrize("spread", [1, 5e6])
def test_points_rounded_onto_a_surface_fall_on_their_exact_side(pose, spread):
    rng = np.random.default_rng(0)
    corners = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1.0]])
    part = Part(corners, np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]), pose(rng, spread))
    weights = rng.random((150, 4)) * (rng.random((150, 4)) < 0.5) + np.eye(4)[np.arange(150) % 4]
    points = weights / weights.sum(axis=1, keepdims=True) @ place(corners, part.matrix)
    faces = rational(part.triangles())
    expected = (dot(rational(points)[:, None] - faces[:, 0], area_vector(faces)) <= 0).all(axis=1)
    assert 0.2 < expected.mean() < 0.8
    assert_array_equal(oc.contains(body_of(part), points), expected)
    signed = oc.signed_distance(body_of(part), points)
    assert (np.where(expected, signed <= 0, signed >= 0)).all()


def test_an_eighth_of_a_million_cell_centres_are_in_the_cube():
    points = grid(-0.49, 1.49, 100)
    inside = oc.contains(oc.Mesh(*box(0, 1)), points)
    assert inside.sum() == 125_000
    assert ((points[inside] > 0) & (points[inside] < 1)).all()


def overlapping_blobs(rng):
    blobs = [generators.blob(rng) for _ in range(3)]
    return combine(*[(vertices + rng.normal(0, 0.4, 3), faces) for vertices, faces in blobs])


def blob_with_a_cavity(rng):
    vertices, faces = generators.blob(rng)
    return combine(generators.blob(rng), inside_out((vertices / 2, faces)))


def peppered(rng):
    """Many small holes, some of which meet at a corner."""
    vertices, faces = generators.blob(rng, 2)
    return vertices, rng.permutation(faces)[12:]


def open_at_one_end(rng):
    vertices, faces = generators.blob(rng, 2)
    return vertices, faces[unit(vertices[faces].mean(axis=1))[:, 2] < 0.9]


def inside_out_and_open(rng):
    return inside_out(open_at_one_end(rng))


def open_with_a_cavity(rng):
    vertices, faces = peppered(rng)
    return combine(open_at_one_end(rng), inside_out((vertices / 2, faces)))


def with_a_fin(rng):
    vertices, faces = generators.blob(rng)
    return np.r_[vertices, [vertices[faces[0, 0]] * 1.5]], np.r_[faces, [[*faces[0, :2], 42]]]


SOLIDS = [generators.blob, generators.ring, overlapping_blobs, blob_with_a_cavity, peppered]
SOLIDS += [open_at_one_end, inside_out_and_open, open_with_a_cavity, with_a_fin]


@pytest.mark.parametrize("make_mesh", SOLIDS)
@pytest.mark.parametrize("pose", [generators.rigid, generators.mirrored])
def test_inside_is_where_the_summed_winding_number_is_over_a_half(make_mesh, pose):
    rng = np.random.default_rng(1)
    part = Part(*make_mesh(rng), pose(rng))
    body, triangles = body_of(part), part.triangles()
    points = np.concatenate([generators.points_near(rng, triangles, 150, s) for s in (1e-3, 0.3)])
    expected = is_inside(triangles, points)
    assert 0.1 < expected.mean() < 0.9
    assert_array_equal(oc.contains(body, points), expected)
    distances = oc.closest_points(body, points).distance
    assert_array_equal(oc.signed_distance(body, points), np.where(expected, -distances, distances))


@pytest.mark.parametrize("make_mesh", [peppered, open_at_one_end])
@pytest.mark.parametrize("pose", [generators.rigid, generators.mirrored])
def test_inside_ends_in_the_mouth_of_a_hole_where_the_winding_number_is_a_half(make_mesh, pose):
    rng = np.random.default_rng(2)
    part = Part(*make_mesh(rng), pose(rng))
    triangles = part.triangles()
    every_face = generators.blob(rng, 2)[1]
    missing = np.array(list({*map(tuple, every_face)} - {*map(tuple, part.faces)}))
    mouths = place(part.vertices, part.matrix)[missing]
    points = np.concatenate([generators.points_near(rng, mouths, 150, s) for s in (0, 0.02)])
    numbers = winding_numbers(triangles, points)
    assert (np.abs(numbers - 0.5) < 0.05).sum() > 20
    is_clear = np.abs(numbers - 0.5) > 1e-8
    assert_array_equal(oc.contains(body_of(part), points)[is_clear], numbers[is_clear] > 0.5)


def test_open_shape_marked_solid_is_judged_by_its_winding_number():
    vertices, faces = cylinder(1, 1.5, 12)
    wall = faces[np.ptp(vertices[faces][..., 2], axis=1) > 0]
    points = np.random.default_rng(3).uniform(-1.1, 1.1, (2000, 3))
    expected = is_inside(vertices[wall], points)
    assert expected.sum() > 200
    assert_array_equal(oc.contains(oc.Mesh(vertices, wall, solid=True), points), expected)


def some_faces_reversed(rng, triangles):
    return np.where(rng.random((len(triangles), 1, 1)) < 0.3, triangles[:, ::-1], triangles)


def hairline_cracks(rng, triangles):
    return triangles + rng.uniform(-1e-8, 1e-8, triangles.shape)


def wide_cracks(rng, triangles):
    """Every edge open, by more than welding closes."""
    return triangles + rng.uniform(-1e-5, 1e-5, triangles.shape)


def t_junctions(rng, triangles):
    a, b, c = triangles[::3].swapaxes(0, 1)
    halves = [np.stack(corners, 1) for corners in [(a, (a + b) / 2, c), ((a + b) / 2, b, c)]]
    return np.concatenate([triangles[1::3], triangles[2::3], *halves])


def some_faces_subdivided(rng, triangles):
    a, b, c = triangles[::4].swapaxes(0, 1)
    ab, bc, ca = (a + b) / 2, (b + c) / 2, (c + a) / 2
    quarters = [(a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca)]
    return np.concatenate([np.delete(triangles, np.s_[::4], 0), *np.stack(quarters).swapaxes(1, 2)])


def faces_without_area(rng, triangles):
    return np.concatenate([triangles, triangles[::5, [0, 1, 1]], triangles[::7, [2, 2, 2]]])


def reversed_and_cracked(rng, triangles):
    return hairline_cracks(rng, some_faces_reversed(rng, triangles))


@pytest.mark.parametrize(
    "damage",
    [
        some_faces_reversed,
        hairline_cracks,
        wide_cracks,
        t_junctions,
        some_faces_subdivided,
        faces_without_area,
        reversed_and_cracked,
    ],
)
@pytest.mark.parametrize("make_mesh", [generators.ring, blob_with_a_cavity])
def test_flaws_of_an_export_leave_the_inside_as_it_was(make_mesh, damage):
    rng = np.random.default_rng(4)
    intact = Part(*make_mesh(rng)).triangles()
    points = generators.points_near(rng, intact, 400, 0.2)
    mesh = oc.Mesh(*loose_triangles(damage(rng, intact)), solid=damage is wide_cracks or None)
    assert_array_equal(oc.contains(mesh, points), is_inside(intact, points))


def test_scene_contains_what_any_of_its_solids_does():
    rng = np.random.default_rng(5)
    parts = generators.scattered_parts(rng, 12, 1.5)
    points = generators.points_near(rng, Soup(parts).triangles, 500, 0.2)
    solids = [parts[index] for index in (2, 3, 8, 9)]
    expected = np.any([is_inside(part.triangles(), points) for part in solids], axis=0)
    scene = scene_of(parts)
    assert_array_equal(oc.contains(scene, points), expected)
    distances = oc.closest_points(scene, points).distance
    assert_array_equal(oc.signed_distance(scene, points), np.where(expected, -distances, distances))


def test_objects_of_a_scene_do_not_cancel_each_other():
    scene = scene_of([Part(*sphere(2, 1)), Part(*inside_out(sphere(1, 1)))])
    assert oc.contains(scene, [0, 0, 0])
