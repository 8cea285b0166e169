"""STEP assemblies: names, placements, bodies, units, and what a damaged file loses."""

import gzip
import math
import pickle
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracles.cad_files import at, bodies, box, cut, edited, step, step_of
from oracles.scene_files import load, zipped
from peers import require_module

import octcollide as oc
from octcollide import cli

require_module("OCP")
pytestmark = pytest.mark.filterwarnings("error::octcollide.LoadWarning")


def pair(first="frame", second="cover", x=20):
    return step([(first, "frame", box(), at()), (second, "cover", box(size=8), at(x, 1, 1))])


class TestNames:
    @pytest.mark.parametrize("placeholder", ["NAUO3", "nauo 3", "=>[0:1:1:7]", "12", "NONE", " "])
    def test_a_placeholder_gives_way_to_the_product(self, placeholder):
        text = pair(second="lid").replace("'lid'", f"'{placeholder}'")
        assert load(text, "step").names == ["frame", "cover"]

    @pytest.mark.parametrize("name", ["cover:1", "12 mm cover", "NAUO3 spare", "Träger 蓋", "it's"])
    def test_a_real_name_is_kept(self, name):
        assert load(pair(second=name), "step").names == ["frame", name]

    def test_the_placeholder_still_finds_the_part(self):
        scene = load(pair("NAUO1", "NAUO2", x=5), "step")
        assert scene["NAUO2"].name == "cover"
        assert not oc.check(scene).ok
        assert oc.check(scene, ignore=[("NAUO1", "NAUO2")]).ok

    def test_a_product_does_not_take_the_name_of_a_later_occurrence(self):
        scene = load(pair("NAUO1", "frame"), "step", units="mm")
        assert scene.names == ["frame#2", "frame"]
        assert scene["frame"].matrix[0, 3] == 20

    def test_a_baseline_does_not_take_a_new_clash_for_an_old_one(self, tmp_path):
        for revision, other in {"a": "cover", "b": "foot"}.items():
            parts = [("NAUO1", "frame", box(), at()), ("NAUO2", other, box(), at(5, 2, 2))]
            (tmp_path / f"{revision}.step").write_text(step(parts))
        old, new = (oc.check(oc.load_scene(tmp_path / f"{each}.step")) for each in "ab")
        old.save(baseline := tmp_path / "old.json")
        assert [(each.a, each.b) for each in new.compare(old).new] == [("frame", "foot")]
        assert cli.main(["check", str(tmp_path / "a.step"), "--baseline", str(baseline)]) == 0
        assert cli.main(["check", str(tmp_path / "b.step"), "--baseline", str(baseline)]) == 1


class TestPlacements:
    def test_instances_share_a_mesh_and_keep_their_hierarchy(self):
        unit = [("near", "block", box(), at()), ("far", "block", box(), at(20))]
        turned = at(0, 100, turn=math.pi / 2)
        text = step([("left", "unit", unit, at()), ("right", "unit", unit, turned)])
        scene = load(text, "step", units="mm")
        parents = {name: scene[name].parent.name for name in scene.names}
        assert parents == {"near": "left", "far": "left", "near#2": "right", "far#2": "right"}
        assert len({id(scene[name].mesh) for name in scene.names}) == 1
        assert_allclose(scene["far#2"].world_matrix @ [10, 0, 0, 1], [0, 130, 0, 1], atol=1e-12)

    @pytest.mark.parametrize("in_vertices", [False, True])
    def test_a_hundredth_of_a_millimetre_is_kept_far_from_the_origin(self, in_vertices):
        far = np.array([5e8, 4e9, 0])
        corners = {"beam": far, "pipe": far + np.array([9.99, 1, 1])}
        parts = [
            (name, name, *((box(low), at()) if in_vertices else (box(), at(*low))))
            for name, low in corners.items()
        ]
        (clash,) = oc.check(load(step(parts), "step", units="mm")).clashes
        assert clash.depth == pytest.approx(0.01, rel=0.02)

    @pytest.mark.parametrize(("unit", "name"), [("MM", "mm"), ("M", "m"), ("INCH", "in")])
    @pytest.mark.parametrize("schema", ["AP203", "AP214IS", "AP242DIS"])
    def test_any_unit_becomes_metres(self, unit, name, schema):
        scene = load(step([("a", "a", box(), at(30))], unit=unit, schema=schema), "step")
        assert (scene.units, scene._provenance.drawn_in) == ("m", (name,))
        assert_allclose(scene.bounds, [[0.03, 0, 0], [0.04, 0.01, 0.01]], atol=1e-12)


