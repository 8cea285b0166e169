"""The exact queries on real meshes, against Coal, python-fcl and libigl."""

import functools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import generators
from oracles.arithmetic import length
from oracles.placement import place
from peers import require_module
from scipy.spatial.transform import Rotation

import octcollide as oc

POSE_COUNT = 1000
MEASURED_COUNT = 250  # the peers take a hundred times as long for a distance as for a yes or no
PAIRS = [
    ("meshes/spot.obj", "meshes/fandisk.obj"),
    ("ur5/forearm.stl", "meshes/rocker-arm.obj"),
    ("meshes/featuretype.STL", "meshes/ADIS16480.STL"),
    ("ur5/wrist1.stl", "meshes/stanford-bunny.obj"),
]


@functools.cache
def unit_sized(path):
    """Load a mesh as a surface about the origin, with a diagonal of 1."""
    mesh = oc.load_mesh(path)
    vertices = (mesh.vertices - mesh.bounds.mean(axis=0)) / length(np.ptp(mesh.bounds, axis=0))
    return vertices, mesh.faces.astype(np.int64)


def by_coal(shapes, poses):
    coal = require_module("coal")
    models = [coal.BVHModelOBBRSS() for _ in shapes]
    for model, (vertices, faces) in zip(models, shapes, strict=True):
        model.beginModel(len(faces), len(vertices))
        model.addVertices(vertices)
        model.addTriangles(faces)
        model.endModel()
    fixed = models[1], coal.Transform3s.Identity()
    moving = [(models[0], coal.Transform3s(m[:3, :3].copy(), m[:3, 3].copy())) for m in poses]
    return (
        lambda i: coal.collide(*moving[i], *fixed, coal.CollisionRequest(), coal.CollisionResult()),
        lambda i: coal.distance(*moving[i], *fixed, coal.DistanceRequest(), coal.DistanceResult()),
    )


def by_fcl(shapes, poses):
    fcl = require_module("fcl")
    models = [fcl.BVHModel() for _ in shapes]
    for model, (vertices, faces) in zip(models, shapes, strict=True):
        model.beginModel(len(faces), len(vertices))
        model.addSubModel(vertices, faces)
        model.endModel()
    moving, fixed = map(fcl.CollisionObject, models)

    def pair_at(i):
        moving.setTransform(fcl.Transform(poses[i, :3, :3], poses[i, :3, 3]))
        return moving, fixed

    return lambda i: fcl.collide(*pair_at(i)), lambda i: fcl.distance(*pair_at(i))


@pytest.mark.parametrize("peer", [by_coal, by_fcl])
@pytest.mark.parametrize("names", PAIRS, ids=" and ".join)
def test_collisions_and_distances_equal_those_of_a_peer(data, names, peer):
    rng = np.random.default_rng(0)
    shapes = [unit_sized(data / name) for name in names]
    rotations = Rotation.from_quat(rng.normal(size=(POSE_COUNT, 4)))
    poses = oc.transform(rng.normal(0, 0.38, (POSE_COUNT, 3)), rotation=rotations)
    collides, distance = peer(shapes, poses)
    a, b = (oc.Mesh(*shape, solid=False) for shape in shapes)

    expected = np.array([collides(i) > 0 for i in range(POSE_COUNT)])
    assert 0.25 < expected.mean() < 0.75
    assert_array_equal(oc.collides(a.at(poses), b), expected)
    distances = oc.distance(a.at(poses), b).distance
    assert_array_equal(distances == 0, expected)
    free = np.nonzero(~expected)[0][:MEASURED_COUNT]
    assert_allclose(distances[free], [distance(i) for i in free], rtol=0, atol=1e-9)


@pytest.mark.parametrize("name", sorted({name for pair in PAIRS for name in pair}))
def test_closest_points_and_signs_equal_those_of_libigl(data, name):
    igl = require_module("igl")
    rng = np.random.default_rng(1)
    (vertices, faces), matrix = unit_sized(data / name), generators.mirrored(rng)
    body, vertices = oc.Mesh(vertices, faces).at(matrix), place(vertices, matrix)
    points = [generators.points_near(rng, vertices[faces], 700, s) for s in (1e-4, 0.01, 0.2)]
    points = np.concatenate(points)

    squares, _, nearest = igl.point_mesh_squared_distance(points, vertices, faces)
    result = oc.closest_points(body, points)
    assert_allclose(result.distance, np.sqrt(squares), rtol=0, atol=1e-12)
    assert_allclose(result.point, nearest, rtol=0, atol=1e-7)

    points, distances = points[::4].copy(), np.sqrt(squares[::4])
    inside = np.abs(igl.winding_number(vertices, faces, points)) > 0.5
    assert 0.2 < inside.mean() < 0.8
    assert_array_equal(oc.contains(body, points), inside)
    expected = np.where(inside, -distances, distances)
    assert_allclose(oc.signed_distance(body, points), expected, rtol=0, atol=1e-12)
