"""What the benchmarks find on this machine: the processor, the libraries and the data."""

import os
import platform
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType


class SetupError(Exception):
    """Something that a suite needs is missing. The message says how to get it."""


def data_folder() -> Path | None:
    """The folder of real meshes, which are not part of the repository."""
    folder = os.environ.get("OCTCOLLIDE_DATA")
    return Path(folder) if folder else None


def describe(peers: Iterable[ModuleType]) -> str:
    """The line that goes under a suite's tables."""
    import numpy

    import octcollide

    info = octcollide.info()
    software = [
        f"octcollide {info['version']} ({info['simd']})",
        f"Python {platform.python_version()}",
        f"NumPy {numpy.__version__}",
        *(peer.version() for peer in peers),
    ]
    return f"*{_processor()}, {os.cpu_count()} CPUs, {platform.system()}; {', '.join(software)}.*"


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    for line in cpuinfo.read_text().splitlines() if cpuinfo.exists() else ():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
