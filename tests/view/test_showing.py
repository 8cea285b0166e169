import base64
import pickle
import re
import subprocess
import sys

import numpy as np
import pytest
from peers import require_module

import octcollide as oc


def test_importing_the_package_loads_no_drawing_library():
    code = "import sys, octcollide; sys.exit(bool({'k3d', 'matplotlib'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("library", ["k3d", "matplotlib"])
def test_missing_library_gives_the_command(cube, tmp_path, monkeypatch, library):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(
        ImportError, match=re.escape('pip install "k3d>=3.2,<3.3" "matplotlib>=3.8"')
    ):
        cube.show().save(tmp_path / "view.html")
    assert not list(tmp_path.iterdir())


def test_notebook_gets_a_widget_and_a_picture(cube):
    formats = cube.show()._repr_mimebundle_()
    assert formats["application/vnd.jupyter.widget-view+json"]["model_id"]
    assert base64.b64decode(formats["image/png"]).startswith(b"\x89PNG")


def test_page_links_to_nothing_and_leaves_no_widget_open(cube, slider, tmp_path):
    registry = require_module("ipywidgets.widgets.widget")._instances
    before = set(registry)
    oc.check(slider, cube).show().save(tmp_path / "view.HTML")
    page = (tmp_path / "view.HTML").read_text("utf-8")
    assert "K3DInstance" in page
    assert not re.search(r"<(script|link)[^>]*(src|href)=", page)
    assert not [key for key in set(registry) - before if "k3d" in type(registry[key]).__module__]


def test_view_keeps_the_scene_as_it_stood(cube):
    scene = oc.Scene()
    part = scene.add("crate", cube)
    view = scene.show()
    part.matrix = oc.transform([5, 0, 0])
    np.testing.assert_array_equal(view._plot().objects[0].model_matrix, np.eye(4))


def test_bad_path_is_refused(cube, tmp_path):
    with pytest.raises(ValueError, match=r"must end in \.html or \.png"):
        cube.show().save(tmp_path / "view.jpg")
    with pytest.raises(FileNotFoundError, match="No such folder"):
        cube.show().save(tmp_path / "absent" / "view.png")


def test_report_without_meshes_says_what_to_do(cube):
    with pytest.raises(ValueError, match=r"run check\(\) again"):
        pickle.loads(pickle.dumps(oc.check(cube, cube))).show()


def test_list_of_items_is_refused_with_a_hint(cube):
    with pytest.raises(TypeError, match=r"items\[0\] is of type list.*show\(\*items\)"):
        oc.show([cube, cube])


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"up": "w"}, ValueError, "up is 'w'"),
        ({"octree": -1}, ValueError, "octree is -1"),
        ({"pose": 5}, IndexError, "pose is 5"),
        ({"pose": 1.5}, TypeError, "pose is 1.5"),
        ({"colors": "red"}, ValueError, "colors must be a list of 1"),
        ({"colors": ["reddish"]}, ValueError, r"colors\[0\] is not a colour"),
        ({"colors": [["red", "blue"]]}, ValueError, "has 5 poses but .* has 2"),
        ({"spheres": np.zeros((2, 3))}, TypeError, r"\(centers, radii\)"),
        ({"spheres": ([0, 0], 1)}, ValueError, r"shapes \(2,\) and \(\)"),
        ({"spheres": ([0, 0, np.nan], 1)}, ValueError, "centers of spheres hold NaN"),
        ({"spheres": (np.zeros((2, 1, 3)), 1)}, ValueError, "spheres has 2 poses"),
        ({"capsules": ([0, 0, 0], [1, 1, 1], -1)}, ValueError, "radii of capsules"),
    ],
)
def test_bad_option_is_named(slider, options, error, message):
    with pytest.raises(error, match=message):
        oc.show(slider, **options)
