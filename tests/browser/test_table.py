"""The table on a page. These pages are saved without a view, so that they open quickly."""

import pickle
import sys

import pytest

import octcollide as oc

AWKWARD = 'lid "A" \\ </script><b>*'


def machine(depths=(0.5, 0.25, 0.125)):
    """Two motors with a rotor each, bolts in a frame, and a lid that is near."""
    scene = oc.Scene("mm")
    cube, bolt, rotor = (oc.Mesh(*oc.shapes.box(0, 2)) for _ in range(3))
    whole = scene.add("machine")
    for number, depth in (9, depths[0]), (10, depths[1]):
        motor = scene.add(f"motor {number}", None, oc.transform([0, 10 * number, 0]), parent=whole)
        scene.add(f"case {number}", cube, parent=motor, tags={"class": ("Part", "Cast case")})
        scene.add(f"rotor {number}", rotor, oc.transform([2 - depth, 0, 0]), parent=motor)
    scene.add("frame", cube, parent=whole, tags={"class": "Part", "note": "<b>"})
    for name, x in ("bolt 1", 2 - depths[2]), ("bolt 2", -1.9375):
        scene.add(name, bolt, oc.transform([x, 0, 0]), parent=whole, tags={"class": "Bolt"})
    scene.add(AWKWARD, cube, oc.transform([-2.5, 90, 0]), parent=whole)
    return scene


@pytest.fixture(scope="module")
def open_page(shared_tab, tmp_path_factory):
    shared_tab.page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    def save_and_open(subject):
        path = tmp_path_factory.mktemp("table") / "report.html"
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(sys.modules, "k3d", None)
            subject.save(path)
        return shared_tab.open(path.as_uri())

    yield save_and_open
    assert shared_tab.errors == shared_tab.refused == []


@pytest.fixture
def page(open_page):
    return open_page(oc.check(machine(), clearance=1))


def second_parts(page):
    return page.locator("#findings td.part + td.part").all_inner_texts()


def groups(page):
    buttons = page.locator(".group button").all()
    return [tuple(each.locator("b, span").all_inner_texts()) for each in buttons]


def test_headings_sort_by_value_with_blanks_last(page):
    worst_first = ["rotor 9", "rotor 10", "bolt 1", "bolt 2"]
    assert second_parts(page) == [*worst_first, AWKWARD]
    for heading, expected in [
        ("depth", [*worst_first, AWKWARD]),
        ("depth", [*worst_first[::-1], AWKWARD]),
        ("gap", [AWKWARD, *worst_first]),
        ("other part", ["bolt 1", "bolt 2", AWKWARD, "rotor 9", "rotor 10"]),
    ]:
        page.locator(f"th button:text-is('{heading}')").click()
        assert second_parts(page) == expected, heading


def test_rows_are_filtered_by_words_patterns_tags_and_kind(page):
    for text, expected in [
        ("OTO", ["rotor 9", "rotor 10"]),
        ("bolt frame", ["bolt 1", "bolt 2"]),
        ("b*2", ["bolt 2"]),
        ("olt*", []),
        ("rotor ?", ["rotor 9"]),
        ("*9 lid", [AWKWARD]),
        ("class=bolt", ["bolt 1", "bolt 2"]),
        ("class=Cast c*", ["rotor 9", "rotor 10", AWKWARD]),
        ('class="cast case" rotor', ["rotor 9", "rotor 10"]),
        ("class=Cast", []),
        ("*a" * 40 + "(", []),
    ]:
        page.get_by_label("Filter by part name").fill(text)
        assert second_parts(page) == expected, text
    page.get_by_label("Filter by part name").fill("")
    page.get_by_label("Filter by tag").select_option("note=<b>")
    assert second_parts(page) == ["bolt 1", "bolt 2"]
    page.get_by_label("Filter by tag").select_option("class=Cast case")
    page.get_by_label("Filter by kind").select_option("near")
    assert second_parts(page) == [AWKWARD]
    assert page.locator("#count").inner_text() == "1 of 5"


