import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from oracles import dirt, generators
from oracles.placement import place
from oracles.variants import extruded, hollow, moved, sheet
from scipy.spatial import ConvexHull

import octcollide as oc
from octcollide.shapes import box, combine, cylinder, sphere, torus, tube

MATRICES = [generators.rigid, generators.stretched, generators.sheared, generators.mirrored]
SEEDS = st.integers(0, 2**32 - 1)

# A slot from x = -1 to 1, with its floor at y = 0.
SLOT = extruded([(-3, -1), (3, -1), (3, 2), (1, 2), (1, 0), (-1, 0), (-1, 2), (-3, 2)], -4, 4)
SUNK_BLOCK = box([-1, -0.1, -1], [1, 1.5, 1])
SAFE = hollow(box(-3, 3), box(-1, 1))
CHIP = box([1.25, 0, 0], [1.5, 0.25, 0.25])
FLOOR = box(-3, [3, 3, 0])
BAR = box([-3, 0, 0], [4, 1, 1])
BUSH = tube(0.5, 2, 1, 16)
X, Y, Z = np.eye(3)

# a, b, the direction, the distance, and whether they must still touch after the move.
CASES = {
    "block in a slot that it fits": (SUNK_BLOCK, SLOT, None, 0.1, True),
    "the same, upward": (SUNK_BLOCK, SLOT, Y, 0.1, True),
    "the same, flush with its ends": (box([-1, -0.1, -4], [1, 2, 4]), SLOT, None, 0.1, True),
    "the same, in one wall too": (moved(SUNK_BLOCK, 0.075 * X), SLOT, None, 0.125, True),
    "block against one wall": (box([-1, -0.1, -1], [0.5, 1.5, 1]), SLOT, None, 0.1, False),
    "block in a cavity that it fills": (moved(box(-1, 1), [0.1, 0.2, 0.2]), SAFE, None, 0.3, True),
    "buried beside a cavity": (CHIP, SAFE, None, 0.5, False),
    "buried, toward the cavity": (CHIP, SAFE, -X, 0.5, False),
    "buried, away from it": (CHIP, SAFE, X, 1.75, False),
    "holding a buried part": (SAFE, CHIP, -X, 1.75, False),
    "copy": (box(0, 1), box(0, 1), None, 1, False),
    "copy, diagonally": (box(0, 1), box(0, 1), X + Y, 2**0.5, False),
    "copy of a ring": (torus(1, 0.25, 8, 4), torus(1, 0.25, 8, 4), None, 0.5, False),
    "cube flush within a bar": (box(0, 1), BAR, X, 4, False),
    "bar flush around a cube": (BAR, box(0, 1), X, 4, False),
    "pin off centre": (moved(cylinder(0.5, 4, 16), [0.03, 0.04, 0]), BUSH, None, 0.05, True),
    "bore off centre": (BUSH, moved(cylinder(0.5, 4, 16), [0.12, 0.05, 0]), None, 0.13, True),
    "press fit": (cylinder(0.51, 2, 16), BUSH, None, 1.5, False),
    "ball sunk to a ring of its edges": (sphere(1, 1), FLOOR, X, 4, False),
    "ball lifted past that ring": (moved(sphere(1, 1), -0.5 * Z), FLOOR, Z, 1.5, False),
    "sheet in a solid": (sheet([-1, -1, -0.25], X, Y), FLOOR, None, 0.25, False),
    "sheets that cross": (
        sheet([1, 1, -0.25], X, 2 * Z),
        sheet(0 * X, 4 * X, 4 * Y),
        None,
        0.25,
        False,
    ),
}


def mesh_of(shape, **options):
    return oc.Mesh(*shape, **options)


def after(a, move):
    body = a.at(np.eye(4)) if isinstance(a, oc.Mesh) else a
    return body.mesh.at(oc.transform(move) @ body.matrix)


def is_without_clash(a, b):
    return oc.check(a, b, progress=False).ok


def assert_frees(a, b, distance, direction=None, *, may_touch=False, rtol=1e-9):
    found = oc.separation(a, b, direction=direction)
    assert_allclose([found.distance, np.hypot.reduce(found.move)], distance, rtol=rtol)
    if direction is not None:
        assert_allclose(
            found.move / found.distance, direction / np.hypot.reduce(direction), atol=1e-12
        )
    assert is_without_clash(after(a, found.move), b)
    assert may_touch or not oc.collides(after(a, found.move), b)


