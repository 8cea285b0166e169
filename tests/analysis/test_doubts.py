"""Warnings, strict checks, and what a summary says beside its verdict."""

import io
import json
import pickle
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import trimesh

import octcollide as oc
from octcollide import samples, shapes

MAP = np.array([5e5, 5.4e6, 0])
EMPTY = oc.Mesh(np.empty((0, 3)))
OLD_REPORT = Path(__file__).parents[1] / "pickles" / "0.1.0" / "Report.pickle"


def scene_of(units=None, **meshes):
    scene = oc.Scene(units)
    for name, mesh in meshes.items():
        scene.add(name, mesh)
    return scene


def box(low, high, offset=0, dtype=np.float64):
    vertices, faces = shapes.box(low, high)
    return oc.Mesh((vertices + offset).astype(dtype), faces)


def told(thing):
    return " ".join(str(thing).split())


def edited(report, folder, head=(), **fields):
    """Give a report with other values in its first finding, by way of its file."""
    path = folder / "edited.json"
    report.save(path)
    document = json.loads(path.read_text()) | dict(head)
    document["findings"][0] |= fields
    path.write_text(json.dumps(document))
    return oc.load_report(path)


@pytest.fixture
def doubtful(cube):
    return scene_of(cube=cube, **{"<b>": oc.Mesh([[0, 0, 2], [1, 0, 2], [0, 1, 2]])})


@pytest.fixture
def arm():
    scene, unit = oc.Scene(), box(0, 1)
    scene.add("base", unit)
    scene.add("arm", unit, oc.transform([0.9, 0, 0]), parent="base")
    scene.add("hand", unit, oc.transform([-0.7, 0.2, 0]), parent="arm")
    return scene


def test_a_clean_assembly_has_no_warning():
    report = oc.check(samples.gearbox(faults=False), tolerance="auto", strict=True)
    assert (report.warnings, report.ok) == ((), True)


def test_a_warning_stands_under_the_verdict_and_fails_only_a_strict_check(doubtful):
    lenient, strict = oc.check(doubtful), oc.check(doubtful, strict=True)
    assert (
        lenient.warnings == strict.warnings == ("Treated as a mere surface, with no inside: <b>.",)
    )
    assert (lenient.ok, strict.ok) == (True, False)
    assert str(strict).splitlines()[:2] == [
        "Failed: no clashes among 2 parts. A strict check fails on 1 warning.",
        f"Warning: {strict.warnings[0]}",
    ]
    with pytest.raises(TypeError, match="strict is 'no'"):
        oc.check(doubtful, strict="no")


