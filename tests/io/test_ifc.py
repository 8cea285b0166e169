"""IFC files: shapes, places, names and tags."""

import gzip
import io
import pickle
import sys
import zipfile

import numpy as np
import pytest
from ifc_files import SCHEMAS, Building, Raw
from numpy.testing import assert_allclose, assert_array_equal
from peers import require_module

import octcollide as oc
from octcollide import cli
from octcollide._base import progress

pytestmark = pytest.mark.filterwarnings("error::octcollide.LoadWarning")
each_schema = pytest.mark.parametrize("schema", SCHEMAS)


@pytest.fixture(autouse=True)
def ifcopenshell():
    return require_module("ifcopenshell")


def load(building, **options):
    return oc.load_scene(io.BytesIO(bytes(building)), file_type="ifc", **options)


def volume(part):
    a, b, c = part.mesh.vertices[part.mesh.faces].transpose(1, 0, 2)
    return np.sum(a * np.cross(b, c)) / 6


def bounds(part):
    points = part.mesh.vertices @ part.world_matrix[:3, :3].T + part.world_matrix[:3, 3]
    return np.array([points.min(axis=0), points.max(axis=0)])


def clashes(report):
    return {frozenset((each.a, each.b)) for each in report.clashes}


@each_schema
@pytest.mark.parametrize(("unit", "metres"), [("", 1), ("MILLI", 1e-3), ("FOOT", 0.3048)])
def test_shapes_placements_and_instances_are_in_metres(schema, unit, metres):
    building = Building(schema, unit)
    level = building.placement((0, 0, 300))
    turned = building.placement((1000, 0, 0), x=(0, 1, 0), within=level)
    building.element("wall", [building.box((400, 20, 250))], placement=turned)
    door = building.map([building.box((90, 5, 200))])
    building.element("door", [building.mapped(door, at=(10, 0, 0))], at=(0, 70, 0))
    scene = load(building)
    assert scene.units == "m"
    assert_allclose(bounds(scene["wall"]) / metres, [[980, 0, 300], [1000, 400, 550]], atol=1e-9)
    assert_allclose(bounds(scene["door"]) / metres, [[10, 70, 0], [100, 75, 200]], atol=1e-9)
    assert_allclose(scene["wall"].mesh.bounds / metres, [[0, 0, 0], [400, 20, 250]], atol=1e-9)
    assert_allclose(bounds(load(building, units="mm")["wall"]), 1000 * bounds(scene["wall"]))


@pytest.mark.parametrize("name", ["house.ifc", "HOUSE.IFC", "house.ifczip", "house.ifc.gz"])
def test_packed_files_load_alike(tmp_path, name):
    building = Building()
    building.element("wall", [building.box()])
    path, data = tmp_path / name, bytes(building)
    if name.endswith("zip"):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("house.ifc", data)
    else:
        path.write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    wall = oc.load_scene(path)["wall"]
    assert_allclose(bounds(wall), [[0, 0, 0], [1, 1, 1]])
    assert wall.tags["file"].lower() == "house.ifc"


@each_schema
def test_elements_have_ids_tags_and_their_place_in_the_hierarchy(schema):
    building = Building(schema)
    room = building.spatial("Space", "kitchen", building.storey, [building.box((9, 9, 9))])
    stair = building.element("stair", kind="Stair", within=room)
    flight = building.loose("flight", [building.box()], (2, 0, 0), kind="Member")
    building.relate("Aggregates", stair, [flight])
    system = building.rooted("System", "escape", None, None)
    building.relate("AssignsToGroup", [stair], None, system)
    kind = building.rooted("MemberType", "steel", *[None] * 6, Raw(".NOTDEFINED."))
    building.relate("DefinesByType", [flight], kind)
    building.element(None, [building.box()])

    scene = pickle.loads(pickle.dumps(load(building)))
    assert scene.names == ["flight", "IfcWall"]
    part = scene["flight"]
    assert part.id == building.guids["flight"]
    assert (part.parent.name, part.parent.parent.name) == ("stair", "ground")
    tags = dict(part.tags)
    classes = tags.pop("class")
    assert (classes[0], *classes[-2:]) == ("IfcMember", "IfcElement", "IfcProduct")
    assert tags == {"storey": "ground", "system": ("escape",), "type": "steel"}