class TestOtherKindsOfPlacement:
    def placed_by(self, record):
        """The cover, a cube of 8 mm, is placed by `record`, which may use #9001 to #9004."""
        records = f"""{record};
#9001=CARTESIAN_POINT('',(30.,0.,0.));
#9002=DIRECTION('',(0.,1.,0.));
#9003=DIRECTION('',(-1.,0.,0.));
#9004=DIRECTION('',(0.,-1.,0.));"""
        return edited(pair(), r"ITEM_DEFINED_TRANSFORMATION\([^;]*;", records)

    def test_an_operator_turns_and_moves(self):
        record = "CARTESIAN_TRANSFORMATION_OPERATOR_3D('','','',#9002,#9003,#9001,1.,$)"
        scene = load(self.placed_by(record), "step", units="mm")
        assert_allclose(scene["cover"].world_matrix @ [8, 8, 8, 1], [22, 8, 8, 1], atol=1e-12)

    @pytest.mark.parametrize(
        "record",
        [
            "CARTESIAN_TRANSFORMATION_OPERATOR_3D('','','',$,$,#9001,2.,$)",
            "CARTESIAN_TRANSFORMATION_OPERATOR_3D('','','',$,#9004,#9001,$,$)",
            "FUNCTIONALLY_DEFINED_TRANSFORMATION('','')",
            "ITEM_DEFINED_TRANSFORMATION('','',#9001,#9001)",
        ],
    )
    def test_one_that_would_be_misread_is_refused(self, record):
        with pytest.raises(oc.LoadError, match="not a mere turn and move"):
            load(self.placed_by(record), "step")


class TestBodies:
    @pytest.fixture
    def weldments(self):
        shape = bodies(box(), box((5, 2, 2)))
        return step([("one", "weldment", shape, at()), ("two", "weldment", shape, at(50))])

    def test_a_part_of_several_is_named_in_a_warning(self, weldments):
        report = oc.check(load(weldments, "step"))
        (warning,) = report.warnings
        assert report.ok
        assert warning.startswith("Made of several bodies")
        assert warning.endswith(": one and two.")

    def test_once_split_they_clash_and_are_shared(self, weldments):
        scene = load(weldments, "step", split_bodies=True)
        report = oc.check(scene)
        found = {(each.a, each.b) for each in report.clashes}
        assert (found, report.warnings) == ({("one[0]", "one[1]"), ("two[0]", "two[1]")}, ())
        assert scene["one[1]"].mesh is scene["two[1]"].mesh

    def test_a_body_keeps_its_own_name(self, weldments):
        text = edited(weldments, r"MANIFOLD_SOLID_BREP\(''", "MANIFOLD_SOLID_BREP('gusset'")
        assert load(text, "step", split_bodies=True).names[:2] == ["one[0]", "gusset"]

    def test_a_cavity_stays_with_its_body(self):
        scene = load(step_of(cut(box(), box((3, 3, 3), 4))), "step", units="mm", split_bodies=True)
        assert len(scene.names) == 1
        assert scene.merged().to_trimesh().volume == pytest.approx(1000 - 64)


