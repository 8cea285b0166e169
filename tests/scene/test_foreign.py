"""Objects of PyVista, Open3D and trimesh. The first two are large, so most tests use stand-ins."""

import io
from types import SimpleNamespace

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_array_equal

import octcollide as oc
from octcollide import shapes
from octcollide.collision import CollisionManager

VERTICES, FACES = shapes.box(0, 1)
PROBE = oc.Mesh(*shapes.box(0.4, 0.6))
# An L, which a fan from its first corner would cover wrongly, and a point above it.
L_SHAPE = np.array([[2, 1, 0], [1, 1, 0], [1, 2, 0], [0, 2, 0], [0, 0, 0], [2, 0, 0], [0, 0, 1.0]])


class DataSet:
    points = VERTICES


class PolyData(DataSet):
    """Without cells, PyVista gives each point one of its own."""

    def __init__(self, points, **cells):
        self.points = np.asarray(points)
        cells = cells or {"verts": padded(np.arange(len(points))[:, None])}
        for name in "verts", "lines", "faces", "strips":
            setattr(self, name, np.array(cells.get(name, []), np.int64))


class PointCloud(SimpleNamespace):
    pass


def padded(cells):
    return [number for cell in cells for number in (len(cell), *cell)]


def tensor(array):
    return SimpleNamespace(cpu=lambda: SimpleNamespace(numpy=lambda: array))


def area(mesh):
    a, b, c = mesh.vertices[mesh.faces].swapaxes(0, 1)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


@pytest.fixture(params=["stand-in", "pyvista"])
def poly_data(request):
    if request.param == "stand-in":
        return PolyData
    return pytest.importorskip("pyvista").PolyData


@pytest.fixture(params=["stand-ins", "trimesh", "pyvista", "open3d"])
def cubes_and_clouds(request):
    """Give unit cubes, and clouds of their corners."""
    if request.param == "trimesh":
        return [trimesh.Trimesh(VERTICES, FACES, process=False)], [trimesh.PointCloud(VERTICES)]
    if request.param == "stand-ins":
        positions = {"positions": tensor(VERTICES.astype(np.float32))}
        return [
            PolyData(VERTICES, faces=padded(FACES)),
            SimpleNamespace(vertices=VERTICES, triangles=FACES),
            SimpleNamespace(vertex=positions, triangle={"indices": tensor(FACES)}),
        ], [PolyData(VERTICES), PointCloud(points=VERTICES), PointCloud(point=positions)]
    library = pytest.importorskip(request.param)
    if request.param == "pyvista":
        clouds = [library.PolyData(VERTICES), library.PointSet(VERTICES)]
        return [library.PolyData(VERTICES, padded(FACES))], clouds
    points = library.utility.Vector3dVector(VERTICES)
    cube = library.geometry.TriangleMesh(points, library.utility.Vector3iVector(FACES))
    cloud, tensors = library.geometry.PointCloud(points), library.t.geometry
    return (
        [cube, tensors.TriangleMesh.from_legacy(cube)],
        [cloud, tensors.PointCloud.from_legacy(cloud)],
    )


def test_meshes_and_clouds_go_wherever_ours_do(cubes_and_clouds):
    for objects, faces in zip(cubes_and_clouds, (FACES, [[i] * 3 for i in range(8)]), strict=True):
        for each in objects:
            for mesh in oc.Mesh(each), oc.Scene().add("it", each).mesh, oc.load_mesh(each):
                assert_array_equal(mesh.vertices, VERTICES)
                assert_array_equal(mesh.faces, faces)
            gap = 0 if faces is FACES else 0.4 * 3**0.5
            assert oc.distance(each, PROBE).distance == pytest.approx(gap)
            manager = CollisionManager()
            manager.add_object("it", each)
            assert manager.in_collision_single(PROBE) == (gap == 0)


def test_polygons_of_mixed_sizes_keep_their_shape_and_order(poly_data):
    mesh = oc.Mesh(poly_data(L_SHAPE, faces=padded([range(6), [4, 5, 6]])))
    assert area(mesh) == pytest.approx(3 + 1)
    assert mesh.faces[-1].tolist() == [4, 5, 6]


