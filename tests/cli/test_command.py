import csv
import os
import re
import subprocess
import sys

import pytest
import trimesh

import octcollide as oc
from octcollide import cli, samples, shapes
from octcollide.cli import demo


def write_obj(path, **parts):
    """OBJ states no unit."""
    lines, offset = [], 1
    for name, (vertices, faces) in parts.items():
        lines += [f"o {name}", *("v {} {} {}".format(*vertex) for vertex in vertices)]
        lines += ["f {} {} {}".format(*face) for face in faces + offset]
        offset += len(vertices)
    path.write_text("\n".join(lines), encoding="utf-8")


def block(x):
    """A block that goes 10 - x into the plate."""
    return shapes.box([x, 2, 2], [20, 8, 8])


PLATE = shapes.box(0, 10)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, x in {"clash": 9.75, "deeper": 9, "touch": 10, "gap": 10.5}.items():
        write_obj(tmp_path / f"{name}.obj", plate=PLATE, block=block(x))
    write_obj(tmp_path / "plate.obj", plate=PLATE)
    write_obj(tmp_path / "block.obj", block=block(9.75))
    write_obj(tmp_path / "far.obj", far=shapes.box(50, 60))
    write_obj(tmp_path / "cap.obj", cap=shapes.box([2, 2, 10], [8, 8, 12]))
    trimesh.Trimesh(block(9.75)[0] / 1000, PLATE[1]).export("block-in-m.glb")
    trimesh.Trimesh(*PLATE).export("plate-in-mm.3mf")
    (tmp_path / "notes.txt").write_text("no mesh")
    (tmp_path / "broken.glb").write_bytes(b"glTF\n\x02")
    (tmp_path / "broken.json").write_text('{"format_version": 1')
    return tmp_path


def run(line):
    return cli.main(line.split())


def run_apart(line, **options):
    """Run the command in a process of its own, from wherever this octcollide was imported."""
    environment = {
        **os.environ,
        "PYTHONPATH": os.path.dirname(oc.__path__[0]),
        **options.pop("env", {}),
    }
    command = [sys.executable, "-m", "octcollide", *line.split()]
    return subprocess.run(command, env=environment, text=True, **options)


def test_the_module_runs_as_the_command_and_prints_its_version():
    output = run_apart("--version", capture_output=True, check=True).stdout
    assert output == f"octcollide {oc.info()['version']}\n"


@pytest.mark.parametrize(
    "arguments", [[], ["dance"], ["demo", "--fast"], ["check"], ["check", "a.stl", "--tol", "1"]]
)
def test_a_wrong_command_line_gets_one_line_that_points_to_the_help(arguments, capsys):
    with pytest.raises(SystemExit) as stopped:
        cli.main(arguments)
    assert stopped.value.code == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("octcollide: error: ")
    assert line.endswith(" --help'.")


def test_the_demo_prints_collisions_rates_and_the_instruction_set(capsys):
    assert cli.main(["demo"]) == 0
    output = capsys.readouterr().out
    assert output.isascii()
    assert f"instruction set: {oc.info()['simd']}" in output
    assert re.search(r"[\d,]+ of 10,001 poses collide, at x = -0\.\d\d to \+0\.\d\d", output)
    assert re.search(r"[\d,]+ poses per second.*[\d,]+ spheres per second", output, re.DOTALL)
    assert ", 0 fall through" in output
    for fault in ["screw 3", "output spacer right", "washer 2 copy", "dowel"]:
        assert fault in output.partition("Clash report")[2]


def test_an_internal_error_is_not_taken_for_a_failed_check(monkeypatch, capsys):
    monkeypatch.setattr(cli.check, "check", lambda *_, **__: {}["lost"])
    assert run("check touch.obj") == 3
    assert re.search("KeyError: 'lost'\noctcollide: internal error", capsys.readouterr().err)


def test_ignore_takes_the_names_that_the_summary_shows(files, capsys):
    parts = {"disc#1:5:2": PLATE, "roller#1:101:7": block(9), "roller#1:102:7": shapes.box(50, 60)}
    write_obj(files / "cad.obj", **parts)
    assert run("check cad.obj") == 1
    assert " disc and roller #101 " in capsys.readouterr().out
    ignoring = ["check", "cad.obj", "--ignore", "disc"]
    assert [cli.main([*ignoring, name]) for name in ("roller #101", "roller #102")] == [0, 1]


