"""Geomview's OFF, with or without colours, normals and texture coordinates.

trimesh's parser is not used, since it cuts concave polygons as fans and misses lost faces.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np

from octcollide._base.polygons import triangulate
from octcollide.io.errors import ContentError, cut_short
from octcollide.io.lines import Lines, spans
from octcollide.io.parts import Part, model_of

if TYPE_CHECKING:
    from octcollide.io.file import File
    from octcollide.io.model import Model

# The keyword is optional. The counts may share its line, in ModelNet's files without a space.
_HEADER = re.compile(r"(?:(?:ST)?[CN]{0,2}OFF ?)?(\d+) (\d+)(?: \d+)?", re.IGNORECASE)


def read(file: File) -> Model:
    lines = Lines(file.data)
    start, vertex_count, face_count = _header(lines)
    middle, end = start + vertex_count, start + vertex_count + face_count
    if end > len(lines):
        claim = f"{vertex_count:,} vertices and {face_count:,} faces"
        raise cut_short(claim, f"{len(lines) - start:,} lines follow")
    rest = np.arange(end, len(lines))  # These may list the edges.
    lines.require(lines.sizes[rest] < 4, rest, f"the header counts only {face_count:,} faces")

    vertices = lines.points(np.arange(start, middle))
    face_lines = np.arange(middle, end)
    sizes = lines.integers(lines.firsts[face_lines])
    complete = (sizes >= 0) & (sizes < lines.sizes[face_lines])
    lines.require(complete, face_lines, "a face needs as many corners as its first number says")
    corners = lines.integers(spans(lines.firsts[face_lines] + 1, sizes))
    return model_of(file, [Part("", vertices, triangulate(vertices, corners, sizes))])


def _header(lines: Lines) -> tuple[int, int, int]:
    """Give the numbers of header lines, vertices and faces."""
    words: list[str] = []
    for line in range(min(2, len(lines))):
        words += lines.words(line)
        if counts := _HEADER.fullmatch(" ".join(words)):
            return line + 1, int(counts[1]), int(counts[2])
    raise ContentError(
        f"it begins with {' '.join(words)[:40]!r}, not with OFF and the counts of vertices and "
        "faces. Only text in three dimensions is read."
    )
