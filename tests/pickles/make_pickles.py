"""Write a pickle of each public class into a folder named after this release.

Run `python tests/pickles/make_pickles.py` when a class is added, or for a release that changes what
a pickle holds. It never writes over a file: every later release must open each one as it is.
"""

import pickle
from pathlib import Path

import octcollide as oc
from octcollide import collision, shapes
from octcollide.samples import robot_arm

# The arrays of later protocols do not open in every NumPy that is supported.
PROTOCOL = 4


def samples():
    """One of each class, from boxes, so that what it holds follows from their corners."""
    cube = oc.Mesh(*shapes.box(0, 2))
    peg = oc.Mesh(*shapes.box([1.75, 0.5, 0.5], [3, 1.5, 1.5]))
    room = oc.Mesh(*shapes.box(0, 2), solid=False, split="regular")
    yield room
    yield room.octree
    yield cube.at(oc.transform([[1, 0, 0], [5, 0, 0]]))
    yield oc.LoadError("Cannot load 'part.stl'.")
    yield oc.LoadWarning("The planar joint 'base' is held at its origin.")

    yield oc.raycast(cube, [[0.5, 0.75, 5], [9, 9, 5]], [0, 0, -1])
    yield oc.raycast_all(cube, [0.5, 0.75, 5], [0, 0, -1])
    yield oc.collide_spheres(cube, [0.5, 1, 2.125], 0.25)
    yield oc.sphere_contacts(cube, [0.5, 1, 2.125], 0.25)
    yield oc.closest_points(cube, [0.5, 1, 5])
    yield oc.sweep_spheres(cube, [0.5, 1, 4.5], 0.5, [0, 0, -4])
    yield oc.move_capsules(cube, [0.5, 1, 3], [0.5, 1, 4], 0.5, [1, 0, -4], up="z")
    yield oc.vertex_ray_hits(peg, cube)
    yield oc.distance(cube, cube.at(oc.transform([4, 4, 3])))
    yield oc.intersections(cube, oc.Mesh([[0.25, 1, 1], [0.75, 1, 3], [0.25, 1, 3]]))
    yield oc.penetration(cube, peg)
    yield oc.separation(peg, cube)

    scene = oc.Scene("mm")
    scene.add("wall", cube)
    train = scene.add("train", matrix=oc.transform([[2.5, 0, 0], [1.75, 0, 0], [1.5, 0, 0]]))
    scene.add("cart", cube, parent=train)
    yield scene
    yield scene["cart"]

    report = oc.check(scene, tolerance=0.01, clearance=1)
    yield report
    yield oc.Rule(oc.only("cart"), "w*", tolerance="0.3mm", clearance=0, reason="A buffer.")
    yield report.clashes
    yield report[0]
    yield report.intervals[0]
    earlier = scene.select()
    earlier["train"].matrix = oc.transform([[9, 0, 0], [1.75, 0, 0], [1.75, 0, 0]])
    yield report.compare(oc.check(earlier, tolerance=0.01, clearance=1))

    yield oc.sweep(
        cube.at(oc.transform([[-9, 0, 0], [-6, 0, 0], [2, 0, 0]])), cube, resolution=1e-10
    )
    robot = robot_arm().attach("crate", oc.Mesh(*shapes.box(0, 0.125)), "tool")
    ceiling = oc.Mesh(*shapes.box([-1, -1, 1.5], [1, 1, 2]))
    yield robot.ignoring([("base", "*")])
    yield robot.distance([0, 0, 0], ceiling, self_pairs=False)
    yield robot.near_pairs([0, 0, 0], ceiling, max_distance=0.5, self_pairs=False)
    yield robot.sample_pairs(10)

    manager = collision.CollisionManager()
    manager.add_object("block", cube)
    yield manager.min_distance_single(cube, oc.transform([4, 4, 3]), return_data=True)[1]
    manager.add_object("peg", peg)
    yield manager.in_collision_internal(return_data=True)[1][0]
    yield manager


if __name__ == "__main__":
    folder = Path(__file__).with_name(oc.__version__)
    folder.mkdir(exist_ok=True)
    for sample in samples():
        path = folder / f"{type(sample).__name__}.pickle"
        pickled, known = pickle.dumps(sample, PROTOCOL), folder.parent.glob(f"*/{path.name}")
        if not path.exists() and pickled not in map(Path.read_bytes, known):
            path.write_bytes(pickled)
