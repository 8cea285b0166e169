"""The queries on a game level, scans and CAD parts."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import generators, pushes, rays
from oracles.arithmetic import area_vector, length
from oracles.compare import assert_fields
from oracles.placement import Part, Soup
from oracles.targets import body_of
from oracles.vertex_rays import vertex_hits

import octcollide as oc

RADIUS = 0.35  # with an axis 0.65 long, the player of the three.js example that has this level
AXES = {"spheres": [0, 0, 0], "capsules": [0, 0.65, 0]}


def soup_of(mesh):
    return Soup([Part(mesh.vertices, mesh.faces)])


@pytest.fixture(scope="module")
def level(data):
    return oc.load_mesh(data / "level.glb")


def sunk_into(level, axis, count):
    """Shapes that have moved part of their radius into the front of a face, as in one game step."""
    rng = np.random.default_rng(0)
    triangles = soup_of(level).triangles
    areas = length(area_vector(triangles))
    faces = rng.choice(len(areas), count, p=areas / areas.sum())
    normals = area_vector(triangles[faces]) / areas[faces, None]
    feet = np.einsum("nc,ncx->nx", rng.dirichlet([1, 1, 1], count), triangles[faces])
    nearest_end = feet + normals * rng.uniform(0.5, 1, (count, 1)) * RADIUS
    starts = nearest_end - np.outer(normals[:, 1] < 0, axis)
    return starts, starts + axis


@pytest.mark.parametrize(("kind", "rate"), [("spheres", 0.99), ("capsules", 0.989)])
def test_shapes_on_the_level_are_resolved_wherever_the_rule_finds_a_way(level, kind, rate):
    starts, ends = sunk_into(level, AXES[kind], 20_000)
    result = oc.collide_capsules(level, starts, ends, RADIUS)
    assert result.hit.all()
    assert result.resolved.mean() >= rate
    stuck = ~result.resolved
    assert not pushes.push_out(soup_of(level), starts[stuck], ends[stuck], RADIUS)["resolved"].any()


@pytest.mark.parametrize("toward", ["front", "nearest"])
@pytest.mark.parametrize("kind", AXES)
def test_pushes_on_the_level_free_the_shapes_and_equal_the_oracle(level, kind, toward):
    soup = soup_of(level)
    starts = generators.points_near(np.random.default_rng(1), soup.triangles, 400, 0.3)
    ends = starts + AXES[kind]
    result = oc.collide_capsules(level, starts, ends, RADIUS, toward=toward)
    left = pushes.clearance(soup, starts + result.push, ends + result.push, RADIUS)
    assert_array_equal(left >= RADIUS * (1 - pushes.FREE), result.resolved)
    assert_fields(result, pushes.push_out(soup, starts, ends, RADIUS, toward), atol=1e-6)


@pytest.mark.parametrize("kind", AXES)
def test_face_order_changes_no_push_on_the_level(level, kind):
    rng = np.random.default_rng(2)
    shuffled = oc.Mesh(level.vertices, rng.permutation(level.faces))
    starts = generators.points_near(rng, soup_of(level).triangles, 10_000, 0.3)
    first, second = (
        oc.collide_capsules(mesh, starts, starts + AXES[kind], RADIUS) for mesh in (level, shuffled)
    )
    assert_fields(second, {"hit": first.hit, "resolved": first.resolved, "push": first.push})


@pytest.mark.parametrize("name", ["spot.obj", "featuretype.STL"])
def test_rays_equal_the_oracle(data, name):
    mesh = oc.load_mesh(data / "meshes" / name)
    soup = soup_of(mesh)
    probes = generators.rays_near(np.random.default_rng(3), soup.triangles, 60)
    expected = rays.all_hits(soup, *probes)
    assert len(expected["ray"]) > 30
    assert_fields(oc.raycast_all(mesh, *probes), expected, atol=1e-9)


@pytest.mark.parametrize("name", ["fandisk.obj", "rocker-arm.obj"])
def test_rays_aimed_at_every_seam_of_a_closed_part_do_not_leak(data, name):
    mesh = oc.load_mesh(data / "meshes" / name)
    triangles = soup_of(mesh).triangles
    inside = triangles[0].mean(axis=0) - area_vector(triangles[0])
    assert len(rays.all_hits(soup_of(mesh), inside[None], np.array([[0.3, 0.5, 0.7]]))["ray"]) % 2
    seams = np.concatenate([mesh.vertices, triangles[:, :2].mean(axis=1)])
    assert oc.raycast_any(mesh, inside, seams - inside).all()


def test_vertex_rays_between_robot_links_equal_the_oracle(data):
    rng = np.random.default_rng(4)
    forearm, wrist = (oc.load_mesh(data / "ur5" / name) for name in ("forearm.stl", "wrist1.stl"))
    a = Part(forearm.vertices, forearm.faces)
    poses = generators.pose_stack(rng, 4, 0.03) @ oc.transform(-wrist.vertices.mean(axis=0))
    b = Part(wrist.vertices, wrist.faces, poses)
    expected = vertex_hits([a], [b], stride=37)
    assert expected["count"].all()
    result = oc.vertex_ray_hits(forearm, body_of(b), stride=37)
    assert_fields(result, expected)
    assert_allclose(length(result.direction), 1)
