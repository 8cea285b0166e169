"""Mesh, Body and the octree."""

import copy
import gc
import pickle
import weakref
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracles import generators
from oracles.compare import assert_identical

import octcollide as oc
from octcollide import shapes

VERTICES, FACES = shapes.box(0, [1, 2, 3])
SPLITS = ["adaptive", "regular"]


def as_soup(vertices, faces):
    return generators.loose_triangles(vertices[faces])


def assert_is_the_box(mesh):
    assert_array_equal(mesh.vertices, VERTICES, strict=True)
    assert_array_equal(mesh.faces, FACES)
    assert_array_equal(mesh.bounds, [[0, 0, 0], [1, 2, 3]])
    assert oc.raycast(mesh, [0.5, 0.5, 5], [0, 0, -1]).distance == 2


class TestInput:
    @pytest.mark.parametrize("dtype", ["f2", "f4", "f8", ">f8", "g", "i1", "u2", "i8"])
    def test_vertices_may_have_any_real_dtype(self, dtype):
        assert_is_the_box(oc.Mesh(VERTICES.astype(dtype), FACES))

    @pytest.mark.parametrize("dtype", ["i1", "u1", "u2", "i4", "u4", ">i4", "i8", "u8"])
    def test_faces_may_have_any_integer_dtype(self, dtype):
        assert_is_the_box(oc.Mesh(VERTICES, FACES.astype(dtype)))

    @pytest.mark.parametrize(
        "convert",
        [
            np.ndarray.tolist,
            np.ravel,
            np.asfortranarray,
            lambda array: np.hstack([array, array])[:, :3],
            lambda array: array[::-1].copy()[::-1],
            lambda array: memoryview(array.ravel()),
        ],
        ids=["list", "flat", "column-major", "interleaved", "backward", "buffer"],
    )
    def test_arrays_may_have_any_layout(self, convert):
        assert_is_the_box(oc.Mesh(convert(VERTICES), convert(FACES)))

    @pytest.mark.parametrize("shape", [(-1, 3), (-1,)])
    def test_without_faces_each_three_vertices_are_a_triangle(self, shape):
        mesh = oc.Mesh(VERTICES[FACES].reshape(shape))
        assert_array_equal(mesh.faces, np.arange(36).reshape(12, 3))
        assert_array_equal(mesh.vertices[mesh.faces], VERTICES[FACES])

    def test_anything_with_vertices_and_faces_is_converted(self):
        assert_is_the_box(oc.Mesh(SimpleNamespace(vertices=VERTICES, faces=FACES)))
        assert_is_the_box(oc.Mesh(oc.Mesh(VERTICES, FACES).to_trimesh()))

    def test_nothing_is_welded_dropped_reordered_or_rounded(self):
        rng = np.random.default_rng(0)
        vertices = np.tile(rng.normal(size=(40, 3)), (2, 1))
        faces = np.tile(rng.integers(70, size=(200, 3)), (2, 1))
        mesh = oc.Mesh(vertices, faces)
        for kept in mesh, mesh.to_trimesh():
            assert_array_equal(kept.vertices, vertices)
            assert_array_equal(kept.faces, faces)

    @pytest.mark.parametrize("arguments", [([],), ([], []), (np.empty((0, 3)),)], ids=str)
    def test_empty_mesh_is_fine(self, arguments):
        mesh = oc.Mesh(*arguments)
        assert (mesh.vertices.shape, mesh.faces.shape) == ((0, 3), (0, 3))
        assert_array_equal(mesh.bounds, np.full((2, 3), np.nan))
        assert (mesh.closed, mesh.solid) == (False, False)
        assert mesh.octree.boxes().shape == (0, 2, 3)


