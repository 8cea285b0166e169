"""Wavefront OBJ: one object per `o` statement, or else per group, whatever its materials.

trimesh's parser is not used, since it renumbers vertices, cuts concave polygons as fans, and
counts relative indices from the end of the file.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np

from octcollide._base.polygons import triangulate
from octcollide.io import limits
from octcollide.io.lines import Indices, Lines, spans
from octcollide.io.parts import Part, model_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from numpy.typing import NDArray

    from octcollide.io.file import File
    from octcollide.io.model import Model

# What is left of a statement that has lost its keyword, or the space after it.
_FRAGMENT = re.compile(rb"[vf]?[-+.,;/]?\d")


def read(file: File) -> Model:
    lines = Lines(file.data)
    keywords = lines.keywords()
    vertex_lines = np.flatnonzero(keywords == b"v")
    face_lines = np.flatnonzero((keywords == b"f") | (keywords == b"fo"))
    _check_other_statements(lines, keywords)
    vertices = lines.points(vertex_lines, column=1)
    corners, sizes = _polygons(lines, face_lines, vertex_lines)
    _check_ending(lines, keywords, len(vertices) - 1 in corners)

    face_lines, corners, sizes = (
        face_lines[sizes > 2],
        corners[(sizes > 2).repeat(sizes)],
        sizes[sizes > 2],
    )
    starts = np.cumsum(sizes) - sizes
    parts, openings = [], []
    for name, opening, polygons in _objects(lines, keywords, face_lines):
        own = corners[spans(starts[polygons], sizes[polygons])]
        parts.append(Part(name, vertices, triangulate(vertices, own, sizes[polygons])))
        openings.append(int(np.searchsorted(vertex_lines, opening)))
    return model_of(file, _with_own_vertices(parts, openings))


def _check_other_statements(lines: Lines, keywords: NDArray[np.bytes_]) -> None:
    """Statements that are not known are passed over, unless geometry would be lost."""
    others = np.flatnonzero(~np.isin(keywords, [b"v", b"vt", b"vn", b"f"]))
    for keyword, first in zip(*np.unique(keywords[others], return_index=True), strict=True):
        if keyword == b"surf":
            raise lines.error(others[first], "free-form surfaces are not read; export polygons")
        if _FRAGMENT.match(keyword):
            raise lines.error(others[first], "a line must begin with a keyword and a space")


def _check_ending(lines: Lines, keywords: NDArray[np.bytes_], last_vertex_is_used: bool) -> None:
    """The format has no counts and no end mark, so only the last line can show truncation."""
    if not len(lines):
        return
    last = len(lines) - 1
    if keywords[last] == b"f" and lines.sizes[last] < 4:
        raise lines.error(last, "a face needs three corners")
    if not lines.ends_in_mid_line:
        return
    if keywords[last] == b"f" and len({word.count("/") for word in lines.words(last)[1:]}) > 1:
        raise lines.error(last, "its corners must be written alike")
    if keywords[last] in (b"v", b"vt", b"vn") and b"f" in keywords and not last_vertex_is_used:
        raise lines.error(last, "no face follows")


def _polygons(lines: Lines, face_lines: Indices, vertex_lines: Indices) -> tuple[Indices, Indices]:
    """Give all corners, as vertex numbers from 0, and how many each polygon has."""
    sizes = lines.sizes[face_lines] - 1
    corners = lines.integers(spans(lines.firsts[face_lines] + 1, sizes), until="/")
    owners = face_lines.repeat(sizes)
    lines.require(corners != 0, owners, "OBJ numbers its vertices from 1")
    relative = corners < 0
    corners[relative] += np.searchsorted(vertex_lines, owners[relative]) + 1
    lines.require(corners > 0, owners, "it counts back past the first vertex")
    count = len(vertex_lines)
    lines.require(corners <= count, owners, f"the file has only {count:,} vertices")
    return corners - 1, sizes


def _objects(
    lines: Lines, keywords: NDArray[np.bytes_], face_lines: Indices
) -> Iterator[tuple[str, int, Indices]]:
    """Give the name, first line and polygons of each object that has any.

    A group may be reopened later, whereas each `o` statement begins a new object.
    """
    by_object = b"o" in keywords
    headings = np.flatnonzero(keywords == (b"o" if by_object else b"g"))
    if by_object:
        limits.check_objects(len(np.unique(np.searchsorted(headings, face_lines))))
    runs = np.split(np.arange(len(face_lines)), np.searchsorted(face_lines, headings))
    objects: dict[int | str, tuple[str, int, list[Indices]]] = {}
    for heading, run in zip([-1, *headings.tolist()], runs, strict=True):
        if len(run):
            name = "" if heading < 0 else lines.name(heading)
            objects.setdefault(heading if by_object else name, (name, heading, []))[2].append(run)
    limits.check_objects(len(objects))
    for name, heading, own_runs in objects.values():
        yield name, heading, np.concatenate(own_runs)


def _with_own_vertices(parts: list[Part], openings: list[int]) -> Iterator[Part]:
    """Partition the file's vertices, of which `openings[i]` come before part i's first line.

    If the parts use consecutive index ranges, each takes its whole range, so that merging them
    restores the file's numbers. Otherwise each takes the vertices that it uses.
    """
    used = [part.faces if len(part.faces) else np.zeros(1, np.int64) for part in parts]
    lows, highs = [faces.min() for faces in used[1:]], [faces.max() + 1 for faces in used[:-1]]
    if all(high <= low for high, low in zip(highs, lows, strict=True)):
        cuts = np.clip(openings[1:], highs, lows).tolist()
        for (name, vertices, faces, _), start, end in zip(
            parts, [0, *cuts], [*cuts, None], strict=False
        ):
            yield Part(name, vertices[start:end], faces - start)
    else:
        for name, vertices, faces, _ in parts:
            numbers, renumbered = np.unique(faces, return_inverse=True)
            yield Part(name, vertices[numbers], renumbered.reshape(-1, 3))
