"""The shapes and assemblies of CadQuery and build123d, known without importing either."""

from __future__ import annotations

import io
import sys
from typing import TYPE_CHECKING, Any, NamedTuple

from octcollide.io.errors import ContentError, cannot_load
from octcollide.io.formats.cad import assembly, worker
from octcollide.io.formats.cad.assembly import Builder, Index, Occurrence, Product, Settings, Tell
from octcollide.io.formats.cad.kernel import Shape, children_of, compound_of, occ
from octcollide.scene.metadata import Provenance, sentences_naming

if TYPE_CHECKING:
    from octcollide.io.model import Model
    from octcollide.io.options import Options

_NAMELESS = "part"
_CADQUERY_DEFAULT_NAME_LENGTH = 36  # a UUID


class _Entry(NamedTuple):
    """An object of the tree. Its shape and its location travel apart, since they do not pickle."""

    name: str
    parent: int | None


def is_cad_object(value: object) -> bool:
    # Whoever holds one has imported the bindings already.
    if sys.modules.get("OCP") is None:
        return False
    return _is_assembly(value) or _is_workplane(value) or _own_shape(value) is not None


def read_object(source: object, label: str, options: Options) -> Model:
    """The shapes are copied, so they do not gain the triangles."""
    entries: list[_Entry] = []
    shapes: list[Shape] = []
    pending: list[tuple[Any, int | None, str]] = [(source, None, _NAMELESS)]
    while pending:
        value, parent, otherwise = pending.pop()
        name, shape, location, children = _opened(value)
        entries.append(_Entry(name or otherwise, parent))
        shapes.append(compound_of([] if shape is None else [shape]).Located(location))
        numbered = [(child, len(entries) - 1, Index(f"[{i}]")) for i, child in enumerate(children)]
        pending += reversed(numbered)
    occ.BinTools.Write_s(compound_of(shapes), stream := io.BytesIO())
    settings = Settings(_NAMELESS, options.deflection_in("mm"), options.split_bodies, "mm")
    try:
        return worker.run(_read, (entries, stream.getvalue()), settings)
    except ContentError as error:
        raise cannot_load(label, error) from None


def _opened(value: Any) -> tuple[str, Shape | None, Any, list[Any]]:
    """Give an object's name, shape, location in its parent, and children."""
    if _is_assembly(value):
        is_uuid = len(value.name) == _CADQUERY_DEFAULT_NAME_LENGTH and value.name.count("-") == 4
        shape = None if value.obj is None else _whole_shape(value.obj)
        return "" if is_uuid else value.name, shape, value.loc.wrapped, list(value.children)
    name, shape = str(getattr(value, "label", None) or ""), _whole_shape(value)
    if children := list(getattr(value, "children", None) or ()):  # a Compound of build123d
        return name, None, shape.Location(), children
    return name, shape, occ.TopLoc_Location(), []


def _is_assembly(value: object) -> bool:
    has_fields = all(hasattr(value, name) for name in ("obj", "loc", "name", "children"))
    return has_fields and hasattr(value, "toCompound")


def _is_workplane(value: object) -> bool:
    return hasattr(value, "vals") and hasattr(value, "findSolid")


def _own_shape(value: object) -> Shape | None:
    """A builder of build123d has its shape as `part`."""
    for holder in (value, getattr(value, "part", None)):
        try:
            shape = getattr(holder, "wrapped", holder)
        except (AssertionError, ValueError):  # How build123d says that a shape is empty.
            return compound_of([])
        if isinstance(shape, occ.TopoDS_Shape):
            return shape
    return None


def _whole_shape(value: Any) -> Shape:
    holders = value.vals() if _is_workplane(value) else [value]
    shapes = [shape for each in holders if (shape := _own_shape(each)) and not shape.IsNull()]
    return shapes[0] if len(shapes) == 1 else compound_of(shapes)


def _read(tree: tuple[list[_Entry], bytes], settings: Settings, tell: Tell) -> Model:
    entries, data = tree
    occ.BinTools.Read_s(whole := occ.TopoDS_Shape(), io.BytesIO(data))
    products: list[Product] = []
    roots: list[Occurrence] = []
    for (name, parent), shape in zip(entries, children_of(whole), strict=True):
        products.append(Product(name, shape.Located(occ.TopLoc_Location())))
        siblings = roots if parent is None else products[parent].components
        siblings.append(Occurrence(name, products[-1], shape.Location()))
    empty, curves = assembly.without_faces(roots)
    warnings = sentences_naming((name, (assembly.EMPTY,)) for name in empty)
    provenance = Provenance(tuple(warnings), (assembly.CURVES,) if curves else ())
    return Builder(settings, tell).model(roots, provenance)