class TestCompressed:
    @pytest.mark.parametrize("kind", ["zip", "gzip", "plain"])
    def test_it_reads_as_the_plain_file(self, kind):
        data = pair().encode()
        packed = {"zip": zipped({"a.stp": data}), "gzip": gzip.compress(data), "plain": data}
        scene = load(packed[kind], "stpZ", units="mm")
        assert scene.names == ["frame", "cover"]
        assert_allclose(scene.bounds, [[0, 0, 0], [28, 10, 10]], atol=1e-12)

    def test_several_files_are_refused(self):
        with pytest.raises(oc.LoadError, match="several STEP files"):
            load(zipped({"a.stp": pair(), "b.stp": pair()}), "stpz")

    def test_a_file_that_is_passed_over_is_named(self):
        with pytest.warns(oc.LoadWarning, match=r"Not read .*'a\.jt'"):
            load(zipped({"a.stp": pair(), "a.jt": b"\0JT"}), "stpz")

    def test_one_that_is_cut_short_is_refused(self):
        with pytest.raises(oc.LoadError, match="cut short"):
            load(gzip.compress(pair().encode())[:-40], "stpz")


class TestLosses:
    @pytest.mark.parametrize(
        ("pattern", "replacement"),
        [
            (r"MANIFOLD_SOLID_BREP\('',#\d+\)", "MANIFOLD_SOLID_BREP('')"),
            (r"MANIFOLD_SOLID_BREP\('',#\d+\)", "MANIFOLD_SOLID_BREP('',#1)"),
            (r"MANIFOLD_SOLID_BREP\(", "MYSTERY_SOLID("),
            (r"MANIFOLD_SOLID_BREP\(", "MANIFOLD_SOLID_BREP(("),
            (r"CLOSED_SHELL\(", "MYSTERY_SHELL("),
            (r"CLOSED_SHELL\(.*?;", "CLOSED_SHELL('',());"),
            (r"ADVANCED_BREP_SHAPE_REPRESENTATION\(", "MYSTERY_REPRESENTATION("),
            (r"ITEM_DEFINED_TRANSFORMATION\(", "MYSTERY_TRANSFORMATION("),
            (r"(ITEM_DEFINED_TRANSFORMATION\('','',#\d+),#\d+", r"\1,#1"),
            (r"CARTESIAN_POINT\('',\(20\.,1\.,1\.\)", "CARTESIAN_POINT('',('a',1.,1.)"),
            (r"NEXT_ASSEMBLY_USAGE_OCCURRENCE\(", "MYSTERY_OCCURRENCE("),
            (r"CONTEXT_DEPENDENT_SHAPE_REPRESENTATION\(", "MYSTERY_CONTEXT("),
            (r"\nENDSEC;", "\n#1=CARTESIAN_POINT('',(0.,0.,0.));\nENDSEC;"),
        ],
    )
    def test_an_unreadable_part_or_placement_is_refused(self, pattern, replacement):
        with pytest.raises(oc.LoadError, match=r"Export it again"):
            load(edited(pair(), pattern, replacement), "step")

    @pytest.mark.parametrize(
        "record", ["PLANE", "ADVANCED_FACE", "FACE_BOUND", "EDGE_LOOP", "EDGE_CURVE"]
    )
    def test_a_lost_face_names_its_part_in_the_report_too(self, record):
        text = edited(pair(), rf"= {record}\(", "= MYSTERY(")
        with pytest.warns(oc.LoadWarning, match=r"^Some faces could not be .*: cover\.$") as caught:
            scene = load(text, "step")
        report = oc.check(pickle.loads(pickle.dumps(scene)), strict=True)
        assert str(caught[0].message) in report.warnings
        assert not report.ok

    def test_damage_to_what_is_no_shape_is_passed_over(self):
        text = edited(pair(), r"PRODUCT_RELATED_PRODUCT_CATEGORY\(", "MYSTERY(")
        assert load(text, "step").names == ["frame", "cover"]

    @pytest.fixture
    def with_empty_cover(self):
        pattern = r"ADVANCED_BREP_(SHAPE_REPRESENTATION\('',\(#\d+),#\d+\)(.*?;).*?;"
        return edited(pair(), pattern, r"\1)\2")

    def test_a_component_that_was_saved_empty_is_named(self, with_empty_cover):
        with pytest.warns(oc.LoadWarning, match="without any faces.*: cover"):
            assert load(with_empty_cover, "step").names == ["frame"]

    @pytest.mark.parametrize("other", ["cover.jt", "cover.CATPart", "cover.stp"])
    def test_a_component_in_another_file_is_refused(self, with_empty_cover, other):
        record = f"\n#9999=DOCUMENT_FILE('{other}','',$,#1,'',$);\nENDSEC;"
        with pytest.raises(oc.LoadError, match=f"other files, such as '{other}'"):
            load(edited(with_empty_cover, r"\nENDSEC;", record), "step")

    def test_a_unit_that_cannot_be_read_is_not_taken_for_millimetres(self):
        text = edited(step_of(box(), unit="M"), r"SI_UNIT\(\$,\.METRE\.\)", "SI_UNIT($,.ELL.)")
        with pytest.warns(oc.LoadWarning, match="wrong size"):
            load(text, "step")

    def test_a_missing_unit_is_warned_of(self):
        text = re.sub(r"(UNIT_ASSIGNED_CONTEXT\s*\(\()#\d+,", r"\1", step_of(box(), unit="M"))
        with pytest.warns(oc.LoadWarning, match="no unit of length"):
            assert_allclose(load(text, "step", units="mm").bounds[1], [0.01, 0.01, 0.01])