def test_rows_are_grouped(page):
    bolts = "2 clashes, up to 0.125 mm"
    expected = {
        "by part": [
            ("case 9", "1 clash, 0.5 mm; 1 near"),
            ("case 10", "1 clash, 0.25 mm"),
            ("frame", bolts),
        ],
        "by repeated pair": [
            ("case 9 and rotor 9", "2 clashes, up to 0.5 mm"),
            ("frame and bolt 1", bolts),
            (f"case 9 and {AWKWARD}", "1 near"),
        ],
        "by subassembly": [
            ("Within motor 9", "1 clash, 0.5 mm"),
            ("Within motor 10", "1 clash, 0.25 mm"),
            ("At the top level", bolts),
            ("Between the top level and motor 9", "1 near"),
        ],
    }
    for grouping, lines in expected.items():
        page.get_by_label("Group").select_option(grouping)
        assert groups(page) == lines
    page.get_by_role("button", name="Within motor 10").click()
    assert "rotor 10" not in second_parts(page)
    page.locator("#findings td", has_text="rotor 9").click()
    page.keyboard.press("ArrowDown")
    assert "rotor 10" in page.locator("tr[aria-current]").inner_text()


def test_a_long_table_grows_as_it_is_read_and_filters_reach_all_of_it(open_page):
    scene, cube = oc.Scene(), oc.Mesh(*oc.shapes.box(0, 2))
    for i in range(451):
        scene.add(f"link {i}", cube, oc.transform([1.5 * i, 0, 0]))
    page = open_page(oc.check(scene))
    rows = page.locator("#findings tbody tr")
    assert rows.count() == 200
    rows.last.locator(".kind").click()
    page.keyboard.press("ArrowDown")
    assert page.locator("tr[aria-current] .part").all_inner_texts() == ["link 200", "link 201"]
    page.get_by_label("Filter by part name").fill("450")
    assert second_parts(page) == ["link 450"]
    page.get_by_label("Filter by part name").fill("")
    for last in 199, 399, 449:
        rows.nth(last).scroll_into_view_if_needed()
    assert rows.count() == 450
    page.get_by_label("Group").select_option("by repeated pair")
    assert groups(page) == [("link 0 and link 1", "450 clashes, up to 0.5")]


def test_the_filters_and_the_table_agree_after_going_back(page):
    page.get_by_label("Filter by part name").fill("rotor")
    page.get_by_label("Filter by kind").select_option("overlap")
    page.goto("about:blank")
    page.go_back()
    assert page.get_by_label("Filter by part name").input_value() == "rotor"
    assert page.get_by_label("Filter by kind").input_value() == "overlap"
    assert second_parts(page) == ["rotor 9", "rotor 10"]


def test_copied_rules_accept_their_pairs(page, tmp_path):
    rules = []
    for name in "rotor 9", "lid":
        page.locator("#findings tr", has_text=name).get_by_role("button").click()
        page.locator("#copied pre", has_text=name).wait_for()
        page.get_by_text("Copied.").wait_for()
        rules.append(page.evaluate("navigator.clipboard.readText()"))
    (tmp_path / "rules.toml").write_text("\n".join(rules))
    report = oc.check(machine(), clearance=1, rules=tmp_path / "rules.toml")
    assert report.clashes.b.tolist() == ["rotor 10", "bolt 1", "bolt 2"]
    assert "near" not in report.kind


def test_a_comparison_shows_and_filters_states(open_page):
    changes = oc.check(machine((0.5, 0.75, -1))).compare(oc.check(machine((-1, 0.25, 0.125))))
    page = open_page(pickle.loads(pickle.dumps(changes)))
    states = {"new": "rotor 9", "worse": "rotor 10", "unchanged": "bolt 2", "resolved": "bolt 1"}
    assert page.locator("td.state").all_inner_texts() == list(states)
    for state, part in states.items():
        page.get_by_label("Filter by state").select_option(state)
        assert second_parts(page) == [part]


def test_the_page_names_its_files_and_shows_the_warnings(open_page, tmp_path):
    paths = [tmp_path / "a&amp;.obj", tmp_path / "sail.obj"]
    for path in paths:
        path.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    report = oc.check(*map(oc.load_scene, paths))
    page = open_page(report)
    assert page.title() == "Clash report: a&amp;.obj against sail.obj"
    assert page.locator("#files").inner_text() == "a&amp;.obj against sail.obj"
    assert page.locator("header .warning:visible").inner_text() == f"Warning: {report.warnings[0]}"
    assert tmp_path.name not in page.content()
