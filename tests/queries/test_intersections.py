"""intersections and self_intersections on whole meshes."""

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from oracles import generators, pairs
from oracles.arithmetic import length
from oracles.compare import assert_fields, assert_identical, fields_of
from oracles.generators import inside_out, loose_triangles
from oracles.placement import Part, Soup
from oracles.targets import scene_of

import octcollide as oc
from octcollide import shapes

FACE = [[0, 0, 0], [8, 0, 0], [0, 8, 0]]


@pytest.mark.parametrize(
    ("other", "coplanar", "segment"),
    [
        ([[1, 1, -1], [3, 1, 1], [1, 1, 1]], False, [[1, 1, 0], [2, 1, 0]]),
        ([[1, 1, 0], [3, 1, 1], [1, 1, 1]], False, [[1, 1, 0], [1, 1, 0]]),
        ([[-4, 2, 0], [12, 2, 0], [1, 1, 1]], False, [[0, 2, 0], [6, 2, 0]]),
        ([[1, 1, -1], [1, 1, 1], [1, 1, 3]], False, [[1, 1, 0], [1, 1, 0]]),
        ([[1, 1, 0], [5, 1, 0], [2, 2, 0]], True, [[1, 1, 0], [5, 1, 0]]),
        ([[8, 0, 0], [0, 8, 0], [8, 8, 0]], True, [[0, 8, 0], [8, 0, 0]]),
        ([[-4, 2, 0], [12, 2, 0], [1, 2, 0]], True, [[0, 2, 0], [6, 2, 0]]),
    ],
    ids=["blade", "tip", "edge", "needle", "inset", "neighbour", "needle in the plane"],
)
def test_two_faces_give_the_segment_that_they_share(frame, other, coplanar, segment):
    a, b = (frame.target(loose_triangles(face)) for face in (FACE, other))
    ends = sorted(segment, key=lambda end: tuple(frame.point(end)))
    for order in (a, b), (b, a):
        frame.check(oc.intersections(*order), coplanar=[coplanar], segment=[ends], pose=[0])


def test_segments_add_up_to_the_outline_of_a_cut(frame):
    sheet = frame.target(loose_triangles([[-9, -9, 0.5], [20, -9, 0.5], [-9, 20, 0.5]]))
    result = frame.restore(oc.intersections(frame.target(shapes.box(0, 2)), sheet))
    assert len(result.pose) == 8
    assert_allclose(length(result.segment[:, 1] - result.segment[:, 0]).sum(), 8)


def test_buried_part_meets_no_face(frame):
    result = oc.intersections(frame.target(shapes.box(1, 2)), frame.target(shapes.box(0, 4)))
    assert len(result.pose) == 0


def brute_force_rows(first, second, pose):
    a, b = (Soup([part.at_pose(pose) for part in parts]) for parts in (first, second))
    i, j, segments = pairs.crossings(a.triangles, b.triangles)
    rows = {"pose": np.full(len(i), pose), "object_a": a.object[i], "object_b": b.object[j]}
    rows |= {"face_a": a.face[i], "face_b": b.face[j]}
    order = np.lexsort(list(rows.values())[::-1])
    rows |= {"coplanar": np.zeros(len(i), bool), "segment": segments}
    return {name: column[order] for name, column in rows.items()}


@pytest.fixture(scope="module")
def moving_scenes():
    rng = np.random.default_rng(0)
    first = generators.scattered_parts(rng, 6, 1.5)
    second = [Part(*generators.ring(rng), generators.pose_stack(rng, 4))]
    second.append(Part(*generators.slivers(rng, 10), generators.mirrored(rng)))
    return first, second


def test_rows_between_moving_scenes_equal_brute_force(moving_scenes):
    for first, second in moving_scenes, moving_scenes[::-1]:
        poses = [brute_force_rows(first, second, pose) for pose in range(4)]
        assert all(len(rows["pose"]) > 50 for rows in poses)
        expected = {name: np.concatenate([rows[name] for rows in poses]) for name in poses[0]}
        assert_fields(oc.intersections(scene_of(first), scene_of(second)), expected, atol=1e-9)


