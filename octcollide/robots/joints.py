"""The <joint> elements of a URDF, as a tree with the columns of q."""

from __future__ import annotations

import graphlib
import math
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from octcollide.io.errors import ContentError
from octcollide.matrices import transform
from octcollide.robots import elements
from octcollide.robots.description import Joint

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from octcollide.io.markup import Element
    from octcollide.matrices import Floats

_KINDS: dict[str, Literal["fixed", "revolute", "prismatic"]] = {
    "revolute": "revolute",
    "continuous": "revolute",
    "prismatic": "prismatic",
    "fixed": "fixed",
    "floating": "fixed",
    "planar": "fixed",
}


class Tree(NamedTuple):
    joint_of: dict[str, Joint]  # by the child link's name
    columns: tuple[str, ...]
    limits: Floats
    warnings: list[str]


def read_tree(stated: Mapping[str, Element], links: Iterable[str]) -> Tree:
    """Read the joints, which are given by name and in file order."""
    link_numbers = {name: index for index, name in enumerate(links)}
    joints: dict[str, Joint] = {}
    carriers: dict[str, str] = {}  # the joint above each link
    leaders: dict[str, str] = {}  # the joint that each mimics
    limits: dict[str, tuple[float, float]] = {}
    warnings = []
    for name, element in stated.items():
        with elements.within("joint", name):
            joint = _joint(name, element, link_numbers[_link(element, "parent", link_numbers)])
            link = _link(element, "child", link_numbers)
            mimic = None if joint.kind == "fixed" else elements.child(element, "mimic")
            if mimic is not None:
                leaders[name] = elements.attribute(mimic, "joint")
                if leaders[name] not in stated:
                    raise ContentError(f"<mimic> names {leaders[name]!r}, which is not a joint.")
                multiplier = elements.number(mimic, "multiplier", "1")
                offset = elements.number(mimic, "offset", "0")
                joint = replace(joint, multiplier=multiplier, offset=offset)
            elif joint.kind != "fixed":
                joint = replace(joint, column=len(limits))
                limits[name] = _limits(element)
        if carriers.setdefault(link, name) != name:
            raise ContentError(
                f"the link {link!r} is the child of two joints, {carriers[link]!r} and {name!r}. "
                "The links must form a tree."
            )
        if element.get("type") in ("floating", "planar"):
            warnings.append(f"The {element.get('type')} joint {name!r} is held at its origin.")
        joints[name] = joint
    _require_tree(list(link_numbers), carriers, joints)
    for name in _in_order(leaders, "mimic one another in a cycle"):
        if name in leaders:
            joints[name] = _following(joints[name], joints[leaders[name]])
            if joints[name].kind == "fixed":
                warnings.append(
                    f"The joint {name!r} is held still, since it mimics {leaders[name]!r}, which "
                    "does not move."
                )
    for name in leaders:
        if joints[name].kind == "fixed":
            joints[name] = replace(joints[name], offset=0.0)
    joint_of = {link: joints[name] for link, name in carriers.items()}
    return Tree(joint_of, tuple(limits), np.reshape(list(limits.values()), (-1, 2)), warnings)


def _link(joint: Element, role: str, links: Mapping[str, int]) -> str:
    element = elements.child(joint, role)
    if element is None:
        raise ContentError(f"there is no <{role}>.")
    name = elements.attribute(element, "link")
    if name not in links:
        raise ContentError(f"<{role}> names {name!r}, which is not a link.")
    return name


def _joint(name: str, element: Element, parent: int) -> Joint:
    stated = elements.attribute(element, "type")
    if stated not in _KINDS:
        raise ContentError(f"the type is {stated!r}; it must be one of {', '.join(_KINDS)}.")
    joint = Joint(name, _KINDS[stated], parent, elements.origin(element))
    axis = None if joint.kind == "fixed" else elements.child(element, "axis")
    if axis is None:
        return joint
    direction = elements.numbers(axis, "xyz", 3, "1 0 0")
    if not direction.any():
        raise ContentError("<axis> is zero; it must give a direction.")
    direction = direction / np.abs(direction).max()
    return replace(joint, axis=tuple((direction / np.linalg.norm(direction)).tolist()))


def _limits(joint: Element) -> tuple[float, float]:
    limit = None if joint.get("type") == "continuous" else elements.child(joint, "limit")
    if limit is None:
        return -math.inf, math.inf
    lower = elements.number(limit, "lower", "0", finite=False)
    upper = elements.number(limit, "upper", "0", finite=False)
    if lower > upper:
        raise ContentError(f"the lower limit, {lower}, exceeds the upper one, {upper}.")
    return lower, upper


def _require_tree(links: list[str], carriers: dict[str, str], joints: dict[str, Joint]) -> None:
    parents = {name: links[joint.parent] for name, joint in joints.items()}
    above = {name: carriers[link] for name, link in parents.items() if link in carriers}
    _in_order(above, "form a cycle")
    roots = [link for link in links if link not in carriers]
    if len(roots) > 1:
        raise ContentError(
            f"it has {len(roots)} roots, {elements.listed(roots)}. Every link but one must be the "
            "child of a joint."
        )


def _in_order(earlier: dict[str, str], fault: str) -> list[str]:
    """List joints so that each comes after the one that `earlier` gives for it."""
    sorter = graphlib.TopologicalSorter({name: [other] for name, other in earlier.items()})
    try:
        return list(sorter.static_order())
    except graphlib.CycleError as error:
        raise ContentError(f"its joints {fault}: {elements.listed(error.args[1][1:])}.") from None


def _following(joint: Joint, leader: Joint) -> Joint:
    """Express a mimic joint by the column that its leader follows, or fix it if there is none."""
    multiplier = joint.multiplier * leader.multiplier
    offset = joint.multiplier * leader.offset + joint.offset
    if not math.isfinite(multiplier) or not math.isfinite(offset):
        raise ContentError(f"in the joint {joint.name!r}, the chain of <mimic> overflows.")
    if leader.kind != "fixed":
        return replace(joint, column=leader.column, multiplier=multiplier, offset=offset)
    axis = np.array(joint.axis)
    if joint.kind == "prismatic":
        motion = transform(axis * offset)
    else:
        motion = transform(quaternion_xyzw=[*axis * math.sin(offset / 2), math.cos(offset / 2)])
    # The offset stays for now, since another joint may mimic this one.
    return Joint(joint.name, "fixed", joint.parent, joint.origin @ motion, offset=offset)
