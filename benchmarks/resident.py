"""The resident memory of this process, which counts what C code allocates too."""

import ctypes
import dataclasses
import gc
import platform
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil

import octcollide as oc

from .environment import SetupError


def resident_bytes() -> int:
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)  # or freed scratch space would count
    return int(psutil.Process().memory_info().rss)


def peak_growth(job: Callable[[], Any]) -> tuple[int, Any]:
    """Run a job, and return the most bytes that it added at any time, and its answer."""
    before = resident_bytes()
    try:
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak: see proc(5)
    except OSError as error:
        raise SetupError(f"measuring peak memory needs Linux's /proc: {error}") from error
    answer = job()
    status = Path("/proc/self/status").read_text()
    kibibytes = int(status.partition("VmHWM:")[2].split()[0])
    return max(0, 1024 * kibibytes - before), answer


def output_and_peak(job: Callable[[], Any]) -> tuple[int, int]:
    """Give the bytes of the arrays that a query returns, and the most that it added at any time."""
    peak, answer = peak_growth(job)
    return _output_bytes(answer), peak


def _output_bytes(answer: Any) -> int:
    if isinstance(answer, oc.Body):
        return answer.matrix.nbytes
    if dataclasses.is_dataclass(answer):
        return sum(getattr(answer, field.name).nbytes for field in dataclasses.fields(answer))
    return int(answer.nbytes)