def test_ctrl_c_ends_the_command_without_a_traceback(monkeypatch, capsys):
    def interrupted():
        raise KeyboardInterrupt

    monkeypatch.setattr(demo, "sections", interrupted)
    assert cli.main(["demo"]) == 130
    assert capsys.readouterr().err == "Interrupted.\n"


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("clash.obj", 1),
        ("touch.obj", 0),
        ("gap.obj", 0),
        ("plate.obj block.obj", 1),
        ("clash.obj --tolerance 0.3", 0),
        ("clash.obj --tolerance 0.2", 1),
        ("clash.obj --tolerance auto", 1),
        ("clash.obj --units cm --tolerance 3mm", 0),
        ("clash.obj --units cm --tolerance 2mm", 1),
        ("gap.obj --clearance 0.4", 0),
        ("gap.obj --clearance 0.6", 1),
        ("gap.obj --units in --clearance 13mm", 1),
        ("touch.obj --clearance 0.1", 1),
        ("clash.obj --ignore bl* plate", 0),
        ("clash.obj far.obj --ignore far plate", 1),
        ("clash.obj far.obj --ignore block plate --ignore far plate", 0),
        ("clash.obj --against far.obj", 0),
        ("plate.obj block-in-m.glb --units mm", 1),
        ("plate.obj --against far.obj block.obj", 1),
        ("plate.obj --against block.obj --against far.obj", 1),
        ("plate-in-mm.3mf --against block-in-m.glb --units mm --tolerance 0.2", 1),
        ("plate-in-mm.3mf --against block-in-m.glb --units m --tolerance 0.3mm", 0),
    ],
)
def test_the_exit_status_is_the_verdict(line, status, capsys):
    assert run(f"check {line}") == status
    output = capsys.readouterr()
    assert output.out
    assert not output.err


def test_a_failed_check_names_the_parts_and_saves_every_output(files, capsys):
    assert run("check clash.obj --units mm -o r.json -o r.csv --output r.html") == 1
    assert re.search(r"overlap.*0\.25.*", capsys.readouterr().out)
    (finding,) = oc.load_report("r.json")
    assert ({finding.a, finding.b}, finding.depth) == ({"plate", "block"}, pytest.approx(0.25))
    (row,) = csv.DictReader((files / "r.csv").read_text().splitlines())
    assert (row["kind"], row["units"]) == ("overlap", "mm")
    assert "plate" in (files / "r.html").read_text()


@pytest.mark.parametrize(
    ("before", "now", "status"),
    [
        ("clash.obj", "clash.obj", 0),
        ("clash.obj", "deeper.obj", 1),
        ("deeper.obj", "clash.obj", 0),
        ("clash.obj", "gap.obj", 0),
        ("touch.obj", "clash.obj", 1),
        ("clash.obj", "clash.obj cap.obj", 0),
        ("clash.obj", "clash.obj cap.obj --clearance 1", 1),
    ],
)
def test_with_a_baseline_only_new_or_worse_failures_count(before, now, status):
    run(f"check {before} -o old.json")
    assert run(f"check {now} --baseline old.json") == status


@pytest.mark.parametrize(
    ("options", "rules"),
    [
        ("--tolerance 0.50", None),
        ("", "the default tolerance"),
        ("--tolerance auto --clearance 1", 'a tolerance of "auto" with a clearance of 1'),
    ],
)
def test_a_baseline_made_with_other_options_is_pointed_out(options, rules, capsys):
    run("check clash.obj --tolerance 0.5 -o old.json")
    run(f"check clash.obj --baseline old.json {options}")
    told = " ".join(capsys.readouterr().out.split())
    found = re.findall(r"had a tolerance of 0\.5, and this has (.*)\. That alone", told)
    assert found == ([rules] if rules else [])


