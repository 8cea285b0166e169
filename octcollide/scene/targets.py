"""Turning whatever a query is given into the native target that it runs on."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, TypeAlias, Union

from octcollide._base import foreign
from octcollide.matrices import IDENTITY
from octcollide.mesh import Body, Mesh, MeshLike, is_geometry
from octcollide.scene.conversion import is_trimesh_scene
from octcollide.scene.graph import lock
from octcollide.scene.objects import Scene, SceneObject
from octcollide.scene.revision import Revision
from octcollide.scene.snapshot import Snapshot

if TYPE_CHECKING:
    import trimesh

    from octcollide import _core

Target: TypeAlias = Union[Mesh, Body, SceneObject, Scene, MeshLike, "trimesh.Scene"]
"""The type of what a query takes: a `Mesh`, a `Body`, a `SceneObject` or a `Scene`.

A mesh or a point cloud of trimesh, PyVista or Open3D, a trimesh scene, or anything with
``.vertices`` and ``.faces``, is converted on every call.

Examples
--------
>>> import octcollide as oc
>>> def touches_floor(part: oc.Target) -> bool:
...     return oc.collides(part, oc.Mesh(*oc.shapes.box([-9, -9, -1], [9, 9, 0])))
>>> touches_floor(oc.Mesh(*oc.shapes.sphere()))
True
"""

# A target that needs no conversion.
Resolved: TypeAlias = Mesh | Body | SceneObject | Scene

_LONE = (Body, Mesh)
_OURS = (*_LONE, Scene, SceneObject)


def resolve(target: Target, name: str = "target") -> Resolved:
    """Give one of our own targets, converting a foreign one. `name` is for error messages."""
    if isinstance(target, _OURS):
        return target
    if is_trimesh_scene(target):
        return Scene._from_trimesh(target)
    if is_geometry(target):
        return Mesh(target)
    raise _not_a_target(target, name)


def native(target: Target, name: str = "target") -> _core.Target:
    """Give the native form of a query's only target."""
    if isinstance(target, _OURS):
        return target._native
    return resolve(target, name)._native


def native_pair(a: Target, b: Target) -> tuple[_core.Target, _core.Target]:
    """Give the native forms of a pair query's targets, which must share no scene object."""
    if isinstance(a, _LONE) and isinstance(b, _LONE):
        return a._native, b._native
    first, second = resolve(a, "a"), resolve(b, "b")
    if isinstance(first, _LONE) or isinstance(second, _LONE):
        return first._native, second._native
    with lock:  # so that both are of one moment
        parts_a, parts_b = first._snapshot, second._snapshot
    require_disjoint(parts_a, parts_b)
    return parts_a.native(), parts_b.native()


def snapshot_of(target: Resolved, lone_name: str) -> Snapshot[str]:
    """Give a target's parts as they stand now. A mesh or a body is one part, called `lone_name`."""
    if isinstance(target, Mesh):
        return Snapshot([lone_name], [target], [IDENTITY], target._native)
    if isinstance(target, Body):
        return Snapshot.of_body(lone_name, target)
    return target._snapshot


def units_of(target: Resolved) -> str | None:
    """Give the unit of a target's scene, if it has a scene and that states one."""
    if isinstance(target, _LONE):
        return None
    return target.units if isinstance(target, Scene) else target._owner().units


def require_disjoint(a: Snapshot[str], b: Snapshot[str]) -> None:
    """Refuse two targets with an object in common, since it would always collide with itself."""
    smaller, larger = (a, b) if a.size <= b.size else (b, a)
    if isinstance(larger, Revision):
        are_disjoint = all(larger.number_of(identity) is None for identity in smaller.identities)
    else:
        are_disjoint = smaller.identities.keys().isdisjoint(larger.identities.keys())
    if are_disjoint:
        return
    shared = next(a.names[i] for identity, i in a.identities.items() if identity in b.identities)
    raise ValueError(
        f"{shared!r} is in both targets, so it would collide with itself. Leave it out of one, "
        f"as in scene.select(exclude={shared!r})."
    )


def is_target(value: object) -> bool:
    return isinstance(value, _OURS) or is_trimesh_scene(value) or is_geometry(value)


def _not_a_target(value: object, name: str) -> TypeError:
    hint = ""
    if advice := foreign.advice(value):
        hint = f" {advice}"
    elif isinstance(value, str | os.PathLike):
        hint = " Read a file with load_scene(path), or find an object with scene[name]."
    elif isinstance(value, tuple | list) and any(map(is_target, value[:1])):
        hint = (
            " To query several at once, add them to a Scene with scene.add(name, mesh, matrix), "
            "or choose objects with scene.select(...)."
        )
    elif isinstance(value, tuple | list) or hasattr(value, "__array__"):
        hint = " Make a mesh of arrays with Mesh(vertices, faces), or use Mesh.from_points."
    return TypeError(
        f"{name} is of type {type(value).__name__}; it must be a Mesh, Body, SceneObject or Scene, "
        "a mesh or a cloud of trimesh, PyVista or Open3D, or anything with .vertices and "
        f".faces.{hint}"
    )
