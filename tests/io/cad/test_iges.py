import math
import re

import pytest
from numpy.testing import assert_allclose
from oracles.cad_files import box, cylinder, iges
from oracles.scene_files import load
from peers import require_module

import octcollide as oc
from octcollide.io.formats.cad.kernel import all_of

require_module("OCP")
pytestmark = pytest.mark.filterwarnings("error::octcollide.LoadWarning")


@pytest.mark.parametrize("solids", [True, False])
@pytest.mark.parametrize("unit", ["MM", "IN", "M"])
def test_each_solid_is_a_part_with_an_inside(solids, unit):
    scene = load(iges(box(), box((3, 3, 3), 2), unit=unit, solids=solids), "igs")
    report = oc.check(scene)
    assert (scene.units, len(scene.names)) == ("m", 2)
    assert (len(report.clashes), report.warnings) == (1, ())
    assert_allclose(scene.bounds, [[0, 0, 0], [0.01, 0.01, 0.01]], atol=1e-9)


@pytest.mark.parametrize(("kept", "low"), [(6, (3, 3, 3)), (6, (9, 3, 3)), (5, (9, 3, 3))])
def test_faces_in_no_group_become_a_part_for_each_shell(kept, low):
    faces = [face for each in (box(), box(low, 2)) for face in list(all_of("Face", each))[:kept]]
    scene = load(iges(*faces, solids=False), "igs")
    assert scene.names == ["mesh[0]", "mesh[1]"]
    assert len(oc.check(scene).clashes) == 1


def test_loose_curved_faces_are_sewn_shut():
    mesh = load(iges(cylinder(5), solids=False), "iges", units="mm").merged()
    assert oc.contains(mesh, [0, 0, 5])
    assert abs(mesh.to_trimesh().volume) == pytest.approx(250 * math.pi, rel=3e-3)


@pytest.mark.parametrize("line_end", ["\r\n", "\r", "", " \n"])
def test_any_line_ends_will_do(line_end):
    scene = load(iges(box()).replace("\n", line_end), "igs", units="mm")
    assert_allclose(scene.bounds, [[0, 0, 0], [10, 10, 10]], atol=1e-9)


@pytest.mark.parametrize(
    ("start", "stop", "cause"), [(-5, None, "cut short"), (-5, -4, "lines are missing")]
)
def test_a_file_that_lacks_lines_is_refused(start, stop, cause):
    lines = iges(box()).splitlines()
    del lines[start:stop]
    with pytest.raises(oc.LoadError, match=cause):
        load("\n".join(lines), "igs")


def retyped(text, old, new):
    """Change the type of the first such entity, in both its directory lines and its parameters."""
    text = re.sub(rf"(?m)^     {old}(?=.{{64}}D)", f"     {new}", text, count=2)
    return re.sub(rf"(?m)^{old},", f"{new},", text, count=1)


@pytest.mark.parametrize("new", [199, 699])
@pytest.mark.parametrize("old", [102, 108, 110, 142, 144, 116, 123, 190, 504])
def test_a_lost_face_is_a_warning(old, new):
    text = iges(box(), box((20, 0, 0)), solids=old in (116, 123, 190, 504))
    with pytest.warns(oc.LoadWarning, match="Some faces could not be"):
        load(retyped(text, old, new), "igs")


@pytest.mark.parametrize(("old", "new"), [(186, 150), (186, 416)])
def test_a_solid_that_is_not_read_is_refused(old, new):
    with pytest.raises(oc.LoadError, match="Export it"):
        load(retyped(iges(box(), box((20, 0, 0))), old, new), "igs")
