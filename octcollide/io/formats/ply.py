"""Stanford's PLY, as text and as binary of either byte order, with polygons and triangle strips.

trimesh's parser is not used, since it takes every list to be as long as the first, passes over
strips, and misses lost faces.
"""

from __future__ import annotations

import contextlib
import re
import struct
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided, sliding_window_view

from octcollide._base.polygons import check_corners, triangulate, unstrip
from octcollide.io.errors import ContentError, cut_short
from octcollide.io.lines import Indices, Lines, spans
from octcollide.io.parts import Part, model_of
from octcollide.io.text import is_padding, plain, wide_encoding
from octcollide.io.zero_fill import ends_in_zeros, zero_fill_error

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from octcollide.io.file import File
    from octcollide.io.model import Model

_BYTE_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
# As `struct` spells them, which NumPy reads alike.
_TYPES = {
    **dict(zip(["char", "uchar", "short", "ushort", "int", "uint"], "bBhHiI", strict=True)),
    **dict(zip(["int8", "uint8", "int16", "uint16", "int32", "uint32"], "bBhHiI", strict=True)),
    **{"int64": "q", "uint64": "Q", "float16": "e"},
    **{"float": "f", "float32": "f", "double": "d", "float64": "d"},
}
_END_OF_HEADER = re.compile(rb"[\r\n][ \t]*end_header\b[^\r\n]*(\r*\n|\r|$)", re.IGNORECASE)
_CORNER_LISTS = ("vertex_indices", "vertex_index")


class _Property(NamedTuple):
    name: str
    type: str
    size_type: str | None  # Only a list has one.


_WEDGE_COLOURS = _Property("color", "f", "B")


class _Element(NamedTuple):
    name: str
    length: int
    properties: list[_Property]

    def is_needed(self, field: _Property) -> bool:
        if self.name == "vertex":
            return field.name in ("x", "y", "z") and not field.size_type
        return self.name in ("face", "tristrips") and field.name in _CORNER_LISTS


class _Column(NamedTuple):
    """A property's values in all records, end to end, and for a list how many each record has."""

    values: NDArray[Any]
    sizes: Indices | None


def read(file: File) -> Model:
    data = plain(file.data) if wide_encoding(file.data) else file.data
    start = _body_start(data)
    header = Lines(data[:start])
    byte_order, elements = _declarations(header)
    body = _Binary(data, start) if byte_order else _Text(Lines(data), len(header))
    tables = [(element.name, body.take(element)) for element in elements if element.length]
    body.check_end()

    axes = next((table for name, table in tables if name == "vertex"), {})
    if len(axes) < 3:
        raise ContentError("it has no vertices with x, y and z.")
    vertices = _stack_columns(*(axes[axis].values for axis in "xyz"))
    faces = [
        _faces(name, table, vertices) for name, table in tables if name in ("face", "tristrips")
    ]
    if len(faces) > 1:
        faces = [np.concatenate(faces)]
    # Text is parsed as float64, so there only the header tells what the numbers were.
    is_float32 = any(
        element.name == "vertex" and element.is_needed(field) and field.type in ("e", "f")
        for element in elements
        for field in element.properties
    )
    return model_of(file, [Part("", vertices, own, is_float32) for own in faces])


def _stack_columns(x: NDArray[Any], y: NDArray[Any], z: NDArray[Any]) -> NDArray[Any]:
    """Columns that are neighbours in the file are not copied, since a mesh makes its own copy."""
    are_neighbours = all(
        column.base is x.base is not None
        and (column.dtype, column.strides) == (x.dtype, x.strides)
        and column.ctypes.data == x.ctypes.data + place * x.itemsize
        for place, column in enumerate([x, y, z])
    )
    if are_neighbours:
        return as_strided(x, (len(x), 3), (*x.strides, x.itemsize), writeable=False)
    return np.column_stack([x, y, z])