class TestBadInput:
    @pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
    def test_vertex_that_is_not_finite_is_named(self, value):
        vertices = VERTICES.copy()
        vertices[5, 1] = value
        with pytest.raises(ValueError, match=rf"(?i)vertices\[5.*{value}"):
            oc.Mesh(vertices, FACES)

    @pytest.mark.parametrize(
        ("index", "dtype"), [(8, "i8"), (-1, "i4"), (2**32, "i8"), (2**64 - 1, "u8")]
    )
    def test_index_out_of_range_is_named(self, index, dtype):
        faces = FACES.astype(dtype)
        faces[7, 2] = index
        with pytest.raises(ValueError, match=rf"faces\[7.*{index}"):
            oc.Mesh(VERTICES, faces)

    @pytest.mark.parametrize(
        ("vertices", "faces", "name"),
        [
            (VERTICES[:, :2], FACES, "vertices"),
            (np.zeros((9, 4)), FACES, "vertices"),
            (VERTICES.ravel()[:-1], FACES, "vertices"),
            (VERTICES, None, "vertices"),
            (VERTICES, FACES.reshape(-1, 4), "faces"),
            (VERTICES, FACES.ravel()[:-1], "faces"),
            (VERTICES, [[0, 1, 2], [0, 1, 2, 3]], "faces"),
        ],
    )
    def test_wrong_shape_is_named(self, vertices, faces, name):
        with pytest.raises(ValueError, match=name):
            oc.Mesh(vertices, faces)

    @pytest.mark.parametrize(
        ("vertices", "faces", "name"),
        [
            (VERTICES + 1j, FACES, "vertices"),
            (VERTICES.astype(str), FACES, "vertices"),
            (None, None, "vertices"),
            (VERTICES, FACES + 0.5, "faces"),
            (VERTICES, FACES > 3, "faces"),
        ],
    )
    def test_wrong_type_is_named(self, vertices, faces, name):
        with pytest.raises(TypeError, match=name):
            oc.Mesh(vertices, faces)

    def test_unknown_options_are_refused(self):
        with pytest.raises(ValueError, match=r"split.*sah"):
            oc.Mesh(VERTICES, FACES, split="sah")
        with pytest.raises((TypeError, ValueError), match="solid"):
            oc.Mesh(VERTICES, FACES, solid="no")

    def test_coordinates_are_accepted_up_to_the_limit_that_the_error_states(self):
        huge = oc.Mesh(*shapes.box(-1e40, 1e40))
        assert oc.raycast(huge, [0, 0, 0], [1, 0, 0]).distance == pytest.approx(1e40)
        with pytest.raises(ValueError, match=r"vertices\[1.*1e\+?40"):
            oc.Mesh(*shapes.box(0, 2e40))

    def test_too_many_vertices_or_faces_are_refused_before_they_are_copied(self):
        # These views take no memory. Copies of them would be far too large to allocate.
        limit = r"2\^31 - 1|2\*\*31 - 1|2,?147,?483,?647"
        with pytest.raises(ValueError, match=f"vertices.*({limit})"):
            oc.Mesh(np.broadcast_to(np.float32(0), (2**48, 3)), FACES)
        with pytest.raises(ValueError, match=f"faces.*({limit})"):
            oc.Mesh(VERTICES, np.broadcast_to(np.uint8(0), (2**48, 3)))


class TestImmutability:
    def test_mesh_owns_a_copy_of_its_input(self):
        vertices, faces = VERTICES.copy(), FACES.copy()
        mesh = oc.Mesh(vertices, faces)
        vertices[:], faces[:] = 7, 0
        assert_is_the_box(mesh)

    @pytest.mark.parametrize("name", ["vertices", "faces"])
    def test_arrays_cannot_be_made_writable(self, name):
        array = getattr(oc.Mesh(VERTICES, FACES), name)
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.flags.writeable = True

    @pytest.mark.parametrize("name", ["vertices", "faces", "bounds", "closed", "solid", "octree"])
    def test_attributes_cannot_be_set(self, name):
        with pytest.raises(AttributeError):
            setattr(oc.Mesh(VERTICES, FACES), name, None)

    def test_arrays_and_octree_outlive_their_mesh(self):
        mesh = oc.Mesh(VERTICES, FACES)
        vertices, faces, octree = mesh.vertices, mesh.faces, mesh.octree
        boxes = octree.boxes().copy()
        del mesh
        oc.Mesh(VERTICES + 9, FACES[::-1])
        assert_array_equal(vertices[faces], VERTICES[FACES])
        assert_array_equal(octree.boxes(), boxes)

    def test_body_shares_its_mesh_and_copies_its_matrix(self):
        mesh, matrix = oc.Mesh(VERTICES, FACES), np.eye(4)
        body = mesh.at(matrix)
        matrix[0, 3] = 5
        assert body.mesh is mesh
        assert_array_equal(body.matrix, np.eye(4))
        assert not body.matrix.flags.writeable


def without_cap(height):
    """A unit sphere, open above a height."""
    vertices, faces = shapes.sphere(1.0, 4)
    return vertices, faces[vertices[faces, 2].mean(axis=1) < height]


def cracked(width):
    """A box whose faces are each moved by up to `width` times its diagonal."""
    vertices, faces = as_soup(VERTICES, FACES)
    noise = np.random.default_rng(0).uniform(-1, 1, vertices.shape) / np.sqrt(3)
    return vertices + noise * width * np.sqrt(14), faces


