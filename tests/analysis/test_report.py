"""A report as a sequence, as columns and as intervals."""

import pickle
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from peers import require_module

import octcollide as oc


@pytest.fixture
def report(every_kind):
    return oc.check(every_kind, clearance=1)


@pytest.mark.parametrize(
    "field", ["a", "b", "pose", "kind", "depth", "distance", "point", "faceting", "converged"]
)
def test_columns_agree_with_findings_and_are_read_only(report, field):
    column = getattr(report, field)
    assert_array_equal(column, [getattr(finding, field) for finding in report])
    with pytest.raises(ValueError, match="read-only"):
        column[0] = column[1]


def test_findings_are_chosen_as_rows_of_an_array_are(report):
    assert report[-1].kind == report[np.int64(5)].kind == "near"
    assert report[1:3].a.tolist() == ["case", "flat"]
    assert report[report.kind == "overlap"].a.tolist() == ["flat", "overlap 1"]
    assert report[[5, 0]].kind.tolist() == ["near", "duplicate"]
    assert not report[[]]
    assert report.index(report[2]) == 2
    assert len({*report, *report}) == 6
    with pytest.raises(IndexError, match="index is 6"):
        report[6]
    with pytest.raises(TypeError, match="Columns are attributes"):
        report["depth"]


def test_a_report_has_no_truth_value(report):
    with pytest.raises(TypeError, match=r"use \.ok"):
        bool(report)


def test_reports_differ_by_a_last_bit_or_by_a_setting(row):
    report = oc.check(row({"a": 0, "b": 2.5}), clearance=1)
    assert report == oc.check(row({"a": 0, "b": 2.5}), clearance=1)
    assert report != oc.check(row({"a": 0, "b": np.nextafter(2.5, 3)}), clearance=1)
    assert report != oc.check(row({"a": 0, "b": 2.5}), clearance=2)


def test_intervals_are_runs_of_each_pair_with_their_worst(row):
    places = {"left": 0, "right": 6, "stop": 8, "cart": [1.5, 1.75, 3, 4, 4.5, 4.25, 2, 3, 1.75]}
    report = oc.check(row(places))
    assert [(i.a, i.b, i.first, i.last, i.worst.pose) for i in report.intervals] == [
        ("right", "stop", -1, -1, -1),
        ("left", "cart", 0, 1, 0),
        ("right", "cart", 3, 5, 4),
        ("left", "cart", 6, 6, 6),
        ("left", "cart", 8, 8, 8),
    ]
    assert [(i.first, i.last) for i in report.clashes.intervals] == [(0, 1), (4, 5), (8, 8)]
    assert report[::-1].intervals == report.intervals


def test_pandas_gets_a_row_for_each_finding(report):
    require_module("pandas")
    table = report.to_pandas()
    assert (
        " ".join(table)
        == "a b pose kind depth distance x y z faceting converged inner time id_a id_b volume"
    )
    assert table.loc[5, ["a", "kind", "distance", "x"]].tolist() == ["near 1", "near", 0.5, 2.25]
    assert table.attrs["units"] == "mm"
    table.loc[5, "distance"] = 9
    assert report[5].distance == 0.5
    assert report[:0].to_pandas().shape == (0, 16)


def test_missing_pandas_is_named(report, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="pip install pandas"):
        report.to_pandas()


def test_everything_pickles_without_the_meshes(report):
    for value in report, report.clashes, report[2], report.intervals, report.compare(report):
        pickled = pickle.dumps(value)
        assert pickle.loads(pickled) == value
        assert b"Mesh" not in pickled
    assert str(pickle.loads(pickle.dumps(report))) == str(report)


def test_a_finding_stays_read_only_through_a_pickle(row):
    finding = oc.check(row({"a": 0, "b": 1.5}))[0]
    opened = pickle.loads(pickle.dumps(finding, 4))
    assert opened == finding
    assert not opened.point.flags.writeable
