"""Calls that reach every function of the extension, with no Python code between test and C."""

import numpy as np

from octcollide import _core, shapes, transform


class _Terse(np.ndarray):
    """Printing an array for an error's message would take most of the time of a bad call."""

    def __repr__(self):
        return "an array"


def _mesh(vertices, faces, split="adaptive"):
    return _core.Mesh(vertices, faces, None, split)


def _damaged_ball():
    """Make a soup with a hole, a crack and faces turned over: all that an inside has to mend."""
    vertices, faces = shapes.sphere(0.8, 1)
    faces = np.concatenate([faces[1:5, ::-1], faces[5:]])
    soup = vertices[faces].reshape(-1, 3)
    soup[40] += 1e-9
    return soup


def _dirty_box():
    """Make a box with a repeat, a twin that is cut in another way, an inner wall and a cavity."""
    vertices, faces = shapes.box(-0.5, 0.5)
    soup, cavity = vertices[faces], 0.1 * vertices[faces[:, ::-1]] + 0.3
    recut = [[soup[2, i], soup[2, i - 1], soup[2].mean(axis=0)] for i in range(3)]
    wall = [[*soup[5, :2], [0, 0, 0]]]
    return np.concatenate([soup, soup[:1], recut, wall, cavity]).reshape(-1, 3)


def _touching_boxes():
    """Make a hollow box and one that shares a side with it, with their faces mixed."""
    vertices, faces = shapes.box(-0.5, 0.5)
    soup = vertices[faces]
    return np.stack([soup, soup + np.array([1, 0, 0]), 0.5 * soup[:, ::-1]], 1).reshape(-1, 3)


def _cloud():
    """Make a cloud in which one point is repeated often enough to be pruned."""
    points = np.random.default_rng(0).uniform(-1, 1, (130, 3))
    points[30:] = 0.9
    return _mesh(points, np.arange(130).repeat(3).reshape(-1, 3))


def _placement(mesh, matrix):
    placement = _core.Placement()
    placement._try_pose(mesh, matrix)
    return placement


def _judging(first, second, move):
    """Give the call that judges one pair, forgiving its faceting."""
    pair = _core.Target([first, second], [np.eye(4), transform(move)])
    return _core.findings, pair, None, [0], [0], [1], None, True, 0.0


def _frame(parent, matrix, kind="fixed", column=-1):
    return "a frame", parent, matrix, kind, (0.0, 0.0, 1.0), column, 1.0, 0.0


