import copy
import pickle

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

import octcollide as oc
from octcollide import shapes

QUARTER_TURN_ABOUT_Z = [0, 0, 1, 1]


@pytest.fixture(scope="module")
def cube():
    return oc.Mesh(*shapes.box(0, 1))


@pytest.fixture
def robot(cube):
    """Cubes at x = 0 (table), 10 (arm), 12 (hand) and 20 (lamp). The arm hangs from a group."""
    scene = oc.Scene(units="mm")
    scene.add("table", cube)
    scene.add("robot", matrix=oc.transform([8, 0, 0]))
    scene.add("arm", cube, oc.transform([2, 0, 0]), parent="robot")
    scene.add("lamp", cube, oc.transform([20, 0, 0]))
    scene.add("hand", cube, oc.transform([2, 0, 0]), parent=scene["arm"])
    return scene


def name_under(target, x):
    """The object that a ray meets on its way down through the unit cell at `x`."""
    result = oc.raycast(target, [x + 0.5, 0.25, 9], [0, 0, -1])
    return target.names[result.object] if result.hit else None


def lifts(*heights):
    return oc.transform(np.outer(heights, [0, 0, 1]))


class TestStructure:
    def test_names_are_the_objects_with_a_mesh_in_the_order_added(self, robot):
        assert robot.names == ["table", "arm", "lamp", "hand"]
        assert robot["robot"].names == ["arm", "hand"]
        assert [name_under(robot, x) for x in (0, 10, 12, 20)] == ["table", "arm", "hand", "lamp"]

    def test_a_scene_is_a_collection_of_all_names(self, robot):
        assert list(robot) == ["table", "robot", "arm", "lamp", "hand"]
        assert len(robot) == 5
        assert "robot" in robot
        assert robot["arm"] in robot
        assert "leg" not in robot

    def test_objects_know_their_relatives(self, robot):
        assert robot["robot"].parent is None
        assert robot["hand"].parent is robot["arm"]
        assert robot["robot"].children == [robot["arm"]]

    def test_an_object_is_a_target_with_its_descendants_and_its_body_without(self, robot):
        assert [name_under(robot["arm"], x) for x in (0, 10, 12)] == [None, "arm", "hand"]
        origins = [[10.5, 0.25, 9], [12.5, 0.25, 9]]
        assert oc.raycast_any(robot["arm"].body, origins, [0, 0, -1]).tolist() == [True, False]

    def test_a_group_has_no_body(self, robot):
        with pytest.raises(ValueError, match="'robot' is a group"):
            _ = robot["robot"].body

    def test_setting_a_mesh_changes_names_and_answers(self, robot, cube):
        assert (name_under(robot, 8), name_under(robot, 10)) == (None, "arm")
        robot["robot"].mesh, robot["arm"].mesh = cube, None
        assert robot.names == ["table", "robot", "lamp", "hand"]
        assert (name_under(robot, 8), name_under(robot, 10)) == ("robot", None)

    def test_removing_takes_the_descendants_and_frees_the_names(self, robot, cube):
        assert name_under(robot, 12) == "hand"
        robot.remove("arm")
        assert list(robot) == ["table", "robot", "lamp"]
        assert robot["robot"].children == []
        assert name_under(robot, 12) is None
        robot.add("hand", cube, oc.transform([30, 0, 0]))
        assert name_under(robot, 30) == "hand"

    def test_a_removed_object_refuses_to_be_used(self, robot):
        hand = robot["hand"]
        assert name_under(hand, 12) == "hand"
        robot.remove("robot")
        for use in (
            lambda: oc.raycast(hand, [0, 0, 0], [0, 0, 1]),
            lambda: hand.world_matrix,
            lambda: setattr(hand, "matrix", np.eye(4)),
            lambda: robot.add("finger", parent=hand),
        ):
            with pytest.raises(ValueError, match="'hand' has been removed"):
                use()

    def test_an_empty_scene_is_a_target_that_nothing_hits(self):
        scene = oc.Scene()
        assert not oc.raycast_any(scene, [0, 0, 0], [0, 0, 1])
        assert np.isnan(scene.bounds).all()
        assert len(scene.merged().faces) == 0
        assert scene.units is None

    def test_an_unknown_name_is_a_key_error_with_a_suggestion(self, robot):
        with pytest.raises(KeyError, match="Did you mean 'table'"):
            robot["tabel"]

    @pytest.mark.parametrize(
        ("arguments", "error", "message"),
        [
            ({"name": "arm"}, ValueError, "'arm', which is taken"),
            ({"name": 3}, TypeError, "name is of type int"),
            ({"mesh": "arm.stl"}, TypeError, "mesh is of type str"),
            ({"mesh": oc.Scene()}, TypeError, r"\.merged\(\)"),
            ({"matrix": np.zeros((4, 4))}, ValueError, "matrix"),
            ({"matrix": oc.transform([1, 2, 3]).T}, ValueError, "transposed"),
            ({"parent": "leg"}, KeyError, "No object is named 'leg'"),
            ({"parent": oc.Scene().add("arm")}, ValueError, "another scene"),
        ],
    )
    def test_a_failed_add_changes_nothing(self, robot, arguments, error, message):
        before = pickle.dumps(robot)
        with pytest.raises(error, match=message):
            robot.add(**{"name": "new", **arguments})
        assert pickle.dumps(robot) == before

    def test_reprs_say_what_is_there(self, robot):
        assert repr(robot) == "<Scene: 4 parts, 48 faces, in mm>"
        assert repr(robot["robot"]) == "<SceneObject 'robot': group>"


