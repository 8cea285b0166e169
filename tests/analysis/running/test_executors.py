"""Checks on executors and on a Dask cluster."""

import multiprocessing
import os
import pickle
import signal
import tempfile
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from peers import require_module

import octcollide as oc
from octcollide import shapes
from octcollide.analysis.running import executors

KILL = getattr(signal, "SIGKILL", signal.SIGTERM)
OPTIONS = {"tolerance": "auto", "clearance": 0.5, "ignore": [("ball", "post")]}


class Tracked(oc.Mesh):
    """A mesh that notes, in a file, each process that unpickles it."""

    def __reduce__(self):
        note = f"print(__import__('os').getpid(), file=open({str(self.log)!r}, 'a'), flush=True)"
        # Workers cannot import this module, so they are sent only what they already know.
        source = f"{note} or __import__('pickle').loads({pickle.dumps(oc.Mesh(self))!r})"
        return eval, (source,)


@pytest.fixture
def arrivals(tmp_path):
    return tmp_path / "arrivals"


@pytest.fixture
def targets(arrivals):
    ball = Tracked(*shapes.sphere(1, 1))
    ball.log = arrivals
    moving, fixed = oc.Scene("mm"), oc.Scene()
    path = np.linspace([-5, 0.1, 0.2], [5, 0.3, 0], 150)
    moving.add("ball", ball, oc.transform(path))
    moving.add("egg", ball, oc.transform(path[::-1], scale=[0.5, -0.3, 0.3]))
    moving.add("shelf", oc.Mesh([[0, 0, -2], [2, 0, 2], [-2, 0, 2]]))
    fixed.add("post", oc.Mesh(*shapes.cylinder(1, 3, 12), split="regular"))
    fixed.add("wall", oc.Mesh(*shapes.box([2, -2, -2], [3, 2, 2]), solid=False))
    return moving, fixed


def assert_same_bits(shared, local):
    assert len(set(local.kind)) >= 3
    assert shared == local
    for column in "depth", "distance", "point", "faceting":
        assert getattr(shared, column).tobytes() == getattr(local, column).tobytes()


def assert_once_per_worker(arrivals):
    workers = arrivals.read_text().split()
    assert len(workers) == len(set(workers)) > 0
    assert str(os.getpid()) not in workers


def test_processes_give_the_local_report_and_get_each_mesh_once(targets, arrivals):
    sent = []

    class Watched(ProcessPoolExecutor):
        def submit(self, *task):
            sent.append(pickle.dumps(task))
            return super().submit(*task)

    with Watched(2, multiprocessing.get_context("spawn")) as pool:
        shared = oc.check(*targets, **OPTIONS, executor=pool)
        assert_once_per_worker(arrivals)
        assert len(sent) > 8
        assert not any(b"Mesh" in task for task in sent)
        assert oc.check(targets[0], executor=pool) == oc.check(targets[0])
    assert_same_bits(shared, oc.check(*targets, **OPTIONS))


def test_threads_give_the_local_report_without_copying_meshes(targets, arrivals):
    with ThreadPoolExecutor(3) as pool:
        assert_same_bits(
            oc.check(*targets, **OPTIONS, executor=pool), oc.check(*targets, **OPTIONS)
        )
        assert oc.check(oc.Scene(), executor=pool).ok
    assert not arrivals.exists()


class Inline(Executor):
    def submit(self, function, *arguments):
        future = Future()
        future.set_result(function(*arguments))
        return future


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The folder for temporary files."""
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setattr(executors, "_jobs", {})
    return folder


def test_a_worker_that_cannot_see_our_files_is_sent_the_parts(targets, scratch):
    class Remote(Inline):
        def submit(self, *task):
            for path in scratch.glob("*/*"):
                path.unlink()
            return super().submit(*task)

    shared = oc.check(*targets, **OPTIONS, executor=Remote())
    assert_same_bits(shared, oc.check(*targets, **OPTIONS))


def test_an_interrupted_check_leaves_no_file(targets, scratch):
    def interrupt(done, total):
        if done:
            assert list(scratch.iterdir())
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        oc.check(*targets, executor=Inline(), progress=interrupt)
    assert not list(scratch.iterdir())


@pytest.fixture(scope="module")
def client():
    distributed = require_module("distributed")
    with (
        # Else Dask gives up for good on a worker that is restarting 15 s after it was killed.
        require_module("dask").config.set({"distributed.deploy.lost-worker-timeout": "1h"}),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            worker_dashboard_address="127.0.0.1:0",
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_dask_gives_the_local_report_and_keeps_nothing(targets, arrivals, client):
    def plugins():
        return client.run(lambda dask_worker: sorted(dask_worker.plugins))

    before = plugins()
    shared = oc.check(*targets, **OPTIONS, executor=client)
    assert_same_bits(shared, oc.check(*targets, **OPTIONS))
    assert_once_per_worker(arrivals)
    assert plugins() == before


@pytest.mark.parametrize("victims", [1, 2])
def test_killing_dask_workers_midway_gives_the_same_report(targets, arrivals, client, victims):
    client.wait_for_workers(2)
    workers = list(client.run(os.getpid).values())
    doomed = workers[:victims]

    def kill(done, total):
        while 0 < done < total and doomed:
            os.kill(doomed.pop(), KILL)

    shared = oc.check(*targets, **OPTIONS, executor=client, progress=kill)
    assert not doomed
    if victims == len(workers):
        assert set(map(int, arrivals.read_text().split())) - set(workers), "no successor worked"
    assert_same_bits(shared, oc.check(*targets, **OPTIONS))
    assert_once_per_worker(arrivals)


def test_a_dask_worker_may_die_just_before_the_meshes_are_sent(targets, client):
    client.wait_for_workers(2)
    doomed = min(client.run(os.getpid).values())

    def kill(done, total):
        if done == 0:
            os.kill(doomed, KILL)

    shared = oc.check(*targets, **OPTIONS, executor=client, progress=kill)
    assert_same_bits(shared, oc.check(*targets, **OPTIONS))
