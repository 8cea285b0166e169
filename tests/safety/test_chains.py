"""A chain of 10,000 parents needs no recursion, in Python or in C."""

import copy
import gc
import pickle
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.testing import assert_array_equal
from oracles.scene_files import Gltf
from safety import children

import octcollide as oc

LENGTH = 10_000


def use_a_chain():
    """Link i spans x from 2 i + 2 to 2 i + 3, until the first is moved along by 1."""
    scene, link, cube = oc.Scene(), None, oc.Mesh(*oc.shapes.box(0, 1))
    for i in range(LENGTH):
        link = scene.add(str(i), cube, oc.transform([2, 0, 0]), parent=link)
    assert link.world_matrix[0, 3] == 2 * LENGTH
    scene["0"].matrix = oc.transform([3, 0, 0])
    over_last, bounds = [2 * LENGTH + 1.5, 0.25, 5], [[3, 0, 0], [2 * LENGTH + 2, 1, 1]]

    twins = [scene, scene.select("0"), scene.at_pose(0), copy.copy(scene), copy.deepcopy(scene)]
    for twin in [*twins, pickle.loads(pickle.dumps(scene))]:
        assert oc.raycast(twin, over_last, [0, 0, -1]).object == LENGTH - 1
    assert pickle.loads(pickle.dumps(link)).parent.name == str(LENGTH - 2)
    assert len(scene.select(exclude="5000")) == 5000
    assert repr(scene) == "<Scene: 10,000 parts, 120,000 faces>"
    assert_array_equal(scene.merged().bounds, bounds)

    link.matrix = oc.transform([0.75, 0, 0])
    (clash,) = oc.check(scene, progress=False).clashes
    assert (clash.a, clash.b) == (str(LENGTH - 2), str(LENGTH - 1))
    assert not len(oc.check(scene, ignore=[("9998", "9999")], progress=False).clashes)

    scene.remove("1")
    assert scene.names == ["0"]
    freed = [weakref.ref(twin) for twin in twins]
    del scene, link, twin, twins
    gc.collect()
    assert not any(reference() for reference in freed)


def load_a_chain():
    gltf = Gltf()
    nodes = [{"translation": [2, 0, 0], "children": [i + 1]} for i in range(LENGTH - 1)]
    gltf.json["nodes"] = [*nodes, gltf.node]
    scene = gltf.load()
    assert len(scene) == LENGTH
    assert_array_equal(scene.bounds[:, 0], np.array([0, 1]) + 2 * (LENGTH - 1))


def use_chains():
    threading.stack_size((4096 if children.IS_SANITIZED else 256) * 1024)
    with ThreadPoolExecutor(1) as small_stack:
        for job in use_a_chain, load_a_chain, gc.collect:
            small_stack.submit(job).result()


def test_a_chain_is_queried_copied_checked_loaded_and_freed_on_a_small_stack():
    children.run(use_chains)