def _faces(element: str, table: dict[str, _Column], vertices: NDArray[Any]) -> NDArray[Any]:
    corners, sizes = next(iter(table.values()), (None, None))
    if corners is None or sizes is None:
        raise ContentError(f"its {element} element has no list called vertex_indices.")
    if corners.dtype.kind == "f":
        raise ContentError("its vertex_indices are not declared as whole numbers.")
    # Empty lists and strips of one vertex leave no face behind to be noticed later.
    if ends_in_zeros(sizes) or ends_in_zeros(corners, width=3):
        raise zero_fill_error()
    if element == "tristrips":
        corners = unstrip(corners, sizes)
    elif (sizes != 3).any():
        return triangulate(vertices, corners, sizes)
    # Triangles stay as they are stored: widening them would take longer than all the rest.
    check_corners(corners, len(vertices))
    return corners.reshape(-1, 3)


def _body_start(data: bytes) -> int:
    if not (end := _END_OF_HEADER.search(data)):
        raise ContentError("it has no line 'end_header', so it is cut short or is not PLY.")
    # Where lines end in a carriage return alone, a line feed is the body's first byte.
    has_line_feeds = b"\n" in data[: end.start(1)]
    return end.end() if has_line_feeds else min(end.start(1) + 1, len(data))


def _declarations(header: Lines) -> tuple[str, list[_Element]]:
    """Give the byte order, which is empty for text, and the elements."""
    order: str | None = None
    elements: list[_Element] = []
    for line in range(len(header)):
        match [word.lower() for word in header.words(line)]:
            case ["format", name, *_] if name in _BYTE_ORDERS:
                order = _BYTE_ORDERS[name]
            case ["element", name, length] if length.isdecimal() and order is not None:
                elements.append(_Element(name, int(length), []))
            case ["property", kind, name, *_] if elements and kind in _TYPES:
                elements[-1].properties.append(_Property(name, f"{order}{_TYPES[kind]}", None))
            case ["property", "list", size, kind, name] if elements and {size, kind} <= set(_TYPES):
                types = f"{order}{_TYPES[kind]}", f"{order}{_TYPES[size]}"
                elements[-1].properties.append(_Property(name, *types))
            case ["format" | "element" | "property", *_]:
                raise header.error(line, "PLY allows no such declaration there")
    if order is None:
        raise ContentError("its header has no 'format' line.")
    return order, [element for element in elements if element.properties]


def _claim(element: _Element) -> str:
    return f"{element.length:,} {element.name} records"


def _as_vcglib_writes(element: _Element) -> _Element | None:
    """In text, older versions of VCGLIB declare one colour a face, but list one a corner."""
    fields = [field for field in element.properties if field.name != "color"]
    names = [field.name for field in fields]
    start = names.index("red") if "red" in names else 0
    if element.name != "face" or names[start : start + 4] != ["red", "green", "blue", "alpha"]:
        return None
    return element._replace(properties=[*fields[:start], _WEDGE_COLOURS, *fields[start + 4 :]])


class _Text:
    """A body with one record on each line."""

    def __init__(self, lines: Lines, start: int) -> None:
        self._lines, self._next = lines, start

    def take(self, element: _Element) -> dict[str, _Column]:
        lines = self._lines
        if element.length > (left := len(lines) - self._next):
            raise cut_short(_claim(element), f"it holds {left:,}")
        records = np.arange(self._next, self._next + element.length)
        self._next += element.length
        try:
            return self._columns(element, records)
        except ContentError:
            if (written := _as_vcglib_writes(element)) is not None:
                with contextlib.suppress(ContentError):
                    return self._columns(written, records)
            raise

    def _columns(self, element: _Element, records: Indices) -> dict[str, _Column]:
        lines = self._lines
        places = lines.firsts[records]
        ends = places + lines.sizes[records]
        need = f"the header declares other values for a {element.name}"
        table = {}
        for field in element.properties:
            lines.require(places < ends, records, need)
            if field.size_type:
                sizes = lines.whole_floats(places)
                lines.require((sizes >= 0) & (sizes < ends - places), records, need)
                if field is _WEDGE_COLOURS:
                    lines.require(sizes == 9, records, need)
                if element.is_needed(field):
                    table[field.name] = _Column(lines.whole_floats(spans(places + 1, sizes)), sizes)
                places = places + sizes
            elif element.is_needed(field):
                table[field.name] = _Column(lines.floats(places), None)
            places = places + 1
        lines.require(places == ends, records, need)
        return table

    def check_end(self) -> None:
        rest = np.arange(self._next, len(self._lines))
        is_note = np.char.isalpha(self._lines.keywords()[rest]) if len(rest) else np.ones(0, bool)
        self._lines.require(is_note, rest, "the header's counts end before it")


