"""Checking a path, and writing a file there whole or not at all."""

from __future__ import annotations

import contextlib
import errno
import os
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from collections.abc import Iterator


def require_writable(destination: Path) -> None:
    """Refuse a path at which no ordinary file can be put."""
    if not destination.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "No such folder", str(destination.parent))
    if destination.is_dir():
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(destination))
    if destination.exists() and not destination.is_file():  # Saving would destroy a pipe or device.
        raise OSError(errno.EINVAL, "Not an ordinary file", str(destination))


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path is of type {type(path).__name__}; it must be a string or a Path.")
    return Path(path)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Give a file that takes the place of `path`, in one step, once it is complete."""
    final = Path(os.path.realpath(path))
    draft = final.with_name(f".octcollide-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("x", encoding="utf-8", errors="backslashreplace", newline="") as file:
            with contextlib.suppress(OSError):  # There is no file yet, or no modes on this disk.
                draft.chmod(final.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(final)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
