"""Holding a peer that starts its own threads to one processor."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import psutil


@contextmanager
def one_processor() -> Iterator[None]:
    """Threads that start meanwhile inherit the caller's affinity on Linux."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {psutil.Process().cpu_num()})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
