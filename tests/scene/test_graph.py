"""What a scene remembers between queries is never stale, at any size and from any thread."""

import functools
import itertools
import os
import pickle
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import octcollide as oc
from octcollide import shapes

CUBE = oc.Mesh(*shapes.box(0, 1))


def shift(x):
    return oc.transform([x, 0, 0])


def cube_places(target):
    """The x of each cube that the native target holds, by name."""
    hits = oc.raycast_all(target, [-1, 0.25, 0.5], [1, 0, 0], side="front")
    return {target.names[i]: x for i, x in zip(hits.object, hits.point[:, 0].round(), strict=True)}


@pytest.mark.parametrize("seed", range(10))
def test_any_run_of_changes_and_queries_agrees_with_a_plain_model(seed):
    rng = np.random.default_rng(seed)
    scene, parents, offsets, has_mesh = oc.Scene(), {}, {}, {}

    def ancestry(name):
        return [] if name is None else [name, *ancestry(parents[name])]

    for step in range(300):
        name = rng.choice([None, *parents])
        action = rng.choice(["add", "move", "mesh", "remove", "query", "look", "select"])
        if action == "add" or (name is None and action != "query"):
            new = f"object {step}"
            parents[new], offsets[new], has_mesh[new] = name, rng.integers(100), True
            scene.add(new, CUBE, shift(offsets[new]), parent=name)
        elif action == "move":
            offsets[name] = rng.integers(100)
            scene[name].matrix = shift(offsets[name])
        elif action == "mesh":
            has_mesh[name] = not has_mesh[name]
            scene[name].mesh = CUBE if has_mesh[name] else None
        elif action == "remove" and step % 2:
            parents = {n: parent for n, parent in parents.items() if name not in ancestry(n)}
            scene.remove(name)
        elif action == "look":
            assert scene[name].world_matrix[0, 3] == sum(offsets[n] for n in ancestry(name))
        else:
            if action == "select":
                scene = scene.select()
            for top in (name, None) if step % 3 else (name,):
                below = [n for n in parents if has_mesh[n] and top in (None, *ancestry(n))]
                expected = {n: sum(offsets[above] for above in ancestry(n)) for n in below}
                target = scene if top is None else scene[top]
                assert (target.names, cube_places(target)) == (below, expected)


def test_a_still_subtree_keeps_its_native_target_while_another_moves():
    scene = oc.Scene()
    factory, robot = scene.add("factory", CUBE), scene.add("robot", CUBE)
    whole, still = scene._native, factory._native
    assert scene._native is whole
    robot.matrix = shift(3)
    scene.add("visitor", CUBE)
    assert factory._native is still
    assert scene._native is not whole


def test_a_chain_of_ten_thousand_parents_needs_no_recursion():
    scene, step = oc.Scene(), shift(2)
    tip = functools.reduce(
        lambda parent, i: scene.add(str(i), CUBE, step, parent=parent), range(10_000), None
    )
    assert tip.world_matrix[0, 3] == 20_000
    scene["0"].matrix = shift(3)
    for twin in (scene, scene.select("0"), scene.at_pose(0), pickle.loads(pickle.dumps(scene))):
        assert oc.raycast(twin, [20_001.5, 0.25, 5], [0, 0, -1]).object == 9_999
    assert_array_equal(oc.load_scene(scene.to_trimesh()).bounds, [[3, 0, 0], [20_002, 1, 1]])
    scene.remove("0")
    assert len(scene) == 0


@pytest.fixture
def eager_thread_switches():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


@pytest.mark.usefixtures("eager_thread_switches")
def test_threads_see_whole_moves_and_the_mover_sees_its_own():
    scene = oc.Scene()
    cart = scene.add("cart")
    for i in range(20):
        scene.add(f"crate {i}", CUBE, shift(2 * i), parent=cart)
    done = threading.Event()

    def watch():
        while not done.is_set():
            assert_array_equal(np.diff(list(cube_places(scene).values())), [2] * 19)

    with ThreadPoolExecutor(2) as pool:
        watchers = [pool.submit(watch) for _ in range(2)]
        try:
            for x in range(300):
                cart.matrix = shift(x)
                assert cube_places(scene)["crate 0"] == x
        finally:
            done.set()
    for watcher in watchers:
        watcher.result()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.usefixtures("eager_thread_switches")
def test_a_child_forked_while_a_thread_moves_objects_can_use_the_scene():
    scene = oc.Scene()
    cart = scene.add("cart")
    crates = [scene.add(f"crate {i}", CUBE, shift(2 * i), parent=cart) for i in range(200)]
    done = threading.Event()

    def move():
        for matrix in itertools.cycle([shift(1), shift(2)]):
            cart.matrix = matrix
            if scene._native is None or done.is_set():
                return

    def child():
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(20)  # Ends a child that waits for ever.
        cart.matrix = shift(7)
        return cube_places(crates[1]) == {"crate 1": 9}

    with ThreadPoolExecutor(1) as pool:
        mover = pool.submit(move)
        try:
            for _ in range(5):
                if (pid := os.fork()) == 0:
                    try:
                        os._exit(0 if child() else 1)
                    finally:
                        os._exit(2)
                assert os.waitpid(pid, 0)[1] == 0
        finally:
            done.set()
    mover.result()
