"""IFC files that are damaged or lose something, which must never pass in silence."""

import io
import re
import sys
import tomllib
from pathlib import Path

import pytest
from ifc_files import Building, Raw
from numpy.testing import assert_allclose
from peers import require_module

import octcollide as oc


@pytest.fixture
def building():
    require_module("ifcopenshell")
    building = Building()
    building.element("wall", [building.box()])
    return building


def load(data):
    return oc.load_scene(io.BytesIO(bytes(data)), file_type="ifc")


def test_a_missing_extra_gives_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "ifcopenshell", None)
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    extra = project["project"]["optional-dependencies"]["ifc"]
    (requirement,) = (each for each in extra if each.startswith("ifcopenshell"))
    with pytest.raises(oc.LoadError, match=re.escape(f'Run: pip install "{requirement}"')):
        load(Building())


def test_a_file_that_is_cut_anywhere_is_refused(building):
    data = bytes(building)
    for size in range(20, len(data) - 3, 23):
        for tail in b"", bytes(len(data) - size):
            with pytest.raises(oc.LoadError, match="cut short"):
                load(data[:size] + tail)


@pytest.mark.filterwarnings("ignore::octcollide.LoadWarning")
def test_no_missing_line_loses_or_moves_an_element_in_silence(building):
    building.element("beam", [building.box(at=(0, 0, 2))], (3, 0, 0))
    lines = building.lines
    for index, line in enumerate(lines):
        building.lines = lines[:index] + lines[index + 1 :]
        try:
            scene = load(building)
        except oc.LoadError:
            continue
        if not oc.check(scene).warnings:
            assert_allclose(scene.bounds, [[0, 0, 0], [4, 1, 3]], err_msg=line)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"'IFC4'", b"'AUTOMOTIVE_DESIGN'", "schema is 'AUTOMOTIVE_DESIGN'"),
        (b"ISO-10303-21;\nHEADER", b"solid\nHEADER", "does not begin"),
        (b"IFCWALL", b"IFCWOLL", "not valid IFC"),
        (b"'wall'", b"'wall", "not valid IFC"),
        (b"IFCPROJECT(", b"IFCPROJECTLIBRARY(", "0 projects"),
        (b".METRE.", b".GRAM.", "unit of length"),
        (b"$,.METRE.", b".MILI.,.METRE.", "not valid IFC.*MILI"),
    ],
)
def test_damage_is_refused_with_its_cause(building, old, new, cause):
    with pytest.raises(oc.LoadError, match=cause):
        load(bytes(building).replace(old, new))


def test_two_files_run_together_are_refused(building):
    with pytest.raises(oc.LoadError, match="not valid IFC"):
        load(bytes(building) * 2)


@pytest.mark.usefixtures("building")
def test_a_file_without_a_unit_is_taken_in_metres_with_a_warning():
    building = Building(unit=None)
    building.element("wall", [building.box((2, 2, 2))])
    with pytest.warns(oc.LoadWarning, match="states no unit of length"):
        assert_allclose(load(building).bounds[1], 2)


@pytest.mark.usefixtures("building")
def test_a_file_without_geometry_is_refused():
    building = Building()
    building.element("wall")
    building.spatial("Space", "room", building.storey, [building.box()])
    with pytest.raises(oc.LoadError, match="none of its elements has a body"):
        load(building)


def flat(building):
    return building.box((1, 1, 0))


def line(building):
    return building.add("Polyline", [building.point((0, 0, 0)), building.point((1, 0, 0))])


@pytest.mark.parametrize(
    ("items", "loss", "is_loaded"),
    [
        ([flat], "could not mesh the body", False),
        ([Building.box, flat], "could not mesh all of the body", True),
        ([line], "for want of a body", False),
    ],
)
def test_a_lost_body_is_named_on_loading_and_beside_the_verdict(building, items, loss, is_loaded):
    building.element("beam", [make(building) for make in items], (5, 0, 0))
    with pytest.warns(oc.LoadWarning, match=f"{loss}.*: beam\\.$"):
        scene = load(building)
    assert ("beam" in scene.names) == is_loaded
    assert any(loss in sentence for sentence in oc.check(scene).warnings)
    assert not oc.check(scene, strict=True).ok


def test_a_proxy_without_a_body_is_named(building):
    shapes = [building.shape([line(building)])]
    building.product("Proxy", "pump", building.placement(), shapes, Raw(".PRODUCT."), None)
    with pytest.warns(oc.LoadWarning, match="for want of a body.*: pump"):
        load(building)


