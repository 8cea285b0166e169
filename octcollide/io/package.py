"""The files of a ZIP archive, by name."""

from __future__ import annotations

import io
import posixpath
import zipfile
from urllib.parse import unquote

from octcollide.io import limits
from octcollide.io.errors import ContentError


class Package:
    """Files are unpacked in memory, and only when asked for."""

    def __init__(self, data: bytes) -> None:
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except zipfile.BadZipFile:
            raise ContentError("it is not a ZIP archive, or is cut short.") from None
        entries = [entry for entry in self._zip.infolist() if not entry.is_dir()]
        self.size = sum(entry.file_size for entry in entries)
        limits.check_archive(len(entries), self.size)
        self._entries = {normal(entry.filename): entry for entry in entries}
        self._ambiguous: set[str] = set()
        for entry in entries:
            if entry.CRC != self._entries[normal(entry.filename)].CRC:
                self._ambiguous.add(normal(entry.filename))
        self._folded = {name.casefold(): entry for name, entry in self._entries.items()}

    @property
    def names(self) -> list[str]:
        return list(self._entries)

    def __contains__(self, name: str) -> bool:
        return self._find(name) is not None

    def __getitem__(self, name: str) -> bytes:
        entry = self._find(name)
        if entry is None:
            raise FileNotFoundError(name)
        if normal(entry.filename) in self._ambiguous:
            raise ContentError(f"it holds different files that are all called {name!r}.")
        if entry.flag_bits & 1:
            raise ContentError(f"{name!r} in it needs a password; unpack it first.")
        with self._zip.open(entry) as member:
            # With no size given, an entry that understates its own is unpacked whole.
            return member.read(entry.file_size + 1)

    def name_of(self, name: str) -> str:
        """Give the entry of `names` that a link leads to."""
        if (entry := self._find(name)) is None:
            raise FileNotFoundError(name)
        return normal(entry.filename)

    def _find(self, name: str) -> zipfile.ZipInfo | None:
        for spelling in (normal(name), normal(unquote(name))):
            if entry := self._entries.get(spelling) or self._folded.get(spelling.casefold()):
                return entry
        return None


def normal(name: str) -> str:
    """Normalise a path within an archive."""
    return posixpath.normpath(name.replace("\\", "/")).lstrip("/")