@pytest.mark.parametrize(
    ("scale", "offset", "rtol"),
    [(1, 1, 1e-9), (-1, 1, 1e-9), (1e-20, 1e-20, 1e-9), (1e30, 1e30, 1e-9), (1, 5e6, 1e-4)],
)
@pytest.mark.parametrize("name", CASES)
def test_the_move_is_what_arithmetic_gives_at_any_scale_and_place(name, scale, offset, rtol):
    a, b, direction, distance, may_touch = CASES[name]
    matrix = generators.rigid(np.random.default_rng(len(name)))
    matrix[:3] *= [scale, scale, scale, offset]
    way = None if direction is None else matrix[:3, :3] @ direction
    a, b = mesh_of(a).at(matrix), mesh_of(b).at(matrix)
    assert_frees(a, b, distance * abs(scale), way, may_touch=may_touch, rtol=rtol)


@pytest.mark.parametrize("name", CASES)
def test_the_move_is_the_same_where_faces_mate_exactly_or_only_to_float32(name):
    a, b, direction, distance, may_touch = CASES[name]
    assert_frees(mesh_of(a), mesh_of(b), distance, direction, may_touch=may_touch)
    matrix = generators.rigid(np.random.default_rng(0))
    a, b = (
        oc.Mesh(place(vertices, matrix).astype(np.float32), faces) for vertices, faces in (a, b)
    )
    way = None if direction is None else matrix[:3, :3] @ direction
    assert_frees(a, b, distance, way, may_touch=may_touch, rtol=1e-4)


@pytest.mark.parametrize("solids", [(False, None), (None, False), (False, False)])
def test_surfaces_slide_in_a_slot_as_solids_do(solids):
    block, slot = mesh_of(SUNK_BLOCK, solid=solids[0]), mesh_of(SLOT, solid=solids[1])
    assert_frees(block, slot, 0.1, may_touch=True)


@pytest.mark.parametrize("spoil", [dirt.repeated, dirt.reversed_in_part, dirt.twinned])
def test_dirt_changes_no_move(spoil):
    rng = np.random.default_rng(0)
    block, slot, chip, safe = (mesh_of(spoil(s, rng)) for s in (SUNK_BLOCK, SLOT, CHIP, SAFE))
    assert_frees(block, slot, 0.1, may_touch=True)
    assert_frees(chip, safe, 1.75, X)


@pytest.mark.parametrize("direction", [None, X, Z])
def test_a_surface_leaves_its_copy_by_little_more_than_the_tolerance(direction):
    square = mesh_of(sheet(0 * X, X, Y))
    found = oc.separation(square, square, direction=direction)
    assert 0 < found.distance < 1e-4
    assert is_without_clash(after(square, found.move), square)


@pytest.mark.parametrize("direction", [None, X, -X])
def test_what_is_apart_or_only_touches_stays_where_it_is(direction):
    cube = mesh_of(box(0, 1))
    poses = oc.transform([[3, 0, 0], [1, 0, 0], [1, 1, 1], [1 - 1e-7, 0.5, 0]])
    found = oc.separation(cube.at(poses), cube, direction=direction)
    assert_array_equal(np.column_stack([found.move, found.distance]), 0)
    assert oc.separation(cube, mesh_of(box(-4, 4), solid=False)).distance == 0


@pytest.mark.parametrize("overlap", [2e-5, 3e-5, 1e-4, 1e-3])
def test_an_overlap_just_past_the_tolerance_is_undone_exactly(overlap):
    cube = mesh_of(box(0, 1))
    assert_frees(cube.at(oc.transform([1 - overlap, 0.25, 0])), cube, overlap, rtol=1e-6)


def test_a_scene_moves_as_one_to_the_first_place_where_all_of_it_is_free():
    cube, fork, posts = mesh_of(box(0, 1)), oc.Scene(), oc.Scene()
    handle = fork.add("handle", matrix=oc.transform([0.5, 0, 0]))
    for x in (0, 3):
        fork.add(f"tine {x}", cube, oc.transform([x, 0, 0]), parent=handle)
    for x in [0, 4.75, *range(20, 40, 2)]:
        posts.add(
            f"post {x}", cube, oc.transform([x, 0, 0], scale=[1, 9, 9]) @ oc.transform(-(Y + Z) / 2)
        )
    # The first tine is clear after 0.5, but by then the second is in the next post.
    found = oc.separation(fork, posts, direction=[X, -X])
    assert_allclose(found.move, [2.25 * X, -1.5 * X])
    assert_allclose(oc.separation(posts, fork).move, 1.5 * X, atol=1e-12)
    handle.matrix = oc.transform(found.move[0]) @ handle.matrix
    assert not oc.collides(fork, posts)


def test_poses_and_directions_pair_up():
    cube = mesh_of(box(0, 1))
    moving = cube.at(oc.transform([[0.25, 0, 0], [0, 0.5, 0]]))
    assert_allclose(oc.separation(moving, cube).move, [0.75 * X, 0.5 * Y])
    assert_allclose(oc.separation(cube, moving, direction=1e-200 * X).distance, [1.25, 1])
    assert_allclose(oc.separation(moving, cube, direction=[-X, -Y]).distance, [1.25, 1.5])