def test_a_clash_is_reported_by_id_and_ignored_by_class():
    building = Building()
    building.element("wall", [building.box((4, 0.2, 3))])
    building.element("beam", [building.box((1, 1, 1))], (1, 0.15, 1), kind="Beam")
    scene = load(building)
    (clash,) = oc.check(scene).clashes
    assert (clash.id_a, clash.id_b) == (building.guids["wall"], building.guids["beam"])
    assert clash.depth == pytest.approx(0.05, rel=0.01)
    assert oc.check(scene, ignore=[("class=IfcWall", "class=IfcBeam")]).ok


def test_what_is_not_matter_is_left_out_and_info_says_so(tmp_path, capsys):
    building = Building()
    building.spatial("Space", "room", building.storey, [building.box((5, 5, 5))])
    building.spatial("Site", "terrain", building.project, [building.box(at=(0, 0, -1))])
    wall = building.element("wall", [building.box((3, 1, 3))])
    building.opening(wall, [building.box((1, 3, 1))], (1, -1, 1))
    building.element("empty")
    assert load(building).names == ["terrain", "wall"]
    assert cli.main(["info", str(building.save(tmp_path / "a.ifc"))]) == 0
    assert "1 opening, 1 shapeless element and 1 space" in " ".join(capsys.readouterr().out.split())


@each_schema
@pytest.mark.parametrize("form", ["plain", "mapped", "moved", "mapped twice"])
def test_an_opening_cuts_its_own_element_alone(schema, form):
    building = Building(schema)
    items = [building.box((3, 1, 3), at=(-5 * (form == "moved"), 0, 0))]
    for _ in range({"plain": 0, "mapped twice": 2}.get(form, 1)):
        items = [building.mapped(building.map(items), at=(5 * (form == "moved"), 0, 0))]
    cut = building.element("cut", items)
    building.element("whole", items, (0, 5, 0))
    hole = building.mapped(building.map([building.box((1, 3, 1))]))
    building.opening(cut, [hole], (1, -1, 1))
    building.element("pipe", [building.box((0.5, 6.5, 0.5))], (1.25, -1, 1.25))
    scene = load(building)
    assert [volume(scene[name]) for name in ("cut", "whole")] == pytest.approx([8, 9])
    assert clashes(oc.check(scene)) == {frozenset({"pipe", "whole"})}


def test_an_aggregates_opening_cuts_its_parts():
    building = Building()
    wall = building.element("wall")
    building.relate("Aggregates", wall, [building.loose("layer", [building.box((3, 1, 3))])])
    building.opening(wall, [building.box((1, 3, 1))], (1, -1, 1))
    assert volume(load(building)["layer"]) == pytest.approx(8)


def test_instances_share_a_mesh_unless_they_are_scaled():
    building = Building()
    source = building.map([building.box((1, 2, 3))])
    building.element("plain", [building.mapped(source)])
    building.element("turned", [building.mapped(source, (9, 0, 0), (0, 1, 0), (-1, 0, 0))])
    building.element("mirrored", [building.mapped(source, y=(0, -1, 0))])
    building.element("scaled", [building.mapped(source, scale=2)])
    scene = load(building)
    assert scene["plain"].mesh is scene["turned"].mesh is scene["mirrored"].mesh
    assert_allclose(bounds(scene["turned"]), [[7, 0, 0], [9, 1, 3]], atol=1e-12)
    assert_allclose(bounds(scene["mirrored"]), [[0, -2, 0], [1, 0, 3]], atol=1e-12)
    assert_allclose(bounds(scene["scaled"]), [[0, 0, 0], [2, 4, 6]], atol=1e-12)


def test_the_body_is_preferred_to_boxes_clearances_and_fallbacks():
    building = Building()
    sizes = {"Box": 5, "Clearance": 4, "Body-Fallback": 3, "Body": 1}
    shapes = [building.shape([building.box([size] * 3)], name) for name, size in sizes.items()]
    building.element("all", shapes=shapes)
    building.element("no body", shapes=shapes[:3])
    scene = load(building)
    assert [volume(scene[name]) for name in scene.names] == pytest.approx([1, 27])


