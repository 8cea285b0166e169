"""The `volume` column."""

import csv
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import octcollide as oc
from octcollide import shapes

CUBE = oc.Mesh(*shapes.box(0, 2))


def test_each_clash_has_the_volume_at_its_pose():
    path = CUBE.at(oc.transform([[x, 0, 0] for x in (2.5, 2, 1.5, 1, 0)]))
    report = oc.check(path, CUBE, clearance=1, volumes=True)
    assert_allclose(report.volume[np.argsort(report.pose)], [np.nan, np.nan, 2, 4, 8])
    assert np.isnan(oc.check(path, CUBE).volume).all()


def test_an_open_part_or_a_step_has_none():
    sheet = oc.Mesh([[-1, -1, 1], [5, -1, 1], [-1, 5, 1]])
    assert np.isnan(oc.check(sheet, CUBE, volumes=True).clashes.volume).tolist() == [True]
    through = CUBE.at(oc.transform([[-5, 0, 0], [5, 0, 0]]))
    report = oc.check(through, CUBE, volumes=True, continuous=True)
    assert np.isnan(report.clashes.volume).tolist() == [True]


def test_volumes_are_shown_and_stored(tmp_path):
    scene = oc.Scene("m")
    scene.add("a", oc.Mesh(*shapes.box(0, 0.01)))
    scene.add("b", oc.Mesh(*shapes.box(0.008, 0.02)))
    report = oc.check(scene, volumes=True)
    assert "8 mm3" in str(report)
    for suffix in "json", "csv":
        report.save(tmp_path / f"report.{suffix}")
    for stored in oc.load_report(tmp_path / "report.json"), pickle.loads(pickle.dumps(report)):
        assert stored == report
        assert stored[0].volume == pytest.approx(8e-9)
    (row,) = csv.DictReader((tmp_path / "report.csv").read_text().splitlines())
    assert float(row["volume"]) == pytest.approx(8e-9)
