"""Point clouds in every query. The oracle is arithmetic on the points, against boxes."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import octcollide as oc
from octcollide import samples, shapes

CUBE = oc.Mesh(*shapes.box(-0.5, 0.5))
CORNERS = [[5, 0, 0], [-5, 5, 0], [-5, -5, 0]]


def scattered(count, seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, (count, 3))


def hollow(count, gap=0.01):
    """Give points all around the cube, none of which is within `gap` of it."""
    points = scattered(count)
    return points[np.abs(points).max(axis=1) > 0.5 + gap]


def cube_distances(points):
    """Give each point's distance from the cube, which is negative inside."""
    beyond = np.abs(points) - 0.5
    return np.linalg.norm(beyond.clip(0), axis=1) + beyond.max(axis=1).clip(max=0)


def test_three_points_around_a_cube_are_free_where_their_triangle_is_not():
    cloud = oc.Mesh.from_points(CORNERS)
    assert oc.collides(oc.Mesh(CORNERS), CUBE)
    assert not oc.collides(cloud, CUBE)
    assert oc.distance(cloud, CUBE).distance == 4.5


def test_face_i_is_point_i():
    points = scattered(50)
    cloud = oc.Mesh.from_points(points)
    assert_array_equal(cloud.vertices[cloud.faces], points[:, None].repeat(3, axis=1))
    assert (cloud.closed, cloud.solid) == (False, False)
    assert np.isnan(cloud.volume)
    assert repr(cloud.at(np.eye(4))) == "<Body of 50 points>"


def test_images_records_and_single_points_are_taken():
    points = scattered(12).astype(np.float32)
    records = np.zeros(12, [("intensity", "u1"), ("z", "f4"), ("y", "f4"), ("x", "f4")])
    records["x"], records["y"], records["z"] = points.T
    for given_as in points.reshape(4, 3, 3), records, records.reshape(3, 4), np.ma.array(points):
        cloud = oc.Mesh.from_points(given_as)
        assert_array_equal(cloud.vertices, points)
        assert cloud._is_float32
    assert_array_equal(oc.Mesh.from_points([1, 2, 3]).vertices, [[1, 2, 3]])


@pytest.mark.parametrize("none", [[], np.empty((0, 3)), np.empty((0, 0, 3))])
def test_no_points_hit_nothing_and_a_report_says_so(none):
    cloud = oc.Mesh.from_points(none)
    assert not oc.collides(cloud, CUBE)
    assert any("Not tested" in warning for warning in oc.check(cloud, CUBE).warnings)


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([[0, 0, 0], [np.nan] * 3, [np.inf, 0, 0]], "2 of 3 points .* first point 1.*isfinite"),
        (np.zeros((5, 6)), r"points\[\.\.\., :3\]"),
        (np.zeros((3, 50)), "moveaxis"),
        (np.zeros((5, 2)), "column of z"),
        (np.zeros(12), "flat buffer"),
        ([[0, 0, 0], [0, 0]], "different lengths"),
        (np.zeros(2, [("u", "f4"), ("v", "f4")]), "fields u, v"),
        (np.ma.masked_equal([[1, 1, 1], [0, 0, 0]], 0), "masked"),
        ("scan.ply", "type str"),
        (np.zeros((2, 3), complex), "complex"),
        (CUBE, "convert it whole"),
    ],
)
def test_bad_points_are_refused_with_the_remedy(points, message):
    with pytest.raises((TypeError, ValueError), match=message):
        oc.Mesh.from_points(points)


def test_what_needs_an_inside_says_that_a_cloud_has_none():
    cloud = oc.Mesh.from_points(CORNERS)
    with pytest.raises(ValueError, match="no inside"):
        oc.Mesh(cloud, solid=True)
    with pytest.raises(ValueError, match="is a point cloud"):
        oc.overlap(cloud, CUBE)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 2**32),
    count=st.sampled_from([1, 2, 9, 300, 3000]),
    form=st.sampled_from(["volume", "plane", "line", "repeats"]),
    inside=st.sampled_from([0, 1, 3000]),
    offset=st.sampled_from([0, 5e6]),
    split=st.sampled_from(["adaptive", "regular"]),
)
def test_pair_queries_agree_with_arithmetic(seed, count, form, inside, offset, split):
    rng, points = np.random.default_rng(seed), scattered(count, seed)
    points[:, : {"plane": 1, "line": 2}.get(form, 0)] = 0.25
    if form == "repeats":
        points = points[rng.integers(0, min(count, 5), count)]
    points[np.flatnonzero(cube_distances(points) < 0)[inside:], 2] = 0.75
    distances = cube_distances(points)
    place = oc.transform([offset, offset, 0], quaternion_xyzw=rng.normal(size=4))
    cloud = oc.Mesh.from_points(points @ place[:3, :3].T + place[:3, 3], split=split)
    cube, least = CUBE.at(place), distances.min()

    assert oc.collides(cloud, cube) == oc.collides(cube, cloud) == (least < 0)
    assert oc.collides(cloud, cube, margin=0.1) == (least < 0.1)
    gap = oc.distance(cube, cloud)
    assert gap.distance == pytest.approx(max(least, 0), abs=1e-8)
    assert oc.penetration(cloud, cube).depth == pytest.approx(max(-least, 0), rel=0.01, abs=2e-5)
    if least > 0:
        assert distances[gap.face_b] == pytest.approx(least, abs=1e-8)
        assert gap.face_b == (points == points[gap.face_b]).all(axis=1).argmax()