def _motion_calls():
    """Give the calls about pairs within one target, scenes in motion, and robots."""
    box, ball = _mesh(*shapes.box(-0.5, 0.5)), _mesh(_damaged_ball(), None)
    poses = transform([[0.3, 0.1, 0.2], [0, 0, 2], [0, 0, 0]])
    row = _core.Target([box] * 12, list(transform(np.arange(12)[:, None] * [1.05, 0, 0])))
    moving = _core.Target([box], [poses])
    rules = [0, 1, 1], [0], [1], [1]
    ignored, reach = _core.PairFilter(*rules), transform([1.2, 0, 0])
    links = (
        _frame(-1, np.eye(4), "base"),
        _frame(0, reach, "revolute", 0),
        _frame(1, reach, "prismatic", 1),
    )
    linkage = ("turn", "lift"), links, ((box, 0, 0), (box, 1, 1), (box, 2, 2)), [0, 1, 0, 2]
    arm, path, base = _core.Kinematics(*linkage), np.array([[0, 0], [1, -2.0]]), reach.copy()
    base[2, 3] = 2.2
    robot = arm, path, base, row, ignored

    # A speck that enters the ball by its hole, and a crowd of riders that passes another part.
    steps, speck = np.empty((2, 0)), _mesh(*shapes.box(-0.01, 0.01))
    vertices, faces = shapes.sphere(0.8, 1)
    way_in = transform([2 * vertices[faces[0]].mean(axis=0), [0, 0, 0]])
    entering = _core.Kinematics((), (_frame(-1, way_in),), ((speck, 0, 0),), None)
    entry = (
        entering,
        steps,
        _core.Target([speck], [way_in]),
        _core.Target([ball], [np.eye(4)]),
        None,
    )
    carrier, seats = (
        transform([[0, 0, 0], [0, 9, 0]]),
        transform(np.arange(34)[:, None] * [2, 0, 0]),
    )
    frames = _frame(-1, carrier), _frame(-1, carrier[::-1]), *(_frame(0, seat) for seat in seats)
    crowd = (), frames, tuple((box, 1 + i, i) for i in range(35)), None
    riders = _core.Target([box] * 35, [carrier[::-1], *(carrier @ seats[:, None])])
    passing = _core.Kinematics(*crowd), steps, riders, None, None
    return {
        "PairFilter": (_core.PairFilter, *rules),
        "ranks_of": (ignored.ranks_of, [0, 1], [1, 2]),
        "collides within one target": (_core.collides, riders, None, ignored, 0.1),
        "distance within one target": (_core.distance, row, None, ignored, 0.1),
        "Kinematics": (_core.Kinematics, *linkage),
        "Kinematics of a scene": (_core.Kinematics, (), frames[:3], ((box, 2, 0),), None),
        "sweep_targets": (_core.sweep_targets, *passing, 0.1, 0.01),
        "sweep_targets by a hole": (_core.sweep_targets, *entry, 0.0, 0.01),
        "sweep_targets at rest": (_core.sweep_targets, entering, steps, row, None, None, 0.1, None),
        "approaches": (_core.approaches, *passing, ignored, [0.0, 0.1], [0]),
        "matrices_in_motion": (_core.matrices_in_motion, arm, path, 0.5),
        "robot_collides": (_core.robot_collides, *robot, 0.0, 0.1),
        "robot_collides among movers": (_core.robot_collides, arm, path, None, riders, None, 0, 0),
        "robot_distance": (_core.robot_distance, arm, path[0], poses, moving, None, np.inf, True),
        "robot_near_pairs": (_core.robot_near_pairs, *robot, 1.0, True),
        "robot_sweep": (_core.robot_sweep, *robot, 0.0, 0.1, path[::-1], 0.01),
        "robot_matrices": (_core.robot_matrices, arm, path, base, "q", [2, 0], False),
    }


