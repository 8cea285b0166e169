import io
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from peers import require_module

import octcollide as oc


def test_gaps_are_above_zero_and_depths_below_even_without_meshes(cube, slider):
    report = pickle.loads(pickle.dumps(oc.check(slider, cube, clearance=2.5)))
    (axes,) = report.plot().axes
    assert_allclose(axes.lines[0].get_ydata(), [2, 0.5, -0.25, -0.5, np.nan])
    (band,) = axes.collections[0].get_paths()
    assert (band.vertices[:, 0].min(), band.vertices[:, 0].max()) == (1.5, 3.5)


def test_pairs_past_the_sixth_share_a_line_and_names_stay_text(cube):
    scene = oc.Scene()
    for i in range(1, 9):
        scene.add(rf"_$\x{i}$", cube, oc.transform([[2 + i / 10, 0, 0], [9, 0, 0]]))
    figure = oc.check(scene, cube, clearance=1).plot()
    assert_allclose([line.get_ydata()[0] for line in figure.axes[0].lines[:7]], np.r_[1:8] / 10)
    assert figure.legends[0].get_texts()[0].get_text() == r"_$\x1$ / b"
    figure.savefig(io.BytesIO())


def test_report_without_poses_has_no_chart(cube):
    with pytest.raises(ValueError, match="Nothing moves"):
        oc.check(cube, cube).plot()


def test_names_bypass_tex_and_stray_bytes_are_spelled_out(cube, slider):
    scene = oc.Scene()
    scene.add("50% \udcff", cube)
    report = oc.check(slider, scene)
    report.plot().savefig(io.BytesIO())
    with require_module("matplotlib").rc_context({"text.usetex": True}):
        label = report.plot().legends[0].get_texts()[0]
    assert (label.get_text(), label.get_usetex()) == (r"a / 50% \udcff", False)
