"""OpenCASCADE's classes by name, imported on first use, and the same in releases 7.7 to 8.0."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Iterator

    from octcollide.matrices import Floats

Shape: TypeAlias = Any  # a TopoDS_Shape

_RENAMED_IN_8 = {
    "TColStd_SequenceOfAsciiString": "Sequence_TCollection_AsciiString",
    "TDF_LabelSequence": "Sequence_TDF_Label",
}


class _Names:
    """Each name starts with that of its module, as `BRep_Tool` is in `OCP.BRep`."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        module = importlib.import_module(f"OCP.{name.partition('_')[0]}")
        if hasattr(module, name) or name not in _RENAMED_IN_8:
            found = getattr(module, name)
        else:
            found = getattr(importlib.import_module("OCP.collections"), _RENAMED_IN_8[name])
        setattr(self, name, found)
        return found


occ = _Names()


def all_of(kind: str, shape: Shape) -> Iterator[Shape]:
    """Give each "Face", "Edge", "Shell" or "Solid" of a shape, placed as it is in there."""
    cast = getattr(occ.TopoDS, kind, None) or getattr(occ.TopoDS, f"{kind}_s")
    explorer = occ.TopExp_Explorer(shape, getattr(occ, f"TopAbs_{kind.upper()}"))
    while explorer.More():
        yield cast(explorer.Current())
        explorer.Next()


def has_faces(shape: Shape) -> bool:
    return not shape.IsNull() and bool(occ.TopExp_Explorer(shape, occ.TopAbs_FACE).More())


def children_of(shape: Shape) -> Iterator[Shape]:
    children = occ.TopoDS_Iterator(shape)
    while children.More():
        yield children.Value()
        children.Next()


def compound_of(shapes: list[Shape]) -> Shape:
    compound, builder = occ.TopoDS_Compound(), occ.BRep_Builder()
    builder.MakeCompound(compound)
    for shape in shapes:
        builder.Add(compound, shape)
    return compound


def matrix_of(location: Any) -> Floats:
    matrix = np.eye(4)
    if not location.IsIdentity():
        value = location.Transformation().Value
        matrix[:3] = [[value(row, column) for column in (1, 2, 3, 4)] for row in (1, 2, 3)]
    return matrix


def outcomes_of(session: Any) -> dict[Any, Any]:
    """Give the records that a reader tried, each with the `Transfer_Binder` of what it made.

    The bindings' own `Find` and `IsBound` miss such records.
    """
    process = session.TransferReader().TransientProcess()
    binders = ((i, process.MapItem(i)) for i in range(1, process.NbMapped() + 1))
    return {process.Mapped(i): binder for i, binder in binders if binder is not None}