def _pose_calls(probe_count=9):
    rng = np.random.default_rng(0)
    box_arrays, soup = shapes.box(-0.5, 0.5), _damaged_ball()
    box, ball = _mesh(*box_arrays), _mesh(soup, None)
    two_sided = _mesh(box_arrays[0], np.vstack([box_arrays[1], box_arrays[1][:, ::-1]]), "regular")
    knot = _mesh(*shapes.combine(box_arrays, shapes.box(0, 1)))
    fans = _mesh(*shapes.combine(box_arrays, shapes.cylinder(0.6, 0.5, 48)))

    dirty, drum = _mesh(_dirty_box(), None), _mesh(*shapes.cylinder(0.5, 1, 16))
    hollow = _core.Mesh(*box_arrays, False, "adaptive")

    poses = transform([[0.3, 0.1, 0.2], [0, 0, 2], [0, 0, 0]])
    places = list(transform(np.arange(12)[:, None] * [1.5, 0, 0]))
    meshes = [ball, two_sided, knot] * 4
    one = _core.Target([box], [poses[0]])
    moving, row = _core.Target([box], [poses]), _core.Target(meshes, places)
    crowd = _core.Target([box] * 12, [place @ poses[:2] for place in places])
    elbow = _mesh(
        *shapes.combine(shapes.box(0, [9, 0.1, 0.1]), shapes.box([0, 0.2, 0], [0.1, 9, 0.1]))
    )
    layers = transform(quaternion_xyzw=[1, 2, 3, 4]) @ transform(
        np.arange(100)[:, None] * [0, 0, 0.11]
    )
    stack = _core.Target([elbow] * 50, list(layers[::2]))
    moving_stack = _core.Target([elbow] * 50, list(layers[1::2, None]))
    revision = [*range(1, 11), 12], meshes[:11], places[1:], None
    revised = row.revised(*revision).revised([3], [box], [poses[0]], None)
    globe = _core.Target([_mesh(*shapes.sphere(2, 2))], [np.eye(4)])
    within = _core.Target([box], [np.eye(4)])
    points = rng.uniform(-0.9, 0.9, (probe_count, 3))
    ways = rng.normal(size=(probe_count, 3))
    ray = points, ways, 0, np.inf, "double"
    fan = "mean", 1, 0.0, "double"
    return {
        "Mesh": (_core.Mesh, *shapes.sphere(1, 2), None, "adaptive"),
        "Placement": (_core.Placement,),
        "placed": (_core.placed, _core.Placement, _placement(ball, poses[0]), poses[0]),
        "placements_collide": (
            _core.placements_collide,
            _placement(box, poses[0]),
            _placement(knot, np.eye(4)),
            0.0,
        ),
        "Mesh of a soup": (_core.Mesh, soup.astype(np.float32), None, True, "regular"),
        "Mesh of lists": (_core.Mesh, [[2**70, 0, 0]] * 3, [[0, 1, 2]], None, "regular"),
        "vertices": (ball.vertices,),
        "faces": (ball.faces,),
        "sizes": (ball.sizes,),
        "closed_and_solid": (ball.closed_and_solid,),
        "is_cloud": (ball.is_cloud,),
        "bodies": (dirty.bodies,),
        "bodies that touch": (_mesh(_touching_boxes(), None).bodies,),
        "welded_faces": (dirty.welded_faces,),
        "placed_bounds": (ball.placed_bounds, poses),
        "boxes": (ball.boxes, 1),
        "validate": (ball.validate,),
        "Target": (_core.Target, meshes, places),
        "Target of many": (_core.Target, meshes * 6, places * 6),
        "revised": (row.revised, *revision),
        "revised in many": (revised.revised, range(72), meshes * 6, places * 6, None),
        "simd": (_core.simd,),
        "simd_levels": (_core.simd_levels,),
        "set_simd": (_core.set_simd, _core.simd()),
        "thread_count": (_core.thread_count,),
        "set_threads": (_core.set_threads, _core.thread_count()),
        "checked_matrix": (_core.checked_matrix, poses, "matrix"),
        "compose": (_core.compose, poses, places[1]),
        "place": (_core.place, soup, places[1]),
        "raycast": (_core.raycast, row, *ray),
        "raycast once": (_core.raycast, one, [0, 0, 9], [0, 0, -1], 0, np.inf, "front"),
        "raycast_all": (_core.raycast_all, row, *ray),
        "raycast_any": (_core.raycast_any, one, *ray),
        "push_out": (_core.push_out, row, (points,), 0.3, "front"),
        "push_out capsules": (_core.push_out, one, (points, points + ways), 0.1, "nearest"),
        "push_out by gathers": (_core.push_out, one, (np.tile(points, (3, 1)),), 0.3, "front"),
        "contacts": (_core.contacts, row, (points,), 0.3),
        "push_out_boxes": (_core.push_out_boxes, row, points, [0.6, 0.3, 0.1], None, "front"),
        "box_contacts": (_core.box_contacts, row, points, [0.3] * 3, ("rotation", np.eye(4))),
        "sweep": (_core.sweep, row, (points,), 0.3, ways),
        "move_capsules": (_core.move_capsules, row, (points,), 0.3, ways, [0, 0, 1], 0.7, 0.2, 0.2),
        "closest_points": (_core.closest_points, row, points, np.inf),
        "contains": (_core.contains, row, points),
        "signed_distance": (_core.signed_distance, row, points),
        "vertex_ray_collides": (_core.vertex_ray_collides, moving, row, *fan),
        "vertex_ray_hits": (_core.vertex_ray_hits, moving, row, *fan, None),
        "vertex_ray_hits in packets": (_core.vertex_ray_hits, globe, within, *fan, None),
        "collides": (_core.collides, moving, row, None, 0.0),
        "collides in a crowd": (_core.collides, crowd, row, None, 0.1),
        "distance": (_core.distance, moving, row, None, np.inf),
        "distance once": (_core.distance, one, _core.Target([ball], [places[2]]), None, np.inf),
        "distance of a cloud": (
            _core.distance,
            moving,
            _core.Target([_cloud()], [poses[2]]),
            None,
            np.inf,
        ),
        "intersections": (_core.intersections, moving, row, 5),
        "self_intersections": (_core.self_intersections, knot),
        "self_intersections of fans": (_core.self_intersections, fans),
        "penetration": (_core.penetration, one, row),
        "separation": (_core.separation, one, _core.Target([knot], [np.eye(4)]), None),
        "separation along directions": (_core.separation, one, row, [[0, 0, 1], [0, 1, 0]]),
        "convex_separation": (_core.convex_separation, one, _core.Target([drum], [np.eye(4)])),
        "near_pairs": (_core.near_pairs, crowd, row, -1, 2, None, 0.5),
        "near_pairs of one set": (_core.near_pairs, row, None, -1, 0, 0.01, 0.5),
        "near_pairs by oriented boxes": (_core.near_pairs, moving_stack, stack, -1, 1, None, 0.0),
        "near_pairs of a revision": (_core.near_pairs, revised, None, -1, 0, None, 0.5),
        "collides by oriented boxes": (_core.collides, moving_stack, stack, None, 2.0**-10),
        "findings": (_core.findings, moving, row, [1, 2, 2], [0, 0, 0], [0, 0, 1], None, True, 2.0),
        "findings of dirt": _judging(dirty, box, [0.9, 0.1, 0.2]),
        "findings of crossing surfaces": _judging(hollow, hollow, [0.5, 0, 0]),
        "findings of a cloud": _judging(box, _cloud(), [0, 0, 0]),
        "findings of a duplicate": _judging(box, box, [0, 0, 0]),
        "findings of mating fans": _judging(drum, drum, [0.1, 0, 0.999]),
        "findings of faceting": _judging(drum, drum, [0.999, 0, 0.5]),
    }


