import pytest
from peers import require_module

import octcollide as oc


@pytest.fixture(autouse=True)
def _quick_pictures(monkeypatch):
    require_module("k3d")
    require_module("matplotlib")
    monkeypatch.setattr("octcollide.view.still._RAYS_PER_PIXEL", 0.3)


@pytest.fixture
def cube():
    return oc.Mesh(*oc.shapes.box(-1, 1))


@pytest.fixture
def slider(cube):
    """Against `cube`: gaps of 2 and 0.5, depths of 0.25 and 0.5, and a gap of 3."""
    return cube.at(oc.transform([[x, 0, 0] for x in (4, 2.5, 1.75, 1.5, 5)]))
