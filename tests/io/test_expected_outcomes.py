"""Awkward and exchanged files, against the outcomes that `expected.json` states for them."""

import json
import os
import re
import warnings
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import octcollide as oc


def cases():
    if not (folder := os.environ.get("OCTCOLLIDE_DATA")):
        return [pytest.param(None, None, id="all")]  # The `data` fixture skips it.
    return [
        pytest.param(f"{kind}/{name}", expected, id=f"{kind}/{name}")
        for kind in ("awkward", "exchange")
        for name, expected in json.loads(Path(folder, kind, "expected.json").read_bytes()).items()
    ]


@pytest.mark.parametrize(("path", "expected"), cases())
def test_a_file_has_its_stated_outcome(data, path, expected):
    assert expected["must"] in ("read", "refuse", "read or refuse", "warn or refuse")
    name = Path(path).name
    if re.search(r"\.(step|stpz|igs)$", name, re.IGNORECASE):
        pytest.importorskip("OCP")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", oc.LoadWarning)
        try:
            scene, refusal = oc.load_scene(data / path, **expected.get("options", {})), None
        except oc.LoadError as error:
            scene, refusal = None, str(error)
    if scene is None:
        assert expected["must"] != "read", refusal
        assert re.search(rf"{re.escape(name)}.*: \S", refusal)
        return

    assert expected["must"] != "refuse"
    losses = [str(each.message) for each in caught if each.category is oc.LoadWarning]
    if expected["must"] == "warn or refuse":
        assert losses
        assert set(losses) <= set(oc.check(scene).warnings)
        return

    assert not losses
    mesh = scene.merged()
    tolerance = expected.get("tolerance", 1e-6)
    size = max(abs(value) for corner in expected["bounds"] for value in corner)
    if "triangles" in expected:
        assert len(mesh.faces) == expected["triangles"]
    assert_allclose(mesh.bounds, expected["bounds"], rtol=0, atol=tolerance * size)
    assert_allclose(mesh.to_trimesh().area, expected["area"], rtol=tolerance)
    if "parts" in expected:
        assert len(scene.names) == expected["parts"]
    if "names" in expected:
        assert scene.names == expected["names"]
