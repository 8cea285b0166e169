"""Real assemblies, against OpenCASCADE's booleans on their exact solids."""

import csv

import pytest
from peers import require_module

import octcollide as oc
from octcollide import cli

require_module("OCP")


@pytest.mark.parametrize(
    "name", ["as1-oc-214.stp.gz", "xy_joint_left_pinned.step.gz", "leader_arm.step.gz"]
)
@pytest.mark.filterwarnings("error::octcollide.LoadWarning")
def test_auto_finds_every_clash_and_no_false_one(data, name):
    """The joint's screw heads cut countersinks that fail to mesh unless they are mended."""
    stem = name.partition(".")[0]
    parts, pairs = (
        list(csv.DictReader((data / "cad" / f"{stem}.{kind}.csv").read_text().splitlines()))
        for kind in ("parts", "expected")
    )
    scene = oc.load_scene(data / "cad" / name)
    assert len(scene.names) == len(parts)
    index = {part: i for i, part in enumerate(scene.names)}
    found = {(index[each.a], index[each.b]) for each in oc.check(scene, tolerance="auto").clashes}
    verdicts = {(int(pair["i"]), int(pair["j"])): pair["verdict"] for pair in pairs}
    assert {pair for pair, verdict in verdicts.items() if verdict == "clash"} <= found
    assert not [pair for pair in found if verdicts.get(pair, "clear") == "clear"]


def test_a_revision_with_the_same_placeholders_has_a_new_clash(data, tmp_path):
    old, new = (data / "exchange" / f"step_names_nauo{end}.step" for end in ("", "_rev_b"))
    (report := oc.check(oc.load_scene(old))).save(baseline := tmp_path / "old.json")
    assert len(oc.check(oc.load_scene(new)).compare(report).new) == 1
    assert cli.main(["check", str(new), "--baseline", str(baseline)]) == 1


@pytest.mark.parametrize(("deflection", "least_found"), [(None, 0.05), ("0.002 mm", 0.02)])
def test_auto_finds_press_fits_and_no_other_fit(data, deflection, least_found):
    """A shaft's name has its diameter, its diametral interference and its clocking."""
    scene = oc.load_scene(data / "cad" / "fits.step.gz", deflection=deflection)
    fits = {name: float(name.split("_")[2]) for name in scene.names if name.startswith("shaft")}
    found = set(oc.check(scene, tolerance="auto").clashes.b)
    pressed = {name for name, interference in fits.items() if interference > 0}
    assert (len(fits), len(pressed)) == (100, 60)
    assert {name for name in pressed if fits[name] >= least_found} <= found <= pressed
