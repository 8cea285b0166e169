"""No clash gets through the report, whatever an exporter has done to the meshes."""

import numpy as np
import pytest
from oracles import dirt, generators
from oracles.placement import place
from oracles.variants import moved, sheet

import octcollide as oc
from octcollide import shapes
from octcollide.shapes import box

BIG, SIX = box(0, 10), box(0, 6)


def with_faces(shape, *more):
    return shape[0], np.vstack([shape[1], *more])


def quads_of_box(low, high, diagonal):
    """A box of six separate quads that face inward, each cut on the given diagonal."""
    sides = []
    for axis in range(3):
        first, second = np.roll(np.eye(3), -axis, axis=0)[1:] * (high - low)
        far = low + np.eye(3)[axis] * (high - low)
        sides += [sheet(low + np.zeros(3), first, second), sheet(far, second, first)]
    return shapes.combine(*[(v, (f + diagonal) % 4) for v, f in sides])


TWO_SIDED = with_faces(BIG, BIG[1][:, ::-1])
TWO_SIDED_CUBES = {
    "plain": TWO_SIDED,
    "one twin pair twice": with_faces(TWO_SIDED, BIG[1][:1], BIG[1][:1, ::-1]),
    "with a one-sided cube": shapes.combine(TWO_SIDED, box(20, 22)),
    "backs on the other diagonal": shapes.combine(
        generators.inside_out(quads_of_box(0, 10, 0)), quads_of_box(0, 10, 1)
    ),
}
WALL = sheet([3, 0, 0], [0, 6, 0], [0, 0, 6])
DIRTY_CUBES = {
    "one face twice": with_faces(SIX, SIX[1][:1]),
    "one face once more, reversed": with_faces(SIX, SIX[1][:1, ::-1]),
    "inner wall": shapes.combine(SIX, WALL),
    "two-sided inner wall": shapes.combine(SIX, WALL, generators.inside_out(WALL)),
    "two halves": shapes.combine(box(0, [3, 6, 6]), box([3, 0, 0], 6)),
    "all faces twice": with_faces(SIX, SIX[1]),
}


def fan(count, height=0.0):
    angles = np.linspace(0, 1.9 * np.pi, count + 1)
    rim = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    first = np.arange(count) + 1
    return np.vstack([[0, 0, height], rim]), np.column_stack([0 * first, first, first + 1])


@pytest.mark.parametrize("shape", TWO_SIDED_CUBES.values(), ids=TWO_SIDED_CUBES)
def test_a_two_sided_cube_keeps_its_inside(shape):
    cube = oc.Mesh(*shape)
    report = oc.check(cube, cube.at(oc.transform([5, 2, 2])))
    assert oc.contains(cube, [5, 5, 5])
    assert [(f.kind, f.depth) for f in report] == [("overlap", pytest.approx(5, rel=0.01))]
    assert not report.warnings


@pytest.mark.parametrize("shape", DIRTY_CUBES.values(), ids=DIRTY_CUBES)
def test_a_part_is_found_buried_in_a_dirty_cube(shape):
    outer, inner = oc.Mesh(*shape), oc.Mesh(*box(1, 2))
    assert outer.solid
    assert oc.collides(outer, inner)
    assert [(f.kind, f.inner) for f in oc.check(outer, inner)] == [("contained", "b")]


def test_an_inner_wall_does_not_make_a_deep_point_shallow():
    walled = oc.Mesh(*DIRTY_CUBES["inner wall"])
    on_the_wall = oc.Mesh(*sheet([3, 2, 2], [0, 2, 0], [0, 0, 2]))
    assert [(f.kind, f.depth) for f in oc.check(walled, on_the_wall)] == [("contained", 3)]


def test_a_two_sided_sheet_is_a_surface_and_crosses():
    flat, upright = (
        sheet([-1, -1, 0], [2, 0, 0], [0, 2, 0]),
        sheet([0, -2, -1], [0, 4, 0], [0, 0, 2]),
    )
    a, b = (oc.Mesh(*with_faces(s, s[1][:, ::-1])) for s in (flat, upright))
    assert not a.solid
    assert oc.check(a, b, tolerance=10).kind.tolist() == ["overlap"]


@pytest.mark.parametrize("solid", [None, True])
def test_fins_on_two_solids_cross_though_neither_has_an_inside_there(solid):
    a = shapes.combine(box(-10, [0, 10, 10]), sheet([0, -0.3, 0], [0.6, 0, 0], [0, 0.6, 0]))
    b = shapes.combine(box([1, -10, -10], 10), sheet([1, 0, -0.2], [-0.6, 0, 0], [0, 0, 0.4]))
    report = oc.check(oc.Mesh(*a, solid=solid), oc.Mesh(*b, solid=solid), tolerance=0.5)
    assert report.kind.tolist() == ["overlap"]


def test_solids_with_holes_still_touch_within_a_tolerance():
    rng = np.random.default_rng(0)
    a, b = (oc.Mesh(*dirt.punched(s, rng)) for s in (BIG, moved(BIG, [9.9, 1, 2])))
    report = oc.check(a, b, tolerance=0.11)
    assert report.kind.tolist() == ["touch"]
    assert len(report.warnings) == 1


def test_two_real_chairs_clash(data):
    chair = oc.load_mesh(data / "meshes" / "chair_model.obj")
    size = np.ptp(chair.vertices, axis=0)
    assert oc.check(chair, chair).kind.tolist() == ["duplicate"]
    for seed in range(3):
        turned = generators.rigid(np.random.default_rng(seed), 0)
        middle = chair.vertices.mean(axis=0)
        turned[:3, 3] = middle - turned[:3, :3] @ middle + 0.05 * size
        assert oc.check(chair, chair.at(turned)).kind.tolist() == ["overlap"]