@pytest.mark.parametrize("flaw", ["none", "hole", "mixed with faces"])
def test_one_point_among_many_is_found_wherever_it_is_in_a_ring(flaw):
    vertices, faces = shapes.torus()
    ring = oc.Mesh(vertices, faces[1:] if flaw == "hole" else faces)
    points = scattered(4000) * ring.bounds[1]
    is_inside = oc.contains(ring, points)
    stretch = oc.transform([3, 2, 1], quaternion_xyzw=[1, 2, 3, 4]) @ np.diag([-2, 1, 0.5, 1])

    def collides(points):
        scene = oc.Scene()
        scene.add("cloud", oc.Mesh.from_points(points))
        if flaw == "mixed with faces":
            scene.add("cube", CUBE, oc.transform([9, 0, 0]))
        return oc.collides(scene.merged().at(stretch), ring.at(stretch))

    assert not collides(points[~is_inside])
    assert all(collides([*points[~is_inside], point]) for point in points[is_inside][:15])


def test_points_on_a_surface_meet_it_and_those_in_a_mere_skin_do_not():
    cloud = oc.Mesh.from_points([[0, 0, 0], [0.5, 0.1, 0.2], [2, 0, 0]])
    assert oc.intersections(cloud, CUBE).face_a.tolist() == [1]
    skin = oc.Mesh(CUBE, solid=False)
    assert oc.collides(cloud, skin)
    assert not oc.collides(oc.Mesh.from_points([0, 0, 0]), skin)


def test_two_clouds_are_as_far_apart_as_their_nearest_points():
    a, b = scattered(400, 1), scattered(300, 2)
    gaps = np.linalg.norm(a[:, None] - b, axis=2)
    found = oc.distance(oc.Mesh.from_points(a), oc.Mesh.from_points(b))
    assert found.distance == pytest.approx(gaps.min())
    assert (found.face_a, found.face_b) == np.unravel_index(gaps.argmin(), gaps.shape)
    assert oc.collides(oc.Mesh.from_points(a), oc.Mesh.from_points([*b, a[7]]))


def test_repeats_do_not_multiply_and_the_first_of_them_is_named():
    """Each with each would be 2.5 billion pairs."""
    points = np.zeros((50_000, 3))
    points[:17] = -1
    cloud = oc.Mesh.from_points(points)
    gap = oc.distance(cloud, oc.Mesh.from_points(3 - points))
    assert (gap.distance, gap.face_a, gap.face_b) == (pytest.approx(27**0.5), 17, 17)


def test_separation_lifts_a_cube_off_a_scanned_floor():
    floor = oc.Mesh.from_points(scattered(2000) * [2, 2, 0] - [0, 0, 0.4])
    assert_allclose(oc.separation(CUBE, floor).move, [0, 0, 0.1], atol=2e-3)


@pytest.mark.parametrize("others", [0, 500])
def test_a_sweep_meets_the_first_point_in_its_way(others):
    cloud = oc.Mesh.from_points([[50, 0.1, 0.2], *(scattered(others) * [50, 1, 1] + [50, 2, 0])])
    found = oc.sweep(CUBE.at(oc.transform([[0, 0, 0], [100, 0, 0], [100, -9, 0]])), cloud)
    assert found.hit.tolist() == [True, False]
    assert 0.495 - 2e-6 <= found.time[0] <= 0.495
    assert_allclose(found.point_b[0], [50, 0.1, 0.2])


def test_a_single_point_takes_its_resolution_from_the_other_part():
    """It slides along a face, where a resolution of nothing would take a billion steps."""
    slide = oc.transform([[0, -0.2, 0], [0, 0.2, 0]])
    point = oc.Mesh.from_points([0.5 + 1e-10, 0, 0])
    shells = oc.Mesh(*shapes.combine(shapes.box(-0.5, 0.5), shapes.box([0, 3, 0], [1, 4, 1])))
    assert oc.sweep(shells.at(slide), point).hit.all()


