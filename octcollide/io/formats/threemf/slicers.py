"""What a slicer's project says of its objects: their names, and the volumes that they are made of.

PrusaSlicer's volumes are ranges of an object's triangles. Those of Bambu Studio and OrcaSlicer are
its components.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from octcollide.io import markup
from octcollide.io.bodies import Bodies
from octcollide.io.errors import ContentError

if TYPE_CHECKING:
    from octcollide.io.markup import Element
    from octcollide.io.model import Surface
    from octcollide.io.package import Package

_CONFIGS = ("Metadata/Slic3r_PE_model.config", "Metadata/model_settings.config")
_NEGATIVE = ("NegativeVolume", "negative_part")
# The slicers take a type that they do not know for a body, and so does this.
_MODIFIERS = (
    *("1", "ParameterModifier", "SupportEnforcer", "SupportBlocker"),
    *("modifier_part", "support_enforcer", "support_blocker"),
)


class Volume(NamedTuple):
    name: str = ""
    role: Literal["body", "negative", "modifier"] = "body"
    triangles: range | None = None
    object_id: str | None = None  # of the component that it is


class Settings(NamedTuple):
    name: str = ""
    volumes: tuple[Volume, ...] = ()

    def of_components(self, object_ids: list[str]) -> list[Volume]:
        """Components may share an object, so their places count before their ids."""
        by_id = {volume.object_id: volume for volume in reversed(self.volumes)}
        return [
            self.volumes[place]
            if place < len(self.volumes) and self.volumes[place].object_id == number
            else by_id.get(number, Volume())
            for place, number in enumerate(object_ids)
        ]

    def bodies(self, surface: Surface) -> Bodies:
        """Leave out the volumes that are no bodies. Triangles of no volume form one more body."""
        count, unclaimed = len(surface.faces), len(self.volumes)
        volume_of = np.full(count, unclaimed)
        for index, volume in enumerate(self.volumes):
            if (span := volume.triangles) is None:
                continue
            own = volume_of[span.start : span.stop]
            if not 0 <= span.start < span.stop <= count or (own != unclaimed).any():
                raise ContentError(
                    f"the slicer's volumes of {self.name or 'an object'!r} do not match its "
                    f"{count:,} triangles. Save the project again."
                )
            own[:] = index
        volumes = [*self.volumes, Volume()]
        is_kept = np.array([volume.role == "body" for volume in volumes])[volume_of]
        kept, body_of = np.unique(volume_of[is_kept], return_inverse=True)
        names = [volumes[index].name for index in kept]
        return Bodies(surface._replace(faces=surface.faces[is_kept]), body_of, names)


def read_settings(package: Package) -> dict[str, Settings]:
    """Give them by the ids of the root model's objects."""
    for path in _CONFIGS:
        if path in package:
            return {
                element.get("id", "").strip(): Settings(
                    _values(element).get("name", ""),
                    tuple(map(_volume, element.iterchildren("volume", "part"))),
                )
                for element in markup.parse_xml(package[path]).iterchildren("object")
            }
    return {}


def _values(element: Element) -> dict[str, str]:
    return {entry.get("key"): entry.get("value", "") for entry in element.iterchildren("metadata")}


def _volume(element: Element) -> Volume:
    values = _values(element)
    kind = element.get("subtype") or values.get("volume_type") or values.get("modifier")
    triangles = None
    if "lastid" in element.attrib:
        triangles = range(int(element.get("firstid", 0)), int(element.get("lastid")) + 1)
    return Volume(
        values.get("name", ""),
        "negative" if kind in _NEGATIVE else "modifier" if kind in _MODIFIERS else "body",
        triangles,
        element.get("id") if triangles is None else None,
    )
