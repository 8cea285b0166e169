"""What a robot is made of, as read from its files."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from octcollide.matrices import Floats
    from octcollide.mesh import Mesh


@dataclass(frozen=True, eq=False)
class Joint:
    """How a link hangs from its parent: at `origin`, then moved about or along `axis`.

    Its position is ``multiplier * q[column] + offset``, which covers joints that mimic others.
    """

    name: str
    kind: Literal["fixed", "revolute", "prismatic"]
    parent: int  # an index into the links
    origin: Floats  # (4, 4), rigid
    axis: tuple[float, float, float] = (1.0, 0.0, 0.0)  # of unit length
    column: int = -1  # -1 for a fixed joint
    multiplier: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True, eq=False)
class Link:
    name: str
    joint: Joint | None  # None for the root
    mesh: Mesh | None  # all its elements as one, in the link's frame and in metres


@dataclass(frozen=True, eq=False)
class Description:
    """A tree of links, which are in file order: a parent may come after its child."""

    name: str
    links: tuple[Link, ...]
    joints: tuple[str, ...]  # the columns of q
    limits: Floats  # (J, 2)
    disabled: frozenset[tuple[str, str]] | None  # by an SRDF, each pair sorted; None without one
    warnings: tuple[str, ...]  # sentences for a report, about what was left out or held still
