"""The meshoptimizer codecs, as EXT_ and KHR_meshopt_compression specify them.

No binding of the library has wheels for all the systems and Python versions that we support, and
one without would make every installation need a C++ compiler. The codes have variable lengths, so
finding them is a loop; the rest is done on arrays.
"""

from __future__ import annotations

from collections import deque
from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide.io.errors import ContentError

if TYPE_CHECKING:
    from numpy.typing import NDArray

_GROUP = 16
# For each width in bits, the values that a byte packs. A value of all ones is an escape: the true
# one follows the group.
_SHIFTS = {1: range(8), 2: (6, 4, 2, 0), 4: (4, 0), 8: (0,)}
_VALUES = {
    bits: ((np.arange(256)[:, None] >> np.array(shifts)) % 2**bits).astype(np.uint8)
    for bits, shifts in _SHIFTS.items()
}
_ESCAPES = {bits: bytes((_VALUES[bits] == 2**bits - 1).sum(axis=1).tolist()) for bits in (1, 2, 4)}
_DAMAGED = "its meshopt data is damaged or cut short."


def decode(data: bytes, view: dict[str, Any]) -> bytes:
    """Give the bytes of a buffer view, from the fields of its extension."""
    count, stride, mode = view["count"], view["byteStride"], view["mode"]
    # At its best, the vertex codec gives 256 vertices four bytes each from one byte.
    if not 0 <= count * stride <= 1024 * len(data):
        raise ContentError("a meshopt view claims more data than it holds.")
    try:
        if mode == "ATTRIBUTES":
            return _unfiltered(_attributes(data, count, stride), view.get("filter", "NONE"))
        indices = {"TRIANGLES": _triangles, "INDICES": _sequence}[mode](data, count)
    except (IndexError, StopIteration):
        raise ContentError(_DAMAGED) from None
    return indices.astype({2: "<u2", 4: "<u4"}[stride]).tobytes()


def _version(data: bytes, signature: int) -> int:
    if data[0] - signature not in (0, 1):
        raise ContentError("its meshopt data is damaged, or of an unknown version.")
    return data[0] - signature


def _unzigzag(values: Any) -> Any:
    return (values >> 1) ^ -(values & 1)