@pytest.mark.parametrize(("deflection", "metres"), [(None, 1e-4), ("2mm", 2e-3), (2e-5, 2e-5)])
def test_facets_keep_within_the_deflection(deflection, metres):
    building = Building(unit="MILLI")
    building.element("column", [building.cylinder(500, 3000)])
    mesh = load(building, deflection=deflection)["column"].mesh
    sag = 0.5 - oc.closest_points(mesh, [0, 0, 1.5]).distance
    assert metres / 10 < sag <= metres


@pytest.mark.parametrize("mapped", [False, True])
def test_split_bodies_makes_a_part_of_each_item(mapped):
    building = Building()
    items = [building.box(), building.box(at=(0.5, 0.5, 0.5))]
    if mapped:
        source = building.map(items[:1])
        items = [building.mapped(source), building.mapped(source, at=(0.5, 0.5, 0.5))]
    building.element("door", items, (10, 0, 0))
    building.element("wall", [building.box()])
    assert oc.check(load(building)).ok
    scene = load(building, split_bodies=True)
    assert scene.names == ["door[0]", "door[1]", "wall"]
    assert_allclose(bounds(scene["door[1]"]), [[10.5, 0.5, 0.5], [11.5, 1.5, 1.5]])
    assert scene["door[1]"].id == f"{building.guids['door']}[1]"
    assert clashes(oc.check(scene)) == {frozenset({"door[0]", "door[1]"})}


@pytest.mark.parametrize("in_placement", [True, False])
def test_three_millimetres_are_found_at_map_coordinates(in_placement):
    building = Building()
    for name, x in {"a": 0, "b": 0.997, "c": 1.997}.items():
        at = (500_000 + x, 5_800_000, 40)
        if in_placement:
            building.element(name, [building.box()], at)
        else:
            building.element(name, [building.box(at=at)])
    report = oc.check(load(building), tolerance="2mm")
    assert clashes(report) == {frozenset("ab")}
    assert report.clashes[0].depth == pytest.approx(0.003, rel=0.01)


def test_threads_do_not_change_the_scene():
    building = Building()
    for number in range(20):
        building.element("column", [building.cylinder(0.01 * (number + 1), 1)], (number, 0, 0))
    before, scenes = oc.info()["threads"], []
    try:
        for threads in (1, 3):
            oc.set_threads(threads)
            scenes.append(load(building, deflection="2mm"))
    finally:
        oc.set_threads(before)
    assert scenes[0].names == scenes[1].names == ["column", *(f"column#{n}" for n in range(2, 21))]
    assert_array_equal(*(scene.merged().vertices for scene in scenes))
    assert_array_equal(*(scene.merged().faces for scene in scenes))


def test_an_interrupt_stops_the_meshing_and_the_next_load_works(monkeypatch):
    building = Building()
    for number in range(20):
        building.element("box", [building.box()], (number, 0, 0))

    def interrupt(iterator):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(require_module("ifcopenshell.geom").iterator, "next", interrupt)
        with pytest.raises(KeyboardInterrupt):
            load(building)
    assert len(load(building).names) == 20


@pytest.mark.parametrize(
    ("written", "encoding", "name"),
    [
        (r"T\X2\00FC\X0\r", "ascii", "Tür"),
        (r"T\X\FCr", "ascii", "Tür"),
        ("Tür 墙", "utf-8", "Tür 墙"),
        ("Tür", "cp1252", "Tür"),
        ("Tür", "utf-16", "Tür"),
        ("Tür", "utf-8-sig", "Tür"),
        (r"a\b = 'c' /* d", "ascii", r"a\b = 'c' /* d"),
    ],
)
def test_names_survive_however_they_are_written(written, encoding, name):
    building = Building()
    building.element(written, [building.box()])
    data = bytes(building).decode().replace("\n", "\r\n").encode(encoding)
    assert oc.load_scene(io.BytesIO(data), file_type="ifc").names == [name]


