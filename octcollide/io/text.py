"""Decoding text files, and normalising their line ends and spaces.

No statistical detector, such as charset-normalizer, is used. A mesh file is nearly all digits, and
on such text a detector takes UTF-16 for UTF-8, and UTF-8 for Windows-1252.
"""

from __future__ import annotations

import codecs
import json


def wide_encoding(data: bytes) -> str | None:
    """Name the encoding if it is UTF-16 or UTF-32, with a byte order mark or without."""
    encoding = json.detect_encoding(data)  # Looks only at the first four bytes.
    if encoding.endswith(("-le", "-be")):
        # With no byte order mark, a NUL may also be a stray byte or part of a binary header.
        start = data[:4].decode(encoding, "replace")
        return encoding if all(0 < ord(character) < 256 for character in start) else None
    return None if encoding.startswith("utf-8") else encoding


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


def is_padding(data: bytes) -> bool:
    """Tell whether what follows a binary file's last record is only padding, or a line of text."""
    return not data.strip(b"\0\x1a\xff \t\r\n").translate(None, bytes(range(32, 127)) + b"\t\r\n")
