"""Saving and loading reports."""

import csv
import errno
import json
import os
from pathlib import Path

import numpy as np
import pytest
from lxml import html
from numpy.testing import assert_allclose

import octcollide as oc

# Saved by the first release. Never write it again: every later release must read it as it is.
SAMPLE = Path(__file__).with_name("report-format-1.json")

AWKWARD = ["=SUM(A1)", "<b>", '"><script>', " +1", "@x", "-", "'q", "a;=b,\n", "é歯車", "\udcff"]


@pytest.fixture
def awkward(row):
    return oc.check(row({name: 1.75 * i for i, name in enumerate(AWKWARD)}))


def test_json_is_strict_and_gives_the_same_report_back(every_kind, awkward, row, tmp_path):
    sets = oc.check(row({"x": [0, 0.1], "y": 3}), row({"y": 1.9, "x": 2}), tolerance="auto")
    for report in oc.check(every_kind, clearance=1), awkward, sets, oc.check(row({}), row({})):
        report.save(tmp_path / "report.json")
        document = json.loads((tmp_path / "report.json").read_bytes(), parse_constant=pytest.fail)
        assert (document["format_version"], document["ok"]) == (1, report.ok)
        loaded = oc.load_report(tmp_path / "report.json")
        assert loaded == report
        assert str(loaded) == str(report)


def test_format_1_still_loads():
    report = oc.load_report(SAMPLE)
    assert (report.units, report.tolerance, report.clearance) == ("mm", 0.01, 1)
    assert (report.pose_count, report.ok) == (3, False)
    assert [(f.kind, f.a, f.b, f.pose) for f in report] == [
        ("contained", "seed", "case", -1),
        ("overlap", "flat", "upright", -1),
        ("overlap", "case", "cart", 2),
        ("touch", "case", "cart", 1),
        ("near", "case", "cart", 0),
    ]
    assert_allclose(report.depth[1:], [np.nan, 0.25, 0, 0])
    assert_allclose(report.distance, [0, 0, 0, 0, 0.5])
    assert "seed inside case" in str(report)
    assert "no inside: flat and upright" in str(report)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"findings": [', '"findings": ', "it is not JSON"),
        ("octcollide report", "scene", "not a report that octcollide saved"),
        ('"format_version": 1', '"format_version": 3', "in format 3.*Upgrade octcollide"),
        ('"clearance"', '"gap"', "'clearance' is missing"),
        ('"units": "mm"', '"units": "cubits"', "units is 'cubits'"),
        ('"kind": "near"', '"kind": "far"', r"findings\[4\], 'kind' is 'far'"),
        ('"a": "seed"', '"a": "pip"', r"findings\[0\], 'a' is 'pip'"),
        ('"pose": 2', '"pose": 3', "'pose' is 3"),
        ('"depth": 0.25', '"depth": "0.25"', "'depth' is '0.25'"),
        ('"depth": null', '"depth": NaN', "must be finite"),
        ('"point": [', '"point": [1, ', "three coordinates"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(tmp_path, old, new, message):
    (tmp_path / "bad.json").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(oc.LoadError, match=f"bad.json.*{message}"):
        oc.load_report(tmp_path / "bad.json")


def test_a_missing_file_or_a_folder_is_not_loaded(tmp_path):
    with pytest.raises(FileNotFoundError):
        oc.load_report(tmp_path / "none.json")
    with pytest.raises(oc.LoadError, match="is a folder"):
        oc.load_report(tmp_path)


def rows_of(report, path, encoding):
    report.save(path)
    with path.open(newline="", encoding=encoding) as file:
        return list(csv.DictReader(file))


def test_csv_has_exact_numbers_and_leaves_nan_empty(every_kind, tmp_path):
    report = oc.check(every_kind, clearance=1)
    rows = rows_of(report, tmp_path / "REPORT.CSV", "ascii")
    assert (
        " ".join(rows[0])
        == "a b pose kind depth distance x y z faceting converged units inner time id_a id_b volume"
    )
    assert [row["depth"] for row in rows[2:4]] == ["", "0.25"]
    assert [[float(row[axis]) for axis in "xyz"] for row in rows] == report.point.tolist()
    assert {row["units"] for row in rows} == {"mm"}


def test_names_stay_text_in_a_spreadsheet(awkward, tmp_path):
    rows = rows_of(awkward, tmp_path / "report.csv", "utf-8-sig")
    guarded = {"'=SUM(A1)", "' +1", "'@x", "'-", "''q"}
    plain = {"<b>", '"><script>', "a;=b,\n", "é歯車", "\\udcff"}
    assert {row[side] for row in rows for side in "ab"} == guarded | plain
    assert (tmp_path / "report.csv").read_bytes().startswith(b"\xef\xbb\xbf")


def test_names_stay_text_in_a_notebook(awkward, row):
    shown = awkward, awkward.clashes, awkward.compare(oc.check(row({})))
    for tree in (html.fromstring(each._repr_html_()) for each in shown):
        assert not tree.xpath("//b | //script | //*[@src or @href]")
    assert "=SUM(A1) and <b>" in html.fromstring(awkward[awkward.b == "<b>"]._repr_html_()).xpath(
        "string()"
    )


@pytest.mark.parametrize("name", ["report.csv", "report.json", "report.html"])
@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_old_file_and_no_other(
    awkward, tmp_path, monkeypatch, name, fault
):
    def fail(descriptor):
        raise fault

    (tmp_path / name).write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(fault)):
        awkward.save(tmp_path / name)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "old")]


@pytest.mark.skipif(os.name != "posix", reason="needs links and file modes")
def test_saving_over_a_file_keeps_its_links_and_mode(awkward, tmp_path):
    real, link = tmp_path / "real", tmp_path / "link.json"
    real.touch(0o600)
    link.symlink_to(real)
    awkward.save(link)
    assert oc.load_report(real) == awkward
    assert real.stat().st_mode & 0o777 == 0o600


def test_bad_paths_say_what_is_wrong(awkward, tmp_path):
    with pytest.raises(ValueError, match=r"must end in \.csv, \.json or \.html"):
        awkward.save(tmp_path / "report.xlsx")
    with pytest.raises(FileNotFoundError, match=r"No such folder.*missing"):
        awkward.save(tmp_path / "missing" / "report.csv")
    with pytest.raises(TypeError, match="path is of type int"):
        awkward.save(1)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(os.name != "posix", reason="needs named pipes")
def test_a_pipe_is_not_replaced_by_a_file(awkward, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "link.json").symlink_to(tmp_path / "pipe")
    with pytest.raises(OSError, match=r"Not an ordinary file.*link\.json"):
        awkward.save(tmp_path / "link.json")
    assert (tmp_path / "pipe").is_fifo()
