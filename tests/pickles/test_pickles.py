"""Pickles from each release must open whole. `make_pickles.py` shows what went into them.

If one fails here, teach the class to read its old state. Never write the file again.
"""

import dataclasses
import inspect
import io
import pickle
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_equal

import octcollide as oc
from octcollide import collision

PUBLIC_CLASSES = {
    name: getattr(module, name)
    for module in (oc, collision)
    for name in module.__all__
    if isinstance(getattr(module, name), type)
}
PICKLES = sorted(Path(__file__).parent.glob("*/*.pickle"))

CUBE_BOUNDS = [[0, 0, 0], [2, 2, 2]]
UP = [0, 0, 1]

# By class, what each attribute must be, or what a function of the opened object must give.
EXPECTED = {
    "Mesh": {
        "bounds": CUBE_BOUNDS,
        "faces.shape": (12, 3),
        "closed": True,
        "solid": False,
        "split": "regular",
        lambda mesh: oc.raycast(mesh, [1, 1, 5], [0, 0, -1]).distance: 3,
    },
    "Octree": {lambda octree: octree.boxes(0): [CUBE_BOUNDS]},
    "Body": {"mesh.bounds": CUBE_BOUNDS, lambda body: body.matrix[:, 0, 3]: [1, 5]},
    "LoadError": {str: "Cannot load 'part.stl'."},
    "LoadWarning": {str: "The planar joint 'base' is held at its origin."},
    "RayHits": {
        "hit": [True, False],
        "distance": [3, np.inf],
        "point": [[0.5, 0.75, 2], [np.nan] * 3],
        "object": [0, -1],
    },
    "AllRayHits": {"ray": [0, 0], "distance": [3, 5], "normal": [UP, [0, 0, -1]]},
    "PushOut": {"hit": True, "push": [0, 0, 0.125], "resolved": True, "point": [0.5, 1, 2]},
    "Contacts": {"query": [0], "point": [[0.5, 1, 2]], "normal": [UP], "depth": [0.125]},
    "ClosestPoints": {"distance": 3, "point": [0.5, 1, 2]},
    "SweepHits": {"hit": True, "time": 0.5, "point": [0.5, 1, 2], "normal": UP},
    "CapsuleMoves": {"move": [1, 0, -0.5], "grounded": True, "ground_normal": UP, "resolved": True},
    "VertexRayHits": {
        # The rays from the peg's four corners in the cube leave it at x = 2.
        lambda hits: hits.point[hits.source == 0, 0]: [2] * 4,
        lambda hits: hits.origin[hits.source == 0, 0]: [1.75] * 4,
    },
    "Distance": {"distance": 3, "point_a": [2, 2, 2], "point_b": [4, 4, 3]},
    "Intersections": {"coplanar": [False], "segment": [[[0.25, 1, 2], [0.5, 1, 2]]]},
    "Penetration": {"depth": 0.25, "converged": True, "object_a": 0, "object_b": 0},
    "Separation": {"move": [0.25, 0, 0], "distance": 0.25},
    "Scene": {
        "units": "mm",
        "names": ["wall", "cart"],
        lambda scene: scene["cart"].parent.name: "train",
        lambda scene: scene["cart"].mesh is scene["wall"].mesh: True,
        lambda scene: oc.collides(scene["cart"], scene["wall"]): [False, True, True],
    },
    "SceneObject": {
        "name": "cart",
        "parent.name": "train",
        "mesh.bounds": CUBE_BOUNDS,
        lambda part: part.world_matrix[:, 0, 3]: [2.5, 1.75, 1.5],
    },
    "Rule": {
        "a.pattern": "cart",
        "b": "w*",
        "tolerance": "0.3mm",
        "clearance": 0,
        "ignore": None,
        "reason": "A buffer.",
    },
    "Report": {
        "ok": False,
        "units": "mm",
        "tolerance": 0.01,
        "clearance": 1,
        "pose_count": 3,
        "strict": False,
        "warnings": (),
        "a": ["wall"] * 3,
        "b": ["cart"] * 3,
        "kind": ["overlap", "overlap", "near"],
        "pose": [2, 1, 0],
        "depth": [0.5, 0.25, 0],
        "distance": [0, 0, 0.5],
    },
    "Findings": {"units": "mm", "pose": [2, 1], "depth": [0.5, 0.25]},
    "Finding": {
        "a": "wall",
        "b": "cart",
        "pose": 2,
        "kind": "overlap",
        "depth": 0.5,
        "inner": None,
    },
    "Interval": {"a": "wall", "b": "cart", "first": 0, "last": 2, "worst.depth": 0.5},
    "Comparison": {
        "ok": False,
        "new.pose": [0],
        "worse.pose": [2],
        "unchanged.pose": [1],
        "resolved.pose": [],
    },
    "Sweep": {"hit": [False, True], "time": [np.inf, 0.5], "object_b": [-1, 0]},
    "Robot": {
        "joints": ["turn", "shoulder", "elbow"],
        "pairs": [("turret", "forearm"), ("turret", "crate"), ("upper_arm", "crate")],
        lambda robot: robot.limits[1]: [-2, 2],
        lambda robot: robot.at([0, np.pi / 2, 0])["crate"].world_matrix[:3, 3]: [0.9, 0, 0.2],
        lambda robot: robot.collides([[0, 0, 0], [0, 0, 3.1]]): [False, True],
    },
    "RobotDistance": {"distance": 0.275, "object_a": 4, "object_b": 5, "gradient.shape": (3,)},
    "NearPairs": {"pose": [0, 0], "object_a": [3, 4], "distance": [0.4, 0.275]},
    "PairSamples": {lambda rows: (rows.a[0], rows.b[0]): ("base", "turret"), "share.shape": (10,)},
    "DistanceData": {
        "names": {"block", "__external"},
        "distance": 3,
        lambda data: data.point("block"): [2, 2, 2],
        lambda data: 0 <= data.index("block") < 12: True,
    },
    "ContactData": {
        "names": {"block", "peg"},
        "depth": 0.25,
        "normal": [1, 0, 0],
        lambda data: 0 <= data.index("peg") < 12: True,
    },
    "CollisionManager": {
        lambda manager: manager.in_collision_internal(return_names=True)[1]: {("block", "peg")},
        lambda manager: manager.min_distance_internal(): -0.25,
    },
}


