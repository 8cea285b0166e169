"""What rules do to a check."""

import fnmatch
import itertools
import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import octcollide as oc
from octcollide import Rule, shapes
from octcollide.samples import robot_arm

CUBE = oc.Mesh(*shapes.box(0, 4))


def row_of(**places):
    scene = oc.Scene("mm")
    for name, x in places.items():
        scene.add(name, CUBE, oc.transform([x, 0, 0] if np.isscalar(x) else np.outer(x, [1, 0, 0])))
    return scene


def kinds(report):
    return {(finding.a, finding.b): finding.kind for finding in report}


def told(report):
    return " ".join(str(report).split())


def test_an_accepted_clash_comes_back_if_it_deepens():
    rules = [Rule("seal", "plate", tolerance="0.3 mm", reason="It is squeezed.")]
    report = oc.check(row_of(plate=0, seal=3.75), rules=rules)
    assert report.ok
    assert report.rules == tuple(rules)
    assert "tolerance 0.3 mm forgave 1 pair, up to 0.25 mm deep It is squeezed." in told(report)
    deeper = oc.check(row_of(plate=0, seal=3.5), rules=rules)
    assert not deeper.ok
    assert "forgave nothing" in told(deeper)
    assert not deeper.compare(report).ok


def test_a_duplicate_needs_ignoring():
    scene = row_of(a=0, b=0)
    assert not oc.check(scene, rules=[Rule("a", "b", tolerance=9)]).ok
    assert "left out 1 pair" in told(oc.check(scene, rules=[Rule("a", "b", ignore=True)]))


def test_a_forgiven_pair_still_fails_under_a_clearance():
    scene, rule = row_of(a=0, b=3.75), Rule("a", "b", tolerance=0.3)
    report = oc.check(scene, clearance=1, rules=[rule])
    assert (report.ok, kinds(report)) == (False, {("a", "b"): "touch"})
    assert "forgave nothing" in told(report)
    report = oc.check(scene, clearance=1, rules=[rule, Rule("b", clearance=0)])
    assert told(report).startswith(
        "Passed: no clashes among 2 parts, and nothing closer than 1 mm but"
    )


def test_the_ignore_argument_overrides_the_rules():
    scene = row_of(a=0, b=3, c=6)
    rules = [Rule("*", ignore=True), Rule("b", ignore=False)]
    assert list(kinds(oc.check(scene, rules=rules, ignore=[("c", "*")]))) == [("a", "b")]


def test_within_is_about_each_group_alone():
    scene = oc.Scene()
    for i in range(2):
        servo = scene.add(f"servo {i}", matrix=oc.transform([6 * i, 0, 0]))
        scene.add(f"case {i}", CUBE, parent=servo)
        scene.add(
            f"horn {i}", CUBE, oc.transform([3, 0, 0]), parent=scene.add(f"s{i}", parent=servo)
        )
    report = oc.check(scene, rules=[Rule("servo *", within=True, ignore=True)])
    assert list(kinds(report)) == [("horn 0", "case 1")]


GROUPS = {"g0": None, "g1": None, "g2": "g0", "g3": "g0"}
PARTS = {"p0": "g2", "p1": "g2", "p2": "g0", "p3": "g3", "q0": "g1", "q1": "g1", "q2": None}
patterns = st.sampled_from(["*", "p*", "q?", "*0", "g?", "g2", "g1", "p0", "q2", "p2"])
settings_of_a_rule = st.fixed_dictionaries(
    {
        "tolerance": st.sampled_from([None, None, 0.0, 0.6, "auto"]),
        "clearance": st.sampled_from([None, None, 0.0, 0.7, 3.2, 40.0]),
        "ignore": st.sampled_from([None, None, None, True, False]),
    }
)
random_rules = st.one_of(
    st.builds(lambda a, b, given: Rule(a, b, **given), patterns, patterns, settings_of_a_rule),
    st.builds(lambda a, given: Rule(a, within=True, **given), patterns, settings_of_a_rule),
)


def holders(part, pattern):
    """The part and its ancestors, if they match."""
    line = [part]
    while parent := (PARTS | GROUPS)[line[-1]]:
        line.append(parent)
    return {name for name in line if fnmatch.fnmatchcase(name, pattern)}


