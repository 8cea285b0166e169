"""Motions at which a bound or the broad phase could lose a contact."""

import numpy as np
import pytest

import octcollide as oc
from octcollide import shapes, transform

CUBE = oc.Mesh(*shapes.box(-0.5, 0.5))
SPECK = oc.Mesh(*shapes.box(-0.001, 0.001))


@pytest.fixture(scope="module", params=[4, 24], ids=["square", "round"])
def flask(request):
    """A tall solid that lacks its lid at z = 10."""
    vertices, faces = shapes.cylinder(1, 20, request.param)
    vertices = vertices - [0, 0, vertices[:, 2].max() - 10]
    mesh = oc.Mesh(vertices, faces[~(vertices[faces, 2] == 10).all(axis=1)])
    assert mesh.solid
    assert not mesh.closed
    return mesh


@pytest.mark.parametrize("moves", ["speck", "flask"])
def test_a_part_that_enters_a_solid_by_a_hole_is_a_hit(flask, moves):
    # A flat hole is where the winding number is a half. The step's middle is outside.
    way = np.array([[0, 0, 10.4], [0, 0, 9.9]])
    if moves == "speck":
        a, b = SPECK.at(transform(way)), flask
    else:
        a, b = flask.at(transform(-way)), SPECK
    assert oc.collides(a, b).tolist() == [False, True]
    assert oc.sweep(a, b, resolution=1e-4).time[0] == pytest.approx(0.8, abs=0.003)


def test_a_part_that_passes_just_over_a_hole_is_free(flask):
    tilt = transform(quaternion_xyzw=[1, 2, 3, 4])  # so that the speck is within the flask's bounds
    path = SPECK.at(tilt @ transform([[-2, 0, 10.01], [2, 0, 10.01]]))
    assert not oc.sweep(path, flask.at(tilt), resolution=1e-3).hit[0]


def test_bounds_that_overflow_prove_nothing():
    scene, parent = oc.Scene(), None
    for i in range(120):
        stretch = np.diag([2.0 ** (-20 if i % 2 else 20), 1, 1, 1])
        parent = scene.add(str(i), None, stretch, parent=parent)
    scene.add("cube", CUBE, transform([[-5, 0, 0], [15, 0, 0]]), parent=parent)
    assert oc.sweep(scene, CUBE).time[0] <= 0.2


@pytest.mark.parametrize("margin", [0, 0.25])
def test_crowds_of_riders_meet_each_other_and_loose_parts(margin):
    def scene_with(height):
        scene = oc.Scene()
        for row, move in enumerate([[0, 100, 0], [0, 0, 100], [0, -100, 0]]):
            group = scene.add(
                f"row {row}", None, transform([[0, 10 * row, 0]] * 2) @ transform([[0, 0, 0], move])
            )
            for i in range(40):
                z = height if (row, i) == (2, 17) else 3 * (row == 2) - 1000 * (row == 1)
                scene.add(f"{row}.{i}", CUBE, transform([2 * i, 0, z]), parent=group)
        return scene

    assert not oc.sweep(scene_with(3), margin=margin).hit[0]

    scene = scene_with(0)
    found = oc.sweep(scene, margin=margin)
    assert [scene.names[i] for i in (found.object_a[0], found.object_b[0])] == ["0.17", "2.17"]
    assert found.time[0] == pytest.approx((19 - margin) / 200, abs=1e-5)

    scene = scene_with(3)
    scene.add("loose", CUBE, transform([[8, 50, -50], [8, 50, 50]]))
    assert oc.sweep(scene, margin=margin).time[0] == pytest.approx((49 - margin) / 100, abs=1e-3)

    scene = scene_with(3)
    scene.add("rider", CUBE, transform([8, 0, -1000 + 1 + margin]), parent=scene["row 1"])
    assert oc.sweep(scene, margin=margin).time[0] == 0
