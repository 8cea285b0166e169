"""The form of results, and the forms of input that are accepted."""

import dataclasses
import pickle
from types import SimpleNamespace

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_array_equal
from oracles.compare import assert_fields, assert_identical, fields_of

import octcollide as oc
from octcollide import shapes

BOX = shapes.box(-1, 1)
ABOVE = np.array([0.25, 0.5, 1.25])
DOWN = np.array([0, 0, -1.0])
RAY_FIELDS = {"distance", "point", "normal", "face", "object"}
PUSH_FIELDS = {"hit", "push", "normal", "depth", "resolved", "point", "face", "object"}
CONTACT_FIELDS = {"query", "point", "normal", "depth", "face", "object"}
VERTEX_ROWS = {"pose", "source", "vertex", "origin", "direction", "distance", "point", "face"}
VERTEX_ROWS |= {"object_a", "object_b"}
CLOSEST_FIELDS = {"distance", "point", "face", "object"}
SWEEP_FIELDS = {"hit", "time", "point", "normal", "face", "object"}
MOVE_FIELDS = {"move", "hit", "resolved", "grounded", "ground_normal", "ground_object"}
PAIR_INDICES = {"face_a", "face_b", "object_a", "object_b"}
VECTORS = {"point", "normal", "push", "origin", "direction", "point_a", "point_b"}
VECTORS |= {"move", "ground_normal"}
DTYPES = dict.fromkeys(VECTORS | {"distance", "depth", "time"}, np.float64)
DTYPES |= dict.fromkeys(["hit", "resolved", "value", "coplanar", "converged", "grounded"], np.bool_)

# Each probe query as a function of a target and of positions, with the fields that it gives.
PER_PROBE = {
    "raycast": (lambda t, at: oc.raycast(t, at, DOWN), RAY_FIELDS | {"hit"}),
    "raycast_any": (lambda t, at: oc.raycast_any(t, at, DOWN), {"value"}),
    "collide_spheres": (lambda t, at: oc.collide_spheres(t, at, 0.3), PUSH_FIELDS),
    "collide_capsules": (lambda t, at: oc.collide_capsules(t, at, at, 0.3), PUSH_FIELDS),
    "collide_boxes": (lambda t, at: oc.collide_boxes(t, at, [0.3] * 3), PUSH_FIELDS),
    "closest_points": (oc.closest_points, CLOSEST_FIELDS),
    "contains": (oc.contains, {"value"}),
    "sweep_spheres": (lambda t, at: oc.sweep_spheres(t, at, 0.1, DOWN), SWEEP_FIELDS),
    "sweep_capsules": (lambda t, at: oc.sweep_capsules(t, at, at, 0.1, DOWN), SWEEP_FIELDS),
    "move_capsules": (lambda t, at: oc.move_capsules(t, at, at, 0.1, DOWN, up="z"), MOVE_FIELDS),
}
ROWS = {
    "raycast_all": (lambda t, at: oc.raycast_all(t, at, DOWN, far=1), RAY_FIELDS | {"ray"}),
    "sphere_contacts": (lambda t, at: oc.sphere_contacts(t, at, 0.3), CONTACT_FIELDS),
    "capsule_contacts": (lambda t, at: oc.capsule_contacts(t, at, at, 0.3), CONTACT_FIELDS),
    "box_contacts": (lambda t, at: oc.box_contacts(t, at, [0.01, 0.01, 0.3]), CONTACT_FIELDS),
}
PROBES = {name: query for name, (query, _) in (PER_PROBE | ROWS).items()}


@pytest.fixture(scope="module")
def box():
    return oc.Mesh(*BOX)


def assert_layout(fields, names, leading):
    assert fields.keys() >= names
    for name in names:
        assert np.shape(fields[name]) == leading + (3,) * (name in VECTORS), name
        assert np.asarray(fields[name]).dtype == DTYPES.get(name, np.int64), name
        assert np.isscalar(fields[name]) == (not leading and name not in VECTORS), name


