"""Files of rules, and the rules that the page offers to copy into one."""

import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

import octcollide as oc
from octcollide import Rule, shapes
from octcollide.analysis.rules.accepting import accepting_rules
from octcollide.analysis.rules.files import as_toml, from_tables, read_rules

CUBE = oc.Mesh(*shapes.box(0, 4))
TEXT = """\
# Bought parts
[[rule]]
a = "Gehäuse *"
within = true
ignore = true

[[rule]]
a = { only = "seal" }
b = 'plate'
tolerance = "0.3 mm"
clearance = 0
reason = "It is squeezed."
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_reads_alike_however_it_was_saved(tmp_path, encoding, newline):
    (tmp_path / "rules.toml").write_text(TEXT, encoding, newline=newline)
    assert read_rules(tmp_path / "rules.toml") == (
        Rule("Gehäuse *", within=True, ignore=True),
        Rule(oc.only("seal"), "plate", tolerance="0.3 mm", clearance=0, reason="It is squeezed."),
    )


@pytest.mark.parametrize(
    ("addition", "message"),
    [
        ('[[rule]]\na = "x"\ntolerence = 1', "rule 3, the key 'tolerence' .* mean 'tolerance'"),
        ('[[rule]]\nb = "x"', "rule 3, the key 'a' is missing"),
        ('[[rule]]\na = "x"\ntolerance = "1 yard-ish"', "rule 3, tolerance is '1 yard-ish'"),
        ('[[rule]]\na = "x"\nclearance = nan', "rule 3, clearance is nan"),
        ('[[rule]]\na = "x"\nignore = "true"', "rule 3, ignore is 'true'"),
        ('[[rule]]\na = "x"\nreason = 2024-01-01', "rule 3, reason is"),
        ("[[rule]]\na = 12", "rule 3, a is 12"),
        ('[[rule]]\na = "x"\nb = "y"\nwithin = true', "rule 3, b is 'y'"),
        ('[[rules]]\na = "x"', r"it has 'rules'.*\[\[rule\]\]"),
        ("[[rule]]\na = bolt", "not TOML.*line 14"),
    ],
)
def test_a_bad_file_names_the_rule_and_the_key(tmp_path, addition, message):
    (tmp_path / "rules.toml").write_text(TEXT + addition + "\n", "utf-8")
    with pytest.raises(oc.LoadError, match=f"rules.toml.*{message}"):
        oc.check(CUBE, CUBE, rules=tmp_path / "rules.toml")


def test_a_single_table_is_refused(tmp_path):
    (tmp_path / "rules.toml").write_text('[rule]\na = "x"')
    with pytest.raises(oc.LoadError, match=r"start with \[\[rule\]\]"):
        read_rules(tmp_path / "rules.toml")


@given(st.text(), st.text(), st.text())
def test_any_text_stays_text_in_a_written_rule(a, b, reason):
    rule = Rule(a, oc.only(b), tolerance=1e-7, ignore=False, reason=reason)
    assert from_tables(tomllib.loads(as_toml(rule))["rule"]) == (rule,)


def accepting(report):
    texts = dict.fromkeys(accepting_rules(report, report._records))
    return from_tables(tomllib.loads("".join(texts)).get("rule", []))


@pytest.mark.parametrize("units", [None, "m", "in"])
@pytest.mark.parametrize("options", [{}, {"clearance": 2}, {"clearance": 2, "continuous": True}])
def test_the_offered_rules_pass_every_kind_of_finding(units, options):
    scene = oc.Scene(units)
    others = {
        "shallow": CUBE.at(oc.transform([3.75, 0, 0])),
        "twin": CUBE.at(oc.transform([0, 0, 0])),
        "buried": oc.Mesh(*shapes.box(1, 2)).at(oc.transform([0, 0, 0])),
        "pin": oc.Mesh(*shapes.box([1, 1, -9], [1.1, 1.1, 9])).at(oc.transform([0, 0, 0])),
        "flush": CUBE.at(oc.transform([4, 0, 0])),
        "near": CUBE.at(oc.transform([5, 0, 0])),
        "ram": CUBE.at(oc.transform([[5, 0, 0], [3.9, 0, 0], [3.5, 0, 0]])),
        "passing": CUBE.at(oc.transform([[-9, 0, 5], [9, 0, 5], [9, 0, 5]])),
    }
    for i, (name, body) in enumerate(others.items()):
        group = scene.add(f"place {i}", matrix=oc.transform([0, 20 * i, 0]))
        scene.add(f"block {i}", CUBE, parent=group)
        scene.add(name, body.mesh, body.matrix, parent=group)
    rules = accepting(oc.check(scene, **options))
    assert oc.check(scene, rules=rules, strict=True, **options).ok
    ignored = {"twin", "buried", "pin"} | ({"ram"} if "continuous" in options else set())
    assert {rule.b for rule in rules if rule.ignore} == ignored


def test_an_offered_rule_accepts_its_own_pair_at_its_own_depth():
    scene = oc.Scene("m")
    scene.add("Wall#2", CUBE, id="2Oq")
    scene.add("hand", CUBE, oc.transform([-3, 0, 0]), parent=scene.add("arm", CUBE))
    scene["arm"].matrix = oc.transform([3.999, 0, 0])
    report = oc.check(scene)
    (text,) = accepting_rules(report, report[(report.a == "Wall#2") & (report.b == "arm")]._records)
    assert tomllib.loads(text)["rule"] == [
        {"a": "id=2Oq", "b": {"only": "arm"}, "tolerance": "1.1 mm", "reason": ""}
    ]


@pytest.mark.parametrize("has_ids", [True, False])
def test_an_offered_rule_tells_namesakes_apart_or_says_that_it_cannot(has_ids):
    scenes = oc.Scene(), oc.Scene()
    for side, scene in enumerate(scenes):
        for place, name in enumerate(["wall", "pipe"][:: 1 - 2 * side]):
            scene.add(
                name, CUBE, oc.transform([9 * place, 0, 0]), id=f"{name}{side}" if has_ids else None
            )
    report = oc.check(*scenes)
    text = accepting_rules(report, report._records)[0]
    rules = from_tables(tomllib.loads(text)["rule"])
    assert len(oc.check(*scenes, rules=rules)) == has_ids
    assert ("namesakes" in text) != has_ids
