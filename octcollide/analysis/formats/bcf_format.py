"""A report as topics in buildingSMART's BIM Collaboration Format 2.1, written by bcf-client."""

from __future__ import annotations

import datetime
import json
import math
import re
import tempfile
import uuid
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from octcollide._base.units import factor
from octcollide.analysis.formats import tables
from octcollide.analysis.formats.text_format import printable
from octcollide.analysis.records import OVERLAP, worst_of_each_pair

try:
    from bcf.v2 import model
    from bcf.v2.bcfxml import BcfXml
    from bcf.v2.topic import TopicHandler
    from bcf.v2.visinfo import VisualizationInfoHandler
    from bcf.xml_parser import XmlParserSerializer
    from xsdata.models.datatype import XmlDateTime
except ImportError as error:
    raise ImportError("Saving as BCF needs bcf-client: pip install bcf-client") from error

if TYPE_CHECKING:
    from octcollide.analysis.records import Records, Setup
    from octcollide.analysis.report import Report
    from octcollide.view.close_up import CloseUp

# Topics' ids derive from this, so changing it would orphan every topic that a team has imported.
_NAMESPACE = uuid.UUID("6f0c1b0e-53a4-4c57-9a0d-7be1d2c48a19")

_IFC_GUID = re.compile(r"([0-3][0-9A-Za-z_$]{21})(\[\d+\])?")  # The index is of a split body.
_FIELD_OF_VIEW = 45.0  # in degrees; the format allows 45 to 60
_MOST_SNAPSHOTS = 500

# Of the smaller part and the larger, as ARGB. Both are seen through, since a clash is inside them.
_COLORS = "B3E69F00", "6656B4E9"


def as_bytes(report: Report) -> bytes:
    """Give a topic for each pair that fails, worst first."""
    from octcollide.view.close_up import CloseUp

    setup = report._setup
    pairs = worst_of_each_pair(report._faults(), setup)
    serializer = XmlParserSerializer()
    archive = BcfXml(xml_handler=serializer)
    archive.version = model.Version(version_id="2.1", detailed_version="2.1")
    now = XmlDateTime.from_datetime(datetime.datetime.now(datetime.UTC).replace(microsecond=0))
    measures = tables.in_full(pairs, setup)
    for row, (record, guid) in enumerate(zip(pairs, _topic_ids(pairs, setup), strict=True)):
        parts = int(record["a"]), int(record["b"])
        told = [f"{heading}: {cells[row]}" for heading, cells in measures.items() if cells[row]]
        topic = model.Topic(
            guid=str(guid),
            title=" and ".join(printable(setup.names[part]) for part in parts),
            description="\n".join([*told, *(_described(part, setup) for part in parts)]),
            index=row,
            topic_type="Clash" if record["kind"] <= OVERLAP else "Clearance",
            topic_status="Open",
            creation_date=now,
            creation_author="octcollide",
        )
        close_up = CloseUp.of(report, record)
        snapshot = close_up.as_png() if row < _MOST_SNAPSHOTS else None
        view = _visualization(close_up, setup, str(uuid.uuid5(guid, "viewpoint")))
        entry = model.ViewPoint(
            guid=view.guid,
            viewpoint="viewpoint.bcfv",
            snapshot="snapshot.png" if snapshot else None,
        )
        handler = archive.topics[topic.guid] = TopicHandler(Path(topic.guid), serializer)
        handler.markup = model.Markup(header=_header(parts, setup), topic=topic)
        handler.viewpoints[entry.viewpoint] = VisualizationInfoHandler(
            view, snapshot, xml_handler=serializer
        )
        handler.markup.viewpoints.append(entry)
    with tempfile.TemporaryDirectory() as folder:
        archive.save(Path(folder, "topics.bcf"))
        return Path(folder, "topics.bcf").read_bytes()


def _topic_ids(pairs: Records, setup: Setup) -> list[uuid.UUID]:
    """Derive each from the two parts' ids, or else their names, whichever of them comes first.

    Only if both parts have a namesake in the other set does their order tell two pairs apart.
    """
    keys = [id or f"name {name}" for id, name in zip(setup.unique_ids, setup.names, strict=True)]
    uses = Counter(keys)
    ids = []
    for a, b in zip(pairs["a"].tolist(), pairs["b"].tolist(), strict=True):
        both = [keys[a], keys[b]]
        is_ordered = uses[keys[a]] > 1 and uses[keys[b]] > 1
        ids.append(uuid.uuid5(_NAMESPACE, json.dumps(both if is_ordered else sorted(both))))
    return ids


def _tag(part: int, key: str, setup: Setup) -> str | None:
    """Give the first value of a tag, which for a class is the most specific."""
    value = setup.tags[part].get(key) if setup.tags else None
    return value if isinstance(value, str) else next(iter(value or ()), None)


def _described(part: int, setup: Setup) -> str:
    known = setup.id_array[part], *(_tag(part, key, setup) for key in ("class", "storey", "file"))
    details = ", ".join(filter(None, known))
    return printable(f"{setup.names[part]} ({details})" if details else setup.names[part])


def _header(parts: tuple[int, int], setup: Setup) -> model.Header | None:
    names = dict.fromkeys(filter(None, (_tag(part, "file", setup) for part in parts)))
    files = [model.HeaderFile(filename=printable(name)) for name in names]
    return model.Header(file=files) if files else None


def _visualization(close_up: CloseUp, setup: Setup, guid: str) -> model.VisualizationInfo:
    """Select and colour the two parts. If a viewer can find both, hide the rest."""
    components = [_component(part, setup) for part in close_up.parts]
    are_known = all(component.ifc_guid for component in components)
    shown = model.ComponentVisibilityExceptions(component=components) if are_known else None
    colors = [
        model.ComponentColoringColor(color=color, component=[component])
        for color, component in zip(_COLORS, components, strict=True)
    ]
    _, up, toward = close_up.axes
    distance = close_up.radius / math.tan(math.radians(_FIELD_OF_VIEW / 2))
    eye = (close_up.center + distance * toward) * factor(setup.units or "m", "m")
    return model.VisualizationInfo(
        guid=guid,
        components=model.Components(
            selection=model.ComponentSelection(component=components),
            visibility=model.ComponentVisibility(default_visibility=not shown, exceptions=shown),
            coloring=model.ComponentColoring(color=colors),
        ),
        perspective_camera=model.PerspectiveCamera(
            camera_view_point=model.Point(**dict(zip("xyz", eye.tolist(), strict=True))),
            camera_direction=model.Direction(**dict(zip("xyz", (-toward).tolist(), strict=True))),
            camera_up_vector=model.Direction(**dict(zip("xyz", up.tolist(), strict=True))),
            field_of_view=_FIELD_OF_VIEW,
        ),
    )


def _component(part: int, setup: Setup) -> model.Component:
    identifier = setup.id_array[part]
    if found := _IFC_GUID.fullmatch(identifier or ""):
        return model.Component(ifc_guid=found[1])
    return model.Component(authoring_tool_id=printable(identifier or setup.names[part]))