class TestMoving:
    def test_a_query_sees_the_move_of_an_object_or_of_its_ancestor(self, robot):
        targets = [robot, robot["robot"], robot["hand"]]
        assert [name_under(target, 12) for target in targets] == ["hand"] * 3
        robot["hand"].matrix = oc.transform([4, 0, 0])
        assert [name_under(target, 14) for target in targets] == ["hand"] * 3
        robot["robot"].matrix = oc.transform([100, 0, 0])
        assert [name_under(target, 106) for target in targets] == ["hand"] * 3
        assert [name_under(target, 14) for target in targets] == [None] * 3

    def test_a_child_is_placed_in_its_parents_frame(self, robot):
        robot["arm"].matrix = oc.transform(quaternion_xyzw=QUARTER_TURN_ABOUT_Z, scale=3)
        assert_array_equal(robot["hand"].world_matrix @ [1, 0, 0, 1], [8, 9, 0, 1])

    def test_matrices_are_copied_in_and_read_only_out(self, robot):
        matrix = oc.transform([1, 0, 0])
        robot["arm"].matrix = matrix
        matrix[0, 3] = 50
        assert robot["arm"].matrix[0, 3] == 1
        for name in robot:
            for read_back in (robot[name].matrix, robot[name].world_matrix):
                assert not read_back.flags.writeable
                with pytest.raises(ValueError, match="WRITEABLE"):
                    read_back.flags.writeable = True

    def test_a_failed_move_changes_nothing(self, robot):
        with pytest.raises(ValueError, match="matrix"):
            robot["arm"].matrix = np.full((4, 4), np.nan)
        assert name_under(robot, 10) == "arm"

    @pytest.mark.parametrize(
        "use", [lambda s: s.bounds, oc.Scene.merged, lambda s: name_under(s, 0)]
    )
    def test_matrices_whose_product_is_out_of_range_are_refused(self, robot, use):
        robot["robot"].matrix = robot["hand"].matrix = oc.transform(scale=1e30)
        with pytest.raises(ValueError, match=r"'hand'.*1e40"):
            use(robot)

    def test_bounds_are_tight_under_rotation_and_ignore_empty_meshes(self):
        scene = oc.Scene()
        scene.add("nothing", oc.Mesh(np.empty((0, 3))))
        vertices, faces = shapes.sphere(1, 1)
        matrix = oc.transform([5, 0, 0], quaternion_xyzw=[1, 2, 3, 4])
        scene.add("ball", oc.Mesh(vertices, faces), matrix)
        placed = trimesh.transform_points(vertices, matrix)
        assert_allclose(scene.bounds, [placed.min(axis=0), placed.max(axis=0)])


