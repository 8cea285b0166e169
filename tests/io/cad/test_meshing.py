"""How near the triangles are to the exact surfaces, and what "auto" makes of that."""

import pickle

import numpy as np
import pytest
from oracles.cad_files import at, box, cut, cylinder, sphere, step, step_of, torus
from oracles.scene_files import load, triangles
from peers import require_module

import octcollide as oc
from octcollide.io.errors import ContentError
from octcollide.io.formats.cad import assembly, meshing
from octcollide.io.formats.cad.kernel import occ
from octcollide.scene.metadata import Provenance

require_module("OCP")


def samples(scene):
    corners = triangles(scene)
    return np.concatenate([corners.mean(1), *(corners + np.roll(corners, 1, 1)).swapaxes(0, 1) / 2])


def from_axis(points):
    return np.hypot(*points.T[:2])


@pytest.mark.parametrize("deflection", [0.1, 0.01])
@pytest.mark.parametrize(
    ("make", "gap"),
    [
        (lambda: sphere(20), lambda p: np.linalg.norm(p, axis=1) - 20),
        (lambda: torus(20, 5), lambda p: np.hypot(from_axis(p) - 20, p[:, 2]) - 5),
        (lambda: cylinder(20), lambda p: from_axis(p[abs(p[:, 2] - 5) < 4.9]) - 20),
    ],
    ids=["sphere", "torus", "cylinder"],
)
def test_triangles_keep_within_the_deflection(make, gap, deflection):
    scene = load(step_of(make()), "step", units="mm", deflection=deflection)
    assert deflection / 10 < abs(gap(samples(scene))).max() <= deflection


def test_a_deflection_is_a_length_in_the_unit_of_the_scene():
    text = step_of(cylinder(20))
    alike = [{}, {"deflection": 1e-5}, {"deflection": "10um"}, {"deflection": 1e-3, "units": "cm"}]
    (count,) = {len(triangles(load(text, "step", **options))) for options in alike}
    assert len(triangles(load(text, "step", deflection=1e-3))) < count / 2


def test_the_default_grows_with_a_large_part():
    small, large = (len(triangles(load(step_of(cylinder(r, r)), "step"))) for r in (1e3, 1e5))
    assert small == large


@pytest.mark.parametrize(
    ("deflection", "interference", "clashes"),
    [(None, -0.02, 0), (None, 0, 0), (None, 0.05, 1), (0.002, 0, 0), (0.002, 0.02, 1)],
)
@pytest.mark.parametrize("diameter", [3, 80])
def test_auto_tells_a_press_fit_from_facets(diameter, deflection, interference, clashes):
    hub = cut(cylinder(diameter), cylinder(diameter / 2))
    shaft = cylinder((diameter + interference) / 2, 20)
    text = step([("hub", "hub", hub, at()), ("shaft", "shaft", shaft, at(z=-5, turn=0.07))])
    scene = load(text, "step", units="mm", deflection=deflection)
    assert len(oc.check(scene, tolerance="auto").clashes) == clashes


def test_the_deflection_bounds_auto_through_units_merging_and_pickles():
    """A prism of 16 flat sides looks like a coarse cylinder, but its faces are exact."""
    outline = occ.BRepBuilderAPI_MakePolygon()
    for angle in np.arange(16) * np.pi / 8:
        outline.Add(occ.gp_Pnt(20 * np.cos(angle), 20 * np.sin(angle), 0))
    outline.Close()
    base = occ.BRepBuilderAPI_MakeFace(outline.Wire()).Face()
    prism = occ.BRepPrimAPI_MakePrism(base, occ.gp_Vec(0, 0, 10)).Shape()
    text = step([("a", "prism", prism, at()), ("b", "prism", prism, at(39.8))])
    for units in ("mm", "m"):
        scene = load(text, "step", units=units)
        merged, bare = oc.Scene(), oc.Scene()
        for name in scene.names:
            mesh, matrix = scene[name].mesh, scene[name].world_matrix
            (alone := oc.Scene()).add(name, mesh, matrix)
            merged.add(name, alone.merged())
            bare.add(name, oc.Mesh(mesh.vertices, mesh.faces), matrix)
        assert oc.check(bare, tolerance="auto").ok
        for known in (scene, merged, pickle.loads(pickle.dumps(scene))):
            assert len(oc.check(known, tolerance="auto").clashes) == 1


class TestFacesThatFail:
    """No small shape makes the mesher fail on every release, so its triangles are taken away."""

    def built(self, monkeypatch, fails):
        calls, real = iter(range(1000)), meshing._triangles

        def flaky(face):
            vertices, faces = real(face)
            return vertices, faces[: fails(*divmod(next(calls), 6))]

        monkeypatch.setattr(meshing, "_triangles", flaky)
        root = assembly.Occurrence("block", assembly.Product("block", box()), at())
        builder = assembly.Builder(assembly.Settings("", None, False, "mm"), lambda *_: None)
        (row,) = builder.model([root], Provenance()).rows
        return len(row.mesh.faces), row.metadata.losses

    @pytest.mark.parametrize("kept", [0, 1])
    @pytest.mark.parametrize("failures", [1, 2, 3])
    def test_another_attempt_mends_them(self, monkeypatch, failures, kept):
        def fails(attempt, face):
            return kept if attempt < failures and face == 0 else None

        assert self.built(monkeypatch, fails) == (12, ())

    @pytest.mark.parametrize("kept", [0, 1])
    def test_one_that_stays_bare_or_half_covered_is_a_loss(self, monkeypatch, kept):
        found = self.built(monkeypatch, lambda _, face: kept if face == 0 else None)
        assert found == (10 + kept, (assembly.UNMESHED,))

    def test_a_part_with_no_triangles_is_refused(self, monkeypatch):
        with pytest.raises(ContentError, match="no face of its part 'block'"):
            self.built(monkeypatch, lambda *_: 0)
