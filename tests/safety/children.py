"""Running code in a new interpreter, where a crash or a hang fails only the one test."""

import contextlib
import inspect
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import octcollide as oc

IS_SANITIZED = "libasan" in os.environ.get("LD_PRELOAD", "")
CAN_CAP_MEMORY = sys.platform == "linux" and not IS_SANITIZED

watches_memory = pytest.mark.skipif(
    not CAN_CAP_MEMORY, reason="needs Linux, without AddressSanitizer"
)


def start_python(code, **variables):
    """Run some code. The time-out only turns a hang into a failure."""
    environment = {key: value for key, value in os.environ.items() if "OCTCOLLIDE" not in key}
    folders = [environment.get("PYTHONPATH"), str(Path(__file__).parents[1])]
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
    return subprocess.run(
        [sys.executable, "-X", "faulthandler", "-c", textwrap.dedent(code)],
        cwd=Path(oc.__file__).parents[1],
        env=environment | variables,
        capture_output=True,
        text=True,
        timeout=300,
    )


def printed_by(code, **variables):
    process = start_python(code, **variables)
    assert process.returncode == 0, process.stderr
    return process.stdout.split()


def run(function, *arguments, **variables):
    """Call a function of a module in this folder, with literal arguments. It must return."""
    module = Path(inspect.getfile(function)).stem
    call = f"{function.__name__}(*{arguments!r})"
    code = f"from safety.{module} import {function.__name__}; {call}; print('returned')"
    assert printed_by(code, **variables) == ["returned"]


@contextlib.contextmanager
def memory_cap(spare_bytes):
    """Let this process grow by only so much, where that can be enforced."""
    if not CAN_CAP_MEMORY:
        yield
        return
    import resource

    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (in_use + spare_bytes, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))
