"""The notebooks run, bear out what their text says, and are stored small and readable."""

import json
import os
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from peers import require_module

import octcollide as oc

FOLDER = Path(__file__).parents[1] / "notebooks"

# What each must print. Unit cubes overlap where |x| <= 1: at 40 of 120 places from -4 to 2.
CLAIMS = {
    "1-vertex-rays": [
        "40 of 120 poses collide",
        "crossed bars: vertex rays say False, collides True",
        "ball in a ring: vertex rays say True, collides False",
    ],
    "2-octree-level": ["Every ball is above the level in all of them: True"],
    "3-clash-check": [
        "Failed: 4 clashes",
        "0 new, 0 worse, 3 unchanged, 1 resolved",
        "left out 1 pair +Its hole is drilled at assembly",
        r"Move it by \[0. 0. 2.\] mm.\nPassed: no clashes",
    ],
    "4-robot-arm": [
        "0 of 11 samples collide",
        r"starting at pose 5\.\d+ with forearm and rod",
        "Passed: no clashes among 6 parts over 4 poses and the motion between them",
        "Equal to the local report: True",
    ],
}


def read(name):
    return json.loads((FOLDER / f"{name}.ipynb").read_text(encoding="utf-8"))


def code_cells(notebook):
    return [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]


def outputs(notebook):
    return [output for cell in code_cells(notebook) for output in cell["outputs"]]


def picture_count(notebook):
    return sum("image/png" in output.get("data", {}) for output in outputs(notebook))


def assert_claims(name, notebook):
    printed = "".join("".join(output.get("text", "")) for output in outputs(notebook))
    for claim in CLAIMS[name]:
        assert re.search(claim, printed), printed


def test_every_notebook_is_tested():
    assert {path.stem for path in FOLDER.glob("*.ipynb")} == set(CLAIMS)


@pytest.mark.parametrize("name", CLAIMS)
def test_a_notebook_runs_and_bears_out_its_text(name, tmp_path, monkeypatch):
    nbclient, nbformat = require_module("nbclient"), require_module("nbformat")
    for module in ("ipykernel", "k3d", "matplotlib", "pandas", "scipy", "distributed"):
        require_module(module)
    monkeypatch.setenv("PYTHONPATH", os.path.dirname(oc.__path__[0]), prepend=os.pathsep)
    monkeypatch.delenv("MPLBACKEND", raising=False)  # so that the kernel draws inline
    notebook = nbformat.read(FOLDER / f"{name}.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=300, store_widget_state=False)
    assert_claims(name, notebook)
    assert picture_count(notebook) == picture_count(read(name))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", CLAIMS)
def test_a_notebook_is_stored_executed_with_small_stills_and_no_widgets(name):
    """If not, run notebooks/refresh.py."""
    notebook = read(name)
    counts = [cell["execution_count"] for cell in code_cells(notebook)]
    assert counts == list(range(1, len(counts) + 1))
    assert_claims(name, notebook)
    assert picture_count(notebook) >= 2
    assert not any(output.get("name") == "stderr" for output in outputs(notebook))
    assert "vnd.jupyter.widget" not in json.dumps(notebook)
    assert len(json.dumps(notebook)) < 300_000


def play(monkeypatch, level_file=None):
    """Run the level notebook's code here, without its pictures, and give its variables."""
    require_module("matplotlib")
    monkeypatch.setattr(oc, "show", lambda *items, **options: None)
    variables = {}
    for cell in code_cells(read("2-octree-level")):
        exec("".join(cell["source"]), variables)
        if level_file and "parameters" in cell["metadata"].get("tags", []):
            variables["LEVEL_FILE"] = level_file
        if "history" in variables:
            break
    variables["folder"].cleanup()
    return variables


def assert_no_ball_falls_through(level, history):
    balls = history[:, :-1]
    assert balls.shape == (360, 100, 3)
    assert balls[..., 1].min() > level.bounds[0, 1] + 0.199
    assert balls[-1, :, 1].mean() < balls[0, :, 1].mean() - 1
    starts, moves = balls[:-1].reshape(-1, 3), np.diff(balls, axis=0).reshape(-1, 3)
    lengths = np.linalg.norm(moves, axis=1)
    moved = lengths > 0
    assert not oc.raycast_any(level, starts[moved], moves[moved], far=lengths[moved]).any()


def test_on_the_generated_level_balls_bounce_and_the_player_climbs_and_jumps(monkeypatch):
    game = play(monkeypatch)
    assert_no_ball_falls_through(game["level"], game["history"])

    feet = game["history"][:, -1, 1] - 0.35
    before_jump = feet[4 * 60 - 1]
    assert before_jump > 1.5
    assert feet.max() - before_jump == pytest.approx(9**2 / (2 * 30), abs=0.05)
    assert feet[-1] == pytest.approx(0, abs=1e-3)

    touching, head_on = np.array([[0, 0, 0], [0.39, 0, 0]]), np.array([[1.0, 0, 0], [-1, 0, 0]])
    assert_allclose(head_on + game["bounce_off_each_other"](touching, head_on), -0.6 * head_on)


def test_on_a_real_level_no_ball_falls_through(monkeypatch, data):
    game = play(monkeypatch, data / "level.glb")
    assert_allclose(game["level"].bounds, oc.load_mesh(data / "level.glb").bounds)
    assert_no_ball_falls_through(game["level"], game["history"])
