from pathlib import Path

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from peers import require_module

import octcollide as oc
from octcollide import cli, samples, shapes
from octcollide.cli.path_file import read_path

BOX = '<geometry><box size="0.2 0.2 0.2"/></geometry>'
# A cube of 0.2 m that turns about z, and slides out along its own x.
CRANE = f"""<robot name="crane">
  <link name="foot"><visual>{BOX}</visual></link>
  <link name="jib"/>
  <link name="hook"><collision>{BOX}</collision></link>
  <joint name="out" type="prismatic">
    <parent link="jib"/><child link="hook"/><axis xyz="1 0 0"/><limit lower="0" upper="3"/>
  </joint>
  <joint name="swing" type="continuous">
    <parent link="foot"/><child link="jib"/><axis xyz="0 0 1"/>
  </joint>
</robot>"""


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    """The wall is at y = 2 m. Turned towards it, the hook meets it when 1.9 m out."""
    monkeypatch.chdir(tmp_path)
    Path("crane.urdf").write_text(CRANE)
    Path("arm.urdf").write_text(samples.ROBOT_ARM_URDF)
    vertices, faces = shapes.box([-1, 2, -1], [1, 2.25, 1])
    for name, scale in {"m.stl": 1, "m.glb": 1, "mm.stl": 1000, "mm.3mf": 1000}.items():
        trimesh.Trimesh(vertices * scale, faces).export(name)
    Path("rad.csv").write_text(f"swing,out\n{np.pi / 2},1\n{np.pi / 2},3\n")
    Path("deg.csv").write_text("swing,out\n90,1\n90,3\n")
    Path("straight.csv").write_text("swing,out\n0,1\n0,3\n")
    Path("up.csv").write_text("turn,shoulder,elbow\n0,0,0\n1,0,0\n")


def run(line):
    return cli.main(line.split())


@pytest.mark.parametrize(
    ("options", "time"),
    [
        ("rad.csv --against m.glb", 0.45),
        ("rad.csv --against m.stl", 0.45),
        ("rad.csv --against mm.3mf", 0.45),
        ("rad.csv --against mm.stl --units mm", 0.45),
        ("rad.csv --against m.glb --units mm", 0.45),
        ("deg.csv --degrees --against m.glb", 0.45),
        (f"straight.csv --against m.glb --base 0 -0.5 0 0 0 {np.pi / 2}", 0.7),
        ("straight.csv --against m.glb --base 0 -0.5 0 90 0 90 --degrees", 0.7),
    ],
)
def test_the_contact_is_found_at_its_time_in_any_units(options, time):
    assert run(f"check crane.urdf -o out.json --path {options}") == 1
    (finding,) = oc.load_report("out.json")
    assert (finding.a, finding.time) == ("hook", pytest.approx(time, abs=1e-3))


def test_the_other_options_of_check_apply():
    line = "check crane.urdf --against m.glb --path"
    assert run(f"{line} straight.csv -o free.json") == 0
    assert run(f"{line} straight.csv --strict") == 1
    assert run(f"{line} straight.csv --clearance 1950mm") == 1
    assert run(f"{line} rad.csv --ignore hook *") == 0
    assert run(f"{line} rad.csv --baseline free.json") == 1


def test_self_clearance_is_for_the_pairs_that_the_srdf_leaves():
    """The upper arm starts 0.1 m above the base."""
    assert run("check arm.urdf --path up.csv --self-clearance 90mm") == 0
    assert run("check arm.urdf --path up.csv --self-clearance 0.11") == 1
    Path("arm.srdf").write_text('<robot name="arm"/>')
    assert run("check arm.urdf --path up.csv --srdf arm.srdf") == 1


@pytest.mark.parametrize("line", ["info crane.urdf", "check crane.urdf --path rad.csv"])
def test_what_was_not_loaded_is_said_once(line, capsys):
    run(line)
    printed = "".join(capsys.readouterr())
    assert printed.count("Links with only visual geometry are not tested: 'foot'.") == 1
    assert "LoadWarning" not in printed


def test_an_assumed_unit_is_said(capsys):
    run("check crane.urdf --path rad.csv --against m.stl m.glb")
    assert "No unit is stated by 'm.stl', so metres were assumed" in capsys.readouterr().err


