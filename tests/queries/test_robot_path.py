"""A UR5 arm on a path of 2,000 poses through the Stanford bunny, with distances from Coal."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import octcollide as oc


@pytest.fixture(scope="module")
def path(data):
    with np.load(data / "ur5" / "path.npz") as arrays:
        path = SimpleNamespace(**arrays)
    path.arm = oc.Scene()
    for link, poses in zip(path.links, path.poses, strict=True):
        path.arm.add(str(link), oc.load_mesh(data / "ur5" / f"{link}.stl"), poses)
    path.bunny = oc.load_mesh(data / "meshes" / "stanford-bunny.obj").at(path.obstacle_matrix)
    path.clearance = np.where(path.buried, 0, np.maximum(path.surface_distance, 0))
    return path


def test_one_call_gives_the_colliding_poses(path):
    assert_array_equal(np.nonzero(oc.collides(path.arm, path.bunny))[0], np.arange(691, 1120))


def test_one_call_gives_the_clearance_curve(path):
    result = oc.distance(path.arm, path.bunny)
    assert_allclose(result.distance, path.clearance.min(axis=0), rtol=0, atol=1e-9)
    nearest_link = path.clearance[result.object_a, np.arange(2000)]
    assert_allclose(nearest_link, result.distance, rtol=0, atol=1e-9)
    assert path.arm.names[result.object_a[691]] == "forearm"


def test_buried_links_collide_unless_the_bunny_is_a_mere_surface(path):
    assert path.buried.sum() == 132
    mesh = path.bunny.mesh
    skin = oc.Mesh(mesh.vertices, mesh.faces, solid=False).at(path.bunny.matrix)
    links = [path.arm[name] for name in path.arm.names]
    colliding = np.array([oc.collides(link, path.bunny) for link in links])
    assert_array_equal(colliding, path.clearance == 0)
    assert_array_equal([oc.collides(link, skin) for link in links], colliding & ~path.buried)
