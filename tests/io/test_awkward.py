"""Awkward files, against the outcomes that `awkward/expected.json` states for them."""

import json
import os
import re
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import octcollide as oc


def cases():
    if not (folder := os.environ.get("OCTCOLLIDE_DATA")):
        return [pytest.param(None, None, id="all")]  # The `data` fixture skips it.
    outcomes = json.loads(Path(folder, "awkward/expected.json").read_text(encoding="utf-8"))
    return [pytest.param(name, expected, id=name) for name, expected in outcomes.items()]


@pytest.mark.parametrize(("name", "expected"), cases())
def test_an_awkward_file_has_its_stated_outcome(data, name, expected):
    assert expected["must"] in ("read", "refuse", "read or refuse")
    try:
        scene, refusal = oc.load_scene(data / "awkward" / name), None
    except oc.LoadError as error:
        scene, refusal = None, str(error)
    if scene is None:
        assert expected["must"] != "read", refusal
        assert re.search(rf"{re.escape(name)}.*: \S", refusal)
        return

    assert expected["must"] != "refuse"
    mesh = scene.merged()
    tolerance = expected.get("tolerance", 1e-6)
    size = max(abs(value) for corner in expected["bounds"] for value in corner)
    assert len(mesh.faces) == expected["triangles"]
    assert_allclose(mesh.bounds, expected["bounds"], rtol=0, atol=tolerance * size)
    assert_allclose(mesh.to_trimesh().area, expected["area"], rtol=tolerance)
    if "parts" in expected:
        assert len(scene.names) == expected["parts"]
    if "names" in expected:
        assert scene.names == expected["names"]