@pytest.mark.parametrize("direction", [[0, 0, 0], [1, np.nan, 0], [1, 0], [X, Y, Z], "x"])
def test_a_bad_direction_is_refused_by_name(direction):
    cube = mesh_of(box(0, 1))
    with pytest.raises((TypeError, ValueError), match="direction"):
        oc.separation(cube.at([np.eye(4)] * 2), cube, direction=direction)


@settings(max_examples=60)
@given(SEEDS)
def test_convex_solids_leave_their_minkowski_difference_by_the_shortest_way(seed):
    rng = np.random.default_rng(seed)
    clouds = [rng.normal(size=(rng.integers(4, 30), 3)) * rng.uniform(0.05, 1, 3) for _ in "ab"]
    matrices = [rng.choice(MATRICES)(rng, 0.3) for _ in "ab"]
    a, b = (
        oc.Mesh(p, ConvexHull(p).simplices).at(m) for p, m in zip(clouds, matrices, strict=True)
    )
    of_a, of_b = map(place, clouds, matrices)
    planes = ConvexHull((of_b[:, None] - of_a).reshape(-1, 3)).equations
    shortest, direction = -planes[:, 3].max(), rng.normal(size=3)
    if shortest < 1e-3:
        assert oc.separation(a, b).distance <= max(0, shortest + 1e-9)
        return
    assert_frees(a, b, shortest)
    rates = planes[:, :3] @ direction / np.linalg.norm(direction)
    assert_frees(a, b, (-planes[:, 3] / rates)[rates > 0].min(), direction)


def test_balls_about_one_centre_are_within_a_percent_though_all_directions_tie():
    vertices, faces = sphere(1, 3)
    shortest = -2 * ConvexHull(vertices).equations[:, 3].max()
    ball = oc.Mesh(vertices, faces)
    assert shortest <= oc.separation(ball, ball).distance <= 1.01 * shortest


@settings(max_examples=25)
@given(SEEDS)
@example(106)  # It ends in a corner, with an edge just through another.
def test_any_pair_is_freed_and_nowhere_sooner_along_the_move(seed):
    rng = np.random.default_rng(seed)
    kinds = [generators.blob, generators.ring, generators.terrain, generators.confetti]
    a, b = (mesh_of(rng.choice(kinds)(rng)).at(rng.choice(MATRICES)(rng, 0.3)) for _ in "ab")
    found = oc.separation(a, b)
    assert (found.distance == 0) == is_without_clash(a, b)
    if found.distance == 0:
        return
    assert not oc.collides(after(a, found.move), b)
    assert oc.collides(after(a, np.outer(np.linspace(0, 0.999, 50), found.move)), b).all()
    assert not found.distance < oc.penetration(a, b).depth


@pytest.mark.parametrize("name", ["pins.glb", "cycloidal.3DXML", "FM1_satellite.3DXML"])
def test_every_clashing_pair_of_a_real_assembly_is_freed(data, name):
    scene = oc.load_scene(data / "assemblies" / name)
    report = oc.check(scene, progress=False)
    clashes = [f for f in report if f.kind in {"duplicate", "contained", "overlap"}]
    assert clashes
    for finding in clashes:
        a, b = scene[finding.a].body, scene[finding.b].body
        found = oc.separation(a, b)
        assert found.distance >= finding.depth * (1 - 1e-9)
        assert is_without_clash(after(a, found.move), b)


@settings(max_examples=40)
@given(SEEDS)
def test_stacked_cubes_stop_at_the_first_place_where_no_two_share_a_volume(seed):
    rng = np.random.default_rng(seed)
    cells = [np.unique(rng.integers(0, 3, (count, 3)), axis=0) for count in (3, 14)]
    start, direction = rng.integers(0, 2, 3) / 4, rng.permutation([1, *rng.integers(-1, 2, 2)])
    places = start + np.arange(20)[:, None] / 4 * direction
    offsets = places[:, None, None] + cells[0][:, None] - cells[1]
    first_free = (abs(offsets) < 1).all(axis=3).any(axis=(1, 2)).argmin()

    matrix = generators.rigid(rng) if seed % 2 else np.eye(4)
    a, b = (mesh_of(combine(*(box(cell, cell + 1) for cell in each))) for each in cells)
    a, b, way = a.at(matrix @ oc.transform(start)), b.at(matrix), matrix[:3, :3] @ direction
    assert_allclose(oc.separation(a, b, direction=way).move, first_free / 4 * way, atol=1e-9)
