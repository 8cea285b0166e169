"""Judging pairs on a Dask cluster. This is imported only when a client is passed."""

from __future__ import annotations

import contextlib
import pickle
import threading
import time
import uuid
from typing import TYPE_CHECKING, Any, cast

import distributed

if TYPE_CHECKING:
    from collections.abc import Callable, Generator

    from octcollide.analysis.records import Records
    from octcollide.analysis.running.job import Job
    from octcollide.matrices import Integers

_unpacking = threading.Lock()

_SECONDS_BEFORE_RETRIES = (0.1, 0.5, 2.0)


class _JobPlugin(distributed.WorkerPlugin):
    """Carries a job to each worker once.

    The scheduler keeps a plugin and hands it to workers that join or restart, whereas scattered
    data is lost with the workers that hold it.
    """

    def __init__(self, job: Job) -> None:
        self._job: Job | bytes = pickle.dumps(job, pickle.HIGHEST_PROTOCOL)

    def job(self) -> Job:
        # The octrees are built in a task, since `setup` would stall the worker's heartbeat.
        with _unpacking:
            if isinstance(self._job, bytes):
                self._job = cast("Job", pickle.loads(self._job))
            return self._job


def run_on_cluster(
    client: Any, chunks_of: Callable[[Integers, int], list[Integers]], job: Job, pairs: Integers
) -> Generator[tuple[int, Records], None, None]:
    """Yield each chunk's size and findings. Dask reruns the chunks of a worker that dies."""
    name = f"octcollide-{uuid.uuid4().hex}"
    chunks = chunks_of(pairs, sum(client.nthreads().values()))
    tasks = []
    try:
        _register(client, _JobPlugin(job), name)
        tasks = client.map(_judge, chunks, key=name, pure=False, plugin_name=name)
        for task in distributed.as_completed(tasks, loop=client.loop):  # type: ignore[no-untyped-call]
            yield task.result()
    finally:
        # A worker that is gone cannot be told, and has nothing left to free.
        with contextlib.suppress(OSError):
            client.cancel(tasks)
            client.unregister_worker_plugin(name)


def _register(client: Any, plugin: _JobPlugin, name: str) -> None:
    """Registering fails if a worker has died and the scheduler has yet to notice."""
    for pause in _SECONDS_BEFORE_RETRIES:
        with contextlib.suppress(OSError):
            client.register_plugin(plugin, name=name)
            return
        time.sleep(pause)
    client.register_plugin(plugin, name=name)


def _judge(pairs: Integers, plugin_name: str) -> tuple[int, Records]:
    job = cast("_JobPlugin", distributed.get_worker().plugins[plugin_name]).job()
    return len(pairs), job.judge(pairs)
