"""What the commands print, and their exit statuses."""

import errno
import os
import sys
from typing import TextIO

PASSED, FAILED, BAD_INPUT, INTERNAL_ERROR = 0, 1, 2, 3
# What shells report for a command that SIGINT ended.
INTERRUPTED = 130


def show(text: str) -> None:
    """Print. If the reader has gone, as ``head`` does, that must not change the exit status."""
    error = _write(sys.stdout, f"{text}\n")
    # Windows reports a broken pipe as EINVAL.
    if error is not None and error.errno not in (errno.EPIPE, errno.EBADF, errno.EINVAL):
        raise error


def complain(text: str) -> None:
    """Print to standard error. If that fails, there is nowhere left to say so."""
    _write(sys.stderr, f"{text}\n")


def warn(*doubts: str | None) -> None:
    for doubt in filter(None, doubts):
        complain(f"octcollide: warning: {doubt}")


def flush() -> None:
    """Settle what others have written, since a failure as Python exits would change the status."""
    _write(sys.stdout, "")
    _write(sys.stderr, "")


def _write(stream: TextIO | None, text: str) -> OSError | None:
    """Write to a stream that may be missing or closed. One that fails is led to the null device."""
    if stream is None or getattr(stream, "closed", False):
        return None
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        nowhere = os.open(os.devnull, os.O_WRONLY)
        if nowhere != stream.fileno():
            os.dup2(nowhere, stream.fileno())
            os.close(nowhere)
        return error
    return None