@pytest.mark.parametrize("schema", ["IFC4X3", "IFC4X3_ADD1", "IFC4_ADD2_TC1", "ifc4"])
def test_other_editions_of_a_schema_are_read(schema):
    building = Building(schema)
    building.element("wall", [building.box()])
    assert volume(load(building)["wall"]) == pytest.approx(1)


def test_triangulated_and_faceted_bodies_are_read():
    building = Building()
    vertices, faces = oc.shapes.box(0, 2)
    points = building.add("CartesianPointList3D", vertices.astype(float).tolist())
    triangles = building.add("TriangulatedFaceSet", points, None, None, (faces + 1).tolist(), None)
    building.element("triangulated", [triangles])
    building.element("faceted", [building.brep(vertices, faces)])
    scene = load(building)
    assert [volume(scene[name]) for name in scene.names] == pytest.approx([8, 8])


def two_models(tmp_path, schema, first, second, unit=""):
    paths = []
    for name, conversion, own_unit in (("a", first, ""), ("b", second, unit)):
        building = Building(schema, own_unit)
        building.element(name, [building.box()])
        if conversion:
            building.map_conversion(**{"east": 5e5, "north": 58e5} | conversion)
        paths.append(building.save(tmp_path / f"{name}.ifc"))
    return paths


@pytest.mark.parametrize(
    ("schema", "second"),
    [
        *((schema, {"east": 5e5 + 0.01}) for schema in SCHEMAS),
        ("IFC4", {"x": (1, 0.001)}),
        ("IFC4", {"crs": "EPSG:25833"}),
        ("IFC4", None),
    ],
)
def test_different_map_conversions_are_warned_of(tmp_path, schema, second):
    paths = two_models(tmp_path, schema, {"x": (1, 0)}, second)
    with pytest.warns(oc.LoadWarning, match="map conversion of .*a.ifc.* differs .*b.ifc"):
        together = oc.load_scene(paths)
    for report in oc.check(together), oc.check(*map(oc.load_scene, paths)):
        assert any("map conversion" in sentence for sentence in report.warnings)


@pytest.mark.parametrize("second", [{"east": 5e8, "north": 58e8}, {"unit": "", "scale": 0.001}])
def test_one_map_conversion_in_two_units_is_no_warning(tmp_path, second):
    paths = two_models(tmp_path, "IFC4", {"x": (1, 0)}, second, "MILLI")
    assert not oc.check(oc.load_scene(paths)).warnings


@pytest.mark.parametrize("is_repeated", [False, True])
def test_a_mirrored_item_is_no_cavity_in_another(is_repeated):
    building = Building()
    source = building.map([building.box()])
    around = building.mapped(source, (-1, -1, -1), scale=3)
    mirrored = building.mapped(source, (1, 0, 0), x=(-1, 0, 0))
    building.element(
        "pump", [around if is_repeated else building.box((3, 3, 3), (-1, -1, -1)), mirrored]
    )
    building.element("bolt", [building.box((0.1, 0.1, 0.1))], (0.5, 0.5, 0.5))
    scene = load(building)
    assert volume(scene["pump"]) == pytest.approx(27 + 1)
    assert clashes(oc.check(scene)) == {frozenset(("pump", "bolt"))}


def test_whole_numbers_are_read_as_coordinates():
    building = Building()
    at = building.add("CartesianPoint", [5, -2, 0])
    z, x = building.add("Direction", [0, 0, 1]), building.add("Direction", [0, 1, 0])
    placement = building.add("LocalPlacement", None, building.add("Axis2Placement3D", at, z, x))
    building.element("wall", [building.box((3, 1, 1))], placement=placement)
    assert_allclose(bounds(load(building)["wall"]), [[4, -2, 0], [5, 1, 1]], atol=1e-12)


def test_a_long_load_shows_a_bar_in_a_terminal(monkeypatch, capsys):
    building = Building()
    for name in "abc":
        building.element(name, [building.box()])
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    load(building)
    shown = capsys.readouterr().err
    assert "Loading" in shown
    assert "/3" in shown
