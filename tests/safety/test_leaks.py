"""Calls leave nothing behind, whether they answer or raise."""

import contextlib
import gc
import pickle
import sys
import tracemalloc

import numpy as np
import pytest
from safety import faults
from safety.core_calls import bad_calls, good_calls

import octcollide as oc
from octcollide import _core, shapes

SHARED = [_core.Mesh, _core.Target, np.ndarray, *map(np.dtype, [float, np.int64, bool])]
# The interpreter's own use moves the counts of these a little. From 3.12 on they are immortal, so
# Python never counts them down, and what an extension for 3.11 counts up means nothing.
CONSTANTS = [None, True, False, ValueError, TypeError] if sys.version_info < (3, 12) else []
REFUSALS = ValueError, TypeError, SystemError  # the last for a private argument that is no tuple


def everything_in(values):
    for value in values:
        if isinstance(value, list | tuple):
            yield from everything_in(value)
        if not isinstance(value, int | str | type(None)):
            yield value


def assert_no_leak(calls, rounds):
    """One leak in one of the calls would add `rounds` references, or as many blocks."""
    watched = [*SHARED, *everything_in(calls)]

    def run(count):
        for _ in range(count):
            for function, *arguments in calls:
                with contextlib.suppress(*REFUSALS):
                    function(*arguments)
        gc.collect()
        # Python's cache of attribute lookups keeps thousands of names alive.
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()

    def references(objects):
        return [sys.getrefcount(each) for each in objects]

    run(3)  # fills the caches of Python and NumPy
    before, constants, blocks = references(watched), references(CONSTANTS), faults.live_blocks()
    tracemalloc.start()
    try:
        run(rounds)
        gained = len(tracemalloc.take_snapshot().traces)
    finally:
        tracemalloc.stop()
    assert gained < rounds / 2
    assert references(watched) == before
    assert (abs(np.subtract(references(CONSTANTS), constants)) < rounds / 2).all()
    assert faults.live_blocks() == blocks


def test_a_leak_of_one_object_or_one_reference_a_round_is_noticed():
    kept = []
    with pytest.raises(AssertionError):
        assert_no_leak([(lambda: kept.append(np.zeros(1)),)], 200)
    with pytest.raises(AssertionError):
        assert_no_leak([(kept.append, np.zeros(1))], 200)


def test_calls_that_answer_leak_nothing():
    assert_no_leak(list(good_calls(probe_count=2).values()), 140)


def test_over_100_000_calls_with_a_bad_argument_leak_nothing():
    def is_refused(function, *arguments):
        try:
            function(*arguments)
        except REFUSALS:
            return True
        return False

    calls = [call for call in bad_calls() if is_refused(*call)]
    assert len(calls) * 140 > 100_000
    assert_no_leak(calls, 140)


def test_meshes_scenes_and_reports_are_freed():
    def job(vertices, faces, matrix):
        scene, mesh = oc.Scene(), oc.Mesh(vertices, faces)
        scene.add("child", mesh, matrix, parent=scene.add("parent", mesh))
        oc.raycast(pickle.loads(pickle.dumps(scene)), [0, 0, 9], [0, 0, -1])
        list(oc.check(scene, clearance=1))
        scene.add("child", mesh)  # refused, since the name is taken

    assert_no_leak([(job, *shapes.box(0, 1), oc.transform([1.5, 0, 0]))], 150)
