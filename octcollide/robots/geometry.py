"""A link's <collision> or <visual> elements, as one mesh."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

import numpy as np

from octcollide import shapes
from octcollide.io import markup
from octcollide.io.errors import ContentError
from octcollide.io.loading import load_with_units, losses_of
from octcollide.mesh import Mesh
from octcollide.queries.points import contains
from octcollide.robots import elements
from octcollide.scene import Scene

if TYPE_CHECKING:
    from pathlib import Path

    from octcollide.io.markup import Element
    from octcollide.matrices import Floats
    from octcollide.robots.packages import Finder

# With these, a mesh stands out from the true shape by under 0.2% of the radius.
_SPHERE_SUBDIVISIONS = 4
_CYLINDER_SEGMENTS = 52
_CAPSULE_QUARTER_SEGMENTS = 18


class Geometry:
    """Makes the meshes of one robot, and reads each file once."""

    def __init__(self, finder: Finder, kind: str) -> None:
        self.losses: dict[str, None] = {}  # sentences on what was lost, each once
        self._finder = finder
        self._kind = kind
        self._read = functools.cache(_read_mesh)
        self._sphere = functools.cache(_sphere)

    def of(self, link: Element) -> tuple[Mesh | None, bool]:
        """Give the link's mesh, and whether a shape was left out for having no area."""
        capsules = _marked_as_capsules(link)
        placed = [
            self._placed(shape, elements.origin(element), element.get("name") in capsules)
            for element in elements.children(link, self._kind)
            for shape in _shapes_in(element)
        ]
        parts = [(mesh, matrix) for mesh, matrix in placed if mesh is not None]
        if not parts:
            return None, bool(placed)
        whole, has_lost_inside = _union(parts)
        if has_lost_inside:
            self.losses[
                f"In the link {link.get('name')!r}, an open mesh cancels some of another shape's "
                "inside, so what lies wholly within may be missed. Close the mesh."
            ] = None
        return whole, len(parts) < len(placed)

    def _placed(
        self, shape: Element, origin: Floats, is_rounded: bool
    ) -> tuple[Mesh | None, Floats]:
        kind = markup.tag(shape)
        if kind == "mesh":
            scale = elements.numbers(shape, "scale", 3, "1 1 1")
            if not scale.all():
                raise ContentError(f'<mesh> has scale="{shape.get("scale")}"; none may be 0.')
            path = self._finder.file(elements.attribute(shape, "filename"))
            mesh, losses = self._read(path.resolve(), path.suffix.lower())
            self.losses |= dict.fromkeys(f"In '{path.name}': {loss}" for loss in losses)
            return mesh, origin * [*scale, 1]
        if kind == "box":
            size = _lengths(shape, "size", 3)
            has_area = np.count_nonzero(size) >= 2
            return Mesh(*shapes.box(-size / 2, size / 2)) if has_area else None, origin
        if kind not in ("sphere", "cylinder", "capsule"):
            raise ContentError(
                f"<geometry> holds a <{kind}>; it must be a box, sphere, cylinder, capsule or mesh."
            )
        (radius,) = _lengths(shape, "radius", 1)
        (length,) = [0.0] if kind == "sphere" else _lengths(shape, "length", 1)
        if radius == 0:
            return None, origin
        if kind == "cylinder" and not is_rounded:
            vertices, faces = shapes.cylinder(radius, 1.0, _CYLINDER_SEGMENTS, enclose=True)
            return Mesh(vertices * [1, 1, length], faces), origin
        if length == 0:
            return self._sphere(radius), origin
        return Mesh(*shapes._enclosing_capsule(radius, length, _CAPSULE_QUARTER_SEGMENTS)), origin


def _marked_as_capsules(link: Element) -> set[str]:
    """Name the elements whose cylinders stand for capsules, in Pinocchio's extension of URDF."""
    marks = link.iterfind("{*}collision_checking/{*}capsule[@name]")
    return {mark.get("name") for mark in marks}


def _shapes_in(element: Element) -> list[Element]:
    found = [shape for geometry in elements.children(element, "geometry") for shape in geometry]
    if not found:
        raise ContentError(
            f"the <{markup.tag(element)}> on line {element.sourceline} holds no shape."
        )
    return found


