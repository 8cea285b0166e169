"""Random pairs of solids, whose true overlap manifold3d gives, dirtied and moved about."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import dirt, generators
from oracles.placement import place
from peers import require_module

import octcollide as oc
from octcollide import shapes

SEEDS = st.integers(0, 2**32)


def shape_of(solid):
    mesh = solid.to_mesh64()
    return np.array(mesh.vert_properties[:, :3]), np.array(mesh.tri_verts, np.int64)


def random_solid(rng, on_grid):
    """On the grid, faces coincide all the time."""
    manifold = require_module("manifold3d").Manifold

    def block():
        size = rng.integers(1, 5, 3) / 2 if on_grid else rng.uniform(0.1, 2, 3)
        return manifold.cube(size).translate(rng.integers(-2, 1, 3) / 2)

    rod = manifold.cylinder(2, 0.3, 0.3, 12, center=True)
    makers = [block, lambda: block() + block(), lambda: block() - rod, lambda: rod]
    solid = rng.choice([*makers, lambda: manifold.sphere(0.7, 12)])()
    if solid.is_empty() or on_grid:
        return block() if solid.is_empty() else solid
    return solid.transform(generators.rigid(rng, 0.4)[:3])


def random_pair(rng):
    """Some are sunk deep, some by a hair, and some are flush or apart."""
    on_grid = rng.random() < 0.5
    a, b = random_solid(rng, on_grid), random_solid(rng, on_grid)
    if rng.random() < 0.5:
        sunk = rng.choice([0, 0.004, 0.05])
        b = b.translate([a.bounding_box()[3] - b.bounding_box()[0] - sunk, 0, 0])
    return a, b


def dirtied(solid, rng):
    shape = shape_of(solid)
    if rng.random() < 0.3:
        normal = rng.normal(size=3)
        normal /= np.linalg.norm(normal)
        offset = shape[0].mean(axis=0) @ normal
        vertices, faces = shape_of(solid.trim_by_plane(normal, offset))
        is_wall = (np.abs(vertices @ normal - offset) < 1e-9)[faces].all(axis=1)
        shape = shapes.combine(shape, (vertices, faces[is_wall])) if is_wall.any() else shape
    for _ in range(rng.integers(4)):
        shape = rng.choice([*dirt.KEEPS_CLOSED, dirt.punched])(shape, rng)
    return dirt.shuffled(shape, rng)


def mean_thickness(a, b):
    shared = a ^ b
    return 2 * shared.volume() / shared.surface_area() if shared.volume() > 1e-12 else 0


@settings(max_examples=150)
@given(SEEDS)
def test_a_true_overlap_never_passes_in_silence(seed):
    rng = np.random.default_rng(seed)
    pair = random_pair(rng)
    dtype, distance = [(np.float64, 0), (np.float64, 5e6), (np.float32, 3), (np.float32, 300)][
        rng.integers(4)
    ]
    move = generators.rigid(rng, distance) if rng.random() < 0.7 else oc.transform([distance] * 3)
    dirty = [dirtied(solid, rng) for solid in pair]
    report = oc.check(*(oc.Mesh(place(v, move).astype(dtype), f) for v, f in dirty))
    if mean_thickness(*pair) > 0.002:
        assert not report.ok or report.warnings


@settings(max_examples=60)
@given(SEEDS)
def test_a_clean_pair_has_one_verdict_and_depth_wherever_it_stands(seed):
    rng = np.random.default_rng(seed)
    pair = random_pair(rng)
    first = oc.check(*(oc.Mesh(*shape_of(solid)) for solid in pair))
    thickness = mean_thickness(*pair)
    assert not first.warnings
    assert first.converged.all()
    if thickness == 0 or thickness > 1e-3:
        assert first.ok == (thickness == 0)
    for order in 1, -1, 1:
        move = generators.rigid(rng, 100)
        meshes = [oc.Mesh(*dirt.shuffled(shape_of(solid), rng)).at(move) for solid in pair]
        again = oc.check(*meshes[::order])
        assert again.kind.tolist() == first.kind.tolist()
        assert again.depth == pytest.approx(first.depth, rel=0.01, abs=1e-5)
