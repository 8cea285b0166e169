"""``octcollide info``: a scene's parts or a robot's joints and links, as text."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np

from octcollide._base.wording import counted, joined
from octcollide.analysis.background import background_of
from octcollide.analysis.formats import text_format
from octcollide.cli import robots
from octcollide.cli.inputs import lengths_in_doubt, load, missing_units
from octcollide.cli.output import PASSED, show, warn

if TYPE_CHECKING:
    import argparse

    from octcollide.mesh import Mesh
    from octcollide.robots.robot import Robot
    from octcollide.scene import Scene

_CLOSED, _OPEN_SOLID, _SURFACE = "closed", "open, solid", "open, surface"
_MEANINGS = {
    _OPEN_SOLID: "with holes small enough to count as solid",
    _SURFACE: "with no inside, so only the surface can clash",
}


def run(arguments: argparse.Namespace) -> int:
    if robots.is_given(arguments):
        if arguments.units:
            raise ValueError("--units does not apply to a robot, which is always in metres.")
        robot = robots.load(arguments)
        show(describe_robot(robot))
        warn(*robot._warnings)
        return PASSED
    scene, stated = load(arguments.files, arguments, arguments.units)
    show(describe(scene, *_group_table(scene)))
    warn(None if arguments.units else missing_units(stated), *lengths_in_doubt(arguments, scene))
    return PASSED


def describe(scene: Scene, *more: text_format.Block) -> str:
    """Give the totals and a table of the parts. Names are whole, so that patterns can use them."""
    meshes = {name: scene[name].body.mesh for name in scene.names}
    rows = [[f"{mesh._face_count:,}", _state(mesh), name] for name, mesh in meshes.items()]
    low, high = scene.bounds
    totals = (
        f"{counted(len(meshes), 'part')}, {len(set(meshes.values())):,} distinct, with "
        f"{counted(sum(mesh._face_count for mesh in meshes.values()), 'triangle')} in all."
    )
    states = Counter(state for _, state, _ in rows)
    open_parts = [
        f"Open: {counted(states[state], 'part')} {meaning}."
        for state, meaning in _MEANINGS.items()
        if states[state]
    ]
    others = [units for units in scene._provenance.drawn_in if units != scene.units]
    drawn_in = f", drawn in {joined(others)}" if others else ""
    blocks: list[text_format.Block] = [
        *(text_format.Caution(f"Warning: {each}") for each in background_of(scene).warnings),
        *scene._provenance.left_out,
        f"Units: {scene.units or 'not stated'}{drawn_in}.",
        f"Size: {' x '.join(f'{length:.6g}' for length in high - low)}.",
        *(open_parts or ["Every part is closed."]),
        text_format.Table(["triangles", "shape", "part"], rows, {"triangles"}, []),
        *more,
    ]
    return text_format.as_text(text_format.Summary(totals, blocks))


def describe_robot(robot: Robot) -> str:
    """Give the joints that a path needs, and then the parts, with every joint at 0."""
    rows = [
        [f"{low:.6g}", f"{high:.6g}", "rad" if turns else "m", joint]
        for joint, (low, high), turns in zip(
            robot.joints, robot.limits, robots.turns(robot), strict=True
        )
    ]
    totals = (
        f"Robot {robot._name!r}: {counted(len(rows), 'joint')} to set, "
        f"{counted(len(robot.links), 'link')}, and {counted(len(robot.pairs), 'pair')} of its own "
        "to test."
    )
    table = text_format.Table(
        ["lowest", "highest", "unit", "joint"], rows, {"lowest", "highest"}, []
    )
    joints = text_format.as_text(text_format.Summary(totals, [table] if rows else []))
    return f"{joints}\n\n{describe(robot.at(np.zeros(len(rows))))}"


def _group_table(scene: Scene) -> list[text_format.Table]:
    """Give a table of the objects that hold several parts, if there are any."""
    held = Counter(scene.names)
    for name in reversed(list(scene)):  # Children come after their parents.
        if (parent := scene[name].parent) is not None:
            held[parent.name] += held[name]
    rows = [[f"{held[name]:,}", name] for name in scene if held[name] > 1]
    return [text_format.Table(["parts", "group"], rows, {"parts"}, [])] if rows else []


def _state(mesh: Mesh) -> str:
    return _CLOSED if mesh.closed else _OPEN_SOLID if mesh.solid else _SURFACE
