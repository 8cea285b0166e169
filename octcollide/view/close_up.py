"""A camera on one finding, and a small picture of what it sees."""

from __future__ import annotations

import io
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from octcollide._base.units import factor
from octcollide.queries.overlap import overlap
from octcollide.queries.pairs import intersections
from octcollide.view import moments, palette
from octcollide.view.drawing import Drawing, Part
from octcollide.view.extra import require
from octcollide.view.shading import Camera, shade

if TYPE_CHECKING:
    from octcollide.analysis.report import Report
    from octcollide.matrices import Floats, Integers
    from octcollide.mesh import Body, Mesh

_WIDTH, _HEIGHT = 360, 270

# Half the picture's height is between these multiples of the depth or the gap.
_CLOSEST, _FARTHEST = 3, 60


def shared_volume(a: Body, b: Body) -> Mesh | None:
    """Give what two parts share, or None if that is nothing or one of them is open."""
    if not (a._mesh._has_volume and b._mesh._has_volume):
        return None
    shared = overlap(a, b)
    return shared if shared._face_count else None


@dataclass(frozen=True)
class CloseUp:
    """The smaller part comes first. A report that was loaded has no `bodies`."""

    parts: tuple[int, ...]
    bodies: tuple[Body, ...]
    center: Floats
    radius: float  # half the height of what is seen
    axes: Floats  # as `Drawing.camera_axes`

    @classmethod
    def of(cls, report: Report, record: np.void) -> CloseUp:
        """Frame the smaller part, unless the depth or the gap would then be too small or large."""
        parts, bodies = [int(record["a"]), int(record["b"])], []
        radius = factor("m", report.units or "m")
        if report._snapshot is not None:
            matrices = moments.matrices_of(report, np.array(parts), moments.of(np.array([record])))
            bodies = [
                report._snapshot.meshes[p].at(m) for p, m in zip(parts, matrices, strict=True)
            ]
            diagonals = [float(np.linalg.norm(np.ptp(body.bounds, axis=0))) for body in bodies]
            if diagonals[0] > diagonals[1]:
                parts, bodies = parts[::-1], bodies[::-1]
            radius = min(diagonals) or radius
        if (size := np.fmax(record["depth"], record["distance"])) > record["tolerance"]:
            radius = float(np.clip(radius, _CLOSEST * size, _FARTHEST * size))
        axes = Drawing("z" if report._background is None else report._background.up).camera_axes
        return cls(tuple(parts), tuple(bodies), record["point"], radius, axes)

    def as_png(self) -> bytes | None:
        """Draw the parts seen through, and what they share or where they cross.

        Gives None without the meshes or without Matplotlib.
        """
        try:
            save_image = require("matplotlib.image").imsave
        except ImportError:
            return None
        if not self.bodies:
            return None
        drawing, camera = Drawing(), self._camera()
        for body, color in zip(self.bodies, (palette.AMBER, palette.SKY), strict=True):
            drawing.parts.append(Part("", body._mesh, body._matrix, palette.faded(color, 0.25)))
        if (shared := shared_volume(*self.bodies)) is not None:
            drawing.parts.append(Part("", shared, np.eye(4), palette.MAGENTA))
        image, _ = shade(drawing, camera)
        if shared is None:
            columns, rows = _pixels_along(camera.project(intersections(*self.bodies).segment))
            image[rows, columns] = palette.MAGENTA[:3]
        file = io.BytesIO()
        save_image(file, image.clip(0, 1), format="png")
        return file.getvalue()

    def _camera(self) -> Camera:
        """It stands outside both parts, and looks at the center."""
        farthest = max(np.abs(body.bounds - self.center).max() for body in self.bodies)
        corner = np.array([-self.radius * _WIDTH / _HEIGHT, self.radius, 2 * farthest]) @ self.axes
        return Camera(self.axes, self.center + corner, 2 * self.radius / _HEIGHT, _WIDTH, _HEIGHT)


def _pixels_along(segments: Floats) -> Integers:
    """Give the columns and the rows of lines two pixels wide, as far as they are in the picture."""
    starts, moves = segments[:, 0, :2], segments[:, 1, :2] - segments[:, 0, :2]
    with np.errstate(divide="ignore", invalid="ignore"):
        borders = (np.array([[[0, 0]], [[_WIDTH, _HEIGHT]]]) - starts) / moves
    first = np.fmax.reduce(borders.min(axis=0), axis=1, initial=0).clip(max=1)
    last = np.fmin.reduce(borders.max(axis=0), axis=1, initial=1).clip(min=first)
    counts = ((last - first) * np.linalg.norm(moves, axis=1)).astype(int) + 1
    line = np.repeat(np.arange(len(counts)), counts)
    share = (np.arange(len(line)) - (np.cumsum(counts) - counts)[line] + 0.5) / counts[line]
    points = starts[line] + (first[line] + share * (last - first)[line])[:, None] * moves[line]
    pixels = np.floor(points[:, None] + [[0, 0], [0, 1], [1, 0], [1, 1]]).reshape(-1, 2)
    is_seen = ((pixels >= 0) & (pixels < [_WIDTH, _HEIGHT])).all(axis=1)
    return np.asarray(pixels[is_seen].T, np.int64)
