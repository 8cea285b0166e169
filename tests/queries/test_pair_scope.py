"""`collides` and `distance` within one target, and with `ignore`."""

import itertools
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import octcollide as oc
from octcollide import shapes

CUBE = oc.Mesh(*shapes.box(0, 1))


@given(st.integers(0, 2**32), st.sampled_from([3, 12]), st.booleans())
def test_the_answer_is_the_least_over_the_pairs_that_are_not_ignored(seed, count, is_split):
    rng, scene = np.random.default_rng(seed), oc.Scene()
    for i in range(count):
        scene.add(f"cube {i}", CUBE, oc.transform(rng.uniform(0, 6, (4, 3) if i % 2 else 3)))
    names, split = scene.names, count // 2 * is_split
    pairs = [
        (a, b) for a, b in itertools.combinations(range(count), 2) if not split or a < split <= b
    ]
    ignored = [pair for pair in pairs[1:] if rng.random() < 0.5]
    pairs = [pair for pair in pairs if pair not in ignored]
    gaps = [
        np.broadcast_to(oc.distance(scene[names[a]], scene[names[b]]).distance, 4) for a, b in pairs
    ]
    targets = (scene.select(names[:split]), scene.select(names[split:])) if split else (scene,)
    ignore = [(names[b], names[a]) for a, b in ignored]
    found = oc.distance(*targets, ignore=ignore)
    assert_array_equal(found.distance, np.min(gaps, axis=0))
    assert_array_equal(
        np.column_stack([found.object_a, found.object_b + split]),
        np.array(pairs)[np.argmin(gaps, axis=0)],
    )
    assert_array_equal(oc.collides(*targets, margin=0.5, ignore=ignore), found.distance <= 0.5)


@pytest.mark.parametrize("moves", [False, True])
def test_long_diagonal_parts_are_paired_within_one_target(moves):
    rod, scene = oc.Mesh(*shapes.box(0, [90, 0.1, 0.1])), oc.Scene()
    turn = oc.transform(quaternion_xyzw=[1, 2, 3, 4])
    for i in range(150):
        matrix = turn @ oc.transform([0, 0.25 * i - 0.1 * (i == 149), 0])
        scene.add(f"rod {i}", rod, matrix[None] if moves and i % 2 else matrix)
    found = oc.distance(scene, max_distance=0.12)
    assert (found.object_a, found.object_b, found.distance) == (148, 149, pytest.approx(0.05))
    assert oc.collides(scene, margin=0.06)
    assert not oc.collides(scene, margin=0.06, ignore=[("rod 149", "*")])


@pytest.fixture
def arm():
    scene = oc.Scene()
    scene.add("base", CUBE)
    scene.add("arm", CUBE, oc.transform([[0.9, 0, 0]] * 2), parent="base")
    scene.add("hand", CUBE, oc.transform([-0.7, 0.2, 0]), parent="arm")
    return scene


@pytest.mark.parametrize("query", [oc.collides, oc.distance, oc.sweep])
def test_leaving_out_descendants_warns_at_each_call(arm, query):
    for _ in range(2):
        with pytest.warns(UserWarning, match=r"'hand'.*only\(\)") as caught:
            query(arm, ignore=[("base", "arm")])
        assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        query(arm, ignore=[(oc.only("base"), oc.only("arm"))])
        query(arm, ignore=[("*", "*")])


def test_a_filter_follows_changes_to_the_scene_and_to_the_list():
    scene, ignore = oc.Scene(), [["bolt*", "plate"]]
    for name in "bolt 1", "plate":
        scene.add(name, CUBE)
    assert not oc.collides(scene, ignore=ignore)
    scene.remove("bolt 1")
    scene.add("nut", CUBE)
    scene.add("bolt 2", CUBE, oc.transform([5, 0, 0]))
    assert oc.collides(scene, ignore=ignore)
    ignore[0][0] = "nut"
    assert not oc.collides(scene, ignore=ignore)
    scene["bolt 2"].matrix = None
    assert oc.collides(scene, ignore=ignore)


def test_a_lone_mesh_has_no_pairs_of_its_own():
    for query in oc.collides, oc.distance:
        with pytest.raises(ValueError, match="self_intersections"):
            query(CUBE)
    assert not oc.collides(CUBE, CUBE, ignore=[("a", "b")])
    assert not oc.collides(oc.Scene())


@pytest.mark.parametrize("ignore", ["base", ("base", "arm"), [("base",)], None, [("base", 1)]])
def test_ignore_is_a_list_of_pairs(arm, ignore):
    with pytest.raises(TypeError, match="pair"):
        oc.collides(arm, ignore=ignore)
