"""Arrays and scripts as text in a page, which unpacking.js reads back."""

from __future__ import annotations

import base64
import json
import zlib
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_COMPRESSION = 4  # The highest level takes several times as long, to save a few percent.
_ALIGNMENT = 8


class Arrays:
    """Collects arrays into one buffer."""

    def __init__(self) -> None:
        self.buffer = bytearray()

    def add(self, array: ArrayLike, dtype: str) -> dict[str, object]:
        """Store an array as "f4", "f8" or "u4", and give what stands for it in JSON."""
        flat = np.ascontiguousarray(array, f"<{dtype}").ravel()
        start = len(self.buffer)
        self.buffer += flat.tobytes() + bytes(-flat.nbytes % _ALIGNMENT)
        return {"dtype": dtype, "start": start, "length": len(flat)}


def compressed_element(name: str, content: bytes | bytearray) -> str:
    text = base64.b64encode(zlib.compress(content, _COMPRESSION)).decode()
    return f'<script id="{name}" type="application/octet-stream">{text}</script>'


def json_element(name: str, value: object) -> str:
    # Without a "<", nothing in the value can end the element that holds it.
    text = json.dumps(value, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    return f'<script id="{name}" type="application/json">{text}</script>'
