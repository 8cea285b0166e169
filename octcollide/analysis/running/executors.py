"""Judging pairs in chunks: here, or on the workers of an executor."""

from __future__ import annotations

import functools
import hashlib
import itertools
import math
import os
import pickle
import sys
import tempfile
from collections.abc import Callable, Generator
from concurrent import futures
from pathlib import Path
from typing import TypeAlias

import numpy as np

from octcollide.analysis.records import Records
from octcollide.analysis.running.job import Job, paced
from octcollide.matrices import Integers

# For each chunk, in any order: how many pairs it had, and their findings.
Answers: TypeAlias = Generator[tuple[int, Records], None, None]

# In a worker, the latest jobs by their digests. Nothing tells a worker that a check is over.
_jobs: dict[str, Job] = {}
_MOST_JOBS_KEPT = 2


def runner_for(executor: object) -> Callable[[Job, Integers], Answers]:
    """Choose how to get pairs judged. Closing the answers early cancels what has not begun."""
    if executor is None:
        return _run_here
    if isinstance(executor, futures.Executor):
        return functools.partial(_run_on_executor, executor)
    # Whoever holds a client has imported its package already.
    distributed = sys.modules.get("distributed")
    if distributed is not None and isinstance(executor, distributed.Client):
        from octcollide.analysis.running.cluster import run_on_cluster

        return functools.partial(run_on_cluster, executor, chunks_of)
    raise TypeError(
        f"executor is of type {type(executor).__name__}; it must be a concurrent.futures.Executor, "
        "a dask.distributed.Client or None."
    )


def chunks_of(pairs: Integers, workers: int) -> list[Integers]:
    """Cut pairs into enough chunks to balance the workers and to show progress."""
    count = max(32, 8 * workers, len(pairs) // 20_000)
    return np.array_split(pairs, min(count, math.ceil(len(pairs) / 4)))


def _run_here(job: Job, pairs: Integers) -> Answers:
    for start, stop in paced(0, len(pairs)):
        yield stop - start, job.judge(pairs[start:stop])


def _run_on_executor(executor: futures.Executor, job: Job, pairs: Integers) -> Answers:
    """An executor cannot send to a chosen worker, so each reads the job once from a file."""
    if isinstance(executor, futures.ThreadPoolExecutor):
        yield from _submit_chunks(executor, pairs, job.judge, job.judge)
        return
    pickled = pickle.dumps(job, pickle.HIGHEST_PROTOCOL)
    digest = hashlib.sha256(pickled).hexdigest()
    with tempfile.TemporaryDirectory(prefix="octcollide-", ignore_cleanup_errors=True) as folder:
        path = os.path.join(folder, "job")
        Path(path).write_bytes(pickled)
        by_file = functools.partial(_judge_in_worker, digest, path)
        by_value = functools.partial(_judge_in_worker, digest, pickled)
        yield from _submit_chunks(executor, pairs, by_file, by_value)


def _submit_chunks(
    executor: futures.Executor,
    pairs: Integers,
    judge: Callable[[Integers], Records | None],
    judge_again: Callable[[Integers], Records | None],
) -> Answers:
    """Keep the workers busy. A chunk to which `judge` answers None goes to `judge_again`."""
    workers = getattr(executor, "_max_workers", None) or os.cpu_count() or 1
    waiting = iter(chunks_of(pairs, workers))
    running: dict[futures.Future[Records | None], Integers] = {}
    try:
        while True:
            for chunk in itertools.islice(waiting, 2 * workers - len(running)):
                running[executor.submit(judge, chunk)] = chunk
            if not running:
                return
            for future in futures.wait(running, return_when=futures.FIRST_COMPLETED).done:
                chunk = running.pop(future)
                if (records := future.result()) is None:
                    running[executor.submit(judge_again, chunk)] = chunk
                else:
                    yield len(chunk), records
    finally:
        for future in running:
            future.cancel()


def _judge_in_worker(digest: str, source: str | bytes, pairs: Integers) -> Records | None:
    """Answer None if the job is new here and its file cannot be read, as on another machine."""
    job = _jobs.get(digest)
    if job is None:
        try:
            pickled = source if isinstance(source, bytes) else Path(source).read_bytes()
        except OSError:
            return None
        if hashlib.sha256(pickled).hexdigest() != digest:
            return None
        job = pickle.loads(pickled)
        _jobs[digest] = job
        for old in list(_jobs)[:-_MOST_JOBS_KEPT]:
            _jobs.pop(old, None)
    return job.judge(pairs)