def test_an_element_without_a_placement_is_named(building):
    building.product("Wall", "stray", None, [building.shape([building.box()])], None, None)
    with pytest.warns(oc.LoadWarning, match="Put at the origin.*: stray"):
        assert "stray" in load(building).names


def test_a_solid_beside_the_body_is_named(building):
    lagging = building.shape([building.box((2, 2, 2))], "Insulation")
    building.element("pipe", at=(5, 0, 0), shapes=[building.shape([building.box()]), lagging])
    with pytest.warns(oc.LoadWarning, match="beside the body: pipe"):
        load(building)


def test_an_opening_that_cannot_be_cut_is_warned_of(building):
    slab = building.element("slab", [building.box()], (5, 0, 0))
    building.opening(slab, [flat(building)], (5, 0, 0))
    with pytest.warns(oc.LoadWarning, match="could not cut an opening: slab"):
        assert load(building).names == ["wall", "slab"]


def test_a_placement_within_itself_is_refused(building):
    axes = building.axes()
    placement = building.add("LocalPlacement", building.ahead(1), axes)
    building.element("beam", [building.box()], placement=placement)
    with pytest.raises(oc.LoadError, match="cycle"):
        load(building)


def test_an_aggregate_within_itself_is_refused(building):
    a, b = building.loose("a", [building.box()]), building.loose("b")
    building.relate("Aggregates", a, [b])
    building.relate("Aggregates", b, [a])
    with pytest.raises(oc.LoadError, match="cycle"):
        load(building)


def test_instances_that_multiply_past_the_limit_are_refused_before_they_are_made(building):
    items = [building.box()]
    for _ in range(40):
        source = building.map(items)
        items = [building.mapped(source), building.mapped(source)]
    building.element("many", items)
    with pytest.raises(oc.LoadError, match="limit of 1,000,000"):
        load(building)


def test_a_chain_of_cuts_past_the_limit_is_refused(building):
    solid = cutter = building.box()
    for _ in range(1001):
        solid = building.add("BooleanResult", Raw(".DIFFERENCE."), solid, cutter)
    building.element("deep", [solid])
    with pytest.raises(oc.LoadError, match="nested deeper"):
        load(building)


@pytest.mark.parametrize("coordinates", ["(5,5,0,5,2,5)", "(5.,$,2.)"])
def test_a_point_with_decimal_commas_or_a_gap_is_refused(building, coordinates):
    building.add("CartesianPoint", Raw(coordinates))
    with pytest.raises(oc.LoadError, match="must have two or three numbers"):
        load(building)


def test_nothing_within_a_placement_without_a_location_is_put_at_the_origin(building):
    axes = building.add("Axis2Placement3D", None, None, None)
    level, box = building.add("LocalPlacement", None, axes), building.box()
    for name in "ab":
        building.element(name, [box], placement=building.placement(within=level))
    with pytest.warns(oc.LoadWarning, match="valid placement: a and b"):
        assert load(building).names == ["wall"]


@pytest.mark.parametrize("is_the_opening", [False, True])
def test_unequal_scales_leave_an_element_uncut_and_not_misshapen(building, is_the_opening):
    if is_the_opening:
        body, cutter = building.box((2, 3, 4)), building.stretched([building.box()], (1, 9, 9))
    else:
        body, cutter = building.stretched([building.box()], (2, 3, 4)), building.box((1, 9, 9))
    building.opening(building.element("slab", [body]), [cutter], (0, -1, -1))
    with pytest.warns(oc.LoadWarning, match="could not cut an opening: slab"):
        assert_allclose(load(building).select("slab").bounds, [[0, 0, 0], [2, 3, 4]])


def test_degrees_in_a_file_of_radians_are_warned_of(building):
    centre = building.add("Axis2Placement2D", building.point((1, 0)), None)
    profile = building.add("RectangleProfileDef", Raw(".AREA."), None, centre, 0.1, 0.1)
    axis = building.add("Axis1Placement", building.point((0, 0, 0)), building.direction((0, 1, 0)))
    bend = building.add("RevolvedAreaSolid", profile, building.axes(), axis, 90.0)
    building.element("bend", [bend])
    with pytest.warns(oc.LoadWarning, match="turns by 90"):
        load(building)
