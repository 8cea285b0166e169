"""A file's bytes, name and type, whether it came as a path or as a file object."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, TypeAlias

from octcollide.io.errors import ContentError, cannot_load
from octcollide.io.options import Options
from octcollide.io.text import decode

PathName: TypeAlias = str | os.PathLike[str]

# The name of a mesh that has none of its own and comes from no named file.
NAMELESS = "mesh"

_DOWNLOAD = "Download it again, from the link to the raw file."
# What a failed download or checkout saves instead of a file: how each begins, and its message.
_PLACEHOLDERS = {
    r"version https://(git-lfs|hawser)\.github\.com/spec/": (
        "it is a Git LFS pointer, not the file itself. Run: git lfs pull"
    ),
    r"(/|(\.\./)*\.git/)annex/objects/": (
        "it is a git-annex pointer, not the file itself. Run: git annex get"
    ),
    r"(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)*<(!doctype\s+html|html|head|body|title|h1)\b": (
        f"it is a web page (HTML), not a model. {_DOWNLOAD}"
    ),
    r"(<\?xml[^>]*>\s*)?<error\b"
    r'|\{\s*"(errors?|message|detail)"\s*:'
    r"|([45]\d\d:? )?((\w+ )?not found|forbidden|unauthorized|access denied|too many requests"
    r"|bad (request|gateway)|internal server error|service unavailable)\W*$": (
        f"it is a server's error page, not a model. {_DOWNLOAD}"
    ),
}


@dataclass(frozen=True)
class File:
    """`type` is a lower-case extension without the dot. `path` is None if it is not known."""

    data: bytes = field(repr=False)
    type: str
    path: Path | None
    options: Options = field(default_factory=Options)

    @property
    def stem(self) -> str:
        return NAMELESS if self.path is None else self.path.stem

    @property
    def label(self) -> str:
        """What to call the file in a message."""
        return "the file object" if self.path is None else f"'{self.path}'"


def read_file(source: PathName | IO[bytes], file_type: str | None) -> File:
    """Read a path, or a file object from its current position. The object is left open."""
    if file_type is not None and not isinstance(file_type, str):
        raise TypeError(f"file_type is {file_type!r}; it must be a string such as 'stl'.")
    path: Path | None
    if isinstance(source, str | os.PathLike):
        path = Path(os.path.expanduser(source))
        if path.is_dir():
            raise cannot_load(f"'{path}'", "it is a folder. Pass a list of its files.")
        data = path.read_bytes()
    else:
        name = getattr(source, "name", None)
        path = Path(name) if isinstance(name, str | os.PathLike) and name else None
        if not isinstance(source.read(0), bytes):
            raise TypeError("source is a text file object; it must be binary. Open it with 'rb'.")
        data = source.read()
    if file_type is None:
        file_type = "" if path is None else path.suffix
    return File(data, file_type.lower().removeprefix("."), path)


def refuse_placeholder(data: bytes) -> None:
    """Say what a file is, if it is what a failed download or checkout leaves behind."""
    if not data:
        raise ContentError("it is empty. Copy or export it again.")
    if not any(data[:4096]) and data.count(0) == len(data):
        raise ContentError("it holds only zero bytes. Copy or download it again.")
    head = decode(data[:1024]).strip()
    if "\0" not in head:  # A binary STL may begin with anything.
        for pattern, cause in _PLACEHOLDERS.items():
            if re.match(pattern, head, re.IGNORECASE):
                raise ContentError(cause)
