"""A generated assembly and a small robot, for trying the package without any files."""

from __future__ import annotations

import math
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from octcollide import shapes
from octcollide.matrices import transform
from octcollide.mesh import Mesh
from octcollide.robots.robot import Robot, load_robot
from octcollide.scene import Scene

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import ArrayLike

    from octcollide.matrices import Floats

__all__ = ["ROBOT_ARM_URDF", "gearbox", "robot_arm"]

ROBOT_ARM_URDF = """\
<robot name="arm">
  <link name="base">
    <collision><origin xyz="0 0 0.05"/><geometry><box size="0.2 0.2 0.1"/></geometry></collision>
  </link>
  <link name="turret">
    <collision>
      <origin xyz="0 0 0.05"/><geometry><cylinder radius="0.06" length="0.1"/></geometry>
    </collision>
  </link>
  <link name="upper_arm">
    <collision><origin xyz="0 0 0.25"/><geometry><box size="0.06 0.06 0.5"/></geometry></collision>
  </link>
  <link name="forearm">
    <collision><origin xyz="0 0 0.2"/><geometry><box size="0.04 0.04 0.4"/></geometry></collision>
  </link>
  <link name="tool"/>
  <joint name="turn" type="continuous">
    <parent link="base"/><child link="turret"/><origin xyz="0 0 0.1"/><axis xyz="0 0 1"/>
  </joint>
  <joint name="shoulder" type="revolute">
    <parent link="turret"/><child link="upper_arm"/><origin xyz="0 0 0.1"/><axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" effort="1" velocity="1"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/><child link="forearm"/><origin xyz="0 0 0.5"/><axis xyz="0 1 0"/>
    <limit lower="-3.1" upper="3.1" effort="1" velocity="1"/>
  </joint>
  <joint name="flange" type="fixed">
    <parent link="forearm"/><child link="tool"/><origin xyz="0 0 0.4"/>
  </joint>
</robot>
"""
"""The text of a small URDF, which needs no mesh files.

Examples
--------
>>> from octcollide.samples import ROBOT_ARM_URDF
>>> ROBOT_ARM_URDF.splitlines()[0]
'<robot name="arm">'
"""

_SHAFT_HEIGHT = 50
_SHAFT_RADIUS = 8
_BUSH_RADIUS = 12
_FOOT_HEIGHT = 8
_SLOT_DEPTH = 8
_WASHER_THICKNESS = 1.5
_MODULE = 2.5  # A gear's pitch diameter per tooth.
# Shafts and bores have different numbers of sides, as they do when a CAD program exports them.
_SHAFT_SIDES, _BORE_SIDES = 36, 48
_SIDES = {"left": -1, "right": 1}

# Round parts are made along z. This lays them along x, and keeps their own y upward.
_ALONG_X = np.array([[0, 0, 1], [1, 0, 0], [0, 1, 0]])


def robot_arm() -> Robot:
    """Load `ROBOT_ARM_URDF`: an arm of three joints that stands 1.1 m high at zero.

    Examples
    --------
    >>> from octcollide.samples import robot_arm
    >>> robot_arm()
    <Robot 'arm': 3 joints, 4 parts, 3 pairs of its own>
    """
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "arm.urdf")
        path.write_text(ROBOT_ARM_URDF, "utf-8")
        return load_robot(path)


def gearbox(*, faults: bool = True) -> Scene:
    """Make a pair of spur gears in plain bearings on a slotted bed, in mm and with Z up.

    Like a real export it has faces that mate, and shafts whose facets cut those of their bores by
    up to 0.02 mm. Its groups are ``frame``, ``input`` and ``output``.

    Parameters
    ----------
    faults : bool
        Whether to plant four mistakes. ``screw 3`` is too long, and goes 2 mm into the ``bed``.
        ``output spacer right`` is too long, and goes 0.6 mm into the ``wheel``. ``washer 2 copy``
        lies on top of ``washer 2``. The ``dowel`` is inside the ``bed``, which has no hole for it.

    Examples
    --------
    >>> import octcollide as oc
    >>> from octcollide import samples
    >>> len(oc.check(samples.gearbox(), tolerance="auto").clashes)
    4
    >>> oc.check(samples.gearbox(faults=False), tolerance="auto").ok
    True
    """
    scene = Scene(units="mm")
    _add_frame(scene)
    _add_axles(scene)
    if faults:
        _plant_faults(scene)
    return scene


def _add_frame(scene: Scene) -> None:
    frame = scene.add("frame")
    slotted = np.ones((5, 1, 2), bool)
    slotted[[1, 3], :, 1] = False
    bed = _blocks([-70, -44, -36, 36, 44, 70], [-85, 85], [-16, -_SLOT_DEPTH, 0], slotted)
    scene.add("bed", bed, parent=frame)

    forked = np.ones((3, 3, 1), bool)
    forked[1, [0, 2]] = False
    foot = _blocks([-12, -3.5, 3.5, 12], [-72, -56, 56, 72], [0, _FOOT_HEIGHT], forked)
    for side, sign in _SIDES.items():
        scene.add(f"foot {side}", foot, transform([40 * sign, 0, 0]), parent=frame)

    washer, screw = Mesh(*shapes.tube(3.2, 7, _WASHER_THICKNESS)), _screw(16)
    for number, (x, y) in enumerate([(-40, -63), (40, -63), (40, 63), (-40, 63)], start=1):
        middle, top = _FOOT_HEIGHT + _WASHER_THICKNESS / 2, _FOOT_HEIGHT + _WASHER_THICKNESS
        scene.add(f"washer {number}", washer, transform([x, y, middle]), parent=frame)
        scene.add(f"screw {number}", screw, transform([x, y, top]), parent=frame)