def test_probes_find_points():
    points, probes = scattered(500), scattered(40, 1)
    cloud = oc.Mesh.from_points(points)
    gaps = np.linalg.norm(probes[:, None] - points, axis=2)
    assert_array_equal(oc.closest_points(cloud, probes).face, gaps.argmin(axis=1))
    assert_array_equal(oc.collide_spheres(cloud, probes, 0.12).hit, gaps.min(axis=1) < 0.12)
    with pytest.raises(ValueError, match="nothing solid"):
        oc.contains(cloud, probes)
    assert not oc.raycast(cloud, points - [0, 0, 3], [0, 0, 1]).hit.any()

    one = oc.Mesh.from_points([0, 0, 0])
    assert_allclose(oc.collide_spheres(one, [0, 0.3, 0], 0.5).push, [0, 0.2, 0], atol=1e-9)
    pushed = oc.collide_capsules(one, [-1, 0.3, 0], [1, 0.3, 0], 0.5)
    assert_allclose(pushed.push, [0, 0.2, 0], atol=1e-9)
    assert oc.sweep_spheres(one, [-2, 0, 0], 0.5, [3, 0, 0]).time == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("points", "kind", "depth"),
    [
        ([[0, 0, 0.4], [2, 0, 0]], "overlap", 0.1),
        ([[0, 0, 0.4], [0, 0, 0.2]], "contained", 0.3),
        ([[0, 0, 0.4]], "contained", 0.1),
        ([[0, 0, 0.5]], "touch", 0),
        ([[0, 0, 0.5 - 1e-7], [2, 0, 0]], "touch", 0),
        ([[0, 0, 0.52], [2, 0, 0]], "near", 0),
    ],
)
def test_a_report_judges_points_by_their_depth(points, kind, depth):
    report = oc.check(oc.Mesh.from_points(np.float32(points)), CUBE, clearance=0.05)
    (finding,) = report
    assert (finding.kind, finding.depth) == (kind, pytest.approx(depth, abs=1e-5))
    (warning,) = report.warnings
    assert warning.startswith("Tested as points alone")


def test_a_tolerance_forgives_a_scanners_noise():
    cloud = oc.Mesh.from_points([*hollow(500), [0, 0, 0.498]])
    assert not oc.check(cloud, CUBE).ok
    assert oc.check(cloud, CUBE, tolerance=0.003).ok


def test_float32_in_map_coordinates_is_warned_of():
    cloud = oc.Mesh.from_points(np.float32(np.add(scattered(100), [5e6, 0, 0])))
    warnings = oc.check(cloud, CUBE.at(oc.transform([5e6, 0, 0]))).warnings
    assert any("float32" in warning for warning in warnings)


def test_a_cloud_stays_one_through_pickles_merging_and_trimesh():
    points = scattered(20)
    scene = oc.Scene()
    scene.add("first", oc.Mesh.from_points(points[:5]))
    scene.add("rest", oc.Mesh.from_points(points[5:] * [-1, 1, 1]), np.diag([-1.0, 1, 1, 1]))
    merged = scene.merged()
    for cloud in (
        pickle.loads(pickle.dumps(merged)),
        oc.Mesh(merged.to_trimesh()),
        oc.load_mesh(scene.merged().to_trimesh(), split="regular"),
    ):
        assert repr(cloud) == "<Mesh: a cloud of 20 points>"
        assert_array_equal(cloud.vertices, points)


def test_a_robot_meets_the_points_that_its_links_contain():
    robot, rng = samples.robot_arm(), np.random.default_rng(0)
    q = rng.uniform(-2, 2, (30, len(robot.joints)))
    points = scattered(1500) * [1, 1, 0.2] + [0, 0, 0.9]
    points = points[points[:, 0] > 0.2]
    cloud = oc.Mesh.from_points(points)
    gaps = np.array([oc.signed_distance(robot.at(each), points).min() for each in q]).clip(0)
    assert 0 < np.count_nonzero(gaps) < len(q)
    assert_array_equal(robot.collides(q, cloud), (gaps == 0) | robot.collides(q))
    assert_allclose(robot.distance(q, cloud, self_pairs=False).distance, gaps, atol=1e-12)
    free, hit = q[~robot.collides(q, cloud)][0], q[gaps == 0][0]
    assert robot.sweep(free, hit, cloud).hit
    assert not robot.check([free, hit], cloud).ok
