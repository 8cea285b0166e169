"""Matching many patterns against many names, without trying each on each."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from octcollide._base.names import matching

if TYPE_CHECKING:
    from collections.abc import Collection

    from numpy.typing import NDArray

# Building the index costs about as much as trying this many patterns on every name.
_SCANS_BEFORE_INDEXING = 8


class NameIndex:
    """A pattern is tried only on the names that hold the rarest of its trigrams.

    Examples
    --------
    >>> NameIndex({"M6 bolt": 0, "M6 nut": 1, "M8 nut": 2}).matching("M? nut")
    ['M6 nut', 'M8 nut']
    """

    def __init__(self, names: Collection[str]) -> None:
        self._names, self._scans = names, 0

    def matching(self, pattern: str) -> list[str]:
        """Give what `names.matching` does."""
        if pattern not in self._names and len(pieces := re.split(r"[*?]", f"\0{pattern}\0")) > 1:
            self._scans += 1
            if self._scans > _SCANS_BEFORE_INDEXING:
                return matching(pattern, self._candidates(pieces))
        return matching(pattern, self._names)

    def _candidates(self, pieces: list[str]) -> Collection[str]:
        wanted = np.concatenate([_trigrams(_encoded(piece)) for piece in pieces])
        if not len(wanted):
            return self._names
        names, entries = self._postings
        starts, ends = np.searchsorted(entries, [wanted << 32, (wanted + 1) << 32])
        rarest = np.argmin(ends - starts)
        numbers = entries[starts[rarest] : ends[rarest]] & 0xFFFFFFFF
        return dict.fromkeys(map(names.__getitem__, numbers.tolist()))

    @cached_property
    def _postings(self) -> tuple[list[str], NDArray[np.int64]]:
        """The names, and sorted numbers that each hold a trigram and a name's place."""
        names = list(self._names)
        texts = [_encoded(f"\0{name}\0") for name in names]
        owners = np.repeat(np.arange(len(texts)), list(map(len, texts)))
        return names, np.sort(_trigrams(b"".join(texts)) << 32 | owners[:-2])


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _trigrams(text: bytes) -> NDArray[np.int64]:
    codes = np.frombuffer(text, np.uint8).astype(np.int64)
    return codes[:-2] << 16 | codes[1:-1] << 8 | codes[2:]
