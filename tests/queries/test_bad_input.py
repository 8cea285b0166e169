"""Errors name the argument, the row, what was found and what is needed."""

import numpy as np
import pytest

import octcollide as oc
from octcollide import shapes

RAYS = {"origins": np.zeros((5, 3)), "directions": np.ones((5, 3))}
RAYS |= {"near": np.zeros(5), "far": np.full(5, 9.0)}
SPHERES = {"centers": np.zeros((5, 3)), "radii": np.ones(5)}
CAPSULES = {"starts": np.zeros((5, 3)), "ends": np.ones((5, 3)), "radii": np.ones(5)}
BOXES = {"centers": np.zeros((5, 3)), "half_sizes": np.ones((5, 3))}
POINTS = {"points": np.zeros((5, 3))}
MOVES = {"moves": np.ones((5, 3))}
GOOD = {
    "raycast": RAYS,
    "raycast_all": RAYS,
    "raycast_any": RAYS,
    "collide_spheres": SPHERES,
    "sphere_contacts": SPHERES,
    "collide_capsules": CAPSULES,
    "capsule_contacts": CAPSULES,
    "collide_boxes": BOXES,
    "box_contacts": BOXES,
    "closest_points": POINTS | {"max_distance": np.ones(5)},
    "contains": POINTS,
    "signed_distance": POINTS,
    "sweep_spheres": SPHERES | MOVES,
    "sweep_capsules": CAPSULES | MOVES,
    "move_capsules": CAPSULES | MOVES | {"up": np.ones((5, 3)), "snap": np.ones(5)},
}
MAY_BE_INFINITE = ("near", "far", "max_distance")
ARGUMENTS = [(query, name) for query, arguments in GOOD.items() for name in arguments]
RAY_QUERIES = ["raycast", "raycast_all", "raycast_any"]
VERTEX_RAY_QUERIES = [oc.vertex_ray_collides, oc.vertex_ray_hits]
PAIR_QUERIES = [
    *VERTEX_RAY_QUERIES,
    oc.collides,
    oc.distance,
    oc.intersections,
    oc.penetration,
    oc.separation,
]


@pytest.fixture(scope="module")
def box():
    return oc.Mesh(*shapes.box(-1, 1))


def assert_refused(error, words, function, *arguments, **options):
    with pytest.raises(error) as caught:
        function(*arguments, **options)
    for word in words:
        assert word.lower() in str(caught.value).lower()


def probe(query, target, **changes):
    return getattr(oc, query)(target, **GOOD[query] | changes)


def with_row_3(query, name, value):
    column = GOOD[query][name].copy()
    column[3:4].flat[-1] = value
    return {name: column}


@pytest.mark.parametrize(("query", "name"), ARGUMENTS)
def test_numbers_that_are_not_finite_are_refused(box, query, name):
    for value in [np.nan, -np.inf] if name in MAY_BE_INFINITE else [np.nan, np.inf, -np.inf]:
        words = [f"{name}[3", str(value)]
        assert_refused(ValueError, words, probe, query, box, **with_row_3(query, name, value))


@pytest.mark.parametrize(
    ("query", "name"),
    [pair for pair in ARGUMENTS if pair[1] not in (*MAY_BE_INFINITE, "directions")],
)
def test_numbers_too_large_to_compute_with_are_refused_with_the_limit(box, query, name):
    with pytest.raises(ValueError, match=rf"{name}\[3.*1e\+?40"):
        probe(query, box, **with_row_3(query, name, 1e41))


@pytest.mark.parametrize(("query", "name"), ARGUMENTS)
def test_wrong_shapes_are_refused(box, query, name):
    good = GOOD[query][name]
    for shape in (5, 2), (5, 1, 3):
        assert_refused(ValueError, [name, str(shape)], probe, query, box, **{name: np.ones(shape)})
    if len(GOOD[query]) > 1:
        assert_refused(ValueError, [name, "4", "5"], probe, query, box, **{name: good[:4]})


@pytest.mark.parametrize(("query", "name"), ARGUMENTS)
def test_values_that_are_not_real_numbers_are_refused(box, query, name):
    good = GOOD[query][name]
    for value in "text", None, good + 1j, good.astype(str), [[1, 2, 3], [1, 2]]:
        assert_refused((TypeError, ValueError), [name], probe, query, box, **{name: value})


@pytest.mark.parametrize("query", RAY_QUERIES)
def test_zero_direction_is_refused(box, query):
    directions = np.ones((5, 3))
    directions[3] = [0, -0.0, 0]
    assert_refused(ValueError, ["directions[3]"], probe, query, box, directions=directions)


@pytest.mark.parametrize("query", [query for query, name in ARGUMENTS if name == "radii"])
def test_negative_radius_is_refused(box, query):
    changes = with_row_3(query, "radii", -0.25)
    assert_refused(ValueError, ["radii[3]", "-0.25"], probe, query, box, **changes)
    assert_refused(ValueError, ["radii", "-2"], probe, query, box, radii=-2)


def test_first_bad_row_of_a_large_batch_is_the_one_named(box):
    centers = np.zeros((200_000, 3))
    centers[[70_001, 150_000, -1]] = np.nan
    assert_refused(ValueError, ["centers[70001"], oc.collide_spheres, box, centers, 1)