@pytest.mark.parametrize(("strict", "version"), [(False, 1), (True, 2)])
def test_warnings_are_stored_and_only_a_strict_report_needs_format_2(
    doubtful, tmp_path, strict, version
):
    report = oc.check(doubtful, strict=strict)
    report.save(tmp_path / "report.json")
    document = json.loads((tmp_path / "report.json").read_text())
    assert (document["format_version"], document["ok"]) == (version, not strict)
    assert report.__getstate__()["version"] == version
    for copy in oc.load_report(tmp_path / "report.json"), pickle.loads(pickle.dumps(report)):
        assert (copy, copy.warnings, copy.ok) == (report, report.warnings, not strict)
    copy.save(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert (
        '<p class="warning">Warning: Treated as a mere surface, with no inside: &lt;b&gt;.' in page
    )
    assert f'<body class="{"failed" if strict else "passed"}">' in page


def test_a_solid_with_a_hole_is_named_only_near_another_part():
    vertices, faces = shapes.sphere(1, subdivisions=3)
    ball = oc.Mesh(vertices, faces[1:])
    (warning,) = oc.check(scene_of(ball=ball, block=box(0, 2))).warnings
    assert "holes" in warning
    assert warning.endswith(": ball.")
    assert oc.check(scene_of(ball=ball, block=box(5, 6))).warnings == ()


def test_many_parts_are_counted(cube):
    sheet = oc.Mesh([[0, 0, 2], [1, 0, 2], [0, 1, 2]])
    (warning,) = oc.check(scene_of(**{f"s{i}": sheet for i in range(30)}), cube).warnings
    assert warning.endswith("s6, s7 and 22 more.")


def test_every_way_to_check_nothing_fails_a_strict_check(cube, row):
    apart = row({"a": 0, "b": 10, "c": 20})
    for targets, ignore in [
        ([row({})], []),
        ([row({"a": 0})], []),
        ([apart, row({})], []),
        ([cube, EMPTY], []),
        ([scene_of(cube=cube, void=EMPTY)], []),
        ([cube.at(np.empty((0, 4, 4))), cube], []),
        ([apart], [("*", "*")]),
        ([apart], [("a", "b"), ("c", "a"), ("b", "c")]),
        ([row({"a": 0}), row({"b": 1})], [("a", "b")]),
    ]:
        report = oc.check(*targets, ignore=ignore, strict=True)
        assert report.warnings[0].startswith("There is no p")
        assert not report.ok
    with pytest.warns(UserWarning, match="One mesh"):
        assert not oc.check(cube, strict=True).ok
    assert oc.check(apart, ignore=[("a", "*")], strict=True).ok


def test_a_part_without_faces_is_named(cube):
    (warning,) = oc.check(scene_of(a=cube, b=box(5, 6), void=EMPTY)).warnings
    assert warning.endswith(": void.")


def test_float64_at_map_coordinates_is_judged_as_anywhere():
    column = box(0, [0.6, 0.6, 3], MAP)
    into = oc.check(column, box([0.45, 0.1, 1], [4, 0.5, 1.4], MAP))
    assert (into[0].kind, into.warnings) == ("overlap", ())
    assert into[0].depth == pytest.approx(0.15, rel=0.01)
    away = oc.check(column, box([1.4, 0.1, 1], [4, 0.5, 1.4], MAP), clearance=0.05, strict=True)
    assert (len(away), away.ok) == (0, True)


@pytest.mark.parametrize(("dtype", "kind"), [(np.float32, "touch"), (np.float64, "overlap")])
def test_the_cap_on_rounding_depends_on_the_source_in_workers_too(dtype, kind):
    """At 8192 the storage term is 2^-9. The caps are 3.5e-3 and 3.5e-4, and the depth is 2^-10."""
    parts = box(0, 2, 8192, dtype), box([2 - 2**-10, 0, 0], [4, 2, 2], 8192, dtype)
    report = oc.check(*parts)
    assert (report[0].kind, report.warnings) == (kind, ())
    with ProcessPoolExecutor(1) as pool:
        assert oc.check(*parts, executor=pool) == report


def test_coarse_float32_is_named_with_nothing_near_or_beside_a_small_part(cube):
    (warning,) = oc.check(scene_of(far=box(0, 3, MAP, np.float32), cube=cube)).warnings
    assert "float32" in warning
    assert warning.endswith(": far.")
    # 2^-22 of 1000 is over 1e-3 of a diagonal of 0.17, and under that of 1.7.
    slab = box(-1000, 0, dtype=np.float32)
    assert oc.check(scene_of(slab=slab, pin=box(0, 0.1))).warnings[0].endswith(": slab.")
    assert oc.check(scene_of(slab=slab, pin=box(0, 1))).warnings == ()
    assert oc.check(scene_of(slab=slab, pin=box(5, 5.1))).warnings == ()
    assert oc.check(slab.at([np.eye(4)] * 2), box(0, 0.1)).warnings[0].endswith(": a.")


def is_coarse(target):
    return any("float32" in each for each in oc.check(target, box(0, 1)).warnings)


@pytest.mark.parametrize(
    ("file_type", "options", "expected"),
    [
        ("stl", {}, True),
        ("glb", {}, True),
        ("ply", {}, True),
        ("ply", {"encoding": "ascii"}, True),
        ("obj", {}, False),
        ("off", {}, False),
    ],
)
def test_float32_is_remembered_from_a_file(file_type, options, expected):
    data = box(0, 3, MAP).to_trimesh().export(file_type=file_type, **options)
    data = data.encode() if isinstance(data, str) else data
    scene = oc.load_scene(io.BytesIO(data), file_type=file_type, units="mm")
    scene.add("moved", scene[scene.names[0]].mesh, oc.transform([5, 0, 0]))
    mesh = scene.merged()
    foreign = trimesh.load_scene(io.BytesIO(data), file_type=file_type)
    for target in scene, mesh, oc.Mesh(mesh), pickle.loads(pickle.dumps(mesh)), foreign:
        assert is_coarse(target) == expected


def test_float32_is_seen_in_any_array_but_not_where_a_matrix_took_the_part():
    vertices, faces = shapes.box(0, 3)
    far = (vertices + MAP).astype(np.float32)
    for form in far, far.astype(">f4"), list(far), memoryview(far.ravel()):
        assert is_coarse(oc.Mesh(form, faces))
    assert not is_coarse(oc.Mesh(far.tolist(), faces))
    scene = oc.Scene()
    scene.add("placed", box(0, 3, dtype=np.float32), oc.transform(MAP))
    assert not is_coarse(scene)
    assert not is_coarse(scene.merged())


def test_descendants_that_ignore_leaves_out_are_named(arm):
    report = oc.check(arm, ignore=[("base", "arm")])
    assert report.ok
    assert report.warnings[0].endswith("base with hand and arm with hand.")
    for base in "base", "b*", arm["base"]:
        report = oc.check(arm, ignore=[(oc.only(base), oc.only("arm"))])
        assert report.warnings == ()
        assert {(f.a, f.b, f.kind) for f in report} == {
            ("base", "hand", "overlap"),
            ("arm", "hand", "overlap"),
        }


def test_descendants_that_are_named_or_in_a_group_are_no_doubt(arm, cube):
    arm.add("far", cube, oc.transform([9, 0, 0]), parent=arm.add("group"))
    arm.add("farther", cube, oc.transform([1, 0, 0]), parent="far")
    rules = [("base", "arm"), ("hand", "base"), ("hand", "arm"), ("group", "group")]
    assert oc.check(arm, ignore=rules, strict=True).ok


def test_only_selects_and_excludes_without_descendants(arm):
    assert arm.select(oc.only("base"), "hand").names == ["base", "hand"]
    assert arm.select([oc.only(oc.only(arm["arm"]))]).names == ["arm"]
    rest = arm.select(exclude=oc.only("a?m"))
    assert rest.names == ["base", "hand"]
    assert rest["hand"].world_matrix[:3, 3] == pytest.approx([0.2, 0.2, 0])
    with pytest.raises(ValueError, match="matches no object"):
        arm.select(oc.only("leg"))
    with pytest.raises(TypeError, match="one name"):
        oc.only(["base"])


def test_a_strict_comparison_fails_on_warnings_and_on_parts_that_are_gone(row, doubtful):
    whole, less = row({"a": 0, "b": 5, "c": 10}), row({"a": 0, "b": 5})
    assert oc.check(less).compare(oc.check(whole, strict=True)).ok
    assert oc.check(whole, strict=True).compare(oc.check(less)).ok
    changes = oc.check(less, strict=True).compare(oc.check(whole))
    assert not changes.ok
    assert told(changes).startswith("Failed")
    assert "fails on 1 part that is gone" in told(changes)
    report = oc.check(doubtful, strict=True)
    assert not report.compare(report).ok
    assert "Warning: Treated as" in told(report.compare(report))


def test_a_baseline_from_the_first_release_is_pointed_out(row, tmp_path):
    old, report = pickle.loads(OLD_REPORT.read_bytes()), oc.check(row({"a": 0, "b": 5}))
    assert (old.warnings, old.strict) == ((), False)
    old.save(tmp_path / "old.json")
    for earlier in old, oc.load_report(tmp_path / "old.json"):
        assert "Names and depths may have been corrected" in told(report.compare(earlier))
    assert "corrected" not in told(report.compare(report))


def test_an_unproved_pair_fails_and_is_explained(row, tmp_path):
    touch = oc.check(row({"a": 0, "b": 2}), tolerance="auto")
    unproved = edited(touch, tmp_path, kind="overlap", converged=False, forgivable=True)
    assert not unproved.ok
    assert "overlap unproved a and b" in told(unproved)
    assert "not proved to be within the tolerance" in told(unproved)
    assert "would forgive no overlap" in told(edited(unproved, tmp_path, {"tolerance": None}))
    assert not unproved.compare(touch).ok
    assert not unproved.compare(oc.check(row({"a": 0, "b": 1.5}))).ok
    assert unproved.compare(unproved).ok


def test_a_depth_may_differ_by_a_hundredth_plus_rounding(row, tmp_path):
    report = oc.check(row({"a": 0, "b": 1}))
    rounding = 1e-5 * 12**0.5
    assert report.compare(edited(report, tmp_path, depth=0.99 - 0.9 * rounding)).ok
    assert not report.compare(edited(report, tmp_path, depth=0.99 - 1.1 * rounding)).ok
    assert not edited(report, tmp_path, depth=None).compare(report).ok


def test_under_auto_a_touch_of_the_first_release_excuses_no_overlap(row, tmp_path):
    report = oc.check(row({"a": 0, "b": 1.5}), tolerance="auto")
    assert not report.compare(edited(report, tmp_path, {"warnings": None}, kind="touch")).ok


def test_the_summary_gives_what_is_in_force_in_a_unit_that_reads_well(row):
    scene = row({"a": 0, "b": 2 - 2.8e-5, "c": 10, "d": 12 - 1e-5}, "m")
    text = told(oc.check(scene, tolerance=5e-5, clearance=0.002))
    assert "The tolerance is 0.05 mm. The clearance is 2 mm." in text
    assert "The deepest overlap that was forgiven is 0.028 mm, between a and b." in text
    assert "Rounding is at most 0.0346 mm" in told(oc.check(scene))


def test_a_finding_says_which_part_is_inside(cube):
    seed = box(0.5, 1)
    assert [oc.check(*pair)[0].inner for pair in [(seed, cube), (cube, seed)]] == ["a", "b"]
    assert oc.check(cube, seed).inner.tolist() == ["b"]
    assert oc.check(cube, box(1, 3))[0].inner is None


def test_joined_bodies_that_are_wound_against_each_other_are_a_warning():
    """Where two such bodies overlap, their winding numbers can cancel."""
    vertices, faces = shapes.box([1, 0, 0], [2, 1, 1])
    halves = oc.Mesh(*shapes.combine(shapes.box(0, 1), (vertices, faces[:, ::-1])))
    (warning,) = oc.check(halves, oc.Mesh(*shapes.box(0.5, 3))).warnings
    assert warning.endswith("the inside is a guess: a.")