def _add_axles(scene: Scene) -> None:
    housing, spacer = _housing(), _spacer(20)
    flanged = [[_SHAFT_RADIUS, 8], [_SHAFT_RADIUS, -11], [15, -11], [15, -8], [_BUSH_RADIUS, -8]]
    bush = _turned([*flanged, [_BUSH_RADIUS, 8]], _BORE_SIDES)
    shaft = Mesh(*shapes.cylinder(_SHAFT_RADIUS, 130, _SHAFT_SIDES))
    for axle, y, gear, teeth in [("input", -30, "pinion", 16), ("output", 30, "wheel", 32)]:
        group = scene.add(axle, matrix=transform([0, y, _SHAFT_HEIGHT], rotation=_ALONG_X))
        overhang = 13 if axle == "input" else -13
        scene.add(f"{axle} shaft", shaft, transform([0, 0, overhang]), parent=group)
        scene.add(gear, _gear(teeth, starts_with_tooth=axle == "input"), parent=group)
        for side, sign in _SIDES.items():
            facing = np.diag([sign, 1, sign])
            for name, mesh, z in [
                ("housing", housing, 40),
                ("bush", bush, 40),
                ("spacer", spacer, 29),
            ]:
                matrix = transform([0, 0, sign * z], rotation=facing)
                scene.add(f"{axle} {name} {side}", mesh, matrix, parent=group)
    grooved = [[26, -8], [26, -5], [19, -2], [19, 2], [26, 5], [26, 8]]
    pulley = _turned([*grooved, [_SHAFT_RADIUS, 8], [_SHAFT_RADIUS, -8]], _BORE_SIDES)
    scene.add("pulley", pulley, transform([0, 0, 66]), parent="input")


def _plant_faults(scene: Scene) -> None:
    scene["screw 3"].mesh = _screw(_WASHER_THICKNESS + _FOOT_HEIGHT + _SLOT_DEPTH + 2)
    scene["output spacer right"].mesh = _spacer(20.6)
    scene.add("washer 2 copy", scene["washer 2"].mesh, scene["washer 2"].matrix, parent="frame")
    dowel = Mesh(*shapes.cylinder(3, 10, 24))
    scene.add("dowel", dowel, transform([58, -70, -5]), parent="frame")


def _screw(length: float) -> Mesh:
    """Make a cap screw that hangs by its head from z = 0."""
    shank, head = [(0, -length), (3, -length), (3, 0)], [(5, 0), (5, 5.5), (4.5, 6)]
    return _turned([*shank, *head, (2.5, 6), (2.5, 3), (0, 3)], 24)


def _spacer(length: float) -> Mesh:
    """Make a loose sleeve that ends at z = 0."""
    return _turned([(11, -length), (11, 0), (8.25, 0), (8.25, -length)], _BORE_SIDES)


def _gear(teeth: int, *, starts_with_tooth: bool) -> Mesh:
    # Heights over the pitch circle, in modules, from the middle of one tooth to that of the next.
    flank = [0.9, 0.9, 0.3, -0.45, -1.25, -1.25]
    heights = np.roll([*flank, -1.25, *flank[:0:-1]], 0 if starts_with_tooth else len(flank))
    return _plate(_MODULE * (teeth / 2 + np.tile(heights, teeth)), _SHAFT_RADIUS, 18)


def _housing() -> Mesh:
    """Make an arch that stands on the foot, with a bore for a bush."""
    drop = _SHAFT_HEIGHT - _FOOT_HEIGHT
    # This width puts the lower corners at two of the angles that the outline is drawn at.
    half_width = drop * math.tan(3 * math.tau / _BORE_SIDES)
    angles = np.arange(_BORE_SIDES) * (math.tau / _BORE_SIDES)
    below = 1 / np.maximum(abs(np.cos(angles)) / half_width, abs(np.sin(angles)) / drop)
    return _plate(np.where(angles < math.pi, half_width, below), _BUSH_RADIUS, 16)


def _plate(outline: Floats, bore_radius: float, thickness: float) -> Mesh:
    """Make a plate about a bore. `outline` is its radius at equal steps of angle, from +x."""
    vertices, faces = shapes.tube(0.5, 1, thickness, len(outline))
    by_angle = vertices.reshape(len(outline), 4, 3)
    is_outer = np.linalg.norm(by_angle[..., :2], axis=2) > 0.75
    by_angle[..., :2] *= np.where(is_outer, outline[:, None], 2 * bore_radius)[..., None]
    return Mesh(by_angle.reshape(-1, 3), faces)


def _turned(profile: Sequence[Sequence[float]], sides: int) -> Mesh:
    """Spin a loop of (radius, z) about z, leaving out the faces that collapse on the axis."""
    vertices, faces = shapes._revolve(profile, sides, closed=True)
    corners_on_axis = (vertices[faces, :2] == 0).all(axis=2).sum(axis=1)
    return Mesh(vertices, faces[corners_on_axis < 2])


def _blocks(x: Sequence[float], y: Sequence[float], z: Sequence[float], filled: ArrayLike) -> Mesh:
    """Make the skin of the filled cells of a grid, whose planes are at `x`, `y` and `z`."""
    points = np.stack(np.meshgrid(x, y, z, indexing="ij"), axis=-1)
    corners, faces = shapes.box(0, 1)
    cube = corners[faces].astype(np.int64)
    outward = np.cross(cube[:, 1] - cube[:, 0], cube[:, 2] - cube[:, 0])
    cells = np.argwhere(filled)
    neighbours = cells[:, None] + outward + 1
    is_exposed = ~np.pad(filled, 1)[*np.moveaxis(neighbours, -1, 0)]
    skin = (cells[:, None, None] + cube)[is_exposed]
    return Mesh(points.reshape(-1, 3), np.ravel_multi_index(tuple(skin.T), points.shape[:3]).T)