@pytest.mark.parametrize("height", [0, 0.5])
def test_an_open_fan_lies_on_its_copy(height):
    surface = oc.Mesh(*fan(510, height))
    assert oc.penetration(surface, surface).depth == 0
    assert oc.check(surface, surface).kind.tolist() == ["duplicate"]


@pytest.mark.parametrize("ball", [False, True])
def test_a_tiny_ball_is_found_between_two_mating_fans(ball):
    lower = shapes.cylinder(10, 2, 4096)
    upper = moved(lower, [3, 0, 2])
    if ball:
        upper = shapes.combine(upper, moved(shapes.sphere(0.01, 2), [4, 3, 1]))
    tilt = generators.rigid(np.random.default_rng(1), 0)
    a, b = (oc.Mesh(place(v, tilt).astype(np.float32), f) for v, f in (lower, upper))
    (finding,) = oc.check(a, b)
    assert finding.converged
    assert finding.kind == ("overlap" if ball else "touch")
    assert finding.depth == pytest.approx(0.01 * ball, abs=2e-4)


def assert_same_depth(first, second):
    assert second.depth == pytest.approx(first.depth, rel=0.01)
    assert second.compare(first).ok
    assert first.compare(second).ok


def test_moving_two_boxes_keeps_their_depth():
    pair = box(0, [1, 3, 6]), box([-2, -1, 2], [3, 5, 8])
    first, second = (
        oc.check(*(oc.Mesh(*moved(shape, offset)) for shape in pair))
        for offset in ([0, 0, 0], [0.1, 0.2, 0.3])
    )
    assert first.depth == pytest.approx([3])
    assert_same_depth(first, second)


def test_moving_two_elements_of_a_building_keeps_their_depth(data):
    stored = np.load(data / "buildings" / "moved_pair.npz")
    pair = [(oc.Mesh(stored[f"v{i}"], stored[f"f{i}"]), stored[f"m{i}"]) for i in (0, 1)]
    moves = [np.eye(4), oc.transform([10, 10, 10])]
    moves += [generators.rigid(np.random.default_rng(seed), 10) for seed in range(8)]
    first, *rest = (oc.check(*(mesh.at(move @ m) for mesh, m in pair)) for move in moves)
    for report in rest:
        assert_same_depth(first, report)


def test_wide_cracks_around_patches_are_no_large_holes():
    vertices, faces = shapes.sphere(1, 3)
    is_lid = vertices[faces].mean(axis=1)[:, 2] > 0.5
    lid = vertices + np.array([0, 0, 1e-4]), faces[is_lid]
    assert oc.contains(oc.Mesh(*shapes.combine((vertices, faces[~is_lid]), lid)), [0, 0, 0.7])
    assert not oc.Mesh(vertices, faces[~is_lid]).solid


def test_a_two_sided_flap_costs_a_cube_nothing():
    flap = sheet([6, 0, 0], [20, 0, 0], [0, 6, 0])
    mesh = oc.Mesh(*shapes.combine(SIX, flap, generators.inside_out(flap)))
    assert mesh.closed
    assert oc.contains(mesh, [3, 3, 3])


@pytest.mark.parametrize("seed", range(20))
def test_collapsed_edges_leave_a_closed_mesh_closed(seed):
    """Careless decimation folds faces over each other, and joins many at an edge."""
    rng = np.random.default_rng(seed)
    vertices, faces = shapes.sphere(1, 2)
    for _ in range(100):
        kept, lost = rng.choice(faces)[:2]
        faces = np.where(faces == lost, kept, faces)
        vertices[kept] += rng.normal(0, 0.05, 3)
    mesh = oc.Mesh(vertices, faces)
    assert mesh.closed
    assert oc.contains(mesh, [0, 0, 0])


@pytest.mark.parametrize("seed", range(16))
def test_bodies_that_are_wound_against_each_other_never_cancel_in_silence(seed):
    vertices, faces = box(0, [2, 2, 4])
    bodies = shapes.combine(box(0, [4, 3, 2]), (vertices, faces[:, ::-1]))
    mesh = oc.Mesh(*dirt.subdivided_in_part(bodies, np.random.default_rng(seed)))
    report = oc.check(mesh, oc.Mesh(*box(0.9, 1.1)))
    assert not report.ok or report.warnings


@pytest.mark.parametrize("inner_is_twinned", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_twins_make_no_silent_cavity_of_a_body_within_a_body(seed, inner_is_twinned):
    rng = np.random.default_rng(seed)
    inner = box(2, 8)
    if inner_is_twinned:
        inner = with_faces(inner, inner[1][:, ::-1])
    outer = TWO_SIDED[0], TWO_SIDED[1][::-1]
    nested = shapes.combine(outer, inner)
    report = oc.check(
        oc.Mesh(*(dirt.shuffled(nested, rng) if seed else nested)), oc.Mesh(*box(4, 6))
    )
    assert not report.ok or (inner_is_twinned and report.warnings)


def test_an_open_two_sided_shell_in_a_solids_mesh_is_a_doubt():
    cup = BIG[0], BIG[1][4:]
    mesh = oc.Mesh(*shapes.combine(box(20, 120), with_faces(cup, cup[1][:, ::-1])))
    assert not oc.check(mesh, oc.Mesh(*box(4, 6)), strict=True).ok