@pytest.mark.parametrize("leading", [(), (0,), (1,), (3,), (5,)], ids=str)
@pytest.mark.parametrize("name", PER_PROBE)
def test_result_has_the_leading_axis_of_the_input(box, name, leading):
    query, names = PER_PROBE[name]
    assert_layout(fields_of(query(box, np.broadcast_to(ABOVE, (*leading, 3)))), names, leading)


@pytest.mark.parametrize("leading", [(), (0,), (1,), (3,)], ids=str)
@pytest.mark.parametrize("name", ROWS)
def test_rows_are_flat_even_for_a_single_input(box, name, leading):
    query, names = ROWS[name]
    result = query(box, np.broadcast_to(ABOVE, (*leading, 3)))
    assert_layout(fields_of(result), names, leading or (1,))


@pytest.mark.parametrize("leading", [(), (0,), (1,), (4,)], ids=str)
def test_pair_result_has_the_leading_axis_of_the_stack(box, leading):
    inner = box.at(np.broadcast_to(np.diag([0.5, 0.5, 0.5, 1]), (*leading, 4, 4)))
    assert_layout(fields_of(oc.vertex_ray_collides(box, inner)), {"value"}, leading)
    fields = fields_of(oc.vertex_ray_hits(box, inner))
    pose_count = leading[0] if leading else 1
    assert_layout(fields, {"count"}, leading)
    assert_layout(fields, VERTEX_ROWS, (8 * pose_count,))
    assert_array_equal(fields["pose"], np.repeat(np.arange(pose_count), 8))


@pytest.mark.parametrize("leading", [(), (0,), (1,), (4,)], ids=str)
def test_exact_pair_result_has_the_leading_axis_of_the_stack(box, leading):
    spike = oc.Mesh([ABOVE, ABOVE + DOWN, ABOVE]).at(np.broadcast_to(np.eye(4), (*leading, 4, 4)))
    assert_layout(fields_of(oc.collides(box, spike)), {"value"}, leading)
    names = PAIR_INDICES | {"distance", "point_a", "point_b"}
    assert_layout(fields_of(oc.distance(spike, box)), names, leading)
    names = {"depth", "point", "converged", "object_a", "object_b"}
    assert_layout(fields_of(oc.penetration(spike, box)), names, leading)
    assert_layout(fields_of(oc.separation(spike, box)), {"move", "distance"}, leading)
    rows, (count,) = oc.intersections(box, spike), leading or (1,)
    assert_layout(fields_of(rows), PAIR_INDICES | {"pose", "coplanar"}, (count,))
    assert_array_equal(rows.pose, np.arange(count))
    assert_array_equal(rows.segment, np.tile([0.25, 0.5, 1], (count, 2, 1)), strict=True)


@pytest.mark.parametrize("leading", [(), (0,), (1,), (3,)], ids=str)
def test_signed_distance_has_the_leading_axis_of_the_input(box, leading):
    found = oc.signed_distance(box, np.broadcast_to(ABOVE, (*leading, 3)))
    assert_layout({"distance": found}, {"distance"}, leading)


@pytest.fixture(params=["far away", "no faces", "empty mesh", "empty scene", "group"])
def nothing_near(request, box):
    return {
        "far away": lambda: box.at(oc.transform([9, 0, 0])),
        "no faces": lambda: oc.Mesh(BOX[0] + 9, np.empty((0, 3), int)),
        "empty mesh": lambda: oc.Mesh(np.empty((0, 3))),
        "empty scene": oc.Scene,
        "group": lambda: oc.Scene().add("group"),
    }[request.param]()


