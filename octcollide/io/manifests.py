"""Which models a ZAE or a KMZ archive shows, and where."""

from __future__ import annotations

import posixpath
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

import numpy as np

from octcollide.io import limits, markup
from octcollide.io.errors import ContentError
from octcollide.io.package import normal
from octcollide.matrices import IDENTITY, transform

if TYPE_CHECKING:
    from octcollide.io.markup import Element
    from octcollide.io.package import Package
    from octcollide.matrices import Floats

_REMEDY = "Unpack it, and place its DAE files yourself."


class Manifest(NamedTuple):
    name: str
    placements: list[tuple[str, Floats]]  # files, by their names in the archive
    location: tuple[float, ...] = ()  # on Earth, which is not applied


def read_zae(package: Package) -> Manifest | None:
    """COLLADA 1.5 names the root in a manifest. The other files are its libraries."""
    if "manifest.xml" not in package:
        return None
    roots = list(markup.parse_xml(package["manifest.xml"]).iter("{*}dae_root"))
    if len(roots) != 1:
        raise ContentError(f"its manifest.xml has {len(roots)} <dae_root> elements, but needs one.")
    path, _, scene = (roots[0].text or "").strip().partition("#")
    name = _linked(package, path)
    if scene:
        shown = markup.parse_xml(package[name]).find("{*}scene/{*}instance_visual_scene")
        if shown is None or unquote(shown.get("url", "")) != f"#{unquote(scene)}":
            raise ContentError(f"its root is {scene!r}, which is not the scene of {name!r}.")
    return Manifest(package.name_of("manifest.xml"), [(name, IDENTITY)])


def read_kmz(package: Package) -> Manifest | None:
    """The models must share a location, which becomes the origin. Scale and heading are applied."""
    documents = [name for name in package.names if name.lower().endswith(".kml")]
    if not documents:
        return None
    document = min(documents, key=lambda name: name.count("/"))
    root = markup.parse_xml(package[document], tolerated=["NS_ERR_UNDEFINED_NAMESPACE"])
    for element in root.iter("{*}NetworkLink", "{*}Polygon", "{*}Track", "{*}Update"):
        raise ContentError(
            f"{document!r} has a <{markup.tag(element)}>, which is not read. {_REMEDY}"
        )
    models = list(root.iter("{*}Model"))
    if not models:
        raise ContentError(f"{document!r} places no model. {_REMEDY}")
    limits.check_objects(len(models))
    locations = {_location(model) for model in models}
    if len(locations) > 1:
        raise ContentError(f"its models stand at different places on Earth. {_REMEDY}")

    placements = []
    for model in models:
        link = model.findtext("{*}Link/{*}href", "").strip()
        name = _linked(package, posixpath.join(posixpath.dirname(document), link))
        if not name.lower().endswith(".dae"):
            raise ContentError(f"it places {name!r}, which is not a DAE file. {_REMEDY}")
        placements.append((name, _matrix(model)))
    _check_up_axes(package, placements)
    return Manifest(document, placements, locations.pop()[1])


def _linked(package: Package, path: str) -> str:
    if path not in package:
        raise ContentError(f"it places {normal(path)!r}, which is not in it.")
    return package.name_of(path)


def _numbers(model: Element, group: str, names: str, default: float) -> tuple[float, ...]:
    texts = (model.findtext(f"{{*}}{group}/{{*}}{name}", "").strip() for name in names.split())
    try:
        return tuple(float(text.replace(",", ".")) if text else default for text in texts)
    except ValueError as error:
        raise ContentError(f"a <{group}> is damaged: {error}.") from None


def _location(model: Element) -> tuple[str, tuple[float, ...]]:
    mode = model.findtext("{*}altitudeMode", "").strip() or "clampToGround"
    longitude, latitude, altitude = _numbers(model, "Location", "longitude latitude altitude", 0)
    return mode, (longitude, latitude, 0.0 if mode.startswith("clamp") else altitude)


def _matrix(model: Element) -> Floats:
    heading, tilt, roll = _numbers(model, "Orientation", "heading tilt roll", 0)
    if tilt % 360 or roll % 360:
        raise ContentError(f"a model has a tilt or a roll, which are not applied. {_REMEDY}")
    half = -np.radians(heading % 360) / 2  # A heading is clockwise, seen from above.
    turn = transform(quaternion_xyzw=[0, 0, np.sin(half), np.cos(half)])
    return turn @ np.diag([*_numbers(model, "Scale", "x y z", 1), 1.0])


def _check_up_axes(package: Package, placements: list[tuple[str, Floats]]) -> None:
    """KML has Z up, and a DAE file's axes stay as they are stored."""
    is_turned = any((m[:3, :3] != m[0, 0] * np.eye(3)).any() for _, m in placements)
    names = {name for name, _ in placements}
    if is_turned or len(names) > 1:
        roots = (markup.parse_xml(package[name]) for name in names)
        axes = {root.findtext("{*}asset/{*}up_axis", "Y_UP").strip() for root in roots}
        if len(axes) > 1 or (is_turned and axes != {"Z_UP"}):
            raise ContentError(f"it turns or stretches a model that does not have Z up. {_REMEDY}")
