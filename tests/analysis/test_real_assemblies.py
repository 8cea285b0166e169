"""Three CAD assemblies, against gaps from Coal and depths from sampling with libigl."""

import csv
import functools
from types import SimpleNamespace

import pytest

import octcollide as oc

FILES = {"pins": "pins.glb", "cycloidal": "cycloidal.3DXML", "satellite": "FM1_satellite.3DXML"}
CLASHES = {"duplicate", "contained", "overlap"}


def by_pair(findings):
    return {frozenset([finding.a, finding.b]): finding for finding in findings}


@pytest.fixture(scope="module")
def assembly(data):
    """Gives, by name, the `expected` rows and the findings under the `plain` and `auto` rules."""

    @functools.cache
    def load(name):
        path = data / "assemblies" / FILES[name]
        with path.with_suffix(".expected.csv").open(encoding="utf-8", newline="") as file:
            expected = {
                frozenset([row.pop("a"), row.pop("b")]): {k: float(v) for k, v in row.items()}
                for row in csv.DictReader(file)
            }
        scene = oc.load_scene(path, units="mm")
        plain, auto = oc.check(scene, clearance=0.5), oc.check(scene, tolerance="auto")
        return SimpleNamespace(expected=expected, plain=by_pair(plain), auto=by_pair(auto))

    return load


def clashing(findings):
    return {pair for pair, finding in findings.items() if finding.kind in CLASHES}


@pytest.mark.parametrize("name", FILES)
def test_pairs_within_the_clearance_and_their_gaps_are_those_expected(assembly, name):
    found, expected = assembly(name).plain, assembly(name).expected
    gaps = {pair: row["gap_mm"] for pair, row in expected.items()}
    # Coal takes a matrix to be rigid. These are so only to 7e-7, on parts tens of mm across.
    assert {pair: found[pair].distance for pair in found} == pytest.approx(gaps, abs=1e-5)


@pytest.mark.parametrize("name", FILES)
def test_depths_of_closed_parts_reach_those_sampled(assembly, name):
    found, expected = assembly(name).plain, assembly(name).expected
    sampled = {pair: row["depth_mm"] for pair, row in expected.items() if row["both_closed"]}
    assert sampled
    # The table is rounded to 1e-6.
    short = {
        pair: (found[pair].depth, depth)
        for pair, depth in sampled.items()
        if not found[pair].depth >= 0.99 * depth - 1e-6
    }
    assert short == {}


def test_auto_forgives_every_pin(assembly):
    pins = assembly("pins")
    assert clashing(pins.plain) == pins.expected.keys()
    assert clashing(pins.auto) == set()


def test_auto_forgives_most_of_what_meets_in_the_cycloidal_drive(assembly):
    drive = assembly("cycloidal")
    flagged = {pair for pair, row in drive.expected.items() if row["surfaces_meet"]}
    assert len(flagged) == 121
    assert len(clashing(drive.auto)) <= 0.15 * len(flagged)


def test_auto_keeps_every_deep_overlap_of_the_satellite(assembly):
    satellite = assembly("satellite")
    deep = {pair for pair, row in satellite.expected.items() if row["depth_mm"] > 0.1}
    assert len(deep) == 13
    assert deep <= clashing(satellite.auto)


def test_moving_a_whole_assembly_makes_nothing_worse(data):
    scene = oc.load_scene(data / "assemblies" / FILES["cycloidal"])
    baseline = oc.check(scene, tolerance="auto")
    tops = [scene[name] for name in scene if scene[name].parent is None]
    for move in oc.transform([100, 0, 0]), oc.transform(quaternion_xyzw=[1, 2, 3, 4]):
        for top in tops:
            top.matrix = move @ top.matrix
        assert oc.check(scene, tolerance="auto").compare(baseline).ok
