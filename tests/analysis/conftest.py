"""Small assemblies of boxes, whose depths and gaps follow from their corners."""

import pytest

import octcollide as oc
from octcollide import shapes


@pytest.fixture(scope="session")
def cube():
    """[0, 2] on each axis."""
    return oc.Mesh(*shapes.box(0, 2))


@pytest.fixture(scope="session")
def row(cube):
    """Make a scene of cubes from names and places on the x axis. A list of places is a motion."""

    def make(places, units="mm"):
        scene = oc.Scene(units)
        for name, x in places.items():
            position = [[each, 0, 0] for each in x] if isinstance(x, list) else [x, 0, 0]
            scene.add(name, cube, oc.transform(position))
        return scene

    return make


@pytest.fixture
def every_kind(row):
    """With a clearance of 1, this has each kind once, and two surfaces that cross as well."""
    scene = row({"near 1": 0, "near 2": 2.5, "touch 1": 10, "touch 2": 12})
    cube = scene["near 1"].mesh
    for name, x in {"overlap 1": 20, "overlap 2": 21.75, "twin 1": 30, "twin 2": 30}.items():
        scene.add(name, cube, oc.transform([x, 0, 0]))
    scene.add("case", cube, oc.transform([40, 0, 0]))
    scene.add("seed", cube, oc.transform([40.75, 0.75, 0.75], scale=0.25))
    scene.add("flat", oc.Mesh([[50, 0, 0], [54, 0, 0], [50, 4, 0]]))
    scene.add("upright", oc.Mesh([[51, 1, -1], [52, 1, -1], [51, 1, 1]]))
    return scene
