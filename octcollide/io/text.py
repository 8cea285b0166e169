"""Text as people save it: in any encoding, and with any line ends."""

from __future__ import annotations

import codecs

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Which of the first four bytes are zero, when the text begins in ASCII.
_UNMARKED: dict[tuple[int, ...], str] = {
    (1, 0, 1, 0): "utf-16-le",
    (0, 1, 0, 1): "utf-16-be",
    (1, 0, 0, 0): "utf-32-le",
    (0, 0, 0, 1): "utf-32-be",
}


def wide_encoding(data: bytes) -> str | None:
    """Name the encoding if it is UTF-16 or UTF-32, with a byte order mark or without."""
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    return _UNMARKED.get(tuple(min(byte, 1) for byte in data[:4]))


def decode(data: bytes) -> str:
    """Give the text, without byte order marks. What is not Unicode is taken for Windows-1252.

    A wrong guess can spoil only names, since keywords and numbers are ASCII.
    """
    if encoding := wide_encoding(data):
        return data.decode(encoding, "replace").replace("\ufeff", "")
    data = data.replace(codecs.BOM_UTF8, b"")
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def plain(data: bytes) -> bytes:
    """Give the text as UTF-8, with line feeds and ordinary spaces."""
    if wide_encoding(data) or not data.isascii():
        data = decode(data).replace("\xa0", " ").replace("\u3000", " ").encode()
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data


def is_filler(data: bytes) -> bool:
    """Tell whether what follows a binary file's last record is mere padding, or a line of text."""
    return not data.strip(b"\0\x1a\xff \t\r\n").translate(None, bytes(range(32, 127)) + b"\t\r\n")