def test_misses_have_the_documented_values(nothing_near, box):
    nowhere = np.full(3, np.nan)
    miss = {"hit": False, "point": nowhere, "face": -1, "object": -1}
    ray_miss = miss | {"distance": np.inf, "normal": nowhere}
    push_miss = miss | {"push": [0, 0, 0], "normal": [0, 0, 0], "depth": 0, "resolved": True}
    assert_fields(PROBES["raycast"](nothing_near, ABOVE), ray_miss)
    assert_fields(PROBES["collide_spheres"](nothing_near, ABOVE), push_miss)
    assert_fields(PROBES["collide_capsules"](nothing_near, ABOVE), push_miss)
    assert_fields(PROBES["collide_boxes"](nothing_near, ABOVE), push_miss)
    assert not PROBES["raycast_any"](nothing_near, ABOVE)
    for query, names in ROWS.values():
        assert_layout(fields_of(query(nothing_near, ABOVE)), names, (0,))
    for pair in (box, nothing_near), (nothing_near, box):
        assert not oc.vertex_ray_collides(*pair)
        assert_fields(oc.vertex_ray_hits(*pair), {"count": 0, "point": np.empty((0, 3))})


def test_misses_of_exact_queries_and_sweeps_have_the_documented_values(nothing_near, box):
    nowhere = np.full(3, np.nan)
    miss = {"point": nowhere, "face": -1, "object": -1}
    closest = oc.closest_points(nothing_near, ABOVE, max_distance=1)
    assert_fields(closest, miss | {"distance": np.inf})
    for name in "sweep_spheres", "sweep_capsules":
        sweep = PROBES[name](nothing_near, ABOVE)
        assert_fields(sweep, miss | {"hit": False, "time": np.inf, "normal": nowhere})
    too_far = {"distance": np.inf, "point_a": nowhere, "point_b": nowhere}
    for pair in (box, nothing_near), (nothing_near, box):
        assert not oc.collides(*pair, margin=1)
        assert_fields(oc.distance(*pair, max_distance=1), too_far | dict.fromkeys(PAIR_INDICES, -1))
        assert_fields(oc.intersections(*pair), {"segment": np.empty((0, 2, 3))})
        apart = {"depth": 0, "point": nowhere, "converged": True, "object_a": -1, "object_b": -1}
        assert_fields(oc.penetration(*pair), apart)
        assert_fields(oc.separation(*pair), {"move": [0, 0, 0], "distance": 0})


def test_empty_target_is_infinitely_far(box):
    for empty in oc.Mesh(BOX[0], np.empty((0, 3), int)), oc.Scene():
        assert_fields(oc.closest_points(empty, ABOVE), {"distance": np.inf, "object": -1})
        assert_fields(oc.distance(box, empty), {"distance": np.inf, "object_a": -1})
        assert not oc.collides(empty, box, margin=1e40)


PAIRS = ["vertex_ray_hits", "distance", "intersections", "penetration", "separation"]


@pytest.fixture(params=[*sorted(PROBES.keys() - {"raycast_any", "contains"}), *PAIRS])
def result(request, box):
    if request.param in PAIRS:
        moving = box.at(oc.transform(np.linspace([1.5, 0.1, 0.2], [3, 0, 0], 100)))
        return getattr(oc, request.param)(box, moving)
    return PROBES[request.param](box, np.tile(ABOVE, (5000, 1)))


def test_result_is_frozen_and_keyword_only(result):
    assert all(field.kw_only for field in dataclasses.fields(result))
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.face = 0


def test_result_has_no_truth_value_and_says_which_field_has(result):
    with pytest.raises(TypeError, match="|".join(rf"\.{name}\b" for name in fields_of(result))):
        bool(result)


def test_numpy_refuses_a_result_and_names_its_fields(result):
    with pytest.raises(TypeError, match=".*".join(rf"\.{name}\b" for name in fields_of(result))):
        np.argmin(result)


def test_result_prints_briefly(result):
    assert repr(result).startswith(type(result).__name__)
    assert len(repr(result)) < 3000


def test_result_pickles(result):
    assert_identical(pickle.loads(pickle.dumps(result)), result)


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