class TestStacks:
    def test_a_stack_broadcasts_through_parents(self, robot):
        robot["robot"].matrix = lifts(0, 5, 7)
        assert_array_equal(robot["hand"].world_matrix[:, :3, 3], [[4, 0, 0], [4, 0, 5], [4, 0, 7]])
        assert_array_equal(robot.bounds, [[0, 0, 0], [21, 1, 8]])

    def test_a_pair_query_answers_per_pose(self, robot, cube):
        robot["robot"].matrix = lifts(0, 5, 0.25)
        block = cube.at(oc.transform([4.3, 0.2, 0.1]))
        assert oc.vertex_ray_collides(robot, block).tolist() == [True, False, True]

    @pytest.mark.parametrize("other", ["hand", "lamp"])
    def test_lengths_are_checked_when_queried_not_when_assigned(self, robot, cube, other):
        robot["arm"].matrix = lifts(0, 1, 2)
        robot[other].matrix = lifts(0, 1)
        assert robot.names == ["table", "arm", "lamp", "hand"]
        with pytest.raises(ValueError, match=other):
            oc.vertex_ray_collides(robot, cube)
        with pytest.raises(ValueError, match=f"'arm' has 3, '{other}' has 2"):
            robot.at_pose(0)
        robot[other].matrix = lifts(0, 1, 2)
        assert oc.vertex_ray_collides(robot, cube).shape == (3,)

    def test_at_pose_keeps_the_hierarchy_and_picks_from_every_stack(self, robot):
        robot["robot"].matrix, robot["hand"].matrix = lifts(0, 1, 2), lifts(0, 10, 20)
        snapshot = robot.at_pose(np.int64(1))
        assert (list(snapshot), snapshot.units) == (list(robot), "mm")
        assert snapshot["hand"].parent.name == "arm"
        assert_array_equal(snapshot["hand"].world_matrix[:3, 3], [2, 0, 11])
        assert_array_equal(robot.at_pose(-1)["hand"].world_matrix[:3, 3], [2, 0, 22])

    def test_at_pose_refuses_a_pose_that_is_not_there(self, robot):
        robot["arm"].matrix = lifts(0, 1)
        for pose in (2, -3):
            with pytest.raises(IndexError, match="has 2 poses"):
                robot.at_pose(pose)
        with pytest.raises(TypeError, match="integer"):
            robot.at_pose(0.5)

    def test_a_still_scene_is_the_same_at_every_pose(self, robot):
        assert_array_equal(robot.at_pose(7).bounds, [[0, 0, 0], [21, 1, 1]])

    @pytest.mark.parametrize("method", ["merged", "to_trimesh"])
    def test_what_needs_one_pose_points_to_at_pose(self, robot, method):
        robot["arm"].matrix = lifts(0, 1)
        with pytest.raises(ValueError, match=r"'arm' has a stack of 2.*at_pose"):
            getattr(robot, method)()


class TestSelect:
    @pytest.mark.parametrize(
        ("patterns", "exclude", "expected"),
        [
            ((), (), ["table", "arm", "lamp", "hand"]),
            (("robot",), (), ["arm", "hand"]),
            (("hand", "arm", "table", "arm"), (), ["table", "arm", "hand"]),
            (("?a*",), (), ["table", "lamp", "hand"]),
            ((), "arm", ["table", "lamp"]),
            (("robot", "lamp"), ["h*", "lamp"], ["arm"]),
            (("hand",), "robot", []),
        ],
    )
    def test_objects_come_and_go_with_their_descendants(self, robot, patterns, exclude, expected):
        assert robot.select(*patterns, exclude=exclude).names == expected

    def test_objects_may_stand_for_their_names(self, robot):
        assert robot.select(robot["arm"], exclude=robot["hand"]).names == ["arm"]

    def test_a_selection_stays_in_place_and_shares_meshes(self, robot, cube):
        selection = robot.select("arm")
        assert (name_under(selection, 10), name_under(selection, 12)) == ("arm", "hand")
        assert selection["hand"].mesh is cube
        assert selection["arm"].parent is None
        assert selection.units == "mm"

    def test_a_selection_inherits_its_ancestors_stacks(self, robot):
        robot["robot"].matrix = lifts(0, 5)
        assert_array_equal(robot.select("hand").at_pose(1).bounds, [[4, 0, 5], [5, 1, 6]])

    def test_a_selection_and_its_scene_change_apart(self, robot):
        selection = robot.select("arm", "lamp")
        robot["lamp"].matrix = oc.transform([50, 0, 0])
        selection["arm"].matrix = oc.transform([30, 0, 0])
        assert (name_under(selection, 20), name_under(selection, 32)) == ("lamp", "hand")
        assert (name_under(robot, 50), name_under(robot, 12)) == ("lamp", "hand")

    def test_matching_nothing_is_an_error(self, robot):
        with pytest.raises(ValueError, match=r"pattern 'leg\*' matches no object"):
            robot.select("arm", "leg*")
        with pytest.raises(ValueError, match="exclude 'leg' matches no object"):
            robot.select(exclude=["leg"])

    def test_a_list_of_patterns_must_be_unpacked(self, robot):
        with pytest.raises(TypeError, match="as a string"):
            robot.select(["arm", 3])


