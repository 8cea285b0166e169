"""A glTF document, and the arrays that its accessors stand for."""

from __future__ import annotations

import base64
import json
import re
import struct
from typing import TYPE_CHECKING, Any, TypeAlias
from urllib.parse import unquote

import numpy as np

from octcollide.io import archives, limits, markup
from octcollide.io.errors import ContentError
from octcollide.io.formats.gltf import meshopt
from octcollide.io.formats.gltf.extensions import MESHOPT, is_understood

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from octcollide.io.file import File

Json: TypeAlias = dict[str, Any]

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
# Bounds the size of an accessor with no buffer view, which is all zeros. No codec packs more.
_MAX_ELEMENTS_PER_BYTE = 256


class Document:
    """Buffers are read when an accessor needs them, so those of images never are."""

    def __init__(self, file: File) -> None:
        self._file = file
        text, self._binary = _chunks(file)
        try:
            self.json: Json = json.loads(markup.decode(text), strict=False)
        except json.JSONDecodeError as error:
            raise ContentError(f"its JSON is damaged or cut short: {error}.") from None
        self._buffers: dict[int, memoryview] = {}
        self._views: dict[int, memoryview] = {}
        self._unpacked = 0
        if not isinstance(self.json, dict):
            raise ContentError("its JSON is not a glTF document.")
        version = str(self.json.get("asset", {}).get("version", "2.0"))
        if not version.startswith("2"):
            raise ContentError(f"it is glTF {version}; export it as glTF 2.")
        for name in self.json.get("extensionsRequired", []):
            if not is_understood(name):
                raise ContentError(f"it needs the extension {name}; export it without.")

    def item(self, kind: str, index: int) -> Json:
        items: list[Json] = self.json.get(kind, [])
        if type(index) is not int or not 0 <= index < len(items):
            raise ContentError(f"it refers to {kind}[{index}], but has {len(items)} of them.")
        return items[index]

    def array(self, index: int, width: int) -> NDArray[Any]:
        """Give an accessor's elements, as rows of `width`. They may be read-only."""
        accessor = self.item("accessors", index)
        if _WIDTHS.get(accessor["type"]) != width:
            raise ContentError(f"accessors[{index}] is a {accessor['type']}, not {width} numbers.")
        component, count = accessor["componentType"], accessor["count"]
        if "bufferView" in accessor:
            values = self._elements(accessor, component, count, width)
        else:
            stored = len(self._file.data) + sum(map(len, self._buffers.values()))
            if count > _MAX_ELEMENTS_PER_BYTE * stored:
                raise ContentError(f"accessors[{index}] claims more data than the file holds.")
            values = np.zeros((count, width), _COMPONENTS[component])
        if sparse := accessor.get("sparse"):
            where = sparse["indices"]
            rows = self._elements(where, where["componentType"], sparse["count"], 1)[:, 0]
            values = values.copy()
            values[rows] = self._elements(sparse["values"], component, len(rows), width)
        return self.normalised(index, values)

    def normalised(self, index: int, values: NDArray[Any]) -> NDArray[Any]:
        """Turn integers into the fractions that they stand for, if the accessor says so."""
        accessor = self.item("accessors", index)
        if not accessor.get("normalized") or values.dtype.kind == "f":
            return values
        largest = np.iinfo(_COMPONENTS[accessor["componentType"]]).max
        return np.asarray(np.maximum(values / largest, -1))

    def view(self, index: int) -> memoryview:
        if index not in self._views:
            view = self.item("bufferViews", index)
            extensions = view.get("extensions", {})
            if packed := next((extensions[name] for name in MESHOPT if name in extensions), None):
                self._unpacked += max(packed["count"] * packed["byteStride"], 0)
                limits.check_archive(0, self._unpacked)
                self._views[index] = memoryview(meshopt.decode(bytes(self._span(packed)), packed))
            else:
                self._views[index] = self._span(view)
        return self._views[index]

    def _elements(self, place: Json, component: int, count: int, width: int) -> NDArray[Any]:
        index, start = place["bufferView"], place.get("byteOffset", 0)
        data, dtype = self.view(index), np.dtype(_COMPONENTS[component])
        size = dtype.itemsize * width
        stride = self.item("bufferViews", index).get("byteStride") or size
        if count == 0:
            return np.empty((0, width), dtype)
        if min(count, start, stride - size) < 0 or start + (count - 1) * stride + size > len(data):
            raise ContentError(f"an accessor claims more data than bufferViews[{index}] holds.")
        return np.ndarray((count, width), dtype, data, start, (stride, dtype.itemsize))

    def _span(self, view: Json) -> memoryview:
        index, start, length = view["buffer"], view.get("byteOffset", 0), view["byteLength"]
        if index not in self._buffers:
            self._buffers[index] = self._buffer(index)
        data = self._buffers[index]
        if min(start, length) < 0 or start + length > len(data):
            raise ContentError(
                f"buffers[{index}] is cut short: it has {len(data):,} bytes of {start + length:,}."
            )
        return data[start : start + length]

    def _buffer(self, index: int) -> memoryview:
        uri = self.item("buffers", index).get("uri")
        if uri is None:
            if index or self._binary is None:
                raise ContentError(f"buffers[{index}] has no data.")
            return self._binary
        if uri.startswith("data:"):
            return memoryview(base64.b64decode(unquote(uri.partition(",")[2]) + "=="))
        if re.match(r"[A-Za-z][\w+.-]+://|//", uri):
            raise ContentError(
                f"it refers to {uri!r}, and loading never uses the network; export it as one GLB."
            )
        try:
            data = archives.neighbour(self._file, unquote(uri))
        except FileNotFoundError:  # Some exporters do not escape a percent sign.
            data = archives.neighbour(self._file, uri)
        if data.startswith(b"version https://git-lfs"):
            raise ContentError(f"{uri!r} is a Git LFS pointer. Run: git lfs pull")
        return memoryview(data)


def _chunks(file: File) -> tuple[bytes, memoryview | None]:
    """Give the JSON, and the binary chunk if there is one. The extension is often the wrong one."""
    if not file.data.startswith(b"glTF"):
        return file.data, None
    data = memoryview(file.data)
    if len(data) < 20:
        raise ContentError("it is cut short within its header.")
    version, total, length = struct.unpack_from("<III", data, 4)
    if version != 2:
        raise ContentError(f"it is glTF {version}; export it as glTF 2.")
    end = 20 + length
    if max(total, end) > len(data):
        raise ContentError(f"it is cut short: it has {len(data):,} bytes of {max(total, end):,}.")
    binary = None
    if file.data.startswith(b"BIN", end + 4):
        binary = data[end + 8 :][: struct.unpack_from("<I", data, end)[0]]
    return bytes(data[20:end]), binary