LAYOUTS = {
    "list": np.ndarray.tolist,
    "float32": lambda array: array.astype(np.float32),
    "long double": lambda array: array.astype(np.longdouble),
    "big-endian": lambda array: array.astype(">f8"),
    "column-major": np.asfortranarray,
    "strided": lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
    "backward": lambda array: array[::-1].copy()[::-1],
    "read-only and unaligned": unaligned,
}


@pytest.mark.parametrize("convert", LAYOUTS.values(), ids=LAYOUTS)
def test_dtype_and_layout_of_probes_change_nothing(box, convert):
    starts, ends = np.random.default_rng(0).integers(-20, 20, (2, 30, 3)) / 8 + 1 / 16
    lengths = np.arange(30) / 16
    for query in oc.collide_capsules, oc.capsule_contacts:
        converted = query(box, convert(starts), convert(ends), convert(lengths))
        assert_identical(converted, query(box, starts, ends, lengths))
    converted = oc.closest_points(box, convert(starts), max_distance=convert(lengths))
    assert_identical(converted, oc.closest_points(box, starts, max_distance=lengths))
    converted = oc.sweep_spheres(box, convert(starts), convert(lengths), convert(ends))
    assert_identical(converted, oc.sweep_spheres(box, starts, lengths, ends))
    converted = oc.raycast(box, convert(starts), convert(ends), far=convert(lengths))
    assert_identical(converted, oc.raycast(box, starts, ends, far=lengths))


def test_single_arguments_broadcast_against_batches(box):
    three = np.tile(ABOVE, (3, 1))
    assert_array_equal(oc.raycast(box, ABOVE, [DOWN, -DOWN]).hit, [True, False])
    assert_array_equal(oc.raycast(box, three, DOWN, near=[0, 1, 3]).distance, [0.25, 2.25, np.inf])
    assert_array_equal(oc.collide_spheres(box, three, [0.125, 0.5, 1]).depth, [0, 0.25, 0.75])
    ends = [ABOVE - DOWN, ABOVE + DOWN / 2]
    assert_array_equal(oc.collide_capsules(box, ABOVE, ends, 0.125).depth, [0, 0.375])
    assert_array_equal(oc.sweep_spheres(box, ABOVE, 0.125, [DOWN, -DOWN]).time, [0.125, np.inf])
    assert_array_equal(oc.closest_points(box, ABOVE, max_distance=[0, 1]).distance, [np.inf, 0.25])


def beside(query):
    """Turn a pair query into a function of a target and of a position."""
    return lambda target, at: query(target, oc.Mesh(*BOX).at(oc.transform([at, at * 2])))


ON_TARGETS = PROBES | {name: beside(getattr(oc, name)) for name in [*PAIRS, "collides"]}
ON_TARGETS["signed_distance"] = oc.signed_distance


@pytest.mark.parametrize("name", ON_TARGETS)
def test_every_kind_of_target_gives_the_same_answer(box, name):
    scene = oc.Scene()
    group = scene.add("group", matrix=oc.transform([4, 0, 0]))
    child = scene.add("box", box, oc.transform([-4, 0, 0]), parent=group)
    foreign = trimesh.Trimesh(*BOX, process=False)
    duck = SimpleNamespace(vertices=BOX[0], faces=BOX[1])
    expected = ON_TARGETS[name](box, ABOVE)
    for target in box.at(np.eye(4)), scene, group, child, foreign, trimesh.Scene(foreign), duck:
        assert_identical(ON_TARGETS[name](target, ABOVE), expected)


def test_query_after_a_move_of_an_object_or_its_parent_sees_the_move(box):
    scene = oc.Scene()
    group = scene.add("group")
    child = scene.add("box", box, parent=group)
    assert oc.raycast(scene, ABOVE, DOWN).distance == 0.25
    child.matrix = oc.transform([0, 0, -1])
    assert oc.raycast(scene, ABOVE, DOWN).distance == 1.25
    group.matrix = oc.transform([0, 0, -2])
    assert oc.raycast(scene, ABOVE, DOWN).distance == 3.25
