"""What the commands print, and their exit statuses."""

import os
import sys

PASSED, FAILED, BAD_INPUT, INTERNAL_ERROR = 0, 1, 2, 3
# What shells report for a command that SIGINT ended.
INTERRUPTED = 130


def show(text: str) -> None:
    """Print. If the reader has gone, as ``head`` does, that must not change the exit status."""
    try:
        print(text, flush=True)
    except BrokenPipeError:
        # Python flushes once more at exit, which would fail in turn.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())


def warn(*doubts: str | None) -> None:
    for doubt in filter(None, doubts):
        print(f"octcollide: warning: {doubt}", file=sys.stderr)
