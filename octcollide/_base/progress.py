"""Telling how far a long job has come."""

from __future__ import annotations

import sys
import time
import warnings
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

Progress: TypeAlias = bool | Callable[[int, int], object] | None

_QUIET_SECONDS = 1.0


class Meter:
    """Passes progress on to the user's function, or to a bar that is made once it is due."""

    def __init__(self, progress: Progress, task: str = "Checking", unit: str = " pairs") -> None:
        if not (progress is None or callable(progress) or isinstance(progress, bool | np.bool_)):
            raise TypeError(
                f"progress is {progress!r}; it must be None, True, False or a function of "
                "(done, total)."
            )
        self._function = progress if callable(progress) else None
        self._wants_bar = _is_interactive() if progress is None else bool(progress)
        self._is_on_request = progress is not None
        self._due = time.monotonic() + (0 if self._is_on_request else _QUIET_SECONDS)
        self._bar: Any = None
        self._words = {"desc": task, "unit": unit}

    def show(self, done: int, total: int) -> None:
        if self._function is not None:
            self._function(done, total)
        elif self._bar is not None:
            self._bar.total = total
            self._bar.update(done - self._bar.n)
        elif self._wants_bar and time.monotonic() >= self._due:
            self._bar = _new_bar(done, total, self._words, stays=self._is_on_request)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _is_interactive() -> bool:
    """Tell a terminal or a notebook from a log."""
    if getattr(sys.stderr, "closed", False):
        return False
    is_terminal = getattr(sys.stderr, "isatty", None)
    return "ipykernel" in sys.modules or (is_terminal is not None and is_terminal())


def _new_bar(done: int, total: int, words: dict[str, str], *, stays: bool) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # In a notebook without widgets, the text bar will do.
        from tqdm.auto import tqdm

    return tqdm(initial=done, total=total, leave=stays, **words)
