"""Triangles for bodies, from IfcOpenShell's iterator, and what was lost on the way.

Left to itself the iterator chooses representations by their context, and searches all of them
once for each opening. So each batch of bodies is given a context of its own, in the parsed copy of
the file, and the iterator is kept to that.
"""

from __future__ import annotations

import contextlib
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide import runtime
from octcollide._base.progress import Meter
from octcollide.io.formats.ifc.document import NO_LOCATION, number_in
from octcollide.io.model import Surface

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from numpy.typing import NDArray

    from octcollide.io.formats.ifc.bodies import Body
    from octcollide.io.formats.ifc.document import Document, Entity
    from octcollide.matrices import Floats

_BATCH = 512
# In metres. A mesh that lies further than this from its own origin is given a nearer one.
_FAR = 1000.0

_FAILED = "Not loaded, since IfcOpenShell could not mesh the body"
_INCOMPLETE = "Loaded with faults, since IfcOpenShell could not mesh all of the body"
_UNCUT = "Loaded with too much material, since IfcOpenShell could not cut an opening"

# In IfcOpenShell's log: the code for a loop with under three corners, which encloses nothing, and
# the mere warnings that mean a wrong shape.
_DEGENERATE_LOOP = "GEO281"
_GRAVE_WARNINGS = ("Invalid operands", "Ignoring self-intersection", "Face boundary loop not")


@dataclass
class Meshed:
    surface: Surface | None
    offset: Floats | None  # from the surface's frame to the body's, if they differ
    sources: NDArray[np.int32]  # for each face, the number of the item that it came from
    repeated: frozenset[int]  # the items that the body has more than once
    losses: tuple[str, ...]

    @cached_property
    def items(self) -> list[Surface]:
        """The surface of each item."""
        if self.surface is None:
            return []
        vertices, faces = self.surface.vertices, self.surface.faces
        pieces = np.split(faces, _starts(faces, self.sources, self.repeated))
        numbered = (np.unique(piece, return_inverse=True) for piece in pieces)
        return [Surface(vertices[used], corners.reshape(-1, 3)) for used, corners in numbered]


def _starts(
    faces: NDArray[np.integer[Any]], sources: NDArray[np.int32], repeated: frozenset[int]
) -> NDArray[np.intp]:
    """Find where each later item begins. IfcOpenShell lists them in turn and shares no vertices."""
    starts = sources[1:] != sources[:-1]
    if repeated:
        highest = np.maximum.accumulate(faces.max(axis=1))
        lowest = np.minimum.accumulate(faces.min(axis=1)[::-1])[::-1]
        starts |= (highest[:-1] < lowest[1:]) & np.isin(sources[1:], list(repeated))
    return np.flatnonzero(starts) + 1


def mesh(document: Document, bodies: list[Body], deflection: float) -> dict[Body, Meshed]:
    from ifcopenshell import geom

    settings = geom.settings()
    settings.set("mesher-linear-deflection", deflection)
    settings.set("no-normals", True)
    contexts = document.model.by_type("IfcGeometricRepresentationContext", include_subtypes=False)
    precision = min((each.Precision for each in contexts if each.Precision), default=None)
    meshes: dict[Body, Meshed] = {}
    with contextlib.closing(Meter(None, "Loading", " bodies")) as meter:
        for batch in _batches(bodies):
            settings.set("context-ids", [_stage(document.model, batch, precision).id()])
            settings.set("disable-opening-subtractions", batch[0].is_uncut)
            document.log.clear()
            buffers = _triangulate(
                document, settings, lambda done: meter.show(len(meshes) + done, len(bodies))
            )
            losses = _losses(document, batch)
            for body in batch:
                found = losses.get(body, set()) | ({_UNCUT} if body.is_uncut else set())
                meshes[body] = _meshed(body, buffers.get(body.product.id()), found)
    return meshes


def _batches(bodies: list[Body]) -> Iterator[list[Body]]:
    """Those that stay uncut need other settings, so they come apart from the rest."""
    for is_uncut in False, True:
        alike = [body for body in bodies if body.is_uncut == is_uncut]
        yield from (alike[start : start + _BATCH] for start in range(0, len(alike), _BATCH))


def _stage(model: Any, batch: list[Body], precision: float | None) -> Entity:
    """Give each product of a batch, and each of its openings, one shape in a new context."""
    create = model.create_entity
    context = create("IfcGeometricRepresentationContext", None, "Model", 3, precision)
    shapes = {body.product.id(): (body.product, body.items) for body in batch}
    shapes |= {each.id(): (each, items) for body in batch for each, items in body.openings if items}
    for product, items in shapes.values():
        shape = create("IfcShapeRepresentation", context, "Body", None, items)
        product.Representation = create("IfcProductDefinitionShape", None, None, [shape])
    return context