def good_calls(probe_count=9):
    """Give (function, *arguments) by name. The meshes are new, so nothing is worked out yet."""
    return _pose_calls(probe_count) | _motion_calls()


def maker_of(name):
    """Give a function that makes one of the good calls anew, without making all the others."""
    make_calls = _motion_calls if name in _motion_calls() else _pose_calls
    return lambda: make_calls()[name]


def bad_calls():
    """Give (function, *arguments) for each way to spoil one argument of each good call."""
    arrays = [np.full((2, 3), np.nan).view(_Terse), np.zeros((4, 4)).view(_Terse)]
    spoilers = [object(), "nonsense", -1, [[1, 2], [3]], *arrays]
    for function, *arguments in good_calls().values():
        yield function, *arguments, *spoilers
        for i in range(len(arguments)):
            for spoiler in spoilers:
                yield function, *arguments[:i], spoiler, *arguments[i + 1 :]


def contents(result):
    """Turn what a call returns into something that is equal for results that are identical."""
    if isinstance(result, _core.Mesh):
        result.validate()
        return contents({"vertices": result.vertices(), "faces": result.faces()})
    if isinstance(result, _core.Target):
        return contents(_core.closest_points(result, np.eye(3) * 9, np.inf))
    if isinstance(result, _core.Placement):
        return contents(result._pose())
    if isinstance(result, _core.PairFilter):
        return contents(result.ranks_of(*np.indices((3, 3)).reshape(2, -1)))
    if isinstance(result, _core.Kinematics):
        try:
            return contents(_core.matrices_in_motion(result, np.eye(2), 0.5))
        except ValueError:  # It has no joints.
            return contents(_core.matrices_in_motion(result, np.empty((2, 0)), 0.5))
    if isinstance(result, dict):
        return {name: contents(value) for name, value in result.items()}
    if isinstance(result, np.ndarray):
        return result.dtype, result.shape, result.tobytes()
    return repr(result)
