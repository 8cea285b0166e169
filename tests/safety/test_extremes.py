"""Hard geometry gets right answers in linear memory and on a small stack."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles.compare import assert_identical
from safety import children

import octcollide as oc
from octcollide import _core

SPLITS = ["adaptive", "regular"]
DOWN = [0, 0, -1]
FACE = [[0, 0, 0], [4, 0, 0], [0, 4, 0]]


def query_a_million():
    """Copies of a point, a segment and a triangle, which all hold (1, 1, 0) and lie in z = 0."""
    count = 1_000_002
    corners = [[1, 1, 0], [0, 1, 0], [3, 1, 0], *FACE]
    faces = np.tile([[0, 0, 0], [0, 1, 2], [3, 4, 5]], (count // 3, 1))
    above = oc.Mesh(*oc.shapes.box([0.5, 0.5, 2], [1.5, 1.5, 3]))
    spike = oc.Mesh([[1, 1, 0], [1, 2, 3], [2, 1, 3]])
    with children.memory_cap(500 * count):
        mesh = oc.Mesh(corners, faces)
        assert not mesh.solid
        assert oc.raycast(mesh, [1, 1, 2], DOWN).face == 2
        nearest = oc.closest_points(mesh, [1, 1, 2])
        assert (nearest.distance, nearest.face) == (2, 0)
        assert_allclose(oc.collide_spheres(mesh, [1, 1, 0.25], 1).push, [0, 0, 0.75])
        assert_array_equal(oc.sphere_contacts(mesh, [1, 1, 0.25], 1).face, np.arange(count))
        assert oc.sweep_spheres(mesh, [1, 1, 1.5], 1, DOWN).time == pytest.approx(0.5)
        assert oc.distance(mesh, spike.at(oc.transform([0, 0, 2]))).distance == 2
        assert oc.collides(mesh, spike)
        assert not oc.vertex_ray_collides(mesh, above)
        assert oc.penetration(mesh, above).depth == 0


def test_a_million_faces_in_one_place():
    children.run(query_a_million, OCTCOLLIDE_THREADS="2")


def fill_a_solid_with_copies():
    """Each copy is a shell of its own, whose outside has to be found without testing all others."""
    vertices, faces = oc.shapes.box(0, 4)
    inside_out_cubes = np.tile(faces[:, ::-1], (500, 1))
    cube_and_points = np.vstack([faces, np.zeros((200_000, 3), int)])
    for copies in inside_out_cubes, cube_and_points:
        with children.memory_cap(100_000_000):
            mesh = oc.Mesh(vertices, copies, split="regular")
            assert mesh.solid
            assert_allclose(oc.signed_distance(mesh, [[1, 2, 2], [-1, -2, -2]]), [-1, 3])
            assert_allclose(oc.collide_spheres(mesh, [1, 2, 3.9], 0.5).push, [0, 0, 0.6])


def test_a_solid_with_very_many_coincident_shells():
    children.run(fill_a_solid_with_copies, OCTCOLLIDE_THREADS="1")


def query_cubes():
    """Each cube spans [s, 1.1 s] on all axes, for sizes s that rise 2.5 times each."""
    sizes = np.geomspace(1e-12, 1e12, 61)
    vertices, faces = oc.shapes.combine(*(oc.shapes.box(s, 1.1 * s) for s in sizes))
    side, cube_numbers = 0.1 * sizes, np.arange(len(sizes))

    def at(x, y, z):
        """Give a point for each cube, in coordinates that run from 0 to 1 across it."""
        return sizes[:, None] + side[:, None] * [x, y, z]

    unit = oc.Mesh(*oc.shapes.box(0, 1))
    sunk, clear = (
        unit.at(oc.transform(at(0.3, 0.4, z), scale=np.outer(side, [0.25] * 3))) for z in (0.9, 1.2)
    )
    for split in SPLITS:
        with children.memory_cap(30_000_000):
            mesh = oc.Mesh(vertices, faces, split=split)
            mesh._core.validate()
            assert mesh.closed
            hits = oc.raycast(mesh, at(0.3, 0.4, 1.2), DOWN)
            assert_array_equal(hits.face // 12, cube_numbers)
            assert_allclose(hits.distance, 0.2 * side)
            assert_array_equal(
                oc.raycast_all(mesh, at(0.3, 0.4, 2), DOWN).ray, cube_numbers.repeat(2)
            )
            assert_allclose(oc.closest_points(mesh, at(0.3, 0.4, 1.2)).distance, 0.2 * side)
            assert_allclose(oc.signed_distance(mesh, at(0.3, 0.4, 0.9)), -0.1 * side)
            assert not oc.contains(mesh, at(0.3, 0.4, 1.2)).any()
            assert_allclose(
                oc.collide_spheres(mesh, at(0.3, 0.4, 0.95), side / 10).depth, 0.15 * side
            )
            sweeps = oc.sweep_spheres(mesh, at(0.3, 0.4, 1.2), side / 10, np.outer(side, DOWN))
            assert_allclose(sweeps.time, 0.1)
            assert oc.collides(mesh, sunk).all()
            assert not oc.collides(mesh, clear).any()
            assert_allclose(oc.distance(mesh, clear).distance, 0.2 * side)
            # A depth may fall short by the rounding tolerance of the mesh as a whole.
            depth = oc.penetration(mesh, sunk).depth
            assert (depth <= 0.1001 * side).all()
            assert (depth >= 0.099 * side - 2.0**-22 * vertices.max()).all()
            cut = oc.intersections(mesh, sunk)
            assert_array_equal(cut.face_a // 12, cut.pose)
            assert_array_equal(np.unique(cut.pose), cube_numbers)
            rays = oc.vertex_ray_hits(sunk, mesh)
            assert_array_equal(rays.pose[rays.source == 0], cube_numbers.repeat(4))
            assert len(oc.self_intersections(mesh)) == 0


def test_cubes_from_1e_minus_12_to_1e12_in_one_mesh():
    children.run(query_cubes, OCTCOLLIDE_THREADS="1")


def ball_with_tails(split):
    """Give a tiny ball and a row of cubes on each axis. Each regular cut parts off one cube."""
    cube, faces = oc.shapes.box([0.95, -0.05, -0.05], [1.05, 0.05, 0.05])
    tail = [(np.roll(cube, axis, 1) / 2.2**k, faces) for k in range(28) for axis in range(3)]
    return oc.Mesh(*oc.shapes.combine(oc.shapes.sphere(2.0**-36, 4), *tail), split=split)


def ask_of_pair(mesh):
    """The tails point opposite ways, so all that happens is at the bottom of both trees."""
    radius = 2.0**-36
    sunk, clear = (
        mesh.at(oc.transform(np.array([-x, 0.01, 0.02]) * radius, scale=-1)) for x in (1.9, 2.1)
    )
    points = np.random.default_rng(0).normal(size=(40, 3)) * radius
    assert oc.collides(mesh, sunk)
    assert oc.collides(mesh, clear, margin=0.2 * radius)
    assert oc.penetration(mesh, sunk).object_a == 0
    assert len(oc.check(mesh, sunk, progress=False)) == 1
    distance = oc.distance(mesh, clear)
    assert distance.distance / radius == pytest.approx(0.1, rel=0.05)
    return [
        distance,
        oc.intersections(mesh, sunk),
        oc.self_intersections(mesh),
        oc.vertex_ray_collides(mesh, sunk, center="origin"),
        oc.vertex_ray_hits(mesh, sunk, center="origin", stride=7),
        oc.raycast_all(mesh, points, -points),
        oc.signed_distance(mesh, points),
        oc.collide_capsules(mesh, points, 1.1 * points, 0.1 * radius),
        oc.collide_boxes(mesh, points, 0.1 * abs(points), quaternion_xyzw=[1, 2, 3, 4]),
        oc.sweep_capsules(mesh, points, 1.1 * points, 0.1 * radius, -points),
        oc.move_capsules(mesh, points, 1.1 * points, 0.1 * radius, -points, up="z"),
    ]


def walk_deep_trees():
    expected = ask_of_pair(ball_with_tails("adaptive"))
    threading.stack_size(512 * 1024)
    with ThreadPoolExecutor(1) as small_stack:
        deep = small_stack.submit(ball_with_tails, "regular").result()
        assert deep.octree.depth >= 30
        for level in _core.simd_levels():
            _core.set_simd(level)
            results = small_stack.submit(ask_of_pair, deep).result()
            for result, wanted in zip(results, expected, strict=True):
                assert_identical(result, wanted)


@pytest.mark.skipif(children.IS_SANITIZED, reason="AddressSanitizer needs a larger stack")
def test_the_deepest_trees_are_walked_on_a_small_stack():
    children.run(walk_deep_trees, OCTCOLLIDE_THREADS="1")


def exhaust_memory():
    pile = oc.Mesh(FACE, np.tile([0, 1, 2], (20_000, 1)))
    points = np.ones((10_000, 3))
    ball = oc.Mesh(*oc.shapes.sphere(1.0, 3))
    balls, floors = oc.Scene(), oc.Scene()
    floor = oc.Mesh(9 * np.array([[-1, -1, 0], [2, -1, 0], [-1, 2, 0]]))
    for i in range(40):
        balls.add(str(i), ball, oc.transform([0, 0, 0.1]))
        floors.add(str(i), floor)
    advice = {
        "`limit`": [
            lambda: oc.intersections(pile, pile),
            lambda: oc.vertex_ray_hits(balls, floors),
        ],
        "`far`": [lambda: oc.raycast_all(pile, points, DOWN)],
        "fewer shapes": [lambda: oc.sphere_contacts(pile, points, 2)],
        "repeated faces": [lambda: oc.self_intersections(pile)],
    }
    with children.memory_cap(10_000_000):
        for words, calls in advice.items():
            for call in calls:
                with pytest.raises(MemoryError, match=words):
                    call()
        # With a limit, the same rows are counted but not kept.
        hits = oc.vertex_ray_hits(balls, floors, limit=5)
        sunk = np.flatnonzero(ball.vertices[:, 2] < -0.1)
        assert hits.count == 40 * 40 * (len(sunk) + len(floor.vertices))
        assert_array_equal(hits.vertex, sunk[:5])
        spikes = oc.Mesh([[1, 1, -1], [2, 1, 1], [1, 1, 1]], np.tile([0, 1, 2], (10, 1)))
        assert_array_equal(oc.intersections(spikes, pile, limit=5).face_b, range(5))


@children.watches_memory
def test_a_result_too_large_for_memory_is_a_memory_error_that_says_what_to_do():
    children.run(exhaust_memory, OCTCOLLIDE_THREADS="2")


@children.watches_memory
def test_memory_for_a_batch_grows_with_its_output_only():
    code = """
        import numpy as np
        import octcollide as oc

        def kilobytes(field):
            with open("/proc/self/status") as status:
                return next(int(line.split()[1]) for line in status if line.startswith(field))

        cube = oc.Mesh(*oc.shapes.box(0, 1))
        points = np.random.default_rng(0).uniform(-0.5, 1.5, (1_000_000, 3))
        moving = cube.at(oc.transform(points[:100_000] * 8))
        calls = [
            lambda: [oc.contains(cube, points)],
            lambda: [oc.collides(moving, cube)],
            lambda: [oc.signed_distance(cube, points[:400_000])],
            lambda: list(vars(oc.distance(moving, cube, max_distance=0.1)).values()),
        ]
        outputs = []
        for call in calls:
            with open("/proc/self/clear_refs", "w") as peak:
                peak.write("5")
            before = kilobytes("VmRSS")
            outputs.append(call())
            print(kilobytes("VmHWM") - before - sum(a.nbytes for a in outputs[-1]) // 1024)
    """
    beyond_output = [
        int(kilobytes) for kilobytes in children.printed_by(code, OCTCOLLIDE_THREADS="2")
    ]
    assert len(beyond_output) == 4
    assert max(beyond_output) < 2500
