"""Python threads that query while others move objects or overwrite the inputs."""

import contextlib
import itertools
import pickle
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.testing import assert_array_equal
from oracles import generators
from oracles.compare import assert_identical, fields_of
from safety import children

import octcollide as oc

BAD_NUMBERS = [np.nan, np.inf, -np.inf, 1.7e308, -1e200, 1e40, 0.0, -1.0, 5e-324]

PROBES = {
    oc.raycast: ["origins", "directions", "near", "far"],
    oc.raycast_any: ["origins", "directions", "near", "far"],
    oc.raycast_all: ["origins", "directions", "near", "far"],
    oc.closest_points: ["points", "max_distance"],
    oc.contains: ["points"],
    oc.signed_distance: ["points"],
    oc.collide_spheres: ["centers", "radii"],
    oc.collide_capsules: ["starts", "ends", "radii"],
    oc.sphere_contacts: ["centers", "radii"],
    oc.capsule_contacts: ["starts", "ends", "radii"],
    oc.collide_boxes: ["centers", "half_sizes"],
    oc.box_contacts: ["centers", "half_sizes"],
    oc.sweep_spheres: ["centers", "radii", "moves"],
    oc.sweep_capsules: ["starts", "ends", "radii", "moves"],
    oc.move_capsules: ["starts", "ends", "radii", "moves", "up", "step_height", "snap"],
}


def test_threads_may_share_a_mesh_from_its_first_use():
    rng = np.random.default_rng(0)
    vertices, faces = oc.shapes.sphere(1.0, 4)
    centers = generators.points_near(rng, vertices[faces], 1000, 0.05)
    poses = generators.pose_stack(rng, 4)

    def work(mesh):
        return [
            oc.collide_spheres(mesh, centers, 0.1),  # works out on first need which side is outside
            oc.raycast_all(mesh, centers, -centers),
            oc.vertex_ray_hits(mesh.at(poses), mesh),
        ]

    expected = work(oc.Mesh(vertices, faces[:, ::-1]))
    shared = oc.Mesh(vertices, faces[:, ::-1])
    with ThreadPoolExecutor(6) as pool:
        for results in pool.map(work, [shared] * 6):
            for result, wanted in zip(results, expected, strict=True):
                assert_identical(result, wanted)


def good_inputs(names, count):
    rng = np.random.default_rng(0)
    lengths = {"near": 0.01, "far": 5.0, "max_distance": 5.0, "radii": 0.1}
    lengths |= {"step_height": 0.1, "snap": 0.1}
    ranges = {"half_sizes": (0, 0.1)}
    return {
        name: np.full(count, lengths[name])
        if name in lengths
        else rng.uniform(*ranges.get(name, (-1, 1)), (count, 3))
        for name in names
    }


def with_bad_rows(array, rng):
    """Give a copy in which half of the odd rows have bad numbers: all one, or a mixture."""
    spoilt = array.copy()
    spoilt[1::8].T[...] = rng.choice(BAD_NUMBERS, len(spoilt[1::8]))
    spoilt[3::8] = rng.choice([*BAD_NUMBERS, 0.5, 0.5, 0.5], spoilt[3::8].shape)
    spoilt[1::2] = rng.permutation(spoilt[1::2])
    return spoilt


def answers_by_parity(result):
    """Give the bytes of the answers to the even rows, and those of the odd ones."""
    fields = fields_of(result)
    rows = fields.get("ray", fields.get("query", np.arange(len(next(iter(fields.values()))))))
    return [[column[rows % 2 == odd].tobytes() for column in fields.values()] for odd in (0, 1)]


def call_while_overwritten(query, target, good, bad):
    """The writer waits for the GIL, which the call gives up once it has checked its inputs."""
    inputs = {name: array.copy() for name, array in good.items()}
    go = threading.Event()

    def overwrite():
        go.wait()
        for name, array in inputs.items():
            array[...] = bad[name]

    writer = threading.Thread(target=overwrite)
    writer.start()
    go.set()
    try:
        return query(target, **inputs)
    finally:
        writer.join()


def overwrite_probes():
    sys.setswitchinterval(10)
    rng = np.random.default_rng(0)
    ball, scene = oc.Mesh(*oc.shapes.sphere(0.7, 1)), oc.Scene()
    for i, place in enumerate(rng.uniform(-1, 1, (12, 3))):
        scene.add(str(i), ball, oc.transform(place, scale=[0.5, -0.4, 0.3]))
    for target, (query, names) in itertools.product([ball, scene], PROBES.items()):
        # A call can end before the writer gets its turn, so it is repeated with more rows.
        for attempt in range(100):
            good = good_inputs(names, 600 * (attempt + 1))
            bad = {name: with_bad_rows(array, rng) for name, array in good.items()}
            even, odd = answers_by_parity(query(target, **good))
            found_even, found_odd = answers_by_parity(
                call_while_overwritten(query, target, good, bad)
            )
            assert found_even == even, query.__name__
            if found_odd != odd:
                break
        else:
            raise AssertionError(f"{query.__name__} never saw the writer")


def test_a_thread_that_overwrites_probes_spoils_only_their_own_answers():
    children.run(overwrite_probes, OCTCOLLIDE_THREADS="1")


