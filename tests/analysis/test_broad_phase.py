"""Crowds of parts that AABBs fit badly: no near pair is lost, and few others are listed."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from oracles import generators
from oracles.placement import place

import octcollide as oc
from octcollide import _core, shapes

TILT = oc.transform(quaternion_xyzw=[0.3, -0.3, 0.1, 0.9])
PIPE = shapes.cylinder(0.1, 16, 6)
CUBE = shapes.box(-0.04, 0.04)
# Each has room for the cube about its origin.
SHAPES = {
    "pipe": PIPE,
    "plate": shapes.box([-6, -6, -0.1], [6, 6, 0.1]),
    "bent run": shapes.combine(
        shapes.box([-8, -0.1, -0.1], [0.1, 0.1, 0.1]),
        shapes.box([-0.1, 0.11, -0.1], [0.1, 8, 0.1]),
        shapes.box([-0.1, 7.8, 0.11], [0.1, 8, 8]),
    ),
    "hoop": shapes.torus(7, 0.1, 16, 4),
    "triangle": (np.array([[-8.0, -1, 0], [8, -1, 0], [0, 1, 0]]), np.array([[0, 1, 2]])),
}
WORLDS = {
    "plain": np.eye(4),
    "sheared and mirrored": np.array([[1, 2, 0, 0], [0, -1, 1, 0], [0, 0, 0.5, 0], [0, 0, 0, 1]]),
    "far": oc.transform([5e9, -3e9, 1e9]),
    "tiny": oc.transform(scale=2.0**-60),
    "huge": oc.transform(scale=2.0**60),
}


def native(parts, split="adaptive"):
    meshes = {id(shape): _core.Mesh(*shape, None, split) for shape, _ in parts}
    return _core.Target([meshes[id(shape)] for shape, _ in parts], [m for _, m in parts])


def listed(a, b=None, clearance=0.0, poses=0):
    found = _core.near_pairs(a, b, -1, poses, None, clearance)
    rows = list(zip(*(found[column].tolist() for column in ("pose", "a", "b")), strict=True))
    assert rows == sorted(set(rows))
    return set(rows)


def judged(a, b, rows, clearance=0.0):
    """The rows that have a finding, with no broad phase."""
    rows = np.array(list(rows))
    kinds = _core.findings(a, b, *rows.T, None, False, clearance)["kind"]
    return set(map(tuple, rows[kinds >= 0].tolist()))


def crowd(shape, rng, world=WORLDS["plain"], count=60):
    """Long parts, half of them tilted in their own vertices, and a cube on or in each."""
    tilted = place(shape[0], TILT), shape[1]
    matrices = [world @ generators.rigid(rng, 3) for _ in range(count)]
    long = [(tilted if i % 2 else shape, m) for i, m in enumerate(matrices)]
    spots = [s[0][rng.integers(len(s[0]))] * (i % 3 > 0) for i, (s, _) in enumerate(long)]
    cubes = [(CUBE, m @ oc.transform(spot)) for m, spot in zip(matrices, spots, strict=True)]
    return long, cubes


@pytest.mark.parametrize("world", WORLDS.values(), ids=WORLDS)
@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_every_pair_with_a_finding_is_listed(shape, world):
    long, cubes = crowd(shape, np.random.default_rng(0), world)
    target = native(long + cubes)
    alone = [native([part]) for part in long + cubes]
    every = {(-1, a, b) for b in range(len(alone)) for a in range(b)}
    # These surely have a finding, and their depths would take long to find.
    colliding = {row for row in every if _core.collides(alone[row[1]], alone[row[2]], None, 0.0)}
    for clearance in 0, 0.3 * abs(world[0, 0]):
        found = colliding | judged(target, None, every - colliding, clearance)
        assert found
        assert found <= listed(target, None, clearance)


@pytest.mark.parametrize("moves", [(False, False), (True, False), (False, True), (True, True)])
def test_two_sets_that_may_move(moves):
    rng = np.random.default_rng(1)
    poses = oc.transform([[0, 0, 0], [0.5, 0, 0]])
    sets = [crowd(SHAPES[name], rng)[0] for name in ("pipe", "bent run")]
    a, b = (
        native([(shape, m @ poses if is_moving else m) for shape, m in parts])
        for parts, is_moving in zip(sets, moves, strict=True)
    )
    count = 2 * any(moves)
    every = [(pose, *pair) for pose in range(count) or [-1] for pair in np.ndindex(60, 60)]
    found, rows = judged(a, b, every), listed(a, b, poses=count)
    assert found <= rows
    assert len(rows) < 4 * len(found)
    assert found <= {(pose, j, i) for pose, i, j in listed(b, a, poses=count)}


@pytest.mark.parametrize("offset", [0, 5e6])
def test_bundle_lists_only_the_bars_that_touch(offset):
    bar = shapes.box(0, [1, 1, 500])
    cells = [(x + x // 2, 2 * y, 0) for y in range(20) for x in range(20)]
    target = native([(bar, oc.transform([offset] * 3) @ TILT @ oc.transform(c)) for c in cells])
    touching = {(-1, i, i + 1) for i in range(0, 400, 2)}
    assert listed(target) == touching
    assert {(-1, i, i + 20) for i in range(380)} <= listed(target, clearance=1 + 1e-6)


def test_part_in_an_open_box_is_listed_far_from_its_faces():
    vertices, faces = shapes.box(-8, 8)
    is_end = np.ptp(vertices[faces][..., 0], axis=1) == 0
    parts = [((vertices, faces[~is_end]), TILT), (CUBE, TILT)]
    parts += [((vertices * [9, 1, 1], faces[is_end]), TILT)]
    rows = listed(native(parts + crowd(PIPE, np.random.default_rng(2), count=100)[0]))
    assert {(-1, 0, 1), (-1, 1, 2)} <= rows


def checked_in_a_crowd(a, b):
    """The report on two bodies, among enough pipes for oriented boxes to be used."""
    scene, pipe = oc.Scene(), oc.Mesh(*PIPE)
    scene.add("a", *a)
    scene.add("b", *b)
    for i, cell in enumerate(np.ndindex(10, 10, 1)):
        scene.add(f"pipe {i}", pipe, oc.transform([99, 0, 0]) @ TILT @ oc.transform(cell))
    return oc.check(scene)


def test_inside_that_bulges_out_of_holes_is_found():
    vertices, faces = shapes.box(-1, 1)
    cup = faces[vertices[faces][..., 2].min(axis=1) < 1]
    cups = shapes.combine(*[(vertices * [size, size, 1], cup) for size in (1, 1.1, 1.2)])
    cups = oc.Mesh(*cups, solid=True), TILT
    cube = oc.Mesh(*CUBE), TILT @ oc.transform([0, 0, 1.1])
    assert oc.collides(cups[0].at(cups[1]), cube[0].at(cube[1]))
    assert [(found.a, found.b) for found in checked_in_a_crowd(cups, cube)] == [("a", "b")]


def test_neighbour_within_the_rounding_of_float32_is_warned_of():
    vertices, faces = shapes.box([2**20, 0, -400], [2**20 + 1, 1, 400])
    bar = oc.Mesh(vertices.astype(np.float32), faces), TILT
    cube = oc.Mesh(*CUBE), TILT @ oc.transform([2**20 - 0.1, 0.5, 0])
    assert any("float32" in warning for warning in checked_in_a_crowd(bar, cube).warnings)


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_pairs_do_not_depend_on_split_or_instruction_set(shape):
    long, cubes = crowd(shape, np.random.default_rng(3))
    expected, chosen = listed(native(long + cubes)), _core.simd()
    try:
        for level in _core.simd_levels():
            _core.set_simd(level)
            assert listed(native(long + cubes, "regular")) == expected
    finally:
        _core.set_simd(chosen)


@pytest.mark.parametrize("name", ["plate", "bent run", "hoop"])
def test_distance_and_collides_of_two_crowds_match_each_part_alone(name):
    flattened = SHAPES[name][0] * [1, 1, 0.001], SHAPES[name][1]
    heights = 0.01 * (np.arange(120) + np.random.default_rng(4).uniform(0, 0.05, 120))
    parts = [(flattened, m) for m in TILT @ oc.transform(heights[:, None] * [0, 0, 1])]
    a, b = native(parts[::2]), native(parts[1::2])
    alone = [_core.distance(native([part]), b, None, np.inf) for part in parts[::2]]
    nearest = int(np.argmin([gap["distance"] for gap in alone]))
    gap = _core.distance(a, b, None, np.inf)
    for column, expected in (alone[nearest] | {"object_a": nearest}).items():
        assert_array_equal(gap[column], expected)
    assert gap["distance"] > 0
    assert _core.collides(a, b, None, float(gap["distance"]))
    assert not _core.collides(a, b, None, float(gap["distance"]) * (1 - 1e-9))
