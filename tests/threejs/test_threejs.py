"""Agreement with three.js itself, under Node. Install it: `npm ci --prefix tests/threejs`."""

import json
import subprocess
from pathlib import Path

import numpy as np
import peers
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import generators, nearest, pushes
from oracles.arithmetic import unit
from oracles.placement import Part, Soup

import octcollide as oc
from octcollide import shapes

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def ask():
    node = peers.require_program("node")
    if not (HERE / "node_modules" / "three").is_dir():
        peers.missing("needs three.js: run npm ci --prefix tests/threejs")

    def ask(question, **arguments):
        process = subprocess.run(
            [node, HERE / "oracle.js", question],
            input=json.dumps(arguments, default=np.ndarray.tolist),
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert process.returncode == 0, process.stderr
        return json.loads(process.stdout)

    return ask


def buffers(mesh):
    return {"vertices": mesh.vertices.ravel(), "faces": mesh.faces.ravel()}


def elements(matrix):
    return np.swapaxes(matrix, -1, -2).reshape(*matrix.shape[:-2], 16)


def assert_counts_equal(ask, a, b, **options):
    poses = {"posesOfA": elements(a.matrix), "poseOfB": elements(b.matrix)}
    expected = ask("vertexRayCounts", a=buffers(a.mesh), b=buffers(b.mesh), **poses, **options)
    hits = oc.vertex_ray_hits(a, b, **options)
    by_source = np.bincount(2 * hits.pose + hits.source, minlength=2 * len(expected))
    assert_array_equal(by_source.reshape(-1, 2), expected)
    assert_array_equal(hits.count, np.sum(expected, axis=1))
    assert 0 < np.count_nonzero(hits.count) < len(expected)


def assert_one_face_pushes_equal(ask, mesh, matrix, radii):
    soup = Soup([Part(mesh.vertices, mesh.faces, matrix)])
    centers = generators.points_near(np.random.default_rng(0), soup.triangles, len(radii), 0.1)
    answers = ask(
        "spherePushes", mesh=buffers(mesh), pose=elements(matrix), centers=centers, radii=radii
    )
    normal, depth = np.array(answers)[:, :3], np.array(answers)[:, 3]
    result = oc.collide_spheres(mesh.at(matrix), centers, radii)
    assert_array_equal(result.hit, depth > 0)

    # Spheres that touch just one face, in its interior, and are not pushed into another.
    rows = pushes.contacts(soup, centers, centers, radii)
    is_alone = np.bincount(rows["query"])[rows["query"]] == 1
    is_interior = nearest.is_over(soup.triangles[rows["face"]], centers[rows["query"]])
    plain = rows["query"][is_alone & is_interior]
    front = pushes.contacts(soup, centers[plain], centers[plain], radii[plain], "front")
    moved = centers[plain] + front["normal"] * front["depth"][:, None]
    plain = plain[np.isinf(pushes.clearance(soup, moved, moved, radii[plain] * (1 - 1e-9)))]
    assert len(plain) > 50
    assert_allclose(result.normal[plain], normal[plain], atol=1e-9)
    assert_allclose(result.depth[plain], depth[plain], atol=1e-12)


def assert_one_face_box_pushes_equal(ask, mesh, matrix):
    rng = np.random.default_rng(0)
    target, soup = mesh.at(matrix), Soup([Part(mesh.vertices, mesh.faces, matrix)])
    centers = generators.points_near(rng, soup.triangles, 1500, 0.1)
    sizes = rng.uniform(0.02, 0.2, centers.shape)
    bounds = {"lows": centers - sizes, "highs": centers + sizes}
    answers = np.array(ask("boxPushes", mesh=buffers(mesh), pose=elements(matrix), **bounds))
    normal, depth = answers[:, :3], answers[:, 3]
    result = oc.collide_boxes(target, centers, sizes)
    assert_array_equal(result.hit, depth > 0)

    # Boxes that touch just one face and none of its edges, and are not pushed into another.
    rows = oc.box_contacts(target, centers, sizes)
    rims = oc.Mesh(soup.triangles[:, [0, 1, 1, 1, 2, 2, 2, 0, 0]].reshape(-1, 3))
    a, b, c = soup.triangles[result.face].swapaxes(0, 1)
    front = unit(np.cross(b - a, c - a))
    rise = np.sum(abs(front) * sizes + front * (a - centers), axis=1, keepdims=True)
    moved = oc.box_contacts(target, centers + front * rise, sizes * (1 - 1e-9))
    plain = np.bincount(rows.query, minlength=len(centers)) == 1
    plain[oc.box_contacts(rims, centers, sizes).query] = plain[moved.query] = False
    assert plain.sum() > 50
    assert_allclose(result.normal[plain], normal[plain], atol=1e-9)
    assert_allclose(result.depth[plain], depth[plain], atol=1e-12)


@pytest.mark.parametrize("side", ["front", "double"])
def test_box_geometry_passing_through_another_counts_as_with_raycaster(ask, side):
    cube = oc.Mesh(**ask("boxGeometry"))
    path = oc.transform(np.outer(np.arange(-400, 201) / 100, [1, 0, 0]))
    assert_counts_equal(ask, cube.at(path), cube.at(np.eye(4)), center="origin", side=side)


@pytest.mark.parametrize(
    ("center", "side"), [("origin", "front"), ("mean", "double"), ("mean", "back")]
)
def test_random_poses_count_as_with_raycaster(ask, center, side):
    rng = np.random.default_rng(1)
    # No shear: three.js culls by a sphere that does not enclose a sheared mesh.
    flips = [np.diag([sign, 1, 1, 1]) for sign in (1, -1)] * 30
    poses = np.array([generators.stretched(rng, 2) @ flip for flip in flips])
    a = oc.Mesh(*generators.blob(rng)).at(poses)
    b = oc.Mesh(*generators.ring(rng)).at(generators.stretched(rng))
    assert_counts_equal(ask, a, b, center=center, side=side)


@pytest.mark.parametrize("pose", [generators.rigid, generators.sheared])
def test_sphere_on_one_face_is_pushed_as_by_octree(ask, pose):
    rng = np.random.default_rng(2)
    assert_one_face_pushes_equal(
        ask, oc.Mesh(*shapes.level()), pose(rng), rng.uniform(0.05, 0.2, 1000)
    )


def test_sphere_on_one_face_of_a_real_level_is_pushed_as_by_octree(ask, data):
    level = oc.load_mesh(data / "level.glb")
    assert_one_face_pushes_equal(ask, level, np.eye(4), np.full(1500, 0.2))


@pytest.mark.parametrize("pose", [generators.rigid, generators.sheared])
def test_box_on_one_face_is_pushed_as_by_octree(ask, pose):
    assert_one_face_box_pushes_equal(ask, oc.Mesh(*shapes.level()), pose(np.random.default_rng(2)))


def test_box_on_one_face_of_a_real_level_is_pushed_as_by_octree(ask, data):
    assert_one_face_box_pushes_equal(ask, oc.load_mesh(data / "level.glb"), np.eye(4))
