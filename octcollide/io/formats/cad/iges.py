"""IGES, as OpenCASCADE reads it. It has no parts, so each solid is taken for one."""

from __future__ import annotations

import re
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from octcollide._base.units import canonical
from octcollide._base.wording import some_of
from octcollide.io import text
from octcollide.io.errors import ContentError
from octcollide.io.formats.cad import assembly
from octcollide.io.formats.cad.assembly import Builder, Occurrence, Product, Settings, Tell
from octcollide.io.formats.cad.kernel import (
    Shape,
    all_of,
    children_of,
    compound_of,
    has_faces,
    occ,
    outcomes_of,
)
from octcollide.scene.metadata import Provenance

if TYPE_CHECKING:
    from octcollide.io.model import Model

_LAST_LINE = re.compile(r"^S[ \d]{7}G[ \d]{7}D([ \d]{7})P([ \d]{7}).{40}T", re.MULTILINE)
# Entity types, from IGES 5.3.
_EXTERNAL_REFERENCE = 416
_BREP_SOLID = 186
_CSG_SOLIDS = (150, 152, 154, 156, 158, 160, 162, 164, 168, 180, 184, 430)
_FACES = (143, 144, 510)
_SURFACES = (114, 118, 120, 122, 128, 140)
_GEOMETRY_HUNDREDS = (1, 5, 6)  # curves and surfaces, B-rep topology, and macros
# Faces whose edges are nearer than this, in millimetres, are sewn together.
_SEWING_TOLERANCE = 1e-3


def read(data: bytes, settings: Settings, tell: Tell) -> Model:
    data = _checked(data)
    reader = occ.IGESCAFControl_Reader()
    with tempfile.TemporaryDirectory() as folder:  # This reader takes no stream.
        (path := Path(folder, "model.igs")).write_bytes(data)
        status = reader.ReadFile(str(path))
    if status != occ.IFSelect_RetDone:
        raise ContentError("OpenCASCADE could not read it. Export it again.")
    document = assembly.new_document()
    reader.Transfer(document)

    lost = _lost_faces(reader, _types_in(data))
    warnings = (f"{assembly.UNREAD}. See the entities {some_of(lost, 8)}.",) if lost else ()
    drawn_in = canonical(f"{reader.IGESModel().GlobalSection().UnitValue()!r} * mm")
    builder = Builder(
        settings._replace(split_bodies=True), tell, _body_names(document), gather=_sewn
    )
    roots = _with_faces_together(assembly.occurrences_in(document, settings.stem), settings.stem)
    return builder.model(roots, Provenance(warnings, drawn_in=(drawn_in,)))


def _checked(data: bytes) -> bytes:
    """Columns are counted in bytes, so only UTF-16 and UTF-32 are decoded."""
    if b"\0" in data[:80]:
        data = text.decode(data).encode("latin-1", "replace")
    lines = data.removeprefix(b"\xef\xbb\xbf").splitlines()
    if len(lines) == 1:  # Records of a fixed length need no line ends.
        lines = [lines[0][start : start + 80] for start in range(0, len(lines[0]), 80)]
    data = b"\n".join(line[:80] + line[80:].rstrip() for line in lines) + b"\n"
    if not any(line[72:73] == b"G" for line in lines):
        raise ContentError("it has no global section, as IGES in its usual text form does.")
    if (last := _LAST_LINE.search(data.decode("latin-1"))) is None:
        raise ContentError("it is cut short: its terminate section is missing.")
    for section, stated in zip(b"DP", last.groups(), strict=True):
        found = sum(len(line) > 72 and line[72] == section for line in lines)
        if found < int(stated.strip() or 0):
            raise ContentError(f"lines are missing from its {chr(section)} section.")
    return data


def _types_in(data: bytes) -> list[int]:
    """Give each entity's type. OpenCASCADE forgets those that it does not know."""
    directory = [line for line in data.splitlines() if line[72:73] == b"D"]
    try:
        return [int(line[:8].strip() or 0) for line in directory[::2]]
    except ValueError:
        raise ContentError("its directory section is damaged. Export it again.") from None


def _lost_faces(reader: Any, types: list[int]) -> list[str]:
    """List the faces that were not read, by their lines. A solid that was not is an error."""
    model, lost = reader.IGESModel(), []
    outcomes, results = outcomes_of(reader.WS()), occ.IGESToBRep_CurveAndSurface()
    results.SetTransferProcess(reader.WS().TransferReader().TransientProcess())
    if len(types) != model.NbEntities():
        raise ContentError("some of its entities cannot be parsed. Export it again.")
    for number, kind in enumerate(types, 1):
        entity, label = model.Entity(number), f"D{2 * number - 1}"
        is_made = entity in outcomes and has_faces(results.GetShapeResult(entity))
        if kind == _EXTERNAL_REFERENCE:
            raise ContentError("some of its parts are in other files. Export it as one file.")
        is_wanted = entity in outcomes or entity.SubordinateStatus() == 0
        if kind in _CSG_SOLIDS and not is_made:
            raise ContentError(f"its solid {label} is CSG, which is not read. Export it as STEP.")
        if kind == _BREP_SOLID and not is_made:
            raise ContentError(f"its solid {label} cannot be read. Export it again.")
        is_unread = model.IsErrorEntity(number) or isinstance(entity, occ.IGESData_UndefinedEntity)
        is_damaged = is_unread and kind // 100 in _GEOMETRY_HUNDREDS
        if is_damaged or (not is_made and (kind in _FACES or (kind in _SURFACES and is_wanted))):
            lost.append(label)
    return lost


def _body_names(document: Any) -> dict[Any, str]:
    tool, names = occ.XCAFDoc_ShapeTool, {}
    occ.XCAFDoc_DocumentTool.ShapeTool_s(document.Main()).GetShapes(
        shapes := occ.TDF_LabelSequence()
    )
    for label in shapes:
        tool.GetSubShapes_s(label, pieces := occ.TDF_LabelSequence())
        for piece in pieces:
            shape = tool.GetShape_s(piece)
            if has_faces(shape) and shape.ShapeType() == occ.TopAbs_SOLID:
                name = assembly.name_at(piece)
                names[next(assembly.face_keys(shape))] = "" if name == "SOLID" else name
    return names


def _with_faces_together(roots: list[Occurrence], stem: str) -> list[Occurrence]:
    """Faces that are in no group each come as a root. They become one, so that they are sewn."""
    kept, faces = [], []
    for root in roots:
        shape = root.product.shape
        if shape is not None and has_faces(shape) and shape.ShapeType() == occ.TopAbs_FACE:
            faces.append(shape.Moved(root.location))
        else:
            kept.append(root)
    loose = Occurrence(stem, Product(stem, compound_of(faces)), occ.TopLoc_Location())
    return [*kept, loose]


def _sewn(sheets: list[Shape]) -> list[Shape]:
    """Most IGES files hold loose faces. Unless they share edges, their triangles leave cracks.

    Each connected shell is a body, open or not, since nothing says which belong together.
    """
    sewing = occ.BRepBuilderAPI_Sewing(_SEWING_TOLERANCE)
    for sheet in sheets:
        sewing.Add(sheet)
    sewing.Perform()
    sewn = sewing.SewedShape()
    before = sum(1 for sheet in sheets for _ in all_of("Face", sheet))
    if sewn.IsNull() or sum(1 for _ in all_of("Face", sewn)) + sewing.NbDeletedFaces() < before:
        return sheets
    is_compound = sewn.ShapeType() == occ.TopAbs_COMPOUND
    return list(children_of(sewn)) if is_compound else [sewn]
