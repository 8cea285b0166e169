"""Shapes far larger than the faces hit what they would hit with nothing culled by round shape."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from oracles import generators
from oracles.placement import place

import octcollide as oc

MATRICES = {
    "unmoved": np.eye(4),
    "turned and scaled": oc.transform([3, 1, 2], quaternion_xyzw=[1, 2, 3, 9], scale=[2, 0.1, 0.7]),
    "sheared": np.array([[1, 2, 0, 0], [0.5, -1, 0, 0], [0, 1, 1, 0], [0, 0, 0, 1]]),
    "far": oc.transform([5e6, -3e6, 1e6], quaternion_xyzw=[1, 0, 1, 9]),
}


@pytest.mark.parametrize("split", ["adaptive", "regular"])
@pytest.mark.parametrize("length", [0, 0.5], ids=["sphere", "capsule"])
@pytest.mark.parametrize("height", [0, 0.2], ids=["flat", "bumpy"])
@pytest.mark.parametrize("matrix", MATRICES.values(), ids=MATRICES)
def test_terrain_is_hit_as_its_faces_are_one_by_one(matrix, height, length, split):
    rng = np.random.default_rng(0)
    vertices, faces = generators.terrain(rng, 16)
    vertices = vertices * [1, height, 1]
    loose = oc.Scene()
    for number, corners in enumerate(place(vertices, matrix)[faces]):
        loose.add(str(number), oc.Mesh(corners))

    count = 150
    starts = place(rng.uniform([-1.3, 0, -1.3], [1.3, 2, 1.3], (count, 3)), matrix)
    moves = place(rng.uniform(-1.3, 1.3, (count, 3)) * [1, 0.3, 1], matrix) - starts
    shape = starts, starts + length * rng.normal(size=(count, 3)), rng.uniform(0.05, 0.8, count)
    found = oc.sweep_capsules(oc.Mesh(vertices, faces, split=split).at(matrix), *shape, moves)
    expected = oc.sweep_capsules(loose, *shape, moves)
    assert found.hit.sum() > count / 2
    assert_array_equal(found.time, expected.time)
    assert_array_equal(found.face, expected.object)
