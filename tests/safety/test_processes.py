"""Forks, and pools of processes."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from oracles.compare import assert_identical
from safety import children

import octcollide as oc


def fork_beside_a_busy_thread():
    def work():
        ball = oc.Mesh(*oc.shapes.sphere(1.0, 5))
        return ball.solid and oc.raycast(ball, [0, 0, 0], ball.vertices + 0.1).hit.all()

    assert work()
    busy = threading.Thread(target=lambda: [work() for _ in range(3)])
    busy.start()
    if (child := os.fork()) == 0:
        signal.alarm(60)
        os._exit(0 if work() else 1)
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_forked_child_can_use_threads_while_its_parent_does():
    children.run(fork_beside_a_busy_thread, OCTCOLLIDE_THREADS="3")


def use_a_pool(method):
    ball, scene = oc.Mesh(*oc.shapes.sphere()), oc.Scene()
    arm = scene.add("arm", ball, oc.transform([1, 0, 0]))
    scene.add("hand", ball, oc.transform([1, 0, 0]), parent=arm)
    points = np.random.default_rng(0).normal(size=(2000, 3))
    calls = [
        (oc.signed_distance, ball, points),
        (oc.raycast_all, scene, points, -points),
        (oc.collide_spheres, arm, points, 0.1),
        (oc.distance, ball.at(oc.transform(3 * points[:20])), scene),
    ]
    expected = [query(*arguments) for query, *arguments in calls]  # so threads have run here
    with ProcessPoolExecutor(2, multiprocessing.get_context(method)) as pool:
        for future, wanted in zip([pool.submit(*call) for call in calls], expected, strict=True):
            assert_identical(future.result(), wanted)
        with pytest.raises(ValueError, match="radii"):
            pool.submit(oc.collide_spheres, ball, points, -1).result()
        report = oc.check(scene, executor=pool)
    assert len(report.clashes) == 1
    assert report == oc.check(scene)


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_a_pool_gives_the_answers_of_this_process(method):
    if method not in multiprocessing.get_all_start_methods():
        pytest.skip(f"needs {method}")
    children.run(use_a_pool, method, OCTCOLLIDE_THREADS="2")
