"""Steers tests/c/faults.c, which only the sanitized build of the extension has."""

import contextlib
import ctypes
from types import SimpleNamespace

import pytest

from octcollide import _core

ALLOCATIONS, THREADS = 0, 1
FOREVER = 2**31 - 1

_library = ctypes.CDLL(_core.__file__)
ARE_BUILT_IN = hasattr(_library, "faults_plan")
if ARE_BUILT_IN:
    _library.faults_plan.argtypes = [ctypes.c_int, ctypes.c_long, ctypes.c_long]
    _library.faults_plan.restype = _library.faults_live_blocks.restype = ctypes.c_long

needed = pytest.mark.skipif(
    not ARE_BUILT_IN, reason="needs the build of `make -f tests/c/Makefile sanitized-tests`"
)


@contextlib.contextmanager
def failing(kind, first, end):
    """Fail the attempts numbered from `first` up to `end`, and count all in `.attempts`."""
    seen = SimpleNamespace()
    _library.faults_plan(kind, first, end)
    try:
        yield seen
    finally:
        seen.attempts = _library.faults_plan(kind, 0, 0)


def live_blocks():
    """Count the blocks that the core has allocated and not freed. Other builds cannot tell."""
    return _library.faults_live_blocks() if ARE_BUILT_IN else None
