"""Triangles for one body, checked against its exact faces, and mended where they do not match.

OpenCASCADE's mesher does not say when it fails. It leaves a face bare, or covers only some of it.
"""

from __future__ import annotations

import itertools
import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from octcollide.io.formats.cad.kernel import Shape, all_of, matrix_of, occ
from octcollide.io.model import Surface

if TYPE_CHECKING:
    from collections.abc import Callable

    from numpy.typing import NDArray

    from octcollide.matrices import Floats

DEFAULT_DEFLECTION = 0.01  # mm
DEFAULT_SHARE_OF_DIAGONAL = 3e-5  # It keeps a sphere under 100,000 triangles.
_LEAST_DEFLECTION = 1e-7  # OpenCASCADE's Precision::Confusion, under which it refuses to mesh
_ANGLE = 0.5  # radians between neighbouring facets, at most
# Facets that turn by _ANGLE in both directions lack about _ANGLE**2 / 4 of the area, which is 6%.
_AREA_TOLERANCE = 0.1


class Meshed(NamedTuple):
    surface: Surface | None
    failed: list[Shape]  # faces whose triangles are missing or wrong
    is_cracked: bool  # whether it is a solid whose triangles do not close


def mesh(body: Shape, deflection: float | None, *, in_parallel: bool) -> Meshed:
    """Give the best of several attempts. Lengths are in millimetres."""
    deflection = max(deflection or _default_deflection(body), _LEAST_DEFLECTION)
    # Delabella is six times as quick as Watson's algorithm on large faces.
    best = _attempt(body, deflection, "Delabella", in_parallel)
    if best.failed or best.is_cracked:
        _hide_cones(best.failed)
        best = min(best, _attempt(body, deflection, "Watson", in_parallel), key=_badness)
    for remedy in _REMEDIES:
        if not best.failed:
            break
        try:
            mended = remedy(occ.BRepBuilderAPI_Copy(body).Shape())
        except Exception:  # OpenCASCADE's errors have no common base in Python.
            continue
        if _count_faces(mended) >= _count_faces(body):
            best = min(best, _attempt(mended, deflection, "Watson", in_parallel), key=_badness)
    return best


def _default_deflection(body: Shape) -> float:
    deflection = math.inf
    # The quick box is loose, so it serves only to show that a body is small.
    for add in (occ.BRepBndLib.Add_s, occ.BRepBndLib.AddOptimal_s):
        if deflection > DEFAULT_DEFLECTION:
            add(body, box := occ.Bnd_Box(), False)
            is_bounded = not box.IsVoid() and not box.IsOpen()
            deflection = DEFAULT_SHARE_OF_DIAGONAL * box.SquareExtent() ** 0.5 if is_bounded else 0
    return max(deflection, DEFAULT_DEFLECTION)


def _badness(meshed: Meshed) -> tuple[float, bool]:
    return sum(_exact_area(face) for face in meshed.failed), meshed.is_cracked


def _count_faces(shape: Shape) -> int:
    return sum(1 for _ in all_of("Face", shape))


def _attempt(body: Shape, deflection: float, algorithm: str, in_parallel: bool) -> Meshed:
    parameters = occ.IMeshTools_Parameters()
    parameters.Deflection = deflection
    parameters.Angle = _ANGLE
    parameters.InParallel = in_parallel
    parameters.MeshAlgo = getattr(occ, f"IMeshTools_MeshAlgoType_{algorithm}")
    occ.BRepTools.Clean_s(body)  # It spares faces that were given as triangles alone.
    occ.BRepMesh_IncrementalMesh(body, parameters)

    pieces, failed, is_exact = [], [], True
    for face in all_of("Face", body):
        vertices, faces = _triangles(face)
        pieces.append((vertices, [faces]))
        if occ.BRep_Tool.Surface_s(face) is None:
            is_exact = False
        elif not _covers(vertices[faces], face, deflection):
            failed.append(face)
    if (surface := Surface.joined(pieces)) is None:
        return Meshed(None, failed, False)
    is_cracked = body.ShapeType() == occ.TopAbs_SOLID and _has_boundary(surface)
    return Meshed(
        surface._replace(exact_within=deflection if is_exact else None), failed, is_cracked
    )


