import math

import pytest

import octcollide as oc
from octcollide import samples


def by_pair(findings):
    return {frozenset((finding.a, finding.b)): finding for finding in findings}


def test_every_part_of_the_gearbox_is_a_sound_solid():
    scene = samples.gearbox()
    for mesh in {scene[name].mesh for name in scene.names}:
        welded = mesh.to_trimesh()
        welded.merge_vertices()
        assert welded.is_volume
        assert not len(oc.self_intersections(mesh))


def test_the_planted_faults_are_the_only_clashes_beyond_faceting():
    clashes = by_pair(oc.check(samples.gearbox(), tolerance="auto").clashes)
    planted = {
        ("bed", "screw 3"): ("overlap", 2),
        ("wheel", "output spacer right"): ("overlap", 0.6),
        ("washer 2", "washer 2 copy"): ("duplicate", 1.5),
        ("bed", "dowel"): ("contained", 10),
    }
    assert {pair: (each.kind, each.depth) for pair, each in clashes.items()} == {
        frozenset(pair): (kind, pytest.approx(depth, rel=0.01))
        for pair, (kind, depth) in planted.items()
    }


def test_without_faults_faces_mate_and_only_the_shafts_facets_overlap():
    report = oc.check(samples.gearbox(faults=False))
    assert by_pair(report)[frozenset(("bed", "foot left"))].kind == "touch"
    assert frozenset(("input shaft", "input bush left")) in by_pair(report.clashes)
    sag_of_a_bore_facet = 8 * (1 - math.cos(math.pi / 48))
    for clash in report.clashes:
        assert "shaft" in clash.a + clash.b
        assert clash.depth <= sag_of_a_bore_facet