def applies(rule, a, b):
    if rule.within:
        around_a, around_b = (holders(part, rule.a) & set(GROUPS) for part in (a, b))
        return bool(around_a & around_b) and (around_a <= around_b or around_b <= around_a)
    return any(holders(p, rule.a) and holders(q, rule.b) for p, q in [(a, b), (b, a)])


@settings(max_examples=60)
@given(
    st.lists(random_rules, max_size=5),
    st.integers(0, 999),
    st.sampled_from([None, 0.3]),
    st.sampled_from([0.0, 1.2]),
    st.sampled_from(["one set", "two sets", "continuous"]),
)
def test_each_pair_fares_as_in_a_check_of_its_own(rules, seed, tolerance, clearance, scope):
    rng, scene = np.random.default_rng(seed), oc.Scene()
    for name, parent in GROUPS.items():
        scene.add(name, parent=parent)
    for name, parent in PARTS.items():
        shape = (2, 3) if name in ("p1", "q0") else 3
        scene.add(name, CUBE, oc.transform(rng.integers(0, [40, 14, 2], shape) / 2), parent=parent)
    own = {"tolerance": tolerance, "clearance": clearance, "continuous": scope == "continuous"}
    sets, pairs = [scene], itertools.combinations(PARTS, 2)
    if scope == "two sets":
        sets = scene.select("g0"), scene.select("g1", "q2")
        pairs = itertools.product(*(each.names for each in sets))

    expected, ok = [], True
    for a, b in pairs:
        given = own | {"ignore": False}
        for rule in (rule for rule in rules if applies(rule, a, b)):
            given |= {k: v for k in given if (v := getattr(rule, k, None)) is not None}
        if not given.pop("ignore"):
            alone = oc.check(scene.select(a, b), **given)
            expected += [(f.a, f.b, f.pose, f.kind) for f in alone]
            ok &= alone.ok
    report = oc.check(*sets, rules=rules, **own)
    assert sorted((f.a, f.b, f.pose, f.kind) for f in report) == sorted(expected)
    assert report.ok == ok


def test_a_clearance_holds_between_poses():
    scene = row_of(post=0)
    scene.add("cart", CUBE, oc.transform([[-50, 6, 0], [50, 6, 0]]))
    assert oc.check(scene, continuous=True).ok
    report = oc.check(scene, continuous=True, rules=[Rule("cart", "post", clearance=3)])
    assert (report.ok, kinds(report)) == (False, {("post", "cart"): "near"})
    assert oc.check(scene, continuous=True, clearance=3, rules=[Rule("cart", clearance=1)]).ok


def test_within_keeps_the_pairs_between_two_groups_that_a_third_holds():
    scene = oc.Scene()
    arm = scene.add("servo arm")
    for i in range(2):
        servo = scene.add(f"servo {i}", parent=arm)
        scene.add(f"case {i}", CUBE, oc.transform([3 * i, 0, 0]), parent=servo)
    assert not oc.check(scene, rules=[Rule("servo *", within=True, ignore=True)]).ok


def test_forgiving_a_descendant_is_a_warning():
    scene = row_of(plate=-9, seal=0)
    scene.add("boss", CUBE, oc.transform([12.75, 0, 0]), parent="plate")
    (warning,) = oc.check(scene, rules=[Rule("seal", "plate", tolerance=0.3)]).warnings
    assert warning.endswith("which only() would not: seal with boss.")
    assert not oc.check(scene, rules=[Rule("seal", oc.only("plate"), tolerance=0.3)]).ok
    assert oc.check(scene, rules=[Rule("seal", "boss", tolerance=0.3)], strict=True).ok


def test_a_touch_that_a_new_rule_forbids_is_worse():
    scene = row_of(hot=0, cable=4)
    later = oc.check(scene, rules=[Rule("hot", "cable", clearance=5)])
    assert "found 1 pair too close" in told(later)
    assert (later.compare(oc.check(scene)).ok, later.compare(later).ok) == (False, True)


def test_a_rule_for_links_that_are_never_tested_is_a_warning():
    rules = [Rule("base", "turret", clearance=1), Rule("base", "forearm", clearance=0.01)]
    (warning,) = robot_arm().check([[0, 0, 0]], rules=rules).warnings
    assert warning == "A rule matches nothing: 1 ('base' is not tested against 'turret')."