# A cap cut at height h leaves a hole of (1 - h) / 2 times the area that remains.
SOLIDITY = {
    "box": ((VERTICES, FACES), True, True),
    "torus": (shapes.torus(segments=8, sides=5), True, True),
    "tube": (shapes.tube(), True, True),
    "soup": (as_soup(*shapes.sphere(1.0, 2)), True, True),
    "inside out": ((VERTICES, FACES[:, ::-1]), True, True),
    "one face flipped": ((VERTICES, [FACES[0, ::-1], *FACES[1:]]), True, True),
    "with a face of no area": ((VERTICES, [*FACES, [0, 0, 7]]), True, True),
    "overlapping shells": (shapes.combine(shapes.box(0, 2), shapes.box(1, 3)), True, True),
    "sharing an edge": (
        shapes.combine(shapes.box(0, 1), shapes.box([1, 1, 0], [2, 2, 1])),
        True,
        True,
    ),
    "hairline cracks": (cracked(2e-8), True, True),
    "wide cracks": (cracked(1e-2), False, False),
    "hole of 4%": (without_cap(0.92), False, True),
    "hole of 6%": (without_cap(0.88), False, False),
    "pipe with two holes that face apart": (
        (shapes.cylinder()[0], shapes.cylinder()[1][:64]),
        False,
        False,
    ),
    "triangle": ((VERTICES, FACES[:1]), False, False),
    "level": (shapes.level(), False, False),
}


class TestSolidity:
    @pytest.mark.parametrize(("shape", "closed", "solid"), SOLIDITY.values(), ids=SOLIDITY)
    def test_generated_meshes_at_any_scale_and_place(self, shape, closed, solid):
        vertices, faces = shape
        for moved in vertices, vertices * 2.0**-30, vertices * 2.0**30, vertices + 5e6:
            mesh = oc.Mesh(moved, faces)
            assert (mesh.closed, mesh.solid) == (closed, solid)

    def test_declared_solidity_wins_and_leaves_closed_alone(self):
        room, bowl = oc.Mesh(VERTICES, FACES, solid=False), oc.Mesh(*without_cap(0), solid=True)
        assert (room.closed, room.solid, bowl.closed, bowl.solid) == (True, False, False, True)

    @pytest.mark.parametrize(
        ("path", "closed", "solid"),
        [
            ("meshes/stanford-bunny.obj", False, True),
            ("meshes/fandisk.obj", True, True),
            ("meshes/spot.obj", True, True),
            ("meshes/featuretype.STL", True, True),
            ("level.glb", False, False),
        ],
    )
    def test_real_meshes(self, data, path, closed, solid):
        mesh = oc.load_mesh(data / path)
        assert (mesh.closed, mesh.solid) == (closed, solid)


def hard_triangles(kind, count):
    rng = np.random.default_rng(0)
    triangle = np.eye(3)
    return {
        "scattered": lambda: rng.uniform(-9, 9, (count, 1, 3)) + rng.normal(size=(count, 3, 3)),
        "coincident": lambda: np.tile(triangle, (count, 1, 1)),
        "one centroid": lambda: (triangle - 1 / 3) * rng.uniform(1, 2, (count, 1, 1)),
        "one point": lambda: np.zeros((count, 3, 3)),
        "collinear": lambda: rng.normal(size=(count, 3, 1)) * [1, 0, 0],
        "ever smaller": lambda: (triangle + 1) * np.geomspace(1e-38, 1e38, count)[:, None, None],
        "below float32 steps": lambda: 5e6 + rng.normal(0, 1e-3, (count, 3, 3)),
    }[kind]()


HARD = ["scattered", "coincident", "one centroid", "one point", "collinear", "ever smaller"]
HARD += ["below float32 steps"]


@pytest.mark.parametrize("split", SPLITS)
class TestOctree:
    @pytest.mark.parametrize("kind", HARD)
    def test_tree_is_sound_small_and_shallow_on_any_input(self, kind, split):
        count = 100_000 if kind == "coincident" else 10_000
        mesh = oc.Mesh(hard_triangles(kind, count).reshape(-1, 3), split=split)
        mesh._core.validate()
        assert 0 < mesh.octree.node_count < count
        assert 0 < mesh.octree.nbytes < 250 * count
        assert 0 < mesh.octree.depth <= 64

    @pytest.mark.parametrize("count", [1, 2, 4, 5, 8, 9, 33, 65])
    def test_every_face_of_a_small_mesh_is_found_once(self, count, split):
        triangles = hard_triangles("scattered", count)
        mesh = oc.Mesh(triangles.reshape(-1, 3), split=split)
        mesh._core.validate()
        assert_array_equal(oc.sphere_contacts(mesh, [0, 0, 0], 100).face, np.arange(count))

    def test_each_level_of_boxes_lies_within_the_one_above(self, split):
        mesh = oc.Mesh(*generators.confetti(np.random.default_rng(1), 600), split=split)
        levels = [mesh.octree.boxes(level) for level in range(mesh.octree.depth + 1)]
        assert_allclose(levels[0], [mesh.bounds], atol=1e-5)
        for above, below in pairwise(levels):
            assert 0 < len(below) <= 8 * len(above)
            low_inside = below[:, None, 0] >= above[:, 0] - 1e-5
            high_inside = below[:, None, 1] <= above[:, 1] + 1e-5
            assert (low_inside & high_inside).all(axis=2).any(axis=1).all()
        assert len(mesh.octree.boxes()) == sum(map(len, levels))

    def test_boxes_are_tight(self, split):
        mesh = oc.Mesh(*generators.confetti(np.random.default_rng(2), 300), split=split)
        sides = mesh.octree.boxes().reshape(-1, 1, 3)
        assert np.abs(sides - mesh.vertices).min(axis=1).max() < 1e-5

    def test_negative_level_is_refused(self, split):
        with pytest.raises(ValueError, match=r"level.*-1"):
            oc.Mesh(VERTICES, FACES, split=split).octree.boxes(-1)


