import copy
import inspect
import itertools
import pickle
import subprocess
import sys

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from peers import require_module
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation

import octcollide as oc
from octcollide import collision, shapes
from octcollide.collision import CollisionManager, scene_to_collision

FLAGS = list(itertools.product([False, True], repeat=2))


def as_trimesh(shape):
    return trimesh.Trimesh(*shape, process=False)


def box(low, high):
    return as_trimesh(shapes.box(low, high))


def manager_of(module=collision, **meshes):
    manager = module.CollisionManager()
    for name, mesh in meshes.items():
        manager.add_object(name, mesh)
    return manager


@pytest.fixture(scope="module")
def theirs():
    require_module("fcl")
    return trimesh.collision


# Rings are concave, so FCL tests their triangles, and equal ones cannot be buried in each other.
RING = as_trimesh(shapes.torus(1, 0.3, segments=12, sides=6))


def scattered_rings(module, seed, count, spread, prefix="ring"):
    rng = np.random.default_rng(seed)
    rotations = Rotation.from_quat(rng.normal(size=(count, 4)))
    poses = oc.transform(rng.uniform(-spread, spread, (count, 3)), rotation=rotations)
    manager = module.CollisionManager()
    for i in rng.permutation(count):
        manager.add_object(f"{prefix} {i}", RING, poses[i])
    return manager


def by_faces(contacts):
    return {frozenset((name, each.index(name)) for name in each.names): each for each in contacts}


def types_of(answer):
    if isinstance(answer, tuple):
        return tuple(map(types_of, answer))
    if isinstance(answer, set | list):
        return type(answer), {types_of(item) for item in answer}
    if hasattr(answer, "names"):
        name = min(answer.names)
        fields = [answer.names, answer.index(name)]
        if hasattr(answer, "distance"):
            return types_of((*fields, answer.distance, answer.point(name)))[1:]
        return types_of((*fields, answer.depth, answer.point, answer.normal))[1:]
    return (answer.dtype, answer.shape) if isinstance(answer, np.ndarray) else type(answer)