@contextlib.contextmanager
def meanwhile(*jobs):
    """Repeat each job on a thread of its own, and raise what any of them raised."""
    done = threading.Event()

    def repeat(job):
        job()
        while not done.is_set():
            job()

    sys.setswitchinterval(1e-5)
    with ThreadPoolExecutor(len(jobs)) as pool:
        running = [pool.submit(repeat, job) for job in jobs]
        try:
            yield
        finally:
            done.set()
    for job in running:
        job.result()


def overwrite_meshes_and_matrices():
    vertices, faces = oc.shapes.sphere(1.0, 3)
    poses = oc.transform(np.tile([0.5, 0, 0], (20, 1))).copy()
    ball = oc.Mesh(vertices, faces)

    def spoil():
        for array, bad in (vertices, np.nan), (faces, 2**31), (faces, -1), (poses, np.inf):
            good = array[-1].copy()
            array[-1] = bad
            array[-1] = good

    with meanwhile(spoil):
        accepted = 0
        while accepted < 30:
            try:
                mesh, moving = oc.Mesh(vertices, faces), ball.at(poses)
            except ValueError:
                continue
            accepted += 1
            mesh._core.validate()
            assert_array_equal(mesh.vertices, ball.vertices)
            assert_array_equal(mesh.faces, ball.faces)
            assert oc.collides(moving, mesh).all()


def test_meshes_and_matrices_are_copied_whole_or_refused():
    children.run(overwrite_meshes_and_matrices)


def change_a_scene():
    """Crates come and go above a floor, each 1 high and sunk 0.25 into it."""
    cube, floor = oc.Mesh(*oc.shapes.box(0, 1)), oc.Mesh(*oc.shapes.box([-9, -9, -3], [299, 9, 0]))
    scene = oc.Scene()
    cart = scene.add("cart", matrix=oc.transform([0, 0, -0.25]))
    for i in range(70):  # enough for the scene's own tree to be built without the GIL
        scene.add(f"crate {i}", cube, oc.transform([2 * i, 0, 0]), parent=cart)
    shifts = itertools.cycle([0, 0.125, 0.25])

    def move():
        cart.matrix = oc.transform([next(shifts), 0, -0.25])

    def add_and_remove():
        group = scene.add("group", parent=cart)
        extra = scene.add("extra", cube, oc.transform([200, 0, 0]), parent=group)
        extra.mesh = oc.Mesh(*oc.shapes.box(0, 1))  # freed while queries may still be using it
        scene.remove(group)

    def probe():
        for target in scene, cart:
            hits = oc.raycast(target, [[2 * i + 0.5, 0.5, 5] for i in range(70)], [0, 0, -1])
            assert_array_equal(hits.distance, 4.25)
            assert_array_equal(hits.object, range(70))
            assert oc.contains(target, [0.5, 0.5, 0.5])
            assert oc.collides(target, floor)
            assert oc.distance(target, floor.at(oc.transform([0, 0, -1]))).distance == 0.75

    def take_snapshots():
        for twin in scene.select("cart"), scene.at_pose(0), pickle.loads(pickle.dumps(scene)):
            assert len(twin.names) in (70, 71)
        assert len(scene.merged().faces) in (70 * 12, 71 * 12)
        assert_array_equal(scene.bounds[:, 2], [-0.25, 0.75])
        assert repr(scene).startswith(("<Scene: 70 parts", "<Scene: 71 parts"))

    with meanwhile(move, add_and_remove, probe, probe, take_snapshots):
        for _ in range(8):
            report = oc.check(scene, floor, ignore=[("crate 0", "b")], progress=False)
            assert len(report.clashes) in (69, 70)


def test_threads_may_add_move_and_remove_objects_during_queries():
    children.run(change_a_scene, OCTCOLLIDE_THREADS="2")


def move_a_pair_together():
    cube, scene = oc.Mesh(*oc.shapes.box(0, 1)), oc.Scene()
    cart = scene.add("cart")
    rear = scene.add("rear", cube, parent=cart)
    front = scene.add("front", cube, oc.transform([3, 0, 0]), parent=cart)
    places = itertools.cycle(oc.transform([[0, 0, 0], [3, 0, 0]]))

    def move():
        cart.matrix = next(places)

    with meanwhile(move):
        sys.setprofile(lambda *_: time.sleep(1e-5))  # gives way at each call and return
        verdicts = [oc.collides(rear, front) for _ in range(30)]
        sys.setprofile(None)
    assert not any(verdicts)


def test_both_targets_of_a_query_are_seen_at_one_moment():
    children.run(move_a_pair_together, OCTCOLLIDE_THREADS="1")


def leave_busy_daemons():
    ball = oc.Mesh(*oc.shapes.sphere(1, 5))
    points = np.random.default_rng(0).normal(size=(200_000, 3)) * 0.1
    for _ in range(8):  # more stacks than glibc keeps once their threads have ended
        threading.Thread(target=oc.closest_points, args=(ball, points), daemon=True).start()
    time.sleep(0.3)


def test_python_may_exit_while_daemon_threads_are_in_a_query():
    children.run(leave_busy_daemons, OCTCOLLIDE_THREADS="2")