@pytest.mark.parametrize("limit", [0, 1, 7, 150, 10**6, 2**62])
def test_limit_keeps_the_first_rows_of_each_pose(moving_scenes, limit):
    a, b = map(scene_of, moving_scenes)
    everything = oc.intersections(a, b)
    rank = np.arange(len(everything.pose)) - np.searchsorted(everything.pose, everything.pose)
    for name, found in fields_of(oc.intersections(a, b, limit=limit)).items():
        assert_identical(found, getattr(everything, name)[rank < limit])


@pytest.mark.parametrize(
    "shape",
    [shapes.box(0, 1), shapes.sphere(1, 2), shapes.tube(), shapes.torus(1, 0.25, 16, 8)],
    ids=["box", "sphere", "tube", "torus"],
)
@pytest.mark.parametrize("scale", [1, 2.0**-30, 2.0**30])
def test_sound_mesh_does_not_meet_itself_even_as_loose_triangles(shape, scale):
    vertices, faces = shape[0] * scale, shape[1]
    for mesh in oc.Mesh(vertices, faces), oc.Mesh(vertices[faces].reshape(-1, 3)):
        assert oc.self_intersections(mesh).shape == (0, 2)


@pytest.mark.parametrize(
    ("other", "meets"),
    [
        (FACE, True),
        (FACE[::-1], True),
        ([[0, 0, 0], [8, 0, 0], [1, 1, 0]], True),
        ([[0, 0, 0], [8, 0, 0], [1, 1, 1e-300]], False),
        ([[0, 0, 0], [8, 0, 0], [1, -1, 0]], False),
        ([[0, 0, 0], [2, 2, 1], [2, 2, -1]], True),
        ([[0, 0, 0], [-2, -2, 1], [-2, -2, -1]], False),
        ([[0, 0, 0], [4, 0, 0], [1, -1, 0]], True),
        ([[-0.0, 0, -0.0], [-1, 0, 0], [0, -1, 0]], False),
        ([[0, 0, 0], [0, 0, 1], [0, 0, -1]], False),
        ([[0, 0, 0], [1, -1, 0], [-1, 1, 0]], False),
        ([[0, 0, 0], [8, 0, 0], [3, 0, 0]], False),
    ],
    ids=[
        "copy",
        "reversed copy",
        "folded flat",
        "folded nearly flat",
        "neighbour",
        "cutting from a corner",
        "joined at a corner",
        "T-junction",
        "joined at a negative zero",
        "needle through a corner",
        "needle past a corner",
        "needle along an edge",
    ],
)
def test_joined_faces_meet_only_beyond_the_joint(other, meets):
    for faces in [FACE, other], [other, FACE]:
        assert oc.self_intersections(oc.Mesh(*loose_triangles(faces))).tolist() == [[0, 1]] * meets


@pytest.mark.parametrize("split", ["adaptive", "regular"])
def test_crossing_shells_of_one_mesh_equal_brute_force(split):
    rng = np.random.default_rng(1)
    pieces = [generators.blob(rng, 2), inside_out(generators.ring(rng))]
    pieces += [loose_triangles(face) for face in generators.confetti(rng, 12)[0].reshape(-1, 3, 3)]
    triangles = [vertices[faces] for vertices, faces in pieces]
    starts = np.cumsum([0, *map(len, triangles)])
    expected = [
        np.column_stack(pairs.crossings(triangles[i], triangles[j])[:2]) + starts[[i, j]]
        for j in range(len(pieces))
        for i in range(j)
    ]
    found = oc.self_intersections(oc.Mesh(*shapes.combine(*pieces), split=split))
    assert len(found) > 100
    assert_array_equal(found, np.unique(np.concatenate(expected), axis=0), strict=True)


def test_every_pair_in_a_pile_of_copies_is_listed_once():
    pile = trimesh.Trimesh(FACE, [[0, 1, 2]] * 100, process=False)
    assert_array_equal(oc.self_intersections(pile), np.column_stack(np.triu_indices(100, 1)))


def test_empty_mesh_does_not_meet_itself():
    found = oc.self_intersections(oc.Mesh(np.empty((0, 3))))
    assert_array_equal(found, np.empty((0, 2), np.int64), strict=True)
