"""STEP, as OpenCASCADE reads it."""

from __future__ import annotations

import io
import re
from typing import TYPE_CHECKING, Any

from octcollide._base.units import canonical
from octcollide._base.wording import some_of
from octcollide.io.errors import ContentError
from octcollide.io.formats.cad import assembly, step_text
from octcollide.io.formats.cad.assembly import Builder, Settings, Tell
from octcollide.io.formats.cad.kernel import occ
from octcollide.io.formats.cad.step_records import Records
from octcollide.scene.metadata import Provenance

if TYPE_CHECKING:
    from octcollide.io.model import Model

_MOST_NAMED = 8


def read(data: bytes, settings: Settings, tell: Tell) -> Model:
    text = step_text.checked(data)
    reader = occ.STEPCAFControl_Reader()
    for extra in ("Color", "Layer", "Props", "GDT", "Mat", "View", "SHUO"):
        getattr(reader, f"Set{extra}Mode")(False)
    status = reader.ChangeReader().ReadStream("", io.BytesIO(text.encode()))
    if status != occ.IFSelect_RetDone:
        raise ContentError("OpenCASCADE could not read it. Export it again.")
    document = assembly.new_document()
    reader.Transfer(document)

    records = Records(reader.Reader().WS(), text)
    roots = assembly.occurrences_in(document, settings.stem)
    empty, curves = assembly.without_faces(roots)
    empty = list(dict.fromkeys(empty + records.absent_products))
    if empty and (others := step_text.other_models(text)):
        raise step_text.in_other_files(others[0])
    if empty and records.suspects:
        raise ContentError(
            f"its part {empty[0]!r} has no shape, and its record {records.suspects[0]} is "
            "damaged. Export it again."
        )
    warnings = [
        f"{start}: {some_of(names, _MOST_NAMED)}."
        for start, names in {
            assembly.EMPTY: empty,
            "Some solids belong to no part, and are left out": records.stray_solids,
            "Some records are damaged, so shapes may be missing or of the wrong size": (
                records.doubtful
            ),
            "Some shapes state no unit of length, so they may be of the wrong size": (
                records.unitless
            ),
        }.items()
        if names
    ]
    units = _declared_units(reader.ChangeReader())
    provenance = Provenance(tuple(warnings), (assembly.CURVES,) if curves else (), units)
    return Builder(settings, tell, records.body_names, records.damaged).model(roots, provenance)


def _declared_units(reader: Any) -> tuple[str, ...]:
    lengths, angles, solid_angles = (occ.TColStd_SequenceOfAsciiString() for _ in range(3))
    reader.FileUnits(lengths, angles, solid_angles)
    return tuple(dict.fromkeys(_unit_name(name.ToCString()) for name in lengths))


def _unit_name(name: str) -> str:
    try:
        return canonical(re.sub(r"[\s_]", "", name))
    except ValueError:  # A file may define a unit of its own, under any name.
        return name.lower()
