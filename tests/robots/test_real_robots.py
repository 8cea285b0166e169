"""Every URDF of example-robot-data, against Pinocchio's reading of it."""

import functools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles.kinematics import link_matrices
from peers import require_module
from robot_files import example_robots

import octcollide as oc
from octcollide.robots import geometry
from octcollide.robots.urdf import read_description

pytestmark = pytest.mark.filterwarnings("ignore::octcollide.LoadWarning")

FAULTY = {
    "alex_psyonic_hands.urdf": "'Left_index_q2', <mimic> names 'index_q1', which is not a joint",
    "simple_humanoid_classical.urdf": "no link has collision geometry",
    "ur3.urdf": "it has no <link>",
}
ONLY_VISUAL = {"alexander_v1.lowerBodyOnly.urdf", "human.urdf", "TwoDofs.urdf"}


def pinocchio_poses(pin, model, robot, q):
    """Pinocchio's model has a column for each mimic joint too, and two for a continuous joint."""
    step = np.zeros(model.nv)
    for joint in (link.joint for link in robot.links):
        if joint is not None and joint.kind != "fixed":
            place_in_step = model.joints[model.getJointId(joint.name)].idx_v
            step[place_in_step] = joint.multiplier * q[joint.column] + joint.offset
    data = model.createData()
    pin.framesForwardKinematics(model, data, pin.integrate(model, pin.neutral(model), step))
    return [data.oMf[model.getBodyId(link.name)].homogeneous for link in robot.links]


def test_each_urdf_has_pinocchios_poses_or_is_refused_for_its_own_fault(monkeypatch):
    pin = require_module("pinocchio")
    # A robot's variants share their mesh files, and reading those takes most of the time.
    monkeypatch.setattr(geometry, "_read_mesh", functools.lru_cache(100)(geometry._read_mesh))
    paths = sorted(example_robots().rglob("*.urdf"))
    assert len(paths) == 69
    rng = np.random.default_rng(0)
    for path in paths:
        if path.name in FAULTY:
            with pytest.raises(oc.LoadError, match=FAULTY[path.name]):
                read_description(path)
            continue
        kind = "visual" if path.name in ONLY_VISUAL else "collision"
        robot = read_description(path, geometry=kind)
        model = pin.buildModelFromUrdf(str(path))
        assert len(robot.links) == sum(frame.type == pin.BODY for frame in model.frames), path
        for q in rng.uniform(-2, 2, (3, len(robot.joints))):
            expected = pinocchio_poses(pin, model, robot, q)
            assert_allclose(link_matrices(robot, q), expected, 0, 1e-12, err_msg=str(path))


@pytest.mark.parametrize(
    ("urdf", "srdf"),
    [
        ("ur_description/urdf/ur5_robot.urdf", "ur_description/srdf/ur5.srdf"),
        ("panda_description/urdf/panda.urdf", "panda_description/srdf/panda.srdf"),
        ("talos_data/robots/talos_reduced.urdf", "talos_data/srdf/talos.srdf"),  # mirrored
        ("icub_description/robots/icub.urdf", "icub_description/srdf/icub.srdf"),  # COLLADA
    ],
)
def test_the_meshes_and_disabled_pairs_are_pinocchios(urdf, srdf):
    pin, coal = require_module("pinocchio"), require_module("coal")
    folder = example_robots()
    robot = read_description(folder / urdf, srdf=folder / srdf)
    model = pin.buildModelFromUrdf(str(folder / urdf))
    peer = pin.buildGeomFromUrdf(
        model, str(folder / urdf), pin.COLLISION, package_dirs=[str(folder.parents[1])]
    )
    meshes = {link.name: link.mesh for link in robot.links if link.mesh is not None}
    owners = [model.frames[each.parentFrame].name for each in peer.geometryObjects]
    assert set(owners) == set(meshes)
    compared = 0
    for each, owner in zip(peer.geometryObjects, owners, strict=True):
        if isinstance(each.geometry, coal.BVHModelBase):
            local = model.frames[each.parentFrame].placement.inverse() * each.placement
            vertices = each.geometry.vertices() @ local.rotation.T + local.translation
            assert oc.closest_points(meshes[owner], vertices).distance.max() < 1e-6, owner
            compared += 1
    assert compared

    def pairs():
        return {tuple(sorted([owners[p.first], owners[p.second]])) for p in peer.collisionPairs}

    peer.addAllCollisionPairs()
    every_pair = pairs()
    pin.removeCollisionPairs(model, peer, str(folder / srdf))
    assert every_pair - robot.disabled == pairs()
