"""STEP that is written by hand, read with the bindings and with cascadio."""

import sys
import sysconfig

import pytest
from numpy.testing import assert_allclose
from oracles.scene_files import load, triangles

import octcollide as oc

pytestmark = pytest.mark.filterwarnings("ignore:STEP was read with cascadio")


@pytest.fixture(autouse=True, params=["OCP", "cascadio"])
def reader(request, monkeypatch):
    if request.param == "cascadio":
        monkeypatch.setitem(sys.modules, "OCP", None)
    pytest.importorskip(request.param)
    return request.param


# A right triangle with legs of 30 mm and 40 mm.
SAIL = """ISO-10303-21;
HEADER;
FILE_DESCRIPTION((''),'2;1');
FILE_NAME('','',(''),(''),'','','');
FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));
ENDSEC;
DATA;
#1=APPLICATION_CONTEXT('');
#2=PRODUCT_CONTEXT('',#1,'mechanical');
#3=PRODUCT('sail','sail','',(#2));
#4=PRODUCT_DEFINITION_FORMATION('','',#3);
#5=PRODUCT_DEFINITION_CONTEXT('part definition',#1,'design');
#6=PRODUCT_DEFINITION('','',#4,#5);
#7=PRODUCT_DEFINITION_SHAPE('','',#6);
#8=SHAPE_DEFINITION_REPRESENTATION(#7,#9);
#9=MANIFOLD_SURFACE_SHAPE_REPRESENTATION('',(#13),#10);
#10=(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNIT_ASSIGNED_CONTEXT((#11,#12))
REPRESENTATION_CONTEXT('',''));
#11=(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.MILLI.,.METRE.));
#12=(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.));
#13=SHELL_BASED_SURFACE_MODEL('',(#14));
#14=OPEN_SHELL('',(#15));
#15=FACE_SURFACE('',(#16),#18,.T.);
#16=FACE_OUTER_BOUND('',#17,.T.);
#17=POLY_LOOP('',(#20,#21,#22));
#18=PLANE('',#19);
#19=AXIS2_PLACEMENT_3D('',#20,#23,#24);
#20=CARTESIAN_POINT('',(0.,0.,0.));
#21=CARTESIAN_POINT('',(30.,0.,0.));
#22=CARTESIAN_POINT('',(0.,40.,0.));
#23=DIRECTION('',(0.,0.,1.));
#24=DIRECTION('',(1.,0.,0.));
ENDSEC;
END-ISO-10303-21;
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_part_keeps_its_name_and_size_however_it_is_saved(encoding, line_end):
    scene = load(SAIL.replace("\n", line_end).encode(encoding), "stp", units="mm")
    assert (scene.names, len(triangles(scene))) == (["sail"], 1)
    assert_allclose(scene.bounds, [[0, 0, 0], [30, 40, 0]], atol=1e-5)


def test_a_file_that_is_cut_short_is_refused():
    with pytest.raises(oc.LoadError, match="cut short"):
        load(SAIL[:-60], "step")


def test_a_missing_entity_is_refused():
    with pytest.raises(oc.LoadError, match="#18"):
        load(SAIL.replace("#18=PLANE('',#19);", ""), "step")


@pytest.mark.parametrize("record", ["CARTESIAN_POINT", "DIRECTION"])
def test_decimal_commas_are_refused(record):
    with pytest.raises(oc.LoadError, match="decimal commas"):
        load(SAIL.replace("#18=", f"#99={record}('',(4,0,4,0,4,0));\n#18="), "step")


BOAT = """#50=PRODUCT('boat','boat','',(#2));
#51=PRODUCT_DEFINITION_FORMATION('','',#50);
#52=PRODUCT_DEFINITION('','',#51,#5);
#53=PRODUCT_DEFINITION_SHAPE('','',#52);
#54=SHAPE_DEFINITION_REPRESENTATION(#53,#55);
#55=SHAPE_REPRESENTATION('',(#19,#102,#202),#10);
"""


def placed_sail(n, name, x):
    return f"""#{n}01=CARTESIAN_POINT('',({x}.,0.,0.));
#{n}02=AXIS2_PLACEMENT_3D('',#{n}01,#23,#24);
#{n}03=NEXT_ASSEMBLY_USAGE_OCCURRENCE('{n}','{name}','',#52,#6,$);
#{n}04=PRODUCT_DEFINITION_SHAPE('','',#{n}03);
#{n}05=ITEM_DEFINED_TRANSFORMATION('','',#19,#{n}02);
#{n}06=(REPRESENTATION_RELATIONSHIP('','',#9,#55)
REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION(#{n}05)SHAPE_REPRESENTATION_RELATIONSHIP());
#{n}07=CONTEXT_DEPENDENT_SHAPE_REPRESENTATION(#{n}06,#{n}04);
"""


def test_an_assembly_keeps_its_hierarchy_and_placements():
    assembly = BOAT + placed_sail(1, "fore", 100) + placed_sail(2, "aft", 200)
    text = SAIL.replace("(#13),#10", "(#13,#19),#10")
    scene = load(text.replace("ENDSEC;\nEND-", f"{assembly}ENDSEC;\nEND-"), "stp", units="mm")
    assert {name: scene[name].parent.name for name in scene.names} == {
        "fore": "boat",
        "aft": "boat",
    }
    assert_allclose(scene.bounds, [[100, 0, 0], [230, 40, 0]], atol=1e-4)


def test_an_assembly_with_parts_in_other_files_is_refused(tmp_path):
    path = tmp_path / "top.step"
    entity = "#1=DOCUMENT_FILE('bolt.stp','',$,#1,'',$);"
    path.write_text(f"ISO-10303-21;\nDATA;\n{entity}\nENDSEC;\nEND-ISO-10303-21;\n")
    with pytest.raises(oc.LoadError, match=r"other files, such as 'bolt\.stp'"):
        oc.load_scene(path)


def test_only_cascadio_comes_with_a_warning_and_float32(reader, recwarn):
    scene = load(SAIL, "step")
    doubts = [each for each in oc.check(scene).warnings if "cannot notice a lost part" in each]
    assert doubts == [str(each.message) for each in recwarn if each.category is oc.LoadWarning]
    assert bool(doubts) == (reader == "cascadio") == (scene.bounds[1, 0] != 0.03)


@pytest.mark.parametrize(
    ("kind", "remedy"), [("step", "Run: pip install cascadio"), ("iges", "for x86-64, run: pip")]
)
def test_the_remedy_suits_a_platform_without_the_bindings(monkeypatch, kind, remedy):
    for module in ("OCP", "cascadio"):
        monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.setattr(sysconfig, "get_platform", lambda: "win-arm64")
    with pytest.raises(oc.LoadError, match=remedy):
        load(SAIL, kind)
