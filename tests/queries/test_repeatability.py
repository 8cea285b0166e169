"""Results are the same bit for bit, however they are computed."""

import functools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles import generators
from oracles.compare import assert_identical, fields_of
from oracles.placement import Part, Soup
from oracles.targets import body_of, scene_of

import octcollide as oc
from octcollide import _core, shapes

PROBE_COUNT = 2000
LENGTHS = {"distance", "depth", "point", "push", "move", "origin", "point_a", "point_b", "segment"}


@functools.cache
def inputs(kind):
    """Parts, and probes of which half lie on a grid, where hits and contacts tie."""
    rng = np.random.default_rng(0)
    parts = {
        "level": lambda: [Part(*shapes.level())],
        "body": lambda: [Part(*generators.blob(rng, 3), generators.mirrored(rng))],
        "scene": lambda: generators.scattered_parts(rng, 12),
    }[kind]()
    starts, ends, radii = generators.capsules_near(rng, Soup(parts).triangles, PROBE_COUNT)
    starts[::2] = np.round(starts[::2] * 4) / 4
    ends[::2] = starts[::2] + rng.choice([-0.25, 0, 0.25], (PROBE_COUNT // 2, 3))
    ends[(starts == ends).all(axis=1), 1] -= 0.25
    poses = generators.pose_stack(rng, 40, 3)
    poses[::2] = oc.transform(rng.integers(-3, 4, (20, 3)))
    return parts, starts, ends, radii, Part(*shapes.tube(0.5, 1.0, 2.0, 8), poses)


def run_everything(kind, split="adaptive", scale=1.0):
    parts, starts, ends, radii, mover = inputs(kind)
    grow = np.diag([scale, scale, scale, 1])
    parts = [Part(part.vertices, part.faces, grow @ part.matrix) for part in parts]
    target = scene_of(parts, split=split) if kind == "scene" else body_of(parts[0], split=split)
    moving = body_of(Part(mover.vertices, mover.faces, grow @ mover.matrix), split=split)
    starts, ends, radii = starts * scale, ends * scale, radii * scale
    solid = target if kind != "level" else body_of(parts[0], split=split, solid=True)
    merged = oc.Mesh(Soup(parts).triangles.reshape(-1, 3), split=split)
    few = slice(PROBE_COUNT // 4)
    moves = starts[::-1][few] - starts[few]
    boxes = starts[few], abs(ends - starts)[few]
    turns = np.c_[np.round(moves / scale), np.ones(len(moves))]
    turns[::4, :3] = 0
    return {
        "raycast": oc.raycast(target, starts, ends - starts),
        "raycast_all": oc.raycast_all(target, starts, ends - starts),
        "raycast_any": oc.raycast_any(target, starts, ends - starts, far=radii),
        "collide_spheres": oc.collide_spheres(target, starts, radii),
        "collide_capsules": oc.collide_capsules(target, starts, ends, radii, toward="nearest"),
        "sphere_contacts": oc.sphere_contacts(target, starts, radii),
        "capsule_contacts": oc.capsule_contacts(target, starts, ends, radii),
        "collide_boxes": oc.collide_boxes(target, *boxes, quaternion_xyzw=turns),
        "box_contacts": oc.box_contacts(target, *boxes, quaternion_xyzw=turns),
        "vertex_ray_collides": oc.vertex_ray_collides(moving, target, stride=3),
        "vertex_ray_hits": oc.vertex_ray_hits(moving, target, stride=3, limit=40),
        "collides": oc.collides(moving, target),
        "collides within a margin": oc.collides(moving, target, margin=0.25 * scale),
        "distance": oc.distance(moving, target),
        "intersections": oc.intersections(moving, target, limit=40),
        "penetration": oc.penetration(moving, target),
        "separation": oc.separation(moving.mesh.at(moving.matrix[:6]), target),
        "self_intersections": oc.self_intersections(merged),
        "closest_points": oc.closest_points(target, starts),
        "contains": oc.contains(solid, starts),
        "signed_distance": oc.signed_distance(solid, ends[few]),
        "sweep_spheres": oc.sweep_spheres(target, starts[few], radii[few], moves),
        "sweep_capsules": oc.sweep_capsules(target, starts[few], ends[few], radii[few], moves),
        "move_capsules": oc.move_capsules(
            target,
            starts[few],
            ends[few],
            radii[few],
            moves,
            up="y",
            step_height=radii[few],
            snap=radii[few],
        ),
    }


@pytest.fixture(scope="module", params=["level", "body", "scene"])
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def reference(kind):
    return run_everything(kind)


@pytest.fixture(autouse=True)
def _restore_settings():
    simd = oc.info()["simd"]
    yield
    _core.set_simd(simd)
    oc.set_threads(None)


def assert_all_identical(results, reference):
    for name in reference:
        assert_identical(results[name], reference[name])


def test_splits_agree(kind, reference):
    results, exact = run_everything(kind, split="regular"), dict(reference)
    depths = results["penetration"].depth, exact.pop("penetration").depth
    assert_all_identical(results, exact)
    assert (depths[0] > 0).any()
    assert_allclose(*depths, rtol=0.01, atol=1e-4)


@pytest.mark.parametrize(
    "simd", [name for name in _core.simd_levels() if name != oc.info()["simd"]]
)
def test_instruction_sets_agree(kind, reference, simd):
    _core.set_simd(simd)
    assert oc.info()["simd"] == simd
    assert_all_identical(run_everything(kind), reference)


@pytest.mark.parametrize("threads", [1, 7])
def test_thread_counts_agree(kind, reference, threads):
    oc.set_threads(threads)
    assert_all_identical(run_everything(kind), reference)


@pytest.mark.parametrize("scale", [2.0**-30, 2.0**30, 2.0**-100, 2.0**120])
def test_scaling_by_a_power_of_two_scales_every_length_exactly(kind, reference, scale):
    for query, result in run_everything(kind, scale=scale).items():
        for name, expected in fields_of(reference[query]).items():
            found = fields_of(result)[name]
            is_length = name in LENGTHS or query == "signed_distance"
            assert_identical(found / scale if is_length else found, expected)


def test_trees_built_on_any_number_of_threads_give_the_same_answers():
    rng = np.random.default_rng(1)
    vertices, faces = generators.blob(rng, 6)
    probes = generators.rays_near(rng, vertices[faces], 2000)
    results = []
    for threads in (1, 7):
        oc.set_threads(threads)
        results.append(oc.raycast(oc.Mesh(vertices, faces), *probes))
    assert results[0].hit.any()
    assert_identical(*results)


def test_one_large_pose_gives_the_same_rows_on_any_number_of_threads():
    ball = oc.Mesh(*shapes.sphere(1.0, 5))
    results = []
    for threads in (1, 7):
        oc.set_threads(threads)
        results.append(oc.vertex_ray_hits(ball, ball.at(oc.transform([0.7, 0.1, 0])), limit=9000))
    assert results[0].count > 9000
    assert_identical(*results)


def test_answer_for_a_probe_does_not_depend_on_its_batch(kind, reference):
    parts, starts, ends, radii, _ = inputs(kind)
    target = scene_of(parts)
    chosen = np.random.default_rng(2).permutation(PROBE_COUNT)[:37]
    results = {
        "raycast": oc.raycast(target, starts[chosen], (ends - starts)[chosen]),
        "collide_spheres": oc.collide_spheres(target, starts[chosen], radii[chosen]),
        "closest_points": oc.closest_points(target, starts[chosen]),
    }
    for query, result in results.items():
        for name, found in fields_of(result).items():
            assert_identical(found, getattr(reference[query], name)[chosen])


def test_answer_for_a_pose_does_not_depend_on_its_stack(kind, reference):
    parts, *_, mover = inputs(kind)
    target = scene_of(parts)
    for pose in range(0, 40, 3):
        for name, found in fields_of(oc.distance(body_of(mover.at_pose(pose)), target)).items():
            assert_identical(found, getattr(reference["distance"], name)[pose])
