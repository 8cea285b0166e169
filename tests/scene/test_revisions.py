"""A scene or manager that is updated between queries answers as a new one does, bit for bit."""

import dataclasses
import gc
import itertools
import linecache
import pickle
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import octcollide as oc
from octcollide import _core, shapes
from octcollide.collision import CollisionManager
from octcollide.scene import revision
from octcollide.scene.revision import Revision

CUBE = oc.Mesh(*shapes.box(0, 1))
MESHES = [
    CUBE,
    CUBE,
    oc.Mesh(*shapes.sphere(0.7, 0)),
    oc.Mesh(np.eye(3)),
    oc.Mesh(np.empty((0, 3))),
]
SEEDS = st.integers(0, 2**32)


@pytest.fixture(autouse=True, scope="module", params=[2, revision.SIZE_RATIO])
def _size_ratio(request):
    """A low ratio gives a small scene as many layers as a large one has."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(revision, "SIZE_RATIO", request.param)
        yield


def place(rng):
    """Whole coordinates make ties, which must go to the same object."""
    if rng.random() < 0.5:
        return oc.transform(rng.integers(0, 12, 3))
    return oc.transform(rng.uniform(0, 12, 3), quaternion_xyzw=rng.normal(size=4))


def pick(rng, items):
    return items[rng.integers(len(items))]


def random_scene(rng, count=300):
    scene = oc.Scene()
    groups = [None, scene.add("hall")]
    for i in range(count):
        if i % 20 == 0:
            groups.append(scene.add(f"group {i}", parent=pick(rng, groups)))
        parent = pick(rng, groups if i % 3 == 0 else groups[:2])
        scene.add(str(i), pick(rng, MESHES), place(rng), parent=parent)
    return scene


def layer_count(snapshot):
    return 1 + layer_count(snapshot.earlier) if isinstance(snapshot, Revision) else 1


def bits(result):
    if dataclasses.is_dataclass(result):
        return [bits(getattr(result, field.name)) for field in dataclasses.fields(result)]
    return np.asarray(result).tobytes()


def answers(target, seed):
    rng = np.random.default_rng(seed)
    points, ways = rng.uniform(0, 12, (12, 3)), rng.normal(size=(12, 3))
    mover = MESHES[2].at([place(rng) for _ in range(3)])
    crowd = oc.Scene()
    for i in range(18):
        crowd.add(str(i), CUBE, place(rng))
    results = [
        *(cast(target, points, ways) for cast in (oc.raycast, oc.raycast_all, oc.raycast_any)),
        *(ask(target, points) for ask in (oc.closest_points, oc.contains, oc.signed_distance)),
        *(ask(target, points, 0.8) for ask in (oc.collide_spheres, oc.sphere_contacts)),
        oc.collide_capsules(target, points, points + ways, 0.3),
        oc.capsule_contacts(target, points, points + ways, 0.3),
        oc.collide_boxes(target, points, abs(ways), quaternion_xyzw=[1, 2, 3, 4]),
        oc.sweep_spheres(target, points, 0.2, 4 * ways),
        oc.sweep_capsules(target, points, points + 0.5, 0.2, 4 * ways),
        oc.penetration(target, mover),
    ]
    for ask in (
        oc.collides,
        oc.distance,
        oc.intersections,
        oc.vertex_ray_collides,
        oc.vertex_ray_hits,
    ):
        results += [ask(mover, target), ask(target, crowd)]
    return list(map(bits, results))


def change_at_random(scene, rng, step):
    part, chance = scene[pick(rng, list(scene))], rng.random()
    if chance < 0.6:
        part.matrix = place(rng) if part.mesh else oc.transform(rng.integers(-1, 2, 3))
    elif chance < 0.7:
        scene.add(f"new {step}", pick(rng, MESHES), place(rng), parent=pick(rng, [None, part]))
    elif chance < 0.8:
        scene.add(f"new {step}", CUBE, place(rng), parent=scene.add(f"new group {step}"))
    elif chance < 0.96 and part.mesh:
        part.mesh = pick(rng, MESHES)
    elif chance < 0.98:
        part.mesh = None if part.mesh else CUBE
    elif part.name != "hall":
        scene.remove(part)


@settings(max_examples=2, deadline=None)
@given(SEEDS)
def test_every_query_agrees_with_a_new_scene(seed):
    rng = np.random.default_rng(seed)
    scene, revised = random_scene(rng), 0
    for step in range(120):
        change_at_random(scene, rng, step)
        name = pick(rng, [None, None, "hall"])
        target = scene if name is None else scene[name]
        oc.raycast(target, [0, 0, 0], [1, 1, 1])
        revised += isinstance(target._snapshot, Revision)
        if step % 12 == 11:
            twin = scene.at_pose(0) if name is None else scene.at_pose(0)[name]
            assert answers(target, step) == answers(twin, step)
            assert target._snapshot.names == twin.names
    assert revised > 30
    scene[scene.names[-1]].matrix = place(rng)
    found, expected = (oc.check(each, progress=False) for each in (scene, scene.at_pose(0)))
    assert repr(list(found)) == repr(list(expected))


def test_a_revision_may_have_few_bodies_among_many_empty_objects():
    rng, scene = np.random.default_rng(0), oc.Scene()
    parts = [scene.add(str(i), CUBE if i == 99 else MESHES[-1]) for i in range(200)]
    oc.contains(scene, [0, 0, 0])
    for step, number in enumerate([99, *range(9)]):
        parts[number].mesh, parts[number].matrix = CUBE, place(rng)
        assert answers(scene, step) == answers(scene.at_pose(0), step)
        assert layer_count(scene._snapshot) > 1


def test_oriented_boxes_list_the_pairs_that_a_new_scene_does():
    rng = np.random.default_rng(0)
    scene, pipe = oc.Scene(), oc.Mesh(*shapes.cylinder(0.05, 40, 4))
    parts = [scene.add(str(i), pipe, place(rng)) for i in range(200)]
    for part in parts[::25]:
        oc.contains(scene, [0, 0, 0])
        part.matrix = place(rng)
    found, expected = (
        _core.near_pairs(each._native, None, -1, 0, None, 0.0) for each in (scene, scene.at_pose(0))
    )
    assert layer_count(scene._snapshot) > 1
    assert [*map(bits, found.values())] == [*map(bits, expected.values())]


def row_of_cubes(count):
    scene = oc.Scene()
    for i in range(count):
        scene.add(str(i), CUBE, oc.transform([2 * i, 0, 0]))
    return scene


def heights(target, count):
    """The top of each cube of a row, through a native target."""
    starts = [[2 * i + 0.5, 0.25, 1000] for i in range(count)]
    return _core.raycast(target, starts, [0, 0, -1], 0, np.inf, "double")["point"][:, 2].tolist()


def test_earlier_snapshots_stay_as_they_were_and_layers_stay_few():
    count = 600
    scene, kept = row_of_cubes(count), {}
    for i in range(count):
        kept[i] = scene._snapshot.checked()
        scene[str(i)].matrix = oc.transform([2 * i, 0, 5])
    depths = [layer_count(snapshot) for snapshot in kept.values()]
    assert 2 < max(depths) <= 1 + np.log(count) / np.log(revision.SIZE_RATIO)
    assert depths.count(1) <= 2 + revision.SIZE_RATIO
    for i in range(0, count, 29):
        expected = [6] * i + [1] * (count - i)
        assert heights(kept[i].native(), count) == expected
        assert [matrix[2, 3] + 1 for matrix in kept[i].matrices] == expected
        assert heights(pickle.loads(pickle.dumps(kept[i])).native(), count) == expected


def test_stacks_and_refused_matrices_come_and_go():
    scene, probe = row_of_cubes(100), CUBE.at(oc.transform([0, 0, 5]))
    assert not oc.collides(scene, probe)
    scene["7"].matrix = oc.transform([[0, 0, 5], [0, 0, 9]])
    assert oc.collides(scene, probe).tolist() == [True, False]
    scene["8"].matrix = oc.transform([0, 0, 5])
    assert oc.collides(scene, probe).tolist() == [True, True]
    scene["7"].matrix = None
    assert oc.distance(scene, probe).object_a == 8
    far = scene.add("far", matrix=np.diag([1e30, 1e30, 1e30, 1]))
    scene.add("giant", CUBE, far.matrix, parent=far)
    with pytest.raises(ValueError, match="'giant'"):
        oc.collides(scene, probe)
    far.matrix = np.diag([1e-30, 1e-30, 1e-30, 1])
    assert oc.distance(scene, probe).object_a == 8


def test_an_object_is_recognised_in_both_targets_until_it_moves():
    scene = row_of_cubes(100)
    oc.contains(scene, [0, 0, 0])
    before = scene.select("3")
    scene["3"].matrix = oc.transform([6, 0, 5])
    assert not oc.collides(scene, before)
    for name in ("3", "4"):
        with pytest.raises(ValueError, match=f"'{name}' is in both"):
            oc.collides(scene, scene.select(name))


def test_the_core_refuses_a_revision_that_it_cannot_make():
    still, stack = np.eye(4), np.array([np.eye(4)] * 2)
    target = _core.Target([CUBE._core] * 3, [still, still, stack])
    for numbers in ([-1], [4], [1, 0], [1, 1], [3, 5], [2]):
        with pytest.raises(ValueError, match=r"must rise|stack"):
            target.revised(numbers, [CUBE._core] * 2, [still] * 2, None)
    with pytest.raises(ValueError, match="stack"):
        target.revised([0], [CUBE._core], [stack], None)
    for _ in range(11):
        target = target.revised([0], [CUBE._core], [still], None)
    with pytest.raises(ValueError, match="too many layers"):
        target.revised([0], [CUBE._core], [still], None)


def is_interrupted_at(line, call):
    """Run a call, with Ctrl-C on entering the given line, counted from 0, of those that it runs."""
    lines = itertools.count()

    def trace(frame, event, _):
        is_with = "with lock" in linecache.getline(frame.f_code.co_filename, frame.f_lineno)
        # No real signal is handled between a block and the release of its lock.
        if event == "line" and not is_with and next(lines) == line:
            raise KeyboardInterrupt
        return trace

    previous = sys.gettrace()
    gc.disable()  # A collection runs other code's callbacks, which would swallow the interrupt.
    sys.settrace(trace)
    try:
        call()
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(previous)
        gc.enable()
    return False


def test_an_interrupt_at_any_line_of_an_update_leaves_nothing_stale():
    scene = row_of_cubes(60)
    cart = scene.add("cart")
    crate = scene.add("crate", CUBE, parent=cart)
    for line in itertools.count():
        oc.contains(scene, [0, 0, 0])

        def update(line=line):
            crate.matrix = oc.transform([0, 0, line + 1])
            return scene._native

        was_interrupted = is_interrupted_at(line, update)
        assert heights(scene._native, 1) == [crate.matrix[2, 3] + 1]
        cart.matrix = oc.transform([0, 0, 2])
        assert heights(scene._native, 1) == [crate.matrix[2, 3] + 3]
        cart.matrix = None
        if not was_interrupted:
            break
    assert line > 50


def manager_answers(manager, other, matrix):
    *single, contacts = manager.in_collision_single(CUBE, matrix, True, True)
    return [
        single,
        [(contact.names, contact.depth, bits(contact.point)) for contact in contacts],
        manager.in_collision_single(CUBE, matrix),
        manager.min_distance_single(CUBE, matrix, True),
        manager.in_collision_other(other, True),
        other.in_collision_other(manager, True),
        manager.min_distance_other(other, True),
        manager.in_collision_internal(True),
        manager.min_distance_internal(None, True),
    ]


@settings(max_examples=2, deadline=None)
@given(SEEDS, st.sampled_from([1, 30]))
def test_a_manager_agrees_with_a_new_one(seed, spread):
    rng = np.random.default_rng(seed)
    manager, other, revised = CollisionManager(), CollisionManager(), 0
    other.add_object("visitor", CUBE, place(rng))
    for step in range(400):
        name, matrix = int(rng.integers(150)), place(rng)
        matrix[:3, 3] *= spread
        if name not in manager._bodies or step % 3 == 0:
            manager.add_object(name, pick(rng, MESHES), matrix)
        elif step % 3 == 1:
            manager.set_transform(name, matrix)
        else:
            manager.remove_object(name)
        if rng.random() < 0.8:
            manager.in_collision_single(CUBE)
            revised += isinstance(manager._snapshot(), Revision)
        if step % 50 == 49:
            twin = pickle.loads(pickle.dumps(manager))
            assert manager_answers(manager, other, matrix) == manager_answers(twin, other, matrix)
    assert revised > 100