def test_a_baseline_is_read_before_it_is_replaced():
    run("check clash.obj -o old.json")
    assert [run("check deeper.obj --baseline old.json -o old.json") for _ in range(2)] == [1, 0]


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("check missing.stl", "'missing.stl': No such file"),
        ("check clash.obj --against missing.stl", "'missing.stl': No such file"),
        ("check .", "it is a folder"),
        ("check notes.txt", "extension must be one of"),
        ("check broken.glb", "Cannot load 'broken.glb'"),
        ("check clash.obj --units cubits", "one of .*mm"),
        ("check clash.obj --tolerance 0.1mm", "--units mm"),
        ("check clash.obj --units mm --tolerance 1cubit", "not a known unit"),
        ("check clash.obj --tolerance tight", "'auto' or a length"),
        ("check clash.obj --tolerance nan", "'auto' or a length"),
        ("check clash.obj --clearance -1", "length from 0"),
        ("check clash.obj --ignore plat block", "Did you mean 'plate'"),
        ("check plate-in-mm.3mf block-in-m.glb", "Choose one with --units"),
        ("check plate-in-mm.3mf --against block-in-m.glb", "Choose one with --units"),
        ("check far.obj plate-in-mm.3mf --against block-in-m.glb", "Choose one with --units"),
        ("check clash.obj --baseline missing.json", "'missing.json': No such file"),
        ("check clash.obj --baseline broken.json", "Cannot read 'broken.json'"),
        ("check clash.obj -o clash.obj", r"must end in \.csv"),
        ("check clash.obj -o nowhere/r.json", "'nowhere': No such folder"),
        ("info missing.stl", "'missing.stl': No such file"),
        ("info broken.glb", "Cannot load 'broken.glb'"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(line, advice, files, capsys):
    before = {path: path.read_bytes() for path in files.iterdir()}
    assert run(line.replace("check", "check -o first.json")) == 2
    output = capsys.readouterr()
    assert not output.out
    assert re.fullmatch(f"octcollide: error: .*{advice}.*\n", output.err)
    assert {path: path.read_bytes() for path in files.iterdir()} == before


@pytest.mark.parametrize(
    ("line", "doubt"),
    [
        ("check plate.obj", "only one part"),
        ("check far.obj --against block-in-m.glb", "taken to be in m"),
        ("check far.obj block-in-m.glb", "'block-in-m.glb' is in m, but .* for 'far.obj', so"),
        ("check plate-in-mm.3mf cap.obj --against far.obj", "'cap.obj' and 1 more, .* in mm"),
        ("info far.obj block-in-m.glb", "taken to be in m"),
    ],
)
def test_a_doubtful_pass_comes_with_a_warning(line, doubt, capsys):
    assert run(line) == 0
    assert re.fullmatch(f"octcollide: warning: .*{doubt}.*\n", capsys.readouterr().err)


def test_info_lists_parts_triangles_units_and_what_is_open(files, capsys):
    vertices, faces = shapes.sphere(1, subdivisions=2)
    parts = {"plate": PLATE, "holed": (vertices, faces[1:]), "sheet": (PLATE[0], PLATE[1][:2])}
    write_obj(files / "mixed.obj", **parts)
    assert run("info mixed.obj") == 0
    output = capsys.readouterr().out
    assert "3 parts, 3 distinct, with 333 triangles" in output
    assert "Units: not stated.\nSize: 11 x 11 x 11." in output
    for row in ["12 +closed +plate", "319 +open, solid +holed", "2 +open, surface +sheet"]:
        assert re.search(f"^ +{row}$", output, re.MULTILINE)


def test_info_lists_the_groups_that_hold_several_parts(files, capsys):
    scene, cube = oc.Scene(), oc.Mesh(*shapes.box(0, 1))
    for group, parent in [("arm", None), ("servo", "arm"), ("wrapper", "arm")]:
        scene.add(group, parent=parent)
    for part, parent in [("case", "servo"), ("horn", "servo"), ("link", "wrapper"), ("bed", None)]:
        scene.add(part, cube, parent=parent)
    scene.to_trimesh().export(files / "arm.glb")
    assert run("info arm.glb") == 0
    assert capsys.readouterr().out.endswith("\n\n  parts  group\n      3  arm\n      2  servo\n")
    run("info plate-in-mm.3mf")
    assert "group" not in capsys.readouterr().out


def test_info_gives_the_stated_unit_or_converts_it(capsys):
    run("info plate-in-mm.3mf")
    assert "Units: mm.\nSize: 10 x 10 x 10.\nEvery part is closed." in capsys.readouterr().out
    run("info plate-in-mm.3mf --units cm")
    assert "Units: cm.\nSize: 1 x 1 x 1." in capsys.readouterr().out


def test_a_name_that_the_terminal_cannot_show_is_spelled_out(files):
    write_obj(files / "named.obj", **{"\u8ef8": PLATE, "block": block(9)})
    done = run_apart("check named.obj", env={"PYTHONIOENCODING": "ascii"}, capture_output=True)
    assert (done.returncode, done.stderr) == (1, "")
    assert r"\u8ef8" in done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="a closed pipe is another error on Windows")