class TestBesideTrimesh:
    @pytest.mark.parametrize("name", collision.__all__)
    def test_every_call_has_the_same_parameters(self, name):
        def parameters(value):
            if isinstance(value, property):
                return "property"
            return [
                (p.name, p.kind, p.default) for p in inspect.signature(value).parameters.values()
            ]

        def interface(value):
            members = vars(value) if isinstance(value, type) else {}
            public = {key: parameters(each) for key, each in members.items() if key[0] != "_"}
            return parameters(value), public

        assert interface(getattr(collision, name)) == interface(getattr(trimesh.collision, name))

    @pytest.mark.parametrize("flags", FLAGS)
    @pytest.mark.parametrize("spread", [0.5, 30])
    def test_every_query_returns_the_same_types(self, theirs, flags, spread):
        def answers(module):
            one, other = (scattered_rings(module, seed, 3, spread, str(seed)) for seed in (0, 1))
            return (
                one.in_collision_single(RING, None, *flags),
                one.in_collision_internal(*flags),
                one.in_collision_other(other, *flags),
                one.min_distance_single(RING, None, *flags),
                one.min_distance_internal(None, *flags),
                one.min_distance_other(other, *flags),
            )

        assert types_of(answers(collision)) == types_of(answers(theirs))

    @pytest.mark.parametrize("seed", range(3))
    def test_the_same_objects_and_faces_collide(self, theirs, seed):
        def answers(module):
            one = scattered_rings(module, seed, 14, 2)
            other = scattered_rings(module, seed + 10, 5, 2, "other")
            return [
                one.in_collision_single(RING, oc.transform([0.5, 0, 0]), True, True),
                one.in_collision_internal(True, True),
                one.in_collision_other(other, True, True),
            ]

        for ours, expected in zip(answers(collision), answers(theirs), strict=True):
            assert expected[0]
            assert ours[:2] == expected[:2]
            assert by_faces(ours[2]).keys() == by_faces(expected[2]).keys()

    @pytest.mark.parametrize("seed", range(4))
    def test_the_same_objects_are_nearest_at_the_same_points(self, theirs, seed):
        def answers(module):
            one = scattered_rings(module, seed, 11, 25)
            other = scattered_rings(module, seed + 10, 5, 25, "other")
            return [
                one.min_distance_single(RING, oc.transform([0.5, 0, 0]), True, True),
                one.min_distance_internal(None, True, True),
                one.min_distance_internal("ring 3", True, True),
                one.min_distance_other(other, True, True),
            ]

        for ours, expected in zip(answers(collision), answers(theirs), strict=True):
            # trimesh rounds its transforms to float32.
            assert ours[0] == ours[2].distance == pytest.approx(expected[0], abs=1e-5)
            assert ours[1] == expected[1]
            assert ours[2].names == expected[2].names
            for name in ours[2].names:
                assert_allclose(ours[2].point(name), expected[2].point(name), atol=1e-3)

    @pytest.mark.parametrize("shift", [[1.75, 0.1, 0.2], [0, -1.5, 0], [0.3, 0, 1.875]])
    def test_overlapping_boxes_have_the_same_depth_and_way_apart(self, theirs, shift):
        def answers(module):
            manager, pose = manager_of(module, block=box(-1, 1)), oc.transform(shift)
            first = manager.in_collision_single(box(-1, 1), pose, return_data=True)[1][0]
            return [manager.min_distance_single(box(-1, 1), pose), first.depth, *first.normal]

        assert_allclose(answers(collision), answers(theirs), atol=1e-6)

    def test_an_empty_manager_gives_the_same_answers(self, theirs):
        def answers(manager):
            return (
                manager.in_collision_internal(True, True),
                manager.in_collision_single(RING, None, True, True),
                manager.in_collision_other(manager),
                manager.min_distance_internal(),
                manager.min_distance_single(RING, return_name=True),
            )

        assert answers(CollisionManager()) == answers(theirs.CollisionManager())

    def test_a_scene_gives_the_same_objects_and_pairs(self, theirs):
        scene = trimesh.Scene()
        scene.add_geometry(RING, "a", "ring", transform=oc.transform([5, 0, 0]))
        scene.graph.update("b", "a", matrix=oc.transform([2, 0, 0.1]), geometry="ring")
        scene.graph.update("c", "b", matrix=oc.transform([0, 4, 0]), geometry="ring")
        (ours, bodies), (expected, objects) = (
            scene_to_collision(scene),
            theirs.scene_to_collision(scene),
        )
        assert list(bodies) == list(objects)
        assert ours.in_collision_internal(True) == expected.in_collision_internal(True)
        assert ours.in_collision_internal(True) == (True, {("a", "b")})

    def test_only_we_find_a_part_buried_in_a_concave_one(self, theirs):
        meshes = {"ring": RING, "chip": box([0.95, -0.05, -0.05], [1.05, 0.05, 0.05])}
        assert not manager_of(theirs, **meshes).in_collision_internal()
        assert manager_of(**meshes).in_collision_internal()

    def test_only_we_give_concave_solids_a_negative_distance(self, theirs):
        tube = as_trimesh(shapes.tube(0.5, 1, 2, segments=8))
        pose = oc.transform([0.05, 0, 1.9])
        assert manager_of(theirs, tube=tube).min_distance_single(tube, pose) == 0
        assert manager_of(tube=tube).min_distance_single(tube, pose) == pytest.approx(
            -0.1, rel=0.01
        )