def test_a_robot_takes_rules():
    ceiling = oc.Mesh(*shapes.box([-1, -1, 1.5], [1, 1, 2]))
    path = [[0, 0, 0], [1, 0, 0]]
    assert robot_arm().check(path, ceiling).ok
    report = robot_arm().check(path, ceiling, rules=[Rule("forearm", "obstacle", clearance="2m")])
    assert (report.ok, kinds(report)) == (False, {("forearm", "obstacle"): "near"})


def test_rules_match_tags_and_ids():
    scene = oc.Scene()
    scene.add("wall", CUBE, tags={"class": "IfcWall"})
    scene.add("pipe", CUBE, oc.transform([3, 0, 0]), id="3x$1")
    assert oc.check(scene, rules=[Rule("class=IfcW*", "id=3x$1", ignore=True)]).ok


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (Rule("a", "bolt*", ignore=True), "no part is 'bolt*'"),
        (Rule("kind=x", tolerance=1), "no part is 'kind=x'"),
        (Rule("a", reason="A fit."), "it gives no tolerance, clearance or ignore"),
        (Rule("a", "a", clearance=1), "'a' is not tested against 'a'"),
        (Rule("a", within=True, ignore=True), "no pair is tested within 'a'"),
    ],
)
def test_a_rule_that_matches_nothing_is_a_warning(rule, cause):
    scene, rules = row_of(a=0, b=9), [Rule("a", tolerance=0.1), rule]
    report = oc.check(scene, rules=rules)
    assert (report.ok, report.warnings) == (True, (f"A rule matches nothing: 2 ({cause}).",))
    assert not oc.check(scene, rules=rules, strict=True).ok


def test_rules_that_leave_out_everything_are_a_warning():
    report = oc.check(row_of(a=0, b=3), rules=[Rule("*", ignore=True)])
    assert report.warnings == ("There is no pair of parts to test, since every pair is ignored.",)


def test_a_report_keeps_its_rules_when_stored(tmp_path):
    scene = row_of(a=0, b=3.75, c=9, d=14)
    rules = [
        Rule(scene["a"], oc.only(scene["b"]), tolerance="0.3mm", reason='"<é>\n'),
        Rule("c", "d", clearance=2),
    ]
    report = oc.check(scene, rules=rules)
    assert report.rules[0] == Rule("a", oc.only("b"), tolerance="0.3mm", reason='"<é>\n')
    report.save(tmp_path / "report.json")
    assert '"format_version": 2' in (tmp_path / "report.json").read_text()
    for stored in oc.load_report(tmp_path / "report.json"), pickle.loads(pickle.dumps(report)):
        assert (stored == report, stored.ok, str(stored)) == (True, False, str(report))
    assert "The rules differ" in told(oc.check(scene).compare(report))


def test_workers_apply_the_rules():
    scene = row_of(a=0, b=[3.75, 3.5], c=9)
    rules = [Rule("a", "b", tolerance=0.6), Rule("c", clearance=2)]
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert oc.check(scene, rules=rules, executor=pool) == oc.check(scene, rules=rules)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: Rule(["a", "b"]), TypeError, "a is .* one name or pattern"),
        (lambda: Rule("a", "b", within=True), ValueError, "takes no b"),
        (lambda: Rule(oc.only("a"), within=True), ValueError, "descendants"),
        (lambda: Rule("a", tolerance=-1), ValueError, "tolerance is -1"),
        (lambda: Rule("a", clearance="auto"), ValueError, "clearance is 'auto'"),
        (lambda: Rule("a", ignore="no"), TypeError, "ignore is 'no'"),
        (lambda: oc.check(CUBE, CUBE, rules=[("a", "b")]), TypeError, "a list of Rule"),
        (
            lambda: oc.check(CUBE, CUBE, rules=[Rule("a"), Rule("a", tolerance="1mm")]),
            ValueError,
            "In rule 2, tolerance is '1mm', but the parts state no unit",
        ),
    ],
)
def test_a_bad_rule_is_refused(make, error, message):
    with pytest.raises(error, match=message):
        make()