def box_with_item(records):
    """A box whose part also lists the item #9001, which `records` defines."""
    text = edited(step_of(box()), r"ADVANCED_BREP_(SHAPE_REPRESENTATION\('',\()", r"\1#9001,")
    return edited(text, r"\nENDSEC;", records + "\nENDSEC;")


@pytest.mark.parametrize("kind", ["TESSELLATED_SOLID", "TESSELLATED_SHELL"])
class TestBodiesGivenAsTriangles:
    def with_fin(self, body):
        """A box whose part also has one triangle, which reaches to z = 50."""
        return box_with_item(f"""
#9001={body};
#9002=TRIANGULATED_FACE('',#9003,3,((0.,1.,0.)),$,(1,2,3),((1,2,3)));
#9003=COORDINATES_LIST('',3,((0.,0.,20.),(0.,0.,50.),(10.,0.,20.)));""")

    def test_one_is_loaded(self, kind):
        scene = load(self.with_fin(f"{kind}('',(#9002),$)"), "step", units="mm")
        assert_allclose(scene.bounds, [[0, 0, 0], [10, 10, 50]])

    @pytest.mark.parametrize("fields", ["1,'',(#9002),$", "'',(),$"])
    def test_one_that_cannot_be_read_is_refused(self, kind, fields):
        with pytest.raises(oc.LoadError, match="cannot be read, at its record #9001"):
            load(self.with_fin(f"{kind}({fields})"), "step")


@pytest.mark.parametrize(
    "primitive",
    [
        "BLOCK('',#11,1.,1.,50.)",
        "RIGHT_ANGULAR_WEDGE('',#11,2.,2.,50.,1.)",
        "RIGHT_CIRCULAR_CONE('',#9002,50.,1.,0.1)",
        "RIGHT_CIRCULAR_CYLINDER('',#9002,50.,1.)",
        "SPHERE('',50.,#12)",
        "TORUS('',#9002,50.,1.)",
        "BOOLEAN_RESULT('',.UNION.,#9003,#9004)",
        "HALF_SPACE_SOLID('',#9005,.T.)",
        "CSG_SOLID('',#9003)",
    ],
)
def test_a_csg_item_beside_a_body_is_refused(primitive):
    text = box_with_item(f"""
#9001={primitive};
#9002=AXIS1_PLACEMENT('',#12,#13);
#9003=SPHERE('',50.,#12);
#9004=SPHERE('',60.,#12);
#9005=PLANE('',#11);""")
    with pytest.raises(oc.LoadError, match="cannot be read, at its record #9001"):
        load(text, "step")
