"""Threads and the instruction set."""

from __future__ import annotations

import math
import os
from pathlib import Path
from typing import TypedDict

from octcollide import _core

__version__ = "0.2.0"
"""The release, as a string.

Examples
--------
>>> import octcollide as oc
>>> oc.__version__ == oc.info()["version"]
True
"""


class Info(TypedDict):
    version: str
    simd: str
    threads: int


def info() -> Info:
    """Tell the version, the instruction set in use and the number of threads.

    Examples
    --------
    >>> import octcollide as oc
    >>> sorted(oc.info())
    ['simd', 'threads', 'version']
    """
    return {"version": __version__, "simd": _core.simd(), "threads": _core.thread_count()}


def set_threads(n: int | None) -> None:
    """Set the most threads that one call may use. Answers do not depend on it.

    None restores the default: ``OCTCOLLIDE_THREADS`` if that is set, or else the processors that
    this process may use, within its cgroup's quota.

    Examples
    --------
    >>> import octcollide as oc
    >>> oc.set_threads(1)
    >>> oc.info()["threads"]
    1
    >>> oc.set_threads(None)
    """
    _core.set_threads(_default_threads() if n is None else n)


def _default_threads() -> int:
    setting = os.environ.get("OCTCOLLIDE_THREADS", "").strip()
    if setting:
        if not setting.isdecimal() or int(setting) < 1:
            raise ValueError(
                f"OCTCOLLIDE_THREADS is {setting!r}, but must be a whole number from 1"
            )
        return int(setting)
    has_affinity = hasattr(os, "sched_getaffinity")
    processors = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    return max(1, math.ceil(min([processors, *_cgroup_quotas()])))


def _cgroup_quotas(root: Path = Path("/")) -> list[float]:
    """List the quotas, in processors, of this process's cgroup and of those above it."""
    quotas = []
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        # Version 2 has no controller names, and keeps quota and period in one file.
        files = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
        group = Path(path.lstrip("/"))
        for level in [group, *group.parents]:
            folder = root / "sys/fs/cgroup" / ("cpu" if controllers else "") / level
            numbers = " ".join(_read(folder / name) for name in files).split()
            if len(numbers) == 2 and numbers[0].isdecimal():
                quotas.append(int(numbers[0]) / int(numbers[1]))
    return quotas


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""


set_threads(None)
_core.set_simd(os.environ.get("OCTCOLLIDE_SIMD", "").strip().lower() or _core.simd_levels()[0])
