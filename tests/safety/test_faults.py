"""When memory or a thread cannot be had: MemoryError or the right answer, and nothing is lost."""

import gc
import itertools

import numpy as np
import pytest
from safety import faults
from safety.core_calls import contents, good_calls, maker_of

import octcollide as oc
from octcollide import _core, shapes

NAMES = list(good_calls())


@pytest.fixture(autouse=True)
def _one_thread():
    oc.set_threads(1)
    gc.disable()  # or earlier tests' meshes could be freed in the middle of a count
    yield
    gc.enable()
    oc.set_threads(None)


def attempt(function, *arguments):
    try:
        return function(*arguments)
    except MemoryError:
        return MemoryError


def fail_each_allocation(make_call, *, failures=1):
    """Fail each allocation of a call in turn, on new objects each time. Return the refusals."""
    function, *arguments = make_call()
    expected = contents(function(*arguments))
    del function, arguments
    blocks, refusals = faults.live_blocks(), 0
    for first in itertools.count():
        function, *arguments = make_call()
        with faults.failing(faults.ALLOCATIONS, first, first + failures) as seen:
            result = attempt(function, *arguments)
        refusals += result is MemoryError
        assert result is MemoryError or contents(result) == expected, f"allocation {first}"
        assert contents(function(*arguments)) == expected, f"after allocation {first}"
        del function, arguments, result
        assert faults.live_blocks() == blocks, f"leak at allocation {first}"
        if seen.attempts <= first:
            return refusals


def test_the_calls_reach_every_function_of_the_extension():
    reached = {call[0].__name__ for call in good_calls().values()}
    members = vars(_core.Target) | vars(_core.PairFilter)
    methods = [name for name, member in members.items() if callable(member)]
    assert reached == {name for name in dir(_core) + dir(_core.Mesh) + methods if name[0] != "_"}


@faults.needed
def test_a_planned_failure_happens_and_blocks_are_counted():
    before = faults.live_blocks()
    with faults.failing(faults.ALLOCATIONS, 0, 1), pytest.raises(MemoryError):
        oc.Mesh(np.eye(3))
    kept = oc.Mesh(np.eye(3))
    assert faults.live_blocks() > before
    del kept
    assert faults.live_blocks() == before


@faults.needed
@pytest.mark.parametrize("failures", [1, 1_000_000], ids=["once", "from then on"])
@pytest.mark.parametrize("name", NAMES)
def test_each_allocation_of_the_core_may_fail(name, failures):
    fail_each_allocation(maker_of(name), failures=failures)


@faults.needed
@pytest.mark.parametrize("name", ["contacts", "contains", "push_out"])
def test_an_allocation_may_fail_on_any_thread(name):
    oc.set_threads(3)
    assert fail_each_allocation(lambda: good_calls(probe_count=150)[name])


@faults.needed
def test_an_allocation_may_fail_while_threads_share_one_pose():
    oc.set_threads(3)
    ball = oc.Mesh(*shapes.sphere(1, 6))._native
    wall = oc.Mesh([[0.999, -9, -9], [0.999, 9, -9], [0.999, 0, 9]])._native
    assert fail_each_allocation(lambda: (_core.intersections, ball, wall, None))


@faults.needed
def test_a_report_that_runs_out_of_memory_leaves_its_scene_usable():
    def check(scene):
        return repr([(f.a, f.b, f.kind, f.depth) for f in oc.check(scene)])

    def make_scene():
        scene = oc.Scene()
        for name in range(3):
            scene.add(str(name), oc.Mesh(*shapes.box(name * 0.75, name * 0.75 + 1)))
        return scene

    expected, refusals = check(make_scene()), 0
    for first in range(0, 100, 7):
        scene = make_scene()
        with faults.failing(faults.ALLOCATIONS, first, first + 1):
            result = attempt(check, scene)
        assert result in (MemoryError, expected)
        assert check(scene) == expected
        refusals += result is MemoryError
    assert refusals


@faults.needed
@pytest.mark.parametrize(("first", "end"), [(0, faults.FOREVER), (1, faults.FOREVER), (1, 2)])
def test_work_is_done_by_the_threads_that_could_be_started(first, end):
    def calls():
        build = _core.Mesh, *shapes.sphere(1, 5), None, "adaptive"
        return [build, *map(good_calls(probe_count=3000).get, ["contacts", "signed_distance"])]

    expected = [contents(function(*arguments)) for function, *arguments in calls()]
    blocks = faults.live_blocks()
    oc.set_threads(4)
    with faults.failing(faults.THREADS, first, end) as seen:
        assert [contents(function(*arguments)) for function, *arguments in calls()] == expected
    assert seen.attempts > first
    assert faults.live_blocks() == blocks


@pytest.mark.parametrize("name", NAMES)
def test_each_allocation_of_python_may_fail(name):
    testcapi = pytest.importorskip("_testcapi", reason="needs CPython's own test module")
    function, *arguments = good_calls()[name]
    arguments = tuple(arguments)
    if function is _core.push_out:
        for _ in range(200):  # the meshes keep their faces' frames, once enough shapes have come
            function(*arguments)
    expected, blocks = contents(function(*arguments)), faults.live_blocks()
    for first in range(200):  # several times as many as any call makes
        testcapi.set_nomemory(first, first + 1)
        try:
            result = function(*arguments)
        except MemoryError:
            result = MemoryError
        finally:
            testcapi.remove_mem_hooks()
        assert result is MemoryError or contents(result) == expected, f"allocation {first}"
    assert result is not MemoryError
    del result
    assert faults.live_blocks() == blocks