def test_three_quads_are_not_five_triangles(poly_data):
    square = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0.0]]
    points = np.concatenate([np.add(square, [0, 0, z]) for z in range(3)])
    assert area(oc.Mesh(poly_data(points, faces=padded(np.arange(12).reshape(3, 4))))) == 3


def test_strips_follow_polygons_and_keep_their_winding(poly_data):
    ladder = np.array([[x, y, 0.0] for x in range(3) for y in range(2)])
    mesh = oc.Mesh(poly_data(ladder, strips=padded([range(5)]), faces=padded([[4, 3, 5]])))
    assert mesh.faces.tolist() == [[4, 3, 5], [0, 1, 2], [2, 1, 3], [2, 3, 4]]


def test_cells_of_points_on_the_surface_add_nothing(poly_data):
    assert oc.Mesh(poly_data(VERTICES, faces=padded(FACES), verts=padded([[0, 1], [2]]))).closed


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"lines": [2, 0, 1]}, "tube"),
        ({"lines": [2, 0, 6], "faces": [3, 0, 1, 2]}, "tube"),
        ({"verts": [1, 6], "faces": [3, 0, 1, 2]}, "both a surface and loose points"),
        ({"verts": [1, 6]}, "only some of its points"),
    ],
)
def test_cells_that_would_be_lost_are_refused(poly_data, cells, message):
    with pytest.raises(ValueError, match=message):
        oc.collides(poly_data(L_SHAPE, **cells), PROBE)


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        (PolyData(L_SHAPE, faces=[4, 0, 1, 2]), "not a list of cells"),
        (PolyData(L_SHAPE, strips=[3, 0, 1, 7]), "vertex 7"),
        (SimpleNamespace(vertices=VERTICES, triangles=[]), "no triangles.*from_points"),
        (PointCloud(points=[[np.nan] * 3]), "NaN"),
    ],
)
def test_broken_objects_are_refused(broken, message):
    with pytest.raises(ValueError, match=message):
        oc.Mesh(broken)


@pytest.mark.parametrize("use", [oc.Mesh, oc.load_scene, lambda grid: oc.collides(grid, PROBE)])
def test_other_grids_are_told_what_to_do(use):
    with pytest.raises(TypeError, match="extract_surface"):
        use(DataSet())


def test_the_advice_for_pyvistas_own_objects_works():
    pyvista = pytest.importorskip("pyvista")
    grid = pyvista.ImageData(dimensions=(3, 3, 3))
    for other in grid, grid.cast_to_unstructured_grid(), pyvista.MultiBlock([grid]):
        with pytest.raises(TypeError, match="extract_surface"):
            oc.Scene().add("it", other)
    assert oc.Mesh(grid.extract_surface(algorithm=None)).volume == pytest.approx(8)
    assert oc.Mesh(pyvista.Cube().triangulate().strip()).volume == pytest.approx(1)
    data = pyvista.Cube() + pyvista.Line([3, 0, 0], [4, 0, 0])
    assert oc.Mesh(pyvista.PolyData(data.points, faces=data.faces, strips=data.strips)).closed
    assert len(oc.Mesh(pyvista.PolyData()).faces) == 0


def test_open3ds_empty_objects_are_empty_and_its_others_are_refused():
    open3d = pytest.importorskip("open3d")
    for kind in open3d.geometry, open3d.t.geometry:
        assert len(oc.Mesh(kind.PointCloud()).faces) == len(oc.Mesh(kind.TriangleMesh()).faces) == 0
        with pytest.raises(TypeError, match="Lines have no surface"):
            oc.Mesh(kind.LineSet())


def test_a_file_of_points_is_refused_with_a_way_that_works():
    ply = trimesh.PointCloud(VERTICES).export(file_type="ply")
    with pytest.raises(oc.LoadError, match="from_points"):
        oc.load_mesh(io.BytesIO(ply), file_type="ply")
    cloud = oc.Mesh(trimesh.load(io.BytesIO(ply), file_type="ply"))
    assert_array_equal(cloud.vertices, VERTICES)