def test_info_lists_the_joints_of_a_xacro_with_a_package(capsys):
    require_module("xacrodoc")
    Path("parts").mkdir()
    Path("m.stl").rename("parts/m.stl")
    text = CRANE.replace('<box size="0.2 0.2 0.2"/>', '<mesh filename="package://kit/m.stl"/>')
    Path("crane.xacro").write_text(text.replace('upper="3"', 'upper="${2 + 2}"'))
    assert run("info crane.xacro --package kit=parts") == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    for line in "0 4 m out", "-inf inf rad swing", "12 closed hook":
        assert line.split() in lines


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("check crane.urdf", "give --path"),
        ("check crane.urdf m.stl --path rad.csv", "with --against"),
        ("check m.stl --against crane.urdf", "goes first"),
        ("check m.stl --path rad.csv", "--path is for a robot"),
        ("check m.stl --self-clearance 0", "--self-clearance is for a robot"),
        ("check crane.urdf --path rad.csv --against mm.stl", "reach 2,250 m"),
        ("check crane.urdf --path rad.csv --units mm --tolerance 0.1", "0.1m or 0.1mm"),
        ("check crane.urdf --path rad.csv --base 0 0 nan 0 0 0", "--base is"),
        ("check crane.urdf --path absent.csv", "absent.csv"),
        ("info crane.urdf --package kit", "NAME=DIR"),
        ("info crane.urdf --package kit=absent", "not a folder"),
        ("info crane.urdf --units mm", "always in metres"),
        ("info arm.urdf --geometry visual", "with --geometry collision"),
    ],
)
def test_bad_input_gets_one_line(line, cause, capsys):
    assert run(line) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message


def read(text, encoding="utf-8", **options):
    Path("q.csv").write_bytes(text.encode(encoding))
    return read_path("q.csv", ["a", "b"], **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize(
    "text",
    [
        "a,b\n0.5,-1\n2,0.25",
        'time, B , "a",note\r\n\r\n0,-1, 0.5 ,"é,\nx"\r\n,,,\r\n1,2.5e-1,+2,\r\n',
        "sep=;\nPick, run 3\n\nb;a;t\n-1;0,5;0.0\n,25;2;0.1\n",
        "\ta\tb\r0\t0,5\t\N{MINUS SIGN}1\r1\t2\t0,25\r",
        'a,b,\n"0,5",-1,\n2,"0,25"\n',
        "# a b\n5.0e-01  -1.0e+00\n# a pause\n 2 0.25 \n",
    ],
)
def test_a_path_is_read_as_people_save_it(text, encoding):
    assert_allclose(read(text, encoding), [[0.5, -1], [2, 0.25]], rtol=0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ("PK\x03\x04", "workbook"),
        ("a,b\n\n", "no row of positions"),
        ("0,1\na,b\n2,3", "no header above the numbers in row 1"),
        ("t,a,c\n0,1,2", "row 1, has no column for 'b'"),
        ("a,b,A\n0,1,2", "'a' in columns 1 and 3"),
        ("a,b\n0,5,1", "row 2 has 3 cells.*decimal commas"),
        ("a,b,\n0,5,1", "row 2 has 3 cells"),
        ("a,b,note\n0,5,1,", "row 2 has 4 cells"),
        ("a,b\n1,2\n\n3", "row 4 has 1 cell.*none for 'b'"),
        ("t,a,b\n0,,1", "row 2 has no position for 'a'"),
        ("a,b\n#N/A,1", "row 2 has '#N/A' for 'a'"),
        ('a,b,note\n0,1,"x\ny"\n0,nan,', "row 4 has 'nan' for 'b'"),
        ("a,b\n1e999,1", "'1e999' for 'a'"),
        ("a,b\n1_0,1", "'1_0' for 'a'"),
        ("a;b\n1.080;0,5", "'1.080' for 'a', but row 2 has '0,5' for 'b'"),
        ("a;b\n1,080;90", "'1,080' for 'a', which may be a decimal or thousands"),
        ('a,b,note\n0,1,"x\n2,3,y', "row 2 is not valid CSV"),
    ],
)
def test_a_doubtful_path_is_refused_by_its_file_row_and_joint(text, cause):
    with pytest.raises(oc.LoadError, match=rf"'q\.csv'.*{cause}"):
        read(text, degrees=True)


@pytest.mark.parametrize(
    "text", ['a,b,note\n0,0,x\n1,1,"\n2,2,"\n3,3,y\n', 'note;a;b\n";1;1\n";2;2\n']
)
def test_stray_quotes_do_not_swallow_rows(text):
    with pytest.raises(oc.LoadError, match=r"row \d opens a quote"):
        read(text)


def test_a_note_may_have_several_lines():
    assert_allclose(read('a,b,note\n0,1,"lift,\n2 cm"\n2,3,\n'), [[0, 1], [2, 3]])