def _triangles(face: Shape) -> tuple[Floats, NDArray[np.int64]]:
    location = occ.TopLoc_Location()
    found = occ.BRep_Tool.Triangulation_s(face, location)
    if found is None:
        return np.empty((0, 3)), np.empty((0, 3), np.int64)
    nodes = (found.Node(i + 1).Coord() for i in range(found.NbNodes()))
    triangles = (found.Triangle(i + 1).Get() for i in range(found.NbTriangles()))
    vertices = np.fromiter(itertools.chain.from_iterable(nodes), np.float64).reshape(-1, 3)
    faces = np.fromiter(itertools.chain.from_iterable(triangles), np.int64).reshape(-1, 3) - 1
    is_reversed = face.Orientation() == occ.TopAbs_REVERSED
    if not location.IsIdentity():
        matrix = matrix_of(location)
        vertices = vertices @ matrix[:3, :3].T + matrix[:3, 3]
        is_reversed ^= bool(np.linalg.det(matrix) < 0)
    return vertices, faces[:, [0, 2, 1]] if is_reversed else faces


def _covers(corners: Floats, face: Shape, deflection: float) -> bool:
    """Compare areas. Chords may add or take away a strip along the rim, as wide as `deflection`."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    exact = _exact_area(face)
    excess = abs(np.linalg.norm(normals, axis=1).sum() / 2 - exact) - _AREA_TOLERANCE * exact
    if excess <= 0:
        return True
    occ.BRepGProp.LinearProperties_s(face, rim := occ.GProp_GProps())
    # A face with no triangles at all is passed over only if it is a sliver at any deflection.
    width = deflection if len(corners) else min(deflection, DEFAULT_DEFLECTION) / 10
    return bool(excess <= width * rim.Mass())


def _exact_area(face: Shape) -> float:
    occ.BRepGProp.SurfaceProperties_s(face, properties := occ.GProp_GProps())
    return abs(float(properties.Mass()))


def _has_boundary(surface: Surface) -> bool:
    """Faces that share an edge have the same points along it, to the bit."""
    points = np.ascontiguousarray(surface.vertices + 0.0).view("V24").ravel()
    starts = np.unique(points, return_inverse=True)[1][surface.faces]
    ends = np.roll(starts, 1, axis=1)
    forth, back = starts * len(points) + ends, ends * len(points) + starts
    return not np.array_equal(np.sort(forth, axis=None), np.sort(back, axis=None))


def _hide_cones(faces: list[Shape]) -> None:
    """Put the same surface, as one of revolution, under each face that is on a cone.

    The mesher has a special case for a cone's seam, and most faces that fail are countersinks and
    chamfers that go wrong there. The parameters stay the same, and the edges stay shared.
    """
    builder = occ.BRep_Builder()
    for face in faces:
        cone = occ.BRep_Tool.Surface_s(face, location := occ.TopLoc_Location())
        if not isinstance(cone, occ.Geom_ConicalSurface):
            continue
        axis = cone.Axis() if cone.Position().Direct() else cone.Axis().Reversed()
        revolved = occ.Geom_SurfaceOfRevolution(cone.UIso(0.0), axis)
        forward = next(all_of("Face", face.Oriented(occ.TopAbs_FORWARD)))
        for edge in all_of("Edge", forward):
            _copy_curves(builder, edge, forward, revolved, location)
        builder.UpdateFace(face, revolved, location, occ.BRep_Tool.Tolerance_s(face))


def _copy_curves(builder: Any, edge: Shape, face: Shape, surface: Any, location: Any) -> None:
    """Give an edge the curves on `surface` that it has on `face`. A seam has one for each side."""
    ways = [occ.TopAbs_FORWARD, occ.TopAbs_REVERSED][: 1 + occ.BRep_Tool.IsClosed_s(edge, face)]
    sides = [next(all_of("Edge", edge.Oriented(way))) for way in ways]
    curves = [occ.BRep_Tool.CurveOnSurface_s(side, face, 0.0, 0.0) for side in sides]
    if None not in curves:
        span = occ.BRep_Tool.Range_s(edge, face)
        builder.UpdateEdge(sides[0], *curves, surface, location, occ.BRep_Tool.Tolerance_s(edge))
        builder.Range(sides[0], surface, location, *span)


def _healed(body: Shape) -> Shape:
    healing = occ.ShapeFix_Shape(body)
    healing.Perform()
    return healing.Shape()


def _as_splines(body: Shape) -> Shape:
    return occ.BRepBuilderAPI_NurbsConvert(body, True).Shape()


def _in_quarter_turns(body: Shape) -> Shape:
    division = occ.ShapeUpgrade_ShapeDivideAngle(math.pi / 2, body)
    division.Perform()
    return division.Result()


# Each remakes the whole body, so that a mended face still fits its neighbours.
_REMEDIES: tuple[Callable[[Shape], Shape], ...] = (_healed, _as_splines, _in_quarter_turns)