@pytest.mark.parametrize("query", RAY_QUERIES)
def test_unknown_side_is_refused_with_the_choices(box, query):
    words = ["side", "both", "double", "front", "back"]
    assert_refused(ValueError, words, probe, query, box, side="both")
    assert_refused((TypeError, ValueError), ["side"], probe, query, box, side=["front"])


@pytest.mark.parametrize("query", ["collide_spheres", "collide_capsules", "collide_boxes"])
def test_unknown_toward_is_refused_with_the_choices(box, query):
    words = ["toward", "outward", "front", "nearest"]
    assert_refused(ValueError, words, probe, query, box, toward="outward")


@pytest.mark.parametrize("query", GOOD)
@pytest.mark.parametrize("pose_count", [1, 3])
def test_probes_refuse_a_stack_of_poses(box, query, pose_count):
    stack = oc.transform(np.zeros((pose_count, 3)))
    scene = oc.Scene()
    scene.add("box", box, stack)
    for target in box.at(stack), scene:
        assert_refused(ValueError, ["target", "pose"], probe, query, target)


@pytest.mark.parametrize("query", GOOD)
def test_what_is_no_target_is_refused(query):
    for target in None, "level.glb", np.zeros((3, 3)):
        assert_refused(TypeError, ["target", "Mesh"], probe, query, target)


@pytest.mark.parametrize("query", VERTEX_RAY_QUERIES)
@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"center": "middle"}, ValueError, ["center", "middle", "mean", "origin"]),
        ({"center": np.zeros(3)}, (TypeError, ValueError), ["center", "mean", "origin"]),
        ({"side": "both"}, ValueError, ["side", "both", "double"]),
        ({"stride": 0}, ValueError, ["stride", "0", "1"]),
        ({"stride": -2}, ValueError, ["stride", "-2"]),
        ({"stride": 0.3}, TypeError, ["stride", "integer"]),
        ({"overshoot": np.nan}, ValueError, ["overshoot", "nan"]),
        ({"overshoot": np.inf}, ValueError, ["overshoot", "inf"]),
        ({"overshoot": "far"}, (TypeError, ValueError), ["overshoot"]),
    ],
    ids=str,
)
def test_bad_vertex_ray_options_are_refused(box, query, options, error, words):
    assert_refused(error, words, query, box, box, **options)


@pytest.mark.parametrize("query", [oc.vertex_ray_hits, oc.intersections])
def test_bad_limit_is_refused(box, query):
    assert_refused(ValueError, ["limit", "-1"], query, box, box, limit=-1)
    assert_refused(TypeError, ["limit", "integer"], query, box, box, limit=2.5)


@pytest.mark.parametrize(("query", "name"), [("collides", "margin"), ("distance", "max_distance")])
def test_bad_distance_limit_of_a_pair_query_is_refused(box, query, name):
    query = getattr(oc, query)
    for value in -0.25, np.nan, -np.inf:
        assert_refused(ValueError, [name, str(value)], query, box, box, **{name: value})
    for value in "far", None, 1j, [1, 2], np.ones(2):
        assert_refused((TypeError, ValueError), [name], query, box, box, **{name: value})


def test_negative_max_distance_of_a_point_is_refused(box):
    changes = with_row_3("closest_points", "max_distance", -2)
    assert_refused(ValueError, ["max_distance[3]", "-2"], probe, "closest_points", box, **changes)


@pytest.mark.parametrize("query", ["contains", "signed_distance"])
def test_target_with_no_inside_is_refused_with_the_remedy(query):
    skin, scene = oc.Mesh(*shapes.box(-1, 1), solid=False), oc.Scene()
    scene.add("skin", skin)
    for target in skin, scene, oc.Mesh(*shapes.level()), oc.Mesh(np.empty((0, 3))), oc.Scene():
        for points in [0, 0, 0], [99, 0, 0], np.empty((0, 3)):
            words = ["target", "solid=True"]
            assert_refused(ValueError, words, probe, query, target, points=points)


@pytest.mark.parametrize("query", PAIR_QUERIES)
def test_pair_query_says_which_side_is_no_target(box, query):
    for name, pair in {"a": (None, box), "b": (box, "level.glb")}.items():
        with pytest.raises(TypeError, match=rf"^{name}\b.*Mesh"):
            query(*pair)


def test_self_intersections_need_a_mesh(box):
    assert_refused(TypeError, ["Body", ".mesh"], oc.self_intersections, box.at(np.eye(4)))
    assert_refused(TypeError, ["Scene", ".merged()"], oc.self_intersections, oc.Scene())
    assert_refused(TypeError, ["mesh", "str"], oc.self_intersections, "level.glb")


@pytest.mark.parametrize("query", PAIR_QUERIES)
def test_stacks_of_unequal_length_are_refused(box, query):
    a, b = (box.at(oc.transform(np.zeros((count, 3)))) for count in (7, 9))
    assert_refused(ValueError, ["7", "9", "pose"], query, a, b)


@pytest.mark.parametrize("query", PAIR_QUERIES)
def test_object_in_both_targets_is_refused(box, query):
    scene = oc.Scene()
    crate = scene.add("crate", box)
    assert_refused(ValueError, ["crate", "select(exclude="], query, crate, scene)


def test_mesh_placed_beyond_the_limit_is_refused():
    mesh = oc.Mesh(*shapes.box(-1e30, 1e30))
    with pytest.raises(ValueError, match=r"1e\+?40"):
        oc.raycast(mesh.at(np.diag([1e20, 1e20, 1e20, 1])), [0, 0, 0], [1, 0, 0])
