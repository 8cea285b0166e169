import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

from octcollide import shapes


def as_trimesh(shape):
    return trimesh.Trimesh(*shape, process=False)


def polygon_area(radius, sides):
    return sides / 2 * radius**2 * np.sin(2 * np.pi / sides)


ICOSAHEDRON_EDGE = 1 / np.sin(2 * np.pi / 5)


@pytest.mark.parametrize(
    ("shape", "volume", "holes"),
    [
        (shapes.box([1, 2, 3], [2, 4, 6]), 6, 0),
        (shapes.sphere(1, 0), 5 / 12 * (3 + np.sqrt(5)) * ICOSAHEDRON_EDGE**3, 0),
        (shapes.cylinder(2, 3, 7), 3 * polygon_area(2, 7), 0),
        (shapes.tube(1, 2, 3, 5), 3 * (polygon_area(2, 5) - polygon_area(1, 5)), 1),
        # Pappus's theorem, with a polygon for the path.
        (shapes.torus(3, 1, 9, 6), polygon_area(1, 6) * 3 * 9 * np.sin(2 * np.pi / 9), 1),
    ],
    ids=["box", "sphere", "cylinder", "tube", "torus"],
)
def test_solids_are_closed_face_outward_and_have_their_volume(shape, volume, holes):
    assert (shape[0].dtype, shape[1].dtype) == (np.float64, np.int64)
    mesh = as_trimesh(shape)
    assert mesh.is_watertight
    assert mesh.is_winding_consistent
    assert mesh.euler_number == 2 - 2 * holes
    assert mesh.volume == pytest.approx(volume)


def test_a_subdivided_sphere_stays_closed_and_on_its_radius():
    mesh = as_trimesh(shapes.sphere(2.5, 3))
    assert len(mesh.faces) == 20 * 4**3
    assert mesh.is_volume
    assert_allclose(np.linalg.norm(mesh.vertices, axis=1), 2.5)


def test_the_level_has_a_floor_facing_up_and_walls_facing_in():
    mesh = as_trimesh(shapes.level())
    assert_array_equal(mesh.bounds, [[-10, 0, -10], [10, 4, 10]])
    x, y, z = mesh.triangles_center.T
    floor = (y == 0) & (mesh.face_normals[:, 1] > 0)
    assert mesh.area_faces[floor].sum() == pytest.approx(400)
    walls = np.maximum(abs(x), abs(z)) == 10
    assert mesh.area_faces[walls].sum() == pytest.approx(4 * 20 * 4)
    assert_allclose((mesh.face_normals * mesh.triangles_center)[walls].sum(axis=1), -10)


def test_the_middle_of_the_level_is_clear():
    vertices, faces = shapes.level()
    raised = vertices[faces][(vertices[faces][..., 1] > 0).any(axis=1)][..., [0, 2]]
    assert ((raised.min(axis=1) >= 2) | (raised.max(axis=1) <= -2)).any(axis=1).all()


def test_combine_keeps_every_triangle_in_order():
    parts = [shapes.box(0, 1), shapes.sphere(1, 1), shapes.box(0, 1)]
    vertices, faces = shapes.combine(*parts)
    assert_array_equal(vertices[faces], np.concatenate([v[f] for v, f in parts]))


def test_combining_nothing_gives_an_empty_shape():
    assert [array.shape for array in shapes.combine()] == [(0, 3), (0, 3)]


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: shapes.box(1, 0), ValueError, "exceeds high"),
        (lambda: shapes.box([0, 0], 1), ValueError, "low is"),
        (lambda: shapes.box(0, np.inf), ValueError, "high is inf"),
        (lambda: shapes.sphere(0), ValueError, "radius is 0"),
        (lambda: shapes.sphere(1, -1), ValueError, "subdivisions is -1"),
        (lambda: shapes.cylinder(height=np.nan), ValueError, "height is nan"),
        (lambda: shapes.cylinder(segments=2), ValueError, "at least 3"),
        (lambda: shapes.cylinder(segments=4.5), TypeError, "segments is 4.5"),
        (lambda: shapes.tube(1, 1), ValueError, "less than outer_radius"),
        (lambda: shapes.torus(1, 2), ValueError, "less than major_radius"),
    ],
)
def test_bad_sizes_are_named(make, error, message):
    with pytest.raises(error, match=message):
        make()


@pytest.mark.parametrize("subdivisions", [0, 1, 3])
def test_an_enclosing_sphere_just_holds_the_true_one(subdivisions):
    mesh = as_trimesh(shapes.sphere(3, subdivisions, enclose=True))
    assert 3 <= (mesh.face_normals * mesh.triangles_center).sum(axis=1).min() < 3 + 1e-12


@pytest.mark.parametrize("segments", [3, 4, 33])
def test_an_enclosing_cylinder_just_holds_the_true_one(segments):
    mesh = as_trimesh(shapes.cylinder(3, 10, segments, enclose=True))
    heights = (mesh.face_normals * mesh.triangles_center).sum(axis=1)
    assert heights.min() >= 3
    assert_allclose(heights, np.where(abs(mesh.face_normals[:, 2]) > 0.5, 5, 3), rtol=1e-12)
