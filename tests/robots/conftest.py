import warnings

import pytest
from robot_files import write

import octcollide as oc
from octcollide.robots.urdf import read_description


@pytest.fixture
def describe(tmp_path):
    """Write the given elements as a URDF, and read it. An unexpected warning fails the test."""

    def read(*content, **options):
        return read_description(write(tmp_path / "robot.urdf", *content), **options)

    with warnings.catch_warnings():
        warnings.simplefilter("error", oc.LoadWarning)
        yield read