class _Binary:
    """A body of packed records."""

    def __init__(self, data: bytes, start: int) -> None:
        self._data, self._next = data, start

    def take(self, element: _Element) -> dict[str, _Column]:
        least = sum(struct.calcsize(field.size_type or field.type) for field in element.properties)
        if element.length * least > (left := len(self._data) - self._next):
            raise cut_short(_claim(element), f"only {left:,} bytes are left for them")
        table = self._take_alike(element)
        return self._take_mixed(element) if table is None else table

    def check_end(self) -> None:
        if not is_padding(rest := self._data[self._next :]):
            raise ContentError(
                f"{len(rest):,} bytes follow the records that its header counts. Export it again."
            )

    def _take_alike(self, element: _Element) -> dict[str, _Column] | None:
        """Read records in place, if all their lists are as long as those of the first."""
        places, end = self._walk(element, 1)
        stride = end - self._next
        if (end := self._next + stride * element.length) > len(self._data):
            return None
        table = {}
        for field, place in zip(element.properties, places[0].tolist(), strict=True):
            size, sizes = 1, None
            if field.size_type:
                stated = np.ndarray(element.length, field.size_type, self._data, place, [stride])
                if (stated != stated[0]).any():
                    return None
                size, place = int(stated[0]), place + stated.itemsize
                sizes = np.broadcast_to(np.int64(size), element.length)
            if element.is_needed(field):
                # A list is copied as one item, which is twice as fast as value by value.
                item = f"V{size * struct.calcsize(field.type)}" if size > 1 else field.type
                items = np.ndarray(element.length if size else 0, item, self._data, place, [stride])
                values = items.copy().view(field.type) if size > 1 else items
                table[field.name] = _Column(values, sizes)
        self._next = end
        return table

    def _take_mixed(self, element: _Element) -> dict[str, _Column]:
        all_places, self._next = self._walk(element, element.length)
        table = {}
        for field, places in zip(element.properties, all_places.T, strict=True):
            if element.is_needed(field):
                sizes = None
                if field.size_type:
                    sizes = self._gather(places, field.size_type).astype(np.int64)
                    starts = places + struct.calcsize(field.size_type)
                    places = spans(starts, sizes, struct.calcsize(field.type))
                table[field.name] = _Column(self._gather(places, field.type), sizes)
        return table

    def _walk(self, element: _Element, count: int) -> tuple[Indices, int]:
        """Give where each property of the next records begins, and where the last one ends.

        This takes a loop, since only the records before it say where a record is.
        """
        steps = [
            (
                struct.calcsize(field.type),
                struct.Struct(field.size_type) if field.size_type else None,
            )
            for field in element.properties
        ]
        data, place, places = self._data, self._next, []
        for _ in range(count):
            for width, prefix in steps:
                places.append(place)
                if prefix is None:
                    place += width
                elif place + prefix.size > len(data):
                    place += prefix.size
                elif (size := int(prefix.unpack_from(data, place)[0])) >= 0:
                    place += prefix.size + size * width
                else:
                    raise ContentError(f"a list in its {element.name} element has {size} items.")
            if place > len(data):
                raise cut_short(_claim(element), f"it holds {len(places) // len(steps) - 1:,}")
        return np.array(places).reshape(count, -1), place

    def _gather(self, places: Indices, kind: str) -> NDArray[Any]:
        windows = sliding_window_view(np.frombuffer(self._data, np.uint8), struct.calcsize(kind))
        values: NDArray[Any] = windows[places].view(kind).ravel()
        return values