def _attributes(data: bytes, count: int, stride: int) -> NDArray[np.uint8]:
    version = _version(data, 0xA0)
    if stride % 4 or not 0 < stride <= 256:
        raise ContentError(_DAMAGED)
    tail = stride + version * stride // 4
    deltas, end = _deltas(data, count, stride, version)
    if len(data) - end != max(tail, 24 if version else 32):
        raise ContentError(_DAMAGED)
    first = np.frombuffer(data[-tail:][:stride], np.uint8)
    channels = data[-tail:][stride:] or bytes(stride // 4)
    rows = np.empty((count, stride), np.uint8)
    for index, channel in enumerate(channels):
        columns = slice(4 * index, 4 * index + 4)
        dtype = ("u1", "<u2", "<u4")[channel & 3]
        steps = np.ascontiguousarray(deltas[columns, :count].T).view(dtype)
        start = first[columns].view(dtype)
        if channel & 3 == 2:
            turn = channel >> 4
            steps = steps >> turn | steps << (32 - turn) % 32
            values = np.bitwise_xor.accumulate(steps) ^ start
        else:
            values = np.cumsum(_unzigzag(steps), axis=0, dtype=steps.dtype) + start
        rows[:, columns] = values.astype(dtype).view(np.uint8)
    return rows


def _deltas(data: bytes, count: int, stride: int, version: int) -> tuple[NDArray[np.uint8], int]:
    """Give each byte's deltas between vertices, and where the codes end."""
    deltas = np.zeros((stride, count + -count % _GROUP), np.uint8)
    groups: dict[int, list[tuple[int, int]]] = {bits: [] for bits in _VALUES}
    block, at = min(8192 // stride & -_GROUP, 256), 1
    for first in range(0, count, block):
        size = min(block, count - first)
        controls, at = at, at + version * stride // 4
        for byte in range(stride):
            control = _two_bits(data, controls, byte) if version else None
            if control == 3:
                deltas[byte, first : first + size] = np.frombuffer(data, np.uint8, size, at)
                at += size
            elif control != 2:
                widths = (0, 2, 4, 8) if control is None else (0, 1, 2, 4, 8)[control:]
                header, at = at, at + -(-size // (4 * _GROUP))
                place = (byte * deltas.shape[1] + first) // _GROUP
                for group in range(-(-size // _GROUP)):
                    if bits := widths[_two_bits(data, header, group)]:
                        groups[bits].append((at, place + group))
                        packed = data[at : at + 2 * bits]
                        at += 2 * bits + (sum(packed.translate(_ESCAPES[bits])) if bits < 8 else 0)

    source = np.frombuffer(data, np.uint8)
    for bits, found in groups.items():
        starts, places = np.array(found, np.intp).reshape(-1, 2).T
        values = _VALUES[bits][source[starts[:, None] + np.arange(2 * bits)]].reshape(-1, _GROUP)
        if bits < 8:
            escaped = values == 2**bits - 1
            sources = starts[:, None] + 2 * bits - 1 + escaped.cumsum(axis=1)
            values[escaped] = source[sources[escaped]]
        deltas.reshape(-1, _GROUP)[places] = values
    return deltas, at


def _two_bits(data: bytes, start: int, index: int) -> int:
    return data[start + index // 4] >> index % 4 * 2 & 3


def _triangles(data: bytes, count: int) -> NDArray[np.int64]:
    """Each code builds a triangle from recent edges, recent vertices and new ones."""
    recent_limit = 13 if _version(data, 0xE0) else 15
    if count % 3 or len(data) < 17 + count // 3:
        raise ContentError(_DAMAGED)
    codes, table = data[1 : 1 + count // 3], data[-16:]
    extra = iter(data[1 + count // 3 : -16])
    edges: deque[tuple[int, int]] = deque(maxlen=16)
    recent: deque[int] = deque(maxlen=16)
    indices: list[int] = []
    fresh = last = 0

    def explicit() -> int:
        value = 0
        for shift in range(0, 35, 7):
            value |= ((byte := next(extra)) & 127) << shift
            if byte < 128:
                break
        return int(last + _unzigzag(value)) % 2**32

    for code in codes:
        if code < 0xF0:
            (a, b), kind = edges[code >> 4], code & 15
            if 0 < kind < recent_limit:
                c = recent[kind]
            else:
                if kind == 0:
                    c, fresh = fresh, fresh + 1
                else:
                    c = last = explicit() if kind == 15 else last + (1 if kind == 14 else -1)
                recent.appendleft(c)
        else:
            kinds = table[code & 15] if code < 0xFE else next(extra)
            if code >= 0xFE and kinds == 0:
                fresh = 0
            corners, new = [], []
            for kind in (15 if code == 0xFF else 0, kinds >> 4, kinds & 15):
                if kind == 0:
                    corner, fresh = fresh, fresh + 1
                elif kind == 15:
                    corner = last = explicit()
                else:
                    corner = recent[kind - 1]
                corners.append(corner)
                if kind in (0, 15):
                    new.append(corner)
            a, b, c = corners
            recent.extendleft(new)
            edges.appendleft((b, a))
        edges.extendleft(((c, b), (a, c)))
        indices += (a, b, c)
    if next(extra, None) is not None:
        raise ContentError(_DAMAGED)
    return np.array(indices, np.int64)


def _sequence(data: bytes, count: int) -> NDArray[np.int64]:
    """Each index is a varint delta from one of two earlier indices."""
    _version(data, 0xD0)
    codes = np.frombuffer(data[1:-4], np.uint8).astype(np.int64)
    ends = np.flatnonzero(codes < 128) + 1
    if len(ends) != count or ends[-1] != len(codes):
        raise ContentError(_DAMAGED)
    lengths = np.diff(ends, prepend=0)
    starts = ends - lengths
    shifts = 7 * (np.arange(len(codes)) - starts.repeat(lengths))
    values = np.add.reduceat((codes & 127) << shifts, starts)
    indices = np.empty(count, np.int64)
    for baseline in (0, 1):
        chosen = values & 1 == baseline
        indices[chosen] = _unzigzag(values[chosen] >> 1).cumsum()
    return indices


def _unfiltered(rows: NDArray[np.uint8], name: str) -> bytes:
    """The other filters are for normals and colours, which are never read."""
    if name == "NONE":
        return rows.tobytes()
    if name == "EXPONENTIAL":
        words = rows.view("<i4")
        return bytes(np.ldexp(words << 8 >> 8, words >> 24).astype("<f4").tobytes())
    if name == "QUATERNION":
        words = rows.view("<i2").reshape(len(rows), 4)
        smaller = words[:, :3] / (words[:, 3:] | 3) / np.sqrt(2)
        largest = np.sqrt(np.maximum(1 - (smaller**2).sum(axis=1), 0))
        order = (np.arange(4) - (words[:, 3:] & 3)) % 4
        turns = np.take_along_axis(np.column_stack([largest, smaller]), order, axis=1)
        return bytes(np.rint(turns * 32767).astype("<i2").tobytes())
    raise ContentError(f"its geometry uses the meshopt filter {name}; export it without.")