@pytest.fixture(params=PICKLES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def path(request):
    return request.param


def test_every_public_class_has_a_pickle_except_view_which_refuses():
    assert {path.stem for path in PICKLES} == set(PUBLIC_CLASSES) - {"View"}
    with pytest.raises(TypeError, match="A View cannot be pickled"):
        pickle.dumps(object.__new__(oc.View))


def test_a_pickle_opens_with_every_attribute_of_today(path):
    opened = pickle.loads(path.read_bytes())
    assert type(opened) is PUBLIC_CLASSES[path.stem]
    fields = dataclasses.fields(opened) if dataclasses.is_dataclass(opened) else ()
    names = {field.name for field in fields} | {name for name in dir(opened) if name[0] != "_"}
    assert [name for name in names if not hasattr(opened, name)] == []
    assert repr(opened)


@pytest.mark.parametrize("name", PUBLIC_CLASSES)
def test_a_class_names_the_module_that_holds_its_source(name):
    assert f"class {name}" in inspect.getsource(PUBLIC_CLASSES[name])


def paths_named_in(pickled):
    paths = set()

    class Recorder(pickle.Unpickler):
        def find_class(self, module, name):
            paths.add(f"{module}.{name}")
            return super().find_class(module, name)

    Recorder(io.BytesIO(pickled)).load()
    return {path for path in paths if path.startswith("octcollide")}


def test_a_new_pickle_names_only_paths_that_a_release_has_named(path):
    """Every such path must be kept for good, so moving a class must not add one."""
    released = set().union(*(paths_named_in(each.read_bytes()) for each in PICKLES))
    assert paths_named_in(pickle.dumps(pickle.loads(path.read_bytes()))) <= released


def test_a_pickle_holds_what_went_in(path):
    opened = pickle.loads(path.read_bytes())
    for question, expected in EXPECTED[path.stem].items():
        found = (attrgetter(question) if isinstance(question, str) else question)(opened)
        if np.asarray(found).dtype.kind == "f":
            assert np.shape(found) == np.shape(expected), question
            assert_allclose(found, expected, atol=1e-9, err_msg=str(question))
        else:
            assert_equal(np.asarray(found).tolist(), np.asarray(expected).tolist(), str(question))
