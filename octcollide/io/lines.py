"""A text file as lines of words, found and converted in bulk."""

from __future__ import annotations

import contextlib
import re
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from octcollide.io.errors import ContentError
from octcollide.io.text import plain

if TYPE_CHECKING:
    from numpy.typing import NDArray

Indices: TypeAlias = "NDArray[np.int64]"

# Microsoft's C library prints NaN as -1.#IND, which must not pass for -1 and a comment.
_COMMENT = re.compile(rb"#(?<!1\.#)[^\n]*")
# A backslash before a keyword ends a Windows path, and continues nothing.
_CONTINUATION = re.compile(rb"\\[ \t]*\n(?![ \t]*[A-Za-z])")
# In a name, as in "Part #2", a hash begins a comment only if it stands alone.
_COMMENT_AFTER_NAME = re.compile(r"\s#+(\s|$)")

_MAX_NUMBER_LENGTH = 400  # The largest double takes 309 digits without an exponent.
_BATCH_SIZE = 1 << 15


class Lines:
    """The lines that hold more than white space and comments.

    Words are numbered through the whole file. Line i has `sizes[i]` of them, from `firsts[i]` on.
    """

    def __init__(self, data: bytes) -> None:
        self._text = plain(data)
        if bytes(256) in self._text:
            raise ContentError(
                "it has a block of zero bytes where text should be. Copy or download it again."
            )
        bare = self._text
        for mark, pattern in ((b"#", _COMMENT), (b"\\", _CONTINUATION)):
            if mark in bare:  # Replacing with spaces preserves byte offsets.
                bare = pattern.sub(lambda found: b" " * len(found[0]), bare)
        self._bytes = np.frombuffer(bare + b"\n" * _MAX_NUMBER_LENGTH, np.uint8)
        edges = np.flatnonzero(np.diff(self._bytes > ord(" "), prepend=False))
        self._starts, self._ends = edges[::2], edges[1::2]
        words_before = np.searchsorted(self._starts, np.flatnonzero(self._bytes == ord("\n")))
        sizes = np.diff(words_before, prepend=0)
        self.sizes: Indices = sizes[sizes > 0]
        self.firsts: Indices = words_before[sizes > 0] - self.sizes

    def __len__(self) -> int:
        return len(self.firsts)

    @property
    def ends_in_mid_line(self) -> bool:
        return len(self) > 0 and b"\n" not in self._text[self._ends[-1] :]

    def keywords(self) -> NDArray[np.bytes_]:
        """Give the first word of each line, in lower case and cut to eight letters."""
        letters = self._letters(self.firsts, 8)
        letters[(letters >= ord("A")) & (letters <= ord("Z"))] += ord("a") - ord("A")
        return letters.view("S8").ravel()

    def words(self, line: int) -> list[str]:
        return [self._word(self.firsts[line] + i) for i in range(self.sizes[line])]

    def name(self, line: int) -> str:
        """Give what follows a line's keyword."""
        start = self._ends[self.firsts[line]]
        end = self._text.find(b"\n", start)
        rest = self._text[start : None if end < 0 else end].decode()
        return _COMMENT_AFTER_NAME.split(rest)[0].replace("\0", " ").strip()

    def points(self, lines: Indices, column: int = 0) -> NDArray[np.float64]:
        """Give three numbers from each of some lines, after their first `column` words."""
        self.require(self.sizes[lines] >= column + 3, lines, "a vertex needs three coordinates")
        words = spans(self.firsts[lines] + column, np.full(len(lines), 3))
        return self.floats(words).reshape(-1, 3)

    def floats(self, words: Indices) -> NDArray[np.float64]:
        """Convert words that all have decimal points, or all decimal commas."""
        try:
            return self._convert(words, np.float64)
        except _NotANumberError as with_points:
            try:
                return self._convert(words, np.float64, decimal_commas=True)
            except _NotANumberError as with_commas:
                word = max(with_points.word, with_commas.word)
        raise self._error_at(word, f"{self._word(word)[:40]!r} is not a number like the others")

    def integers(self, words: Indices, until: str = "") -> Indices:
        """Convert words, each as far as the character `until`."""
        try:
            return self._convert(words, np.int64, until=until)
        except _NotANumberError as error:
            word = error.word
        raise self._error_at(word, f"{self._word(word)[:40]!r} is not a whole number")

    def whole_floats(self, words: Indices) -> Indices:
        """Convert whole numbers, which may be written like 3.0, as `numpy.savetxt` does."""
        with contextlib.suppress(_NotANumberError):
            return self._convert(words, np.int64)
        with contextlib.suppress(_NotANumberError):
            numbers = self._convert(words, np.float64)
            if ((numbers == np.rint(numbers)) & (abs(numbers) < 2**53)).all():
                return numbers.astype(np.int64)
        return self.integers(words)  # To say which word is at fault.

    def require(self, holds: NDArray[np.bool_], lines: Indices, need: str) -> None:
        """Refuse the file at the first of `lines` for which a condition fails."""
        if not holds.all():
            raise self.error(lines[holds.argmin()], need)

    def error(self, line: int, cause: str) -> ContentError:
        return self._error_at(self.firsts[line], cause)

    def _error_at(self, word: int, cause: str) -> ContentError:
        start = self._starts[word]
        number = self._text.count(b"\n", 0, start) + 1
        found = self._text[self._text.rfind(b"\n", 0, start) + 1 :][:60].partition(b"\n")[0]
        is_cut = word >= self.firsts[-1] and self.ends_in_mid_line
        hint = " The file may have been cut short: copy or export it again." if is_cut else ""
        return ContentError(
            f"line {number} is {found.decode(errors='replace').strip()!r}, but {cause}.{hint}"
        )

    def _word(self, word: int) -> str:
        return self._text[self._starts[word] : self._ends[word]].decode(errors="replace")

    def _letters(self, words: Indices, width: int) -> NDArray[np.uint8]:
        """Give a row of bytes per word, cut to `width` or filled with zeros."""
        starts = self._starts[words]
        letters: NDArray[np.uint8] = sliding_window_view(self._bytes, width)[starts]
        masks = np.tri(width + 1, width, -1, np.uint8)
        letters *= masks.take(self._ends[words] - starts, axis=0, mode="clip")
        return letters

    def _convert(
        self, words: Indices, dtype: type, *, until: str = "", decimal_commas: bool = False
    ) -> NDArray[Any]:
        numbers: NDArray[Any] = np.empty(len(words), dtype)
        for start in range(0, len(words), _BATCH_SIZE):
            batch = words[start : start + _BATCH_SIZE]
            lengths = self._ends[batch] - self._starts[batch]
            if (width := lengths.max()) > _MAX_NUMBER_LENGTH:
                raise _NotANumberError(batch[lengths.argmax()])
            letters = self._letters(batch, width)
            if until and (stops := letters == ord(until)).any():
                letters *= ~np.logical_or.accumulate(stops, axis=1)
            if decimal_commas:  # Swap commas and points, so that a point is an error.
                letters[(letters == ord(",")) | (letters == ord("."))] ^= ord(",") ^ ord(".")
            texts = letters.view(f"S{width}").ravel()
            try:
                numbers[start : start + len(batch)] = texts.astype(dtype)
            except (ValueError, OverflowError):
                raise _NotANumberError(batch[_first_failure(texts, dtype)]) from None
        return numbers


def spans(starts: Indices, sizes: Indices, step: int = 1) -> Indices:
    """Give `sizes[i]` numbers from `starts[i]` on, for each i, end to end."""
    before = np.cumsum(sizes) - sizes
    return np.repeat(starts - before * step, sizes) + np.arange(0, sizes.sum() * step, step)


class _NotANumberError(Exception):
    def __init__(self, word: int) -> None:
        self.word = word


def _first_failure(texts: NDArray[np.bytes_], dtype: type) -> int:
    low, high = 0, len(texts)
    while high - low > 1:
        middle = (low + high) // 2
        try:
            texts[low:middle].astype(dtype)
            low = middle
        except (ValueError, OverflowError):
            high = middle
    return low