class TestMerged:
    def test_triangles_come_in_the_order_of_names_in_world_space(self, robot, cube):
        merged, triangles = robot.merged(), cube.vertices[cube.faces]
        expected = [triangles + np.array([x, 0, 0]) for x in (0, 10, 20, 12)]
        assert_array_equal(merged.vertices[merged.faces], np.concatenate(expected))

    def test_a_mirrored_object_keeps_its_outside_outside(self, cube):
        scene = oc.Scene()
        scene.add("left", cube, oc.transform(scale=[-2, 1, 1]))
        scene.add("right", cube, oc.transform([5, 0, 0]))
        assert scene.merged().to_trimesh().volume == pytest.approx(3)

    def test_options_that_all_meshes_share_carry_over(self):
        room = oc.Mesh(*shapes.box(0, 1), solid=False, split="regular")
        scene = oc.Scene()
        scene.add("a", room)
        scene.add("b", room, oc.transform([5, 0, 0]))
        assert (scene.merged().solid, scene.merged().split) == (False, "regular")


class TestPickling:
    @pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
    def test_a_scene_survives_with_its_sharing(self, robot, clone):
        robot["lamp"].matrix = lifts(0, 3)
        scene, hand = clone((robot, robot["hand"]))
        assert (list(scene), scene.units) == (list(robot), "mm")
        assert hand is scene["hand"]
        assert hand.mesh is scene["table"].mesh
        assert not hand.matrix.flags.writeable
        assert name_under(hand, 12) == "hand"
        assert_array_equal(scene["lamp"].matrix, lifts(0, 3))

    def test_a_shallow_copy_shares_only_the_meshes(self, robot, cube):
        duplicate = copy.copy(robot)
        duplicate.remove("arm")
        assert name_under(robot, 12) == "hand"
        assert duplicate["table"].mesh is cube

    def test_querying_adds_nothing_to_a_pickle(self, robot):
        before = pickle.dumps(robot)
        assert name_under(robot, 0) == "table"
        assert pickle.dumps(robot) == before

    def test_the_first_format_stays_readable(self, cube):
        objects = [("cart", None, None, oc.transform([3, 0, 0])), ("crate", 0, cube, np.eye(4))]
        scene = oc.Scene.__new__(oc.Scene)
        scene.__setstate__({"version": 1, "units": "m", "objects": objects})
        assert (name_under(scene, 3), scene.units) == ("crate", "m")

    def test_a_later_format_asks_for_an_upgrade(self):
        with pytest.raises(ValueError, match="Upgrade octcollide"):
            oc.Scene.__new__(oc.Scene).__setstate__({"version": 99})


def test_select_takes_lists_and_iterators_beside_single_names(robot):
    assert robot.select(["table", "lamp"]).names == ["table", "lamp"]
    assert robot.select(iter(["l*", robot["hand"]]), "table").names == ["table", "lamp", "hand"]


def test_selecting_an_empty_list_selects_nothing(robot):
    assert len(robot.select([])) == 0


@pytest.mark.parametrize(
    ("name", "message"), [("matrix", "move each object"), ("position", "position")]
)
def test_a_scene_refuses_attributes_that_would_do_nothing(robot, name, message):
    with pytest.raises(AttributeError, match=message):
        setattr(robot, name, np.eye(4))
    assert not hasattr(robot, name)


def test_moving_the_objects_without_a_parent_moves_the_whole_scene(robot):
    for name in robot:
        if robot[name].parent is None:
            robot[name].matrix = lifts(2, 5) @ robot[name].matrix
    assert_array_equal(robot.at_pose(1).bounds, [[0, 0, 5], [21, 1, 6]])
