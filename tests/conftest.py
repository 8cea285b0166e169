"""Settings and fixtures for the whole suite."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    max_examples=25,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
# For a longer, unseeded search: pytest --hypothesis-profile=thorough
settings.register_profile(
    "thorough", settings.get_profile("quick"), max_examples=1000, derandomize=False
)


def pytest_configure(config):
    settings.load_profile(config.getoption("hypothesis_profile", None) or "quick")


@pytest.fixture(scope="session")
def data():
    """The folder of real meshes, which are not part of the repository."""
    folder = os.environ.get("OCTCOLLIDE_DATA")
    if not folder:
        pytest.skip("needs real meshes: set OCTCOLLIDE_DATA to their folder")
    if not Path(folder).is_dir():
        pytest.fail(f"OCTCOLLIDE_DATA is {folder!r}, which is not a folder", pytrace=False)
    return Path(folder)