def test_regular_split_cuts_into_octants():
    corners, _ = shapes.box(-5, 5)
    ball, faces = shapes.sphere(1.0, 1)
    mesh = oc.Mesh(*shapes.combine(*[(ball + at, faces) for at in corners]), split="regular")
    middles = np.round(mesh.octree.boxes(1).mean(axis=1), 3)
    assert sorted(middles.tolist()) == sorted(corners.tolist())


class TestPickling:
    @pytest.mark.parametrize("solid", [None, False])
    @pytest.mark.parametrize("split", SPLITS)
    def test_mesh_keeps_its_data_and_options(self, split, solid):
        mesh = oc.Mesh(*shapes.torus(), solid=solid, split=split)
        for twin in pickle.loads(pickle.dumps(mesh)), copy.deepcopy(mesh):
            assert_array_equal(twin.vertices, mesh.vertices)
            assert_array_equal(twin.faces, mesh.faces)
            assert_array_equal(twin.octree.boxes(), mesh.octree.boxes())
            assert twin.solid is (solid is None)

    def test_pickle_holds_the_inputs_and_no_tree(self):
        vertices, faces = shapes.sphere(1.0, 4)
        assert len(pickle.dumps(oc.Mesh(vertices, faces))) < vertices.nbytes + faces.nbytes + 1000

    def test_bodies_keep_their_poses_and_go_on_sharing_a_mesh(self):
        mesh = oc.Mesh(VERTICES, FACES)
        bodies = mesh.at(generators.pose_stack(np.random.default_rng(3), 9)), mesh.at(np.eye(4))
        twins = pickle.loads(pickle.dumps(bodies))
        assert twins[0].mesh is twins[1].mesh
        assert not twins[0].matrix.flags.writeable
        assert_identical(oc.vertex_ray_hits(*twins), oc.vertex_ray_hits(*bodies))

    def test_octree_pickles(self):
        octree = oc.Mesh(*shapes.torus()).octree
        assert_array_equal(pickle.loads(pickle.dumps(octree)).boxes(), octree.boxes())


@pytest.mark.parametrize(
    ("given", "hint"),
    [
        (shapes.box(-1, 1), r"Mesh\(\*pair\)"),
        ((np.eye(3).tolist(), [[0, 1, 2]]), r"Mesh\(\*pair\)"),
        ((np.eye(3), np.array([[0, 1, 2]] * 3)), r"Mesh\(\*pair\)"),
        (oc.Scene(), r"\.merged\(\)"),
        (oc.Scene().add("group"), r"its \.mesh"),
        (oc.Mesh(np.eye(3)).at(np.eye(4)), r"its \.mesh"),
        (Path("part.stl"), "load_mesh"),
    ],
)
def test_what_is_mistaken_for_vertices_gets_a_hint(given, hint):
    with pytest.raises(TypeError, match=hint):
        oc.Mesh(given)


def test_a_tuple_of_two_vertices_is_not_taken_for_vertices_and_faces():
    assert len(oc.Mesh(((0, 0, 0), (1, 0, 0)), [[0, 1, 1]]).vertices) == 2


def test_a_mesh_that_keeps_a_body_of_itself_is_collected():
    class Part(oc.Mesh):
        pass

    part = Part(*shapes.box([0, 0, 0], [1, 1, 1]))
    part.bodies = [part.at(np.eye(4)), part.at([np.eye(4)])]
    reference = weakref.ref(part)
    del part
    gc.collect()
    assert reference() is None


def test_a_mesh_or_body_that_is_initialised_again_collides_as_the_new_one():
    vertices, faces = shapes.box([0, 0, 0], [1, 1, 1])
    cube, other = oc.Mesh(vertices, faces), oc.Mesh(vertices + 5, faces)
    body = cube.at(oc.transform([5, 0, 0]))
    assert not oc.collides(body, cube)
    assert not oc.collides(other, cube)
    body.__init__(cube, np.eye(4))
    other.__init__(vertices, faces)
    assert oc.collides(body, cube)
    assert oc.collides(other, cube)
    assert oc.collides(other.at(np.eye(4)), cube)
