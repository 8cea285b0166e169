"""STL, as binary and as text, which has one object per solid.

trimesh's parser is not used, since it reads a binary file of an unexpected length as empty, and
finds keywords inside names.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np

from octcollide._base.polygons import triangulate
from octcollide.io import limits
from octcollide.io.errors import ContentError, cut_short
from octcollide.io.lines import Lines
from octcollide.io.parts import Part, model_of
from octcollide.io.text import decode, is_padding, plain

if TYPE_CHECKING:
    from collections.abc import Iterator

    from numpy.typing import NDArray

    from octcollide.io.file import File
    from octcollide.io.model import Model

_HEADER_SIZE = 84  # 80 bytes of anything, which often begin with "solid", and the count.
_RECORD = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_FACET = re.compile(r"facet\s+normal|outer\s+loop", re.IGNORECASE)

# Arbitrary bytes, read as a triangle's nine floats, nearly always give one larger than this.
_LARGEST_LIKELY_COORDINATE = 1e9


def read(file: File) -> Model:
    if _is_text(file.data):
        return model_of(file, _solids(Lines(_unpadded(file.data))))
    vertices = _corners(file.data, _triangle_count(file.data))
    return model_of(file, [Part("", vertices, np.arange(len(vertices)).reshape(-1, 3))])


def _is_text(data: bytes) -> bool:
    if len(data) == _HEADER_SIZE + _stated_count(data) * _RECORD.itemsize:
        return False
    head = decode(data[:4096])
    return "\0" not in head or _FACET.search(head) is not None


def _unpadded(data: bytes) -> bytes:
    """Zeros after `endsolid` are padding. Anywhere else they have taken the place of text."""
    if not data.endswith(b"\0\0\0\0"):
        return data
    text = plain(data).rstrip(b"\0").rstrip()
    return text if b"endsolid" in text.rpartition(b"\n")[2].lower() else data


def _stated_count(data: bytes) -> int:
    return int.from_bytes(data[_HEADER_SIZE - 4 : _HEADER_SIZE], "little")


def _corners(data: bytes, count: int) -> NDArray[np.float32]:
    return np.frombuffer(data, _RECORD, count, _HEADER_SIZE)["corners"].reshape(-1, 3)


def _triangle_count(data: bytes) -> int:
    """Check the stated count against the file's length. Some exporters leave it at zero."""
    if len(data) < _HEADER_SIZE:
        raise ContentError("it ends within its header. Copy or export it again.")
    stated = _stated_count(data)
    held, spare = divmod(len(data) - _HEADER_SIZE, _RECORD.itemsize)
    if stated > held:
        raise cut_short(f"{stated:,} triangles", f"it holds {held:,}")
    end = _HEADER_SIZE + stated * _RECORD.itemsize
    if end == len(data):
        return stated
    if 0 < data.count(b"\r\n", 80, end) == data.count(b"\n", 80, end):
        raise ContentError(
            "it is binary, but its line ends were converted as if it were text. Copy it again as "
            "binary; in Git, put '*.stl binary' in .gitattributes."
        )
    if stated == held or is_padding(data[end:]):
        return stated
    uncounted = _corners(data, held)[3 * stated :]
    if (
        is_padding(data[len(data) - spare :])
        and (abs(uncounted) < _LARGEST_LIKELY_COORDINATE).all()
    ):
        return held
    raise ContentError(
        f"its header counts {stated:,} triangles, but {len(data) - end:,} more bytes follow, which "
        "are neither padding nor whole triangles. Export it again."
    )


def _solids(lines: Lines) -> Iterator[Part]:
    keywords = lines.keywords()
    is_vertex = keywords == b"vertex"
    vertex_lines, facets = np.flatnonzero(is_vertex), np.flatnonzero(keywords == b"facet")
    if not len(vertex_lines) and not len(facets):
        return
    _check_ending(lines, keywords, max([*vertex_lines[-1:], *facets[-1:]]))
    lines.require(lines.sizes[vertex_lines] == 4, vertex_lines, "a vertex needs three coordinates")
    vertices = lines.points(vertex_lines, column=1)

    # Each facet must have one run of vertex lines, and nothing else may.
    runs = np.flatnonzero(np.diff(is_vertex, prepend=False, append=False)).reshape(-1, 2)
    owners = np.searchsorted(facets, runs[:, 0])
    lines.require(np.diff(owners, prepend=0) > 0, runs[:, 0], "it is outside a facet's loop")
    sizes = np.zeros(len(facets), np.int64)
    sizes[owners - 1] = runs[:, 1] - runs[:, 0]
    lines.require(sizes >= 3, facets, "three vertex lines must follow")

    headings = np.flatnonzero(keywords == b"solid")
    limits.check_objects(len(headings))
    for name, points, own_sizes in zip(
        ["", *map(lines.name, headings.tolist())],
        np.split(vertices, np.searchsorted(vertex_lines, headings)),
        np.split(sizes, np.searchsorted(facets, headings)),
        strict=True,
    ):
        yield Part(name, points, triangulate(points, np.arange(len(points)), own_sizes))


def _check_ending(lines: Lines, keywords: NDArray[np.bytes_], last_geometry: int) -> None:
    """Without its end mark, a whole file cannot be told from one that was cut between facets."""
    is_closed = False
    for line in range(last_geometry, len(lines)):
        if keywords[line] == b"solid":
            is_closed = False
        elif "".join(lines.words(line)).lower().startswith("endsolid"):
            is_closed = True
    if not is_closed:
        raise ContentError(
            "it does not end with 'endsolid', so it may have been cut short. Copy or export it "
            "again, or add that line if the file is whole."
        )
