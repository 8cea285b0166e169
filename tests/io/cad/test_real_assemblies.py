"""Real assemblies, against OpenCASCADE's booleans on their exact solids."""

import csv
import functools
import re
import warnings

import numpy as np
import pytest
from peers import require_module

import octcollide as oc
from octcollide import cli

require_module("OCP")


JOINT, ARM = "xy_joint_left_pinned.step.gz", "leader_arm.step.gz"


@functools.cache
def assembly(data, name):
    """Give the scene, its report, and the reference's rows by name and by pair of names."""
    stem = name.partition(".")[0]
    parts, pairs = (
        list(csv.DictReader((data / "cad" / f"{stem}.{kind}.csv").read_text().splitlines()))
        for kind in ("parts", "expected")
    )
    with warnings.catch_warnings(action="error", category=oc.LoadWarning):
        scene = oc.load_scene(data / "cad" / name)
    by_pair = {(scene.names[int(pair["i"])], scene.names[int(pair["j"])]): pair for pair in pairs}
    report = oc.check(scene, tolerance="auto", volumes=True)
    return scene, report, dict(zip(scene.names, parts, strict=True)), by_pair


def pairs_of(findings):
    return set(zip(findings.a, findings.b, strict=True))


@pytest.mark.parametrize("name", ["as1-oc-214.stp.gz", JOINT, ARM])
def test_auto_finds_every_clash_and_no_false_one(data, name):
    """The joint's screw heads cut countersinks that fail to mesh unless they are mended."""
    _, report, _, pairs = assembly(data, name)
    found, verdicts = pairs_of(report.clashes), {key: row["verdict"] for key, row in pairs.items()}
    assert {pair for pair, verdict in verdicts.items() if verdict == "clash"} <= found
    assert not [pair for pair in found if verdicts.get(pair, "clear") == "clear"]


@pytest.mark.parametrize("name", [JOINT, ARM])
def test_volumes_are_near_those_of_the_exact_solids(data, name):
    scene, report, parts, pairs = assembly(data, name)
    for part, row in parts.items():
        if scene[part].mesh.closed:
            cubic_mm = scene[part].mesh.volume * np.linalg.det(scene[part].world_matrix) * 1e9
            assert cubic_mm == pytest.approx(float(row["volume_mm3"]), rel=0.02)
    rows = [(each.volume * 1e9, pairs[each.a, each.b]) for each in report.clashes]
    exact = [(ours, float(row["volume_mm3"])) for ours, row in rows if row["verdict"] == "clash"]
    assert np.median([abs(ours / theirs - 1) for ours, theirs in exact if theirs]) < 0.05


def test_one_rule_removes_the_clashes_inside_each_servo_and_no_others(data):
    scene, report, parts, _ = assembly(data, ARM)

    def are_in_one_servo(a, b):
        servos = [re.match(r".*XL,XC-330[^/]*/", parts[part]["path"]) for part in (a, b)]
        return all(servos) and servos[0][0] == servos[1][0]

    ruled = oc.check(scene, tolerance="auto", rules=[oc.Rule("XL,XC-*", within=True, ignore=True)])
    others = {pair for pair in pairs_of(report.clashes) if not are_in_one_servo(*pair)}
    assert pairs_of(ruled.clashes) == others
    assert 0 < len(others) < len(report.clashes) / 10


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