def test_a_reader_that_has_gone_does_not_change_the_verdict():
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        done = run_apart("check touch.obj", stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (0, "")


def test_real_pins_pass_only_once_their_facets_are_forgiven(data):
    command = ["check", str(data / "assemblies" / "pins.glb")]
    assert [cli.main(command), cli.main([*command, "--tolerance", "auto"])] == [1, 0]


def test_strict_fails_on_a_warning_and_on_a_part_that_is_gone():
    assert (run("check gap.obj --strict"), run("check plate.obj --strict")) == (0, 1)
    assert run("check gap.obj far.obj -o old.json") == 0
    assert run("check gap.obj --baseline old.json") == 0
    assert run("check gap.obj --baseline old.json --strict") == 1


def test_ignore_only_keeps_the_descendants():
    scene, cube = oc.Scene(), oc.Mesh(*PLATE)
    for name, parent in [("base", None), ("arm", "base"), ("hand", "arm")]:
        scene.add(name, cube, oc.transform([9, 0, 0]), parent=parent)
    scene.to_trimesh().export("arm.glb")
    assert run("check arm.glb --ignore base arm") == 0
    assert run("check arm.glb --ignore-only base arm") == 1
    assert run("check arm.glb --ignore-only base arm --ignore-only arm hand --strict") == 0


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
@pytest.mark.parametrize("streams", ["2>&-", "2</dev/null", ">&- 2>&-", "1</dev/null 2</dev/null"])
@pytest.mark.parametrize(
    ("line", "status"),
    [("check plate.obj", 0), ("check clash.obj", 1), ("check missing.obj", 2), ("check", 2)],
)
def test_closed_streams_do_not_change_the_status(streams, line, status):
    done = subprocess.run(
        ["sh", "-c", f'exec "$0" -m octcollide {line} {streams}', sys.executable],
        env={**os.environ, "PYTHONPATH": os.path.dirname(oc.__path__[0])},
        capture_output=True,
        check=False,
    )
    assert done.returncode == status
    assert b"octcollide:" not in done.stdout


def test_split_bodies_finds_a_clash_within_one_stl(files, capsys):
    trimesh.util.concatenate(trimesh.Trimesh(*PLATE), trimesh.Trimesh(*block(9))).export("both.stl")
    assert run("check both.stl") == 0
    assert "--split-bodies" in capsys.readouterr().err
    assert run("check both.stl --split-bodies") == 1
    assert re.search(r"overlap +1 +both\[0\] and both\[1\]", capsys.readouterr().out)
    assert run("info both.stl --split-bodies") == 0
    assert capsys.readouterr().out.startswith("2 parts")


@pytest.mark.parametrize(
    ("name", "said"),
    [("3mf_prusa_volumes.3mf", "several bodies"), ("step_names_nauo.step", "drawn in mm")],
)
def test_info_says_what_the_table_of_parts_does_not_show(data, name, said, capsys):
    assert cli.main(["info", str(data / "exchange" / name)]) == 0
    assert said in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("options", "note"),
    [
        ("--tolerance 0.01", "--tolerance 0.01 was taken as 0.01 m, which is 10 mm"),
        ("--tolerance 0.01mm", None),
        ("--tolerance 0.01 --units mm", None),
        ("--clearance 0", None),
    ],
)
def test_a_bare_length_beside_a_millimetre_step_file_is_spelled_out(data, options, note, capsys):
    path = data / "exchange" / "step_names_nauo.step"
    assert cli.main(["check", str(path), *options.split()]) == 1
    notes = " ".join(capsys.readouterr().err.split())
    assert note in notes and "0.01mm" in notes if note else not notes


def test_rules_come_from_files_and_from_ignore_within(files, capsys):
    (files / "rules.toml").write_text('[[rule]]\na = "block"\ntolerance = 0.3\nreason = "A fit."')
    assert (
        run("check clash.obj --rules rules.toml"),
        run("check deeper.obj --rules rules.toml"),
    ) == (0, 1)
    assert "A fit." in capsys.readouterr().out
    samples.gearbox().to_trimesh().export("gearbox.glb")
    assert run("check gearbox.glb --tolerance auto --ignore-within frame") == 1
    assert run("check gearbox.glb --tolerance auto --ignore-within frame --ignore-within *put") == 0
    (files / "rules.toml").write_text('[[rule]]\na = "block"\ndepth = 0.3')
    assert run("check clash.obj --rules rules.toml") == 2
    assert "in rule 1, the key 'depth' is unknown" in capsys.readouterr().err


def test_volumes_are_shown_if_asked_for(capsys):
    assert run("check clash.obj --units mm --volumes") == 1
    assert " 9 mm3 " in capsys.readouterr().out


def test_a_missing_extra_is_named_before_any_work(monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "octcollide.analysis.formats.bcf_format", raising=False)
    monkeypatch.setitem(sys.modules, "bcf.v2", None)
    assert run("check missing.obj -o topics.bcf") == 2
    assert "pip install bcf-client" in capsys.readouterr().err
