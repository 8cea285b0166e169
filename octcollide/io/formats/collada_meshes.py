"""A COLLADA geometry's primitives as one surface, with the vertices numbered as in the file."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from octcollide._base import polygons
from octcollide.io import markup
from octcollide.io.errors import ContentError
from octcollide.io.model import Surface

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from octcollide.io.markup import Element
    from octcollide.matrices import Floats

_PRIMITIVES = ("triangles", "polylist", "polygons", "tristrips", "trifans")


def read_geometry(geometry: Element) -> Surface | None:
    if geometry.find("{*}brep") is not None:
        raise ContentError("it holds a <brep>; export it as triangles.")
    mesh = geometry.find("{*}mesh")
    if mesh is None:
        return None
    primitives = [
        primitive
        for primitive in mesh.iterchildren(*(f"{{*}}{kind}" for kind in _PRIMITIVES))
        if int(primitive.get("count", 0)) or primitive.findtext(".//{*}p", "").strip()
    ]
    if not primitives:
        return None
    vertices = _positions(mesh)
    return Surface.joined([(vertices, [_faces(primitive, vertices) for primitive in primitives])])


def _positions(mesh: Element) -> Floats:
    link = mesh.find("{*}vertices/{*}input[@semantic='POSITION']")
    name = "" if link is None else link.get("source", "").removeprefix("#")
    source = next((one for one in mesh.iterfind("{*}source") if one.get("id") == name), None)
    if source is None:
        raise ContentError(f"a mesh takes its positions from {name!r}, which is not in it.")
    values = markup.local_floats(
        source.findtext("{*}float_array") or source.findtext("{*}int_array")
    )
    accessor = source.find("{*}technique_common/{*}accessor")
    if accessor is None:
        return values.reshape(-1, 3)
    stride, start = int(accessor.get("stride", 3)), int(accessor.get("offset", 0))
    # A parameter without a name stands for a number to pass over.
    columns = [i for i, one in enumerate(accessor.iterfind("{*}param")) if one.get("name")][:3]
    if stride < 3 or start < 0 or len(columns) in (1, 2):
        raise ContentError(f"the positions {name!r} do not have three coordinates.")
    count, stored = int(accessor.get("count", 0)), len(values[start:]) // stride
    # Some exporters count the numbers instead of the vertices.
    if count > stored and count != len(values):
        raise ContentError(f"{name!r} claims {count:,} vertices, but holds {stored:,}.")
    return values[start:][: stored * stride].reshape(stored, stride)[:, columns or [0, 1, 2]]


def _faces(primitive: Element, vertices: Floats) -> NDArray[np.int64]:
    kind = markup.tag(primitive)
    inputs = [
        (one.get("semantic"), int(one.get("offset", 0))) for one in primitive.iter("{*}input")
    ]
    if "VERTEX" not in dict(inputs) or min(offset for _, offset in inputs) < 0:
        raise ContentError(f"a <{kind}> has no valid VERTEX input.")
    place, stride = dict(inputs)["VERTEX"], 1 + max(offset for _, offset in inputs)

    def corners_of(element: Element) -> NDArray[np.int64]:
        indices = markup.integers(element.text)
        if len(indices) % stride or (indices[place::stride] < 0).any():
            raise ContentError(f"a <{kind}> has a corner that is cut short or negative.")
        return indices[place::stride]

    lists = [corners_of(element) for element in primitive.iterfind("{*}p")]
    corners = np.concatenate([np.empty(0, np.int64), *lists])
    if kind == "triangles":
        sizes = np.full(len(polygons.from_list(corners)), 3)
    elif kind == "polylist":
        sizes = markup.integers(primitive.findtext("{*}vcount"))
    else:
        sizes = np.array([len(one) for one in lists], np.int64)
    holed = [[corners_of(ring) for ring in one] for one in primitive.iterfind("{*}ph")]
    claimed, stored = int(primitive.get("count", 0)), len(sizes) + len(holed)
    if kind == "tristrips":
        return polygons.unstrip(corners, sizes)
    if kind == "trifans":
        return np.concatenate([polygons.from_fan(fan) for fan in lists])
    if claimed > stored:
        raise ContentError(f"a <{kind}> claims {claimed:,} faces, but holds {stored:,}.")
    faces = polygons.triangulate(vertices, corners, sizes)
    return np.concatenate([faces, *(polygons.with_holes(vertices, rings) for rings in holed)])