def test_it_runs_without_fcl_or_trimesh():
    script = (
        "import sys; sys.modules.update(fcl=None, trimesh=None)\n"
        "import octcollide as oc; from octcollide.collision import CollisionManager\n"
        "manager, cube = CollisionManager(), oc.Mesh(*oc.shapes.box(0, 1))\n"
        "manager.add_object('cube', cube); print(manager.in_collision_single(cube))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True\n"


def test_queries_follow_each_move_replacement_and_removal():
    manager = manager_of(a=box(0, 1), b=box(0, 1))
    assert manager.in_collision_internal()
    manager.set_transform("b", oc.transform([3, 0, 0]))
    assert manager.min_distance_internal() == 2
    manager.add_object("a", box(0, 2))
    assert manager.min_distance_internal() == 1
    manager.remove_object("a")
    assert manager.min_distance_single(box(0, 1), return_name=True) == (2, "b")
    assert manager.min_distance_internal("b", True) == (sys.float_info.max, (None, None))


def test_a_mesh_is_shared_until_it_is_edited_and_objects_keep_their_copy():
    manager, cube = CollisionManager(), box(0, 1)
    assert manager.add_object("a", cube).mesh is manager.add_object("b", cube).mesh
    assert manager.in_collision_single(cube)
    np.asarray(cube.vertices)[:, 0] += 4  # Behind the back of trimesh's own change tracking.
    assert manager.min_distance_single(cube) == 3


def test_touching_objects_collide_at_distance_and_depth_zero():
    manager = manager_of(b=box([0.5, 0.5, 2], [1.5, 1.5, 3]), a=box(0, 2))
    assert repr(manager.min_distance_internal()) == "0.0"
    _, contacts = manager.in_collision_internal(return_data=True)
    assert {(each.depth, each.point[2], *each.normal) for each in contacts} == {(0, 2, 0, 0, 1)}


@pytest.mark.parametrize("mirror", [1, -1])
def test_scale_and_mirrors_are_honoured_and_normals_still_point_out(mirror):
    manager = CollisionManager()
    manager.add_object("block", box(-1, 1), oc.transform(scale=[3 * mirror, 3, 3]))
    _, contacts = manager.in_collision_single(
        box([2.5, -0.5, -0.5], [3.5, 0.5, 0.5]), None, False, True
    )
    assert_allclose(
        [[c.depth, c.point[0], *c.normal] for c in contacts], [[0.5, 3, 1, 0, 0]] * len(contacts)
    )


@pytest.mark.parametrize(("outer", "inner", "way"), [("a", "b", 1), ("b", "a", -1)])
def test_a_buried_part_has_one_contact_that_shows_the_way_out(outer, inner, way):
    manager = manager_of(**{outer: box(-10, 10), inner: box([8, 0, 0], [9, 1, 1])})
    _, (contact,) = manager.in_collision_internal(return_data=True)
    assert contact.depth == pytest.approx(2, rel=0.01)
    assert_allclose(contact.normal, [way, 0, 0], atol=1e-12)
    assert (box(-10, 10).triangles[contact.index(outer), :, 0] == 10).all()


def test_a_room_that_is_not_solid_does_not_collide_with_its_contents():
    manager = manager_of(room=oc.Mesh(box(0, 4), solid=False), crate=box(1, 2))
    assert manager.min_distance_internal() == 1


def test_the_deepest_solids_outrank_surfaces_that_cross():
    floor = oc.Mesh([[20, 0, 0], [28, 0, 0], [20, 8, 0]])
    blade = oc.Mesh([[21, 1, -0.5], [23, 1, 1], [21, 1, 1]])
    manager = manager_of(floor=floor, blade=blade)
    assert manager.min_distance_internal() == 0
    assert manager.in_collision_internal(return_data=True)[1][0].depth == 0.5
    manager.add_object("block", box(0, 2))
    manager.add_object("shallow", box([1.9, 0.5, 0.5], [3, 1.5, 1.5]))
    manager.add_object("deep", box([-1, 0.5, 0.5], [0.25, 1.5, 1.5]))
    distance, names, data = manager.min_distance_internal(None, True, True)
    assert (distance, names) == (pytest.approx(-0.25), ("block", "deep"))
    assert data.point("block")[0] == pytest.approx(0)


def test_faces_without_area_give_finite_contacts():
    needle, other = (
        oc.Mesh([[-1, 0, 0], [0.5, 0, 0], [1, 0, 0]]),
        oc.Mesh([[0, -1, 0], [0, 1, 0], [0, 2, 0]]),
    )
    _, (contact,) = manager_of(a=needle, b=other).in_collision_internal(return_data=True)
    assert_allclose([contact.depth, *contact.point, *contact.normal], 0)


def test_an_empty_mesh_is_near_nothing():
    manager = manager_of(a=box(0, 1), empty=trimesh.Trimesh(), b=box([3, 0, 0], [4, 1, 1]))
    assert manager.min_distance_internal(return_names=True) == (2, ("a", "b"))


@pytest.mark.parametrize("pair", list(itertools.combinations(range(5), 2)))
def test_the_nearest_pair_is_found_wherever_it_was_added(pair):
    manager, cube = CollisionManager(), box(0, 1)
    for i in range(5):
        manager.add_object(i, cube, oc.transform([10 * i, 0, 0]))
    manager.set_transform(pair[1], oc.transform([10 * pair[0], 3, 0]))
    assert manager.min_distance_internal(return_names=True) == (2, pair)


def test_thousands_of_cubes_agree_with_arithmetic():
    corners = np.random.default_rng(0).uniform(0, 120, (3000, 3))
    gaps = np.linalg.norm([(pdist(corners[:, [axis]]) - 1).clip(0) for axis in range(3)], axis=0)
    pairs = np.column_stack(np.triu_indices(len(corners), 1))
    manager, cube = CollisionManager(), box(0, 1)
    for i, pose in enumerate(oc.transform(corners)):
        manager.add_object(i, cube, pose)
    colliding = pairs[gaps == 0]
    assert manager.in_collision_internal(True) == (True, set(map(tuple, colliding.tolist())))
    for i in np.unique(colliding):
        manager.remove_object(i)
    gaps[np.isin(pairs, colliding).any(axis=1)] = np.inf
    expected = pytest.approx(gaps.min()), tuple(pairs[gaps.argmin()])
    assert manager.min_distance_internal(return_names=True) == expected


def test_names_need_only_be_hashable():
    manager = CollisionManager()
    manager.add_object(("arm", 1), box(0, 1))
    manager.add_object(7, box(0, 1))
    assert manager.in_collision_internal(True) == (True, {(("arm", 1), 7)})


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_used_manager_can_be_copied_and_pickled(clone):
    manager = manager_of(a=box(0, 1))
    assert manager.in_collision_single(box(0, 1))
    assert clone(manager).min_distance_single(box([3, 0, 0], [4, 1, 1])) == 2


def test_our_own_scenes_convert_and_point_clouds_are_left_out():
    scene = oc.Scene()
    scene.add("crate", box(0, 1), parent=scene.add("cart", matrix=oc.transform([4, 0, 0])))
    exported = scene.to_trimesh()
    exported.add_geometry(trimesh.PointCloud([[0, 0, 0]]))
    for manager, objects in map(scene_to_collision, [scene, exported]):
        assert list(objects) == ["crate"]
        assert manager.min_distance_single(box(0, 1)) == 3


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda m: m.remove_object("b"), ValueError, "'b', which is not in"),
        (lambda m: m.set_transform("b", np.eye(4)), ValueError, "'b', which is not in"),
        (lambda m: m.min_distance_internal("b"), ValueError, "'b', which is not in"),
        (lambda m: m.set_transform("a", np.eye(3)), ValueError, "transform"),
        (lambda m: m.set_transform("a", [np.eye(4)] * 2), ValueError, r"must be \(4, 4\)"),
        (lambda m: m.add_object("a", "part.stl"), TypeError, "mesh is of type str"),
        (lambda m: m.in_collision_other([]), TypeError, "other_manager is of type"),
        (lambda m: scene_to_collision(RING), TypeError, "scene is of type Trimesh"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(call, error, message):
    manager = manager_of(a=box(0, 1))
    with pytest.raises(error, match=message):
        call(manager)
    assert manager.min_distance_single(box([3, 0, 0], [4, 1, 1]), return_name=True) == (2, "a")
