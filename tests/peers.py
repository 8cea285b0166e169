"""Other libraries and programs that tests compare against.

A test whose peer is missing is skipped. With OCTCOLLIDE_REQUIRE_PEERS=1, as in CI, it fails, so
that a broken install cannot turn a comparison off unnoticed.
"""

import importlib
import os
import shutil

import pytest


def missing(reason):
    """End the running test for want of a peer."""
    if os.environ.get("OCTCOLLIDE_REQUIRE_PEERS") == "1":
        pytest.fail(f"{reason} (OCTCOLLIDE_REQUIRE_PEERS is set)", pytrace=False)
    pytest.skip(reason, allow_module_level=True)


def require_module(name):
    """Import a peer, for a test, a fixture or a whole module."""
    try:
        return importlib.import_module(name)
    except ImportError as error:
        missing(f"needs the module {name}: {error}")


def require_program(name):
    """Find a program on the PATH, from inside a test or a fixture."""
    return shutil.which(name) or missing(f"needs {name} on the PATH")
