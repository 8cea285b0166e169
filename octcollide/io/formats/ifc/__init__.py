"""IFC 2x3, 4 and 4.3, which IfcOpenShell parses and turns into triangles."""

from __future__ import annotations

import importlib
from collections import Counter
from typing import TYPE_CHECKING

import numpy as np

from octcollide._base.units import canonical
from octcollide._base.wording import counted, joined
from octcollide.io import limits
from octcollide.io.errors import ContentError
from octcollide.io.formats.ifc import bodies, frames, meshing, nesting
from octcollide.io.formats.ifc.document import Entity, parse
from octcollide.io.formats.ifc.structure import Structure
from octcollide.io.model import Model
from octcollide.matrices import IDENTITY
from octcollide.scene.graph import Row
from octcollide.scene.metadata import Provenance

if TYPE_CHECKING:
    from octcollide.io.file import File
    from octcollide.matrices import Floats
    from octcollide.mesh import MeshLike

# The extra `ifc` of pyproject.toml, spelt out so that it works without a clone.
INSTALL_COMMAND = 'pip install "ifcopenshell>=0.9"'

# In metres. IfcOpenShell takes one deflection for all elements: this is 3e-5 of one of about 3 m.
_DEFLECTION = 1e-4

_NO_BODY = "Not loaded, for want of a body, since only lines or a bounding box are given"
_NO_PLACE = "Not loaded, for want of a valid placement"
_AT_ORIGIN = "Put at the origin, for want of a placement"
_BODY_ALONE = "Loaded without the solid shapes that are given beside the body"


def read(file: File) -> Model:
    _require_ifcopenshell()
    document = parse(file)
    structure = Structure(document, None if file.path is None else file.path.name)
    nesting.check(document)
    placer = frames.Placer(document)
    finder = bodies.Finder(document, structure, placer)

    placed: dict[int, tuple[bodies.Body, Floats]] = {}
    losses: dict[int, tuple[str, ...]] = {}  # for every element, loaded or not
    left_out: Counter[str] = Counter()
    for product in structure.products.values():
        number = product.id()
        if kind := structure.kind_left_out(product):
            left_out[kind] += bool(product.Representation)
        elif found := finder.body_of(product):
            if (placement := placer.of_product(product)) is None:
                losses[number] = (_NO_PLACE,)
            else:
                placed[number] = found[0], placement if found[1] is None else placement @ found[1]
                losses[number] = (_AT_ORIGIN,) * (product.ObjectPlacement is None)
                losses[number] += (_BODY_ALONE,) * finder.has_other_solids(product)
        elif _is_element(product) and not structure.has_parts(number):
            if product.Representation:
                losses[number] = (_NO_BODY,)
            else:
                left_out["shapeless element"] += 1

    used = [body for body, _ in placed.values()]
    if file.options.split_bodies:
        limits.check_objects(len(structure.products) + sum(len(body.solids) for body in used))
    deflection = file.options.deflection_in("m") or _DEFLECTION
    meshes = meshing.mesh(document, list(dict.fromkeys(used)), deflection)
    if not any(each.surface for each in meshes.values()):
        raise ContentError(
            "none of its elements has a body that can be meshed. Export it with 3D geometry."
        )

    rows = _Rows(structure, file.options.split_bodies)
    for number in structure.with_ancestors(sorted(losses), having_shapes=placed):
        if number in placed:
            body, matrix = placed[number]
            rows.add_meshed(number, meshes[body], matrix, losses[number])
        else:
            rows.add(number, None, None, losses.get(number, ()))
    provenance = Provenance(
        warnings=tuple(document.warnings),
        left_out=_left_out(left_out, file.label),
        drawn_in=(canonical(f"{document.metres!r} * m"),),
        georeferences=(frames.georeference(document, file.label),),
    )
    return Model(rows.rows, frozenset({"m"}), provenance, knows_bodies=True, up="z")


def _is_element(product: Entity) -> bool:
    return bool(product.is_a("IfcElement") or product.is_a("IfcProxy"))


def _require_ifcopenshell() -> None:
    try:
        library = importlib.import_module("ifcopenshell")
    except ImportError:
        raise ContentError(f"it needs IfcOpenShell. Run: {INSTALL_COMMAND}") from None
    # Earlier releases keep one log for all threads, so a failure cannot be traced to its element.
    if not hasattr(getattr(library, "logger", None), "FMT_INMEMORY"):
        raise ContentError(f"it needs a newer IfcOpenShell. Run: {INSTALL_COMMAND}")


def _left_out(kinds: Counter[str], label: str) -> tuple[str, ...]:
    phrases = [counted(count, kind) for kind, count in sorted(kinds.items()) if count]
    return (f"Left out of {label}: {joined(phrases)}.",) if phrases else ()


class _Rows:
    """The objects of the scene. Groups stay at the origin, so that placements are not rounded."""

    def __init__(self, structure: Structure, split_bodies: bool) -> None:
        self.rows: list[Row[MeshLike]] = []
        self._structure, self._split_bodies = structure, split_bodies
        self._row_of: dict[int | None, int] = {}
        self._world: dict[int | None, Floats | None] = {}  # None for the identity

    def add(
        self, number: int, mesh: MeshLike | None, world: Floats | None, losses: tuple[str, ...]
    ) -> None:
        product: Entity = self._structure.products[number]
        parent = self._structure.parent_of[number]
        above = self._world.get(parent)
        if world is None:
            matrix, world = IDENTITY, above
        else:
            matrix = world if above is None else _relative(world, above)
        self._row_of[number], self._world[number] = len(self.rows), world
        metadata = self._structure.metadata_of(product)._replace(losses=losses)
        name = self._structure.name_of(product)
        self.rows.append(Row(name, self._row_of.get(parent), mesh, matrix, metadata))

    def add_meshed(
        self, number: int, meshed: meshing.Meshed, world: Floats, losses: tuple[str, ...]
    ) -> None:
        if meshed.offset is not None:
            world = world @ meshed.offset
        items = meshed.items if self._split_bodies else []
        self.add(number, None if len(items) > 1 else meshed.surface, world, losses + meshed.losses)
        if len(items) > 1:
            parent, whole = len(self.rows) - 1, self.rows[-1]
            for index, item in enumerate(items):
                guid = whole.metadata.id and f"{whole.metadata.id}[{index}]"
                metadata = whole.metadata._replace(id=guid, losses=())
                self.rows.append(Row(f"{whole.name}[{index}]", parent, item, IDENTITY, metadata))


def _relative(world: Floats, above: Floats) -> Floats:
    """Subtract the translations first, which loses nothing even at map coordinates."""
    matrix = world.copy()
    matrix[:3, 3] -= above[:3, 3]
    matrix[:3] = np.linalg.solve(above[:3, :3], matrix[:3])
    return matrix
