"""What a report's page holds. tests/browser shows that it works."""

import pickle
import sys

import numpy as np
import pytest
from lxml import html
from peers import require_module

import octcollide as oc

NAMES = ["<b>", '"><script>', "</script><!--", "$view ${script}", "&amp;", "é歯車", "\udcff", "a\n"]


@pytest.fixture
def page_of(tmp_path):
    def save(report):
        report.save(tmp_path / "report.html")
        return html.parse(tmp_path / "report.html").getroot()

    return save


def without_parts(report):
    return pickle.loads(pickle.dumps(report))


def table(page):
    return [[cell.text_content() for cell in row] for row in page.xpath("//*[@id='findings']//tr")]


def test_names_stay_text_and_nothing_is_linked(row, page_of):
    require_module("k3d")
    page = page_of(oc.check(row({name: 1.75 * i for i, name in enumerate(NAMES)})))
    assert page.findtext(".//h1") == "Failed: 7 clashes among 8 parts."
    assert [script.get("id") for script in page.iter("script")] == ["view-source", None]
    assert page.xpath("//b | //@src | //@href") == ["data:,"]
    spelled_out = {*NAMES[:-2], "\\udcff", "a\\n"}
    assert set(page.xpath("//td[@class='part']/text()")) == spelled_out
    assert set(page.xpath("//td[@class='part']/@title")) == spelled_out


def test_the_table_has_every_finding_with_the_inner_part_first(every_kind, page_of):
    rows = table(page_of(without_parts(oc.check(every_kind, clearance=1))))
    assert rows[0] == ["kind", "depth", "gap", "part", "other part", "where"]
    assert [row[0] for row in rows[1:3]] == ["duplicate", "contained"]
    assert rows[2][3:5] == ["seed", "case"]
    assert [row[:5] for row in rows[3:]] == [
        ["overlap", "crossing", "", "flat", "upright"],
        ["overlap", "0.25 mm", "", "overlap 1", "overlap 2"],
        ["touch", "", "", "touch 1", "touch 2"],
        ["near", "", "0.5 mm", "near 1", "near 2"],
    ]


def test_the_page_holds_every_sentence_of_the_summary(every_kind, page_of):
    report = without_parts(oc.check(every_kind, clearance=1))
    sentences = html.fromstring(report._repr_html_()).xpath("//p//text()")
    text = page_of(report).text_content()
    assert len(sentences) > 2
    assert all(sentence in text for sentence in sentences)


@pytest.mark.parametrize("library", ["k3d", "matplotlib"])
def test_without_the_extra_the_page_gives_the_command(row, page_of, monkeypatch, library):
    monkeypatch.setitem(sys.modules, library, None)
    page = page_of(oc.check(row({"left": 0, "right": 1.5})))
    assert 'pip install "k3d>=3.2,<3.3" "matplotlib>=3.8"' in page.find(".//header").text_content()
    assert page.find(".//iframe") is None
    assert table(page)[1][:4] == ["overlap", "0.5 mm", "left", "right"]


def test_a_loaded_report_says_to_check_again(row, page_of, tmp_path):
    oc.check(row({"left": 0, "right": 1.5})).save(tmp_path / "report.json")
    page = page_of(oc.load_report(tmp_path / "report.json"))
    assert "run the check again" in page.find(".//header").text_content()
    assert page.find(".//iframe") is None
    assert len(table(page)) == 2


def test_too_many_parts_leave_the_view_out(row, page_of):
    page = page_of(oc.check(row({f"cube {i}": 3 * i for i in range(5001)})))
    assert "check fewer parts" in page.find(".//header").text_content()
    assert page.find(".//iframe") is None


def test_a_long_table_keeps_the_worst_and_says_so(row, page_of):
    report = oc.check(row({"still": 0, "moving": np.linspace(1.75, 1.5, 5001).tolist()}))
    page = page_of(without_parts(report))
    assert "the worst 5,000 of 5,001 findings" in page.find(".//header").text_content()
    assert [int(row[2]) for row in table(page)[1:]] == list(range(5000, 0, -1))


@pytest.mark.parametrize(("places", "views"), [({}, 0), ({"left": 0, "right": 5}, 1)])
def test_a_report_with_no_findings_has_no_table(row, page_of, places, views):
    require_module("k3d")
    page = page_of(oc.check(row(places)))
    assert page.findtext(".//h1").startswith("Passed")
    assert table(page) == []
    assert len(page.findall(".//iframe")) == views