def _lengths(shape: Element, name: str, count: int) -> Floats:
    values = elements.numbers(shape, name, count)
    if (values < 0).any():
        raise ContentError(
            f'<{markup.tag(shape)}> has {name}="{shape.get(name)}"; it must not be negative.'
        )
    return values


def _sphere(radius: float) -> Mesh:
    return Mesh(*shapes.sphere(radius, _SPHERE_SUBDIVISIONS, enclose=True))


def _read_mesh(path: Path, suffix: str) -> tuple[Mesh, list[str]]:
    """As in ROS, only COLLADA's unit counts, and no up axis does."""
    scene, _ = load_with_units(path, file_type=suffix, units="m" if suffix == ".dae" else None)
    return scene.merged(), losses_of(scene)


def _union(parts: list[tuple[Mesh, Floats]]) -> tuple[Mesh, bool]:
    """Give the mesh, and whether an open part was found to cancel a solid one's inside."""
    if len(parts) == 1:
        # Keeping the mesh saves building its tree again.
        return parts[0][0] if np.array_equal(parts[0][1], np.eye(4)) else _merged(parts), False
    parts = [(_wound_outward(mesh), matrix) for mesh, matrix in parts]
    solids = [(mesh, matrix) for mesh, matrix in parts if mesh.solid]
    merged = _solid(parts) if solids else _merged(parts)
    if len(solids) in (0, len(parts)):
        return merged, False
    # An open part that is cupped round a solid one, and faces it, lowers the winding number there.
    inside = np.concatenate([_points_inside(*part) for part in solids])
    lost = inside[~contains(merged, inside)]
    if not len(lost):
        return merged, False
    merged = _solid([part if part[0].solid else _facing_away(*part, lost[0]) for part in parts])
    return merged, not np.all(contains(merged, inside))


def _merged(parts: list[tuple[Mesh, Floats]]) -> Mesh:
    scene = Scene()
    for index, (mesh, matrix) in enumerate(parts):
        scene.add(str(index), mesh, matrix)
    return scene.merged()


def _solid(parts: list[tuple[Mesh, Floats]]) -> Mesh:
    """The holes of an open part must not cost the other parts their insides."""
    merged = _merged(parts)
    return merged if merged.solid else Mesh(merged, solid=True)


def _points_inside(mesh: Mesh, matrix: Floats) -> Floats:
    low, high = mesh.bounds
    grid = np.stack(np.meshgrid(*np.linspace(low, high, 9)[1:-1].T), axis=-1).reshape(-1, 3)
    inside: Floats = grid[contains(mesh, grid)] @ matrix[:3, :3].T + matrix[:3, 3]
    return inside


def _facing_away(mesh: Mesh, matrix: Floats, point: Floats) -> tuple[Mesh, Floats]:
    """Wind a part so that its solid angle at the point (Van Oosterom and Strackee) is positive."""
    corners = (mesh.vertices - np.linalg.solve(matrix, [*point, 1])[:3])[mesh.faces]
    lengths = np.linalg.norm(corners, axis=2)
    dots = (np.roll(corners, 1, axis=1) * np.roll(corners, 2, axis=1)).sum(axis=2)
    angles = np.arctan2(np.linalg.det(corners), lengths.prod(axis=1) + (dots * lengths).sum(axis=1))
    return mesh if angles.sum() >= 0 else _reversed(mesh), matrix


def _wound_outward(mesh: Mesh) -> Mesh:
    """A part that is inside out would be taken for a cavity in a part around it."""
    corners = (mesh.vertices - mesh.bounds.mean(axis=0))[mesh.faces]
    return mesh if np.linalg.det(corners).sum() >= 0 or not mesh.solid else _reversed(mesh)


def _reversed(mesh: Mesh) -> Mesh:
    return Mesh._of(
        mesh.vertices,
        mesh.faces[:, ::-1],
        solid=None,
        split=mesh.split,
        is_float32=mesh._is_float32,
        deflection=mesh._deflection,
    )