def _triangulate(
    document: Document, settings: Any, tell: Callable[[int], None]
) -> dict[int, tuple[bytes, bytes, bytes]]:
    """Give the vertices, the faces and the faces' items of each product that was meshed."""
    from ifcopenshell import geom

    iterator = geom.iterator(
        settings,
        document.model,
        runtime.info()["threads"],
        exclude=["IfcFeatureElementSubtraction"],
        logger=document.log,
    )
    buffers = {}
    try:
        has_more = iterator.initialize()
        while has_more:
            element = iterator.get()
            shape = element.geometry
            buffers[element.id] = shape.verts_buffer, shape.faces_buffer, shape.item_ids_buffer
            tell(len(buffers))
            has_more = iterator.next()
    finally:
        # This stops its threads. After Ctrl-C, the traceback would keep them running.
        iterator.__swig_destroy__(iterator)
    return buffers


def _losses(document: Document, batch: list[Body]) -> dict[Body, set[str]]:
    """Trace each error in the log to the bodies that it harms.

    An error in an entity that bodies share is logged once or for each, depending on the threads.
    So the blame goes by what each body is made of, as well as by the product that the log names.
    """
    model, log = document.model, document.log
    messages = log.log_messages()
    degenerate = {number_in(each.instance) for each in messages if each.code == _DEGENERATE_LOOP}
    errors = [
        (number_in(each.instance), number_in(each.product), each.message)
        for each in messages
        if each.severity >= log.LOG_ERROR
        or each.code == NO_LOCATION
        or each.message.startswith(_GRAVE_WARNINGS)
    ]
    errors = [error for error in errors if not _encloses_nothing(model, error[0], degenerate)]
    if not errors:
        return {}

    def made_of(*entities: Entity) -> set[int]:
        return {each.id() for root in entities if root for each in model.traverse(root)}

    faulty = {number for number, _, _ in errors}
    losses: dict[Body, set[str]] = {}
    for body in batch:
        found = losses[body] = set()
        cutting: set[int | None] = set()
        for opening, items in body.openings:
            if items:
                cutting |= {opening.id(), *made_of(opening.Representation, opening.ObjectPlacement)}
        if faulty & made_of(body.product.Representation):
            found.add(_INCOMPLETE)
        if faulty & cutting:
            found.add(_UNCUT)
        own = [error for error in errors if error[1] == body.product.id()]
        if any("opening" in message.lower() for _, _, message in own):
            found.add(_UNCUT)
        if own and not found:
            found.add(_INCOMPLETE)
    return losses


def _encloses_nothing(model: Any, number: int | None, loops: set[int | None]) -> bool:
    if number is None or not loops:
        return False
    entity = model.by_id(number)
    if entity.is_a("IfcFace"):
        return all(bound.Bound.id() in loops for bound in entity.Bounds)
    return number in loops


def _meshed(body: Body, buffers: tuple[bytes, bytes, bytes] | None, losses: set[str]) -> Meshed:
    if buffers is None or not buffers[1]:
        return Meshed(None, None, np.empty(0, np.int32), frozenset(), (_FAILED,))
    vertices = np.frombuffer(buffers[0], np.float64).reshape(-1, 3)
    faces = np.frombuffer(buffers[1], np.int32).reshape(-1, 3)
    sources = np.frombuffer(buffers[2], np.int32)

    repeated: frozenset[int] = frozenset()
    if len(body.solids) > 1:
        meshed = set(np.unique(sources).tolist())
        names = [_names_of(solid) & meshed for solid in body.solids]
        if not all(names) and not body.openings:  # An opening may take a whole item away.
            losses.add(_INCOMPLETE)
        counts = Counter(number for each in names for number in each)
        repeated = frozenset(number for number, count in counts.items() if count > 1)
        owners = sources.copy()  # The shells of one item turn together, as one may be a cavity.
        for each in names:
            if len(each) > 1:
                owners[np.isin(sources, list(each))] = min(each)
        faces = _turned_outward(vertices, faces, _starts(faces, owners, repeated))

    offset = None
    if np.abs(vertices[0]).max() > _FAR:  # The check forgives rounding by a mesh's coordinates.
        offset = np.eye(4)
        offset[:3, 3] = np.round(vertices[0])
        vertices = vertices - offset[:3, 3]
    return Meshed(Surface(vertices, faces), offset, sources, repeated, tuple(sorted(losses)))


def _turned_outward(
    vertices: Floats, faces: NDArray[np.int32], starts: NDArray[np.intp]
) -> NDArray[np.int32]:
    """Turn each closed item that is inside out, as IfcOpenShell leaves a mirrored one.

    A body is the union of its items, but such an item would be a cavity in any that it overlaps.
    """
    a, b, c = (vertices - vertices[0])[faces.T]
    edges = [0, *starts, len(faces)]
    volumes = np.add.reduceat(np.einsum("ij,ij->i", a, np.cross(b, c)), edges[:-1])
    faces = faces.copy()
    for index in np.flatnonzero(volumes < 0):
        item = faces[edges[index] : edges[index + 1]]
        tails, heads = item.ravel().astype(np.int64), np.roll(item, 1, axis=1).ravel()
        forth, back = tails << 32 | heads, heads.astype(np.int64) << 32 | tails
        if np.array_equal(np.sort(forth), np.sort(back)):
            item[:] = item[:, ::-1].copy()
    return faces


def _names_of(solid: Entity) -> set[int]:
    """Give the numbers under which an item's faces may come: its own, or those of its shells."""
    return {each.id() for each in solid.file.traverse(solid, 1)}
