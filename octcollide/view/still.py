"""A still picture: the shaded image, with lines, dots and text laid over it by Matplotlib."""

from __future__ import annotations

import io
import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide.view import palette
from octcollide.view.extra import require
from octcollide.view.shading import Camera, shade

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from octcollide.matrices import Floats
    from octcollide.view.drawing import Drawing

_WIDTH, _HEIGHT, _DPI = 900, 600, 100  # the most pixels that the shapes take up
_RAYS_PER_PIXEL = 1.6  # along each side, to smooth the edges
_LINE = 26  # pixels for a line of text
_PIECE = 4  # a line is tested for depth once in so many rays
_MOST_PIECES = 1_000_000
_BADGE = {"boxstyle": "circle,pad=0.25", "facecolor": palette.INK, "edgecolor": "white"}


def as_png(drawing: Drawing) -> bytes:
    """Draw the drawing's pose."""
    figures = require("matplotlib.figure")
    camera = Camera.framing(drawing, int(_WIDTH * _RAYS_PER_PIXEL), int(_HEIGHT * _RAYS_PER_PIXEL))
    image, depth = shade(drawing, camera)
    heading = textwrap.wrap(drawing.title, 90)
    if drawing.pose_count is not None:
        heading.append(f"At pose {drawing.moment} (the last is {drawing.last_time})")
    above = _LINE * (len(heading) + 0.5 * bool(heading))
    below = _LINE * (len(drawing.notes) + bool(drawing.unnoted) + 0.5 * bool(drawing.notes))
    middle = max(camera.height / _RAYS_PER_PIXEL, 100)
    height = above + middle + below

    with require("matplotlib.style").context(["default", {"text.parse_math": False}]):
        figure = figures.Figure(figsize=(_WIDTH / _DPI, height / _DPI), dpi=_DPI)
        axes = figure.add_axes((0, below / height, 1, middle / height))
        extent = (0, camera.width, camera.height, 0)
        axes.imshow((image * 255).round().astype(np.uint8), extent=extent)
        axes.set_autoscale_on(False)
        axes.set_axis_off()
        _draw_marks(axes, drawing, camera, depth)
        _draw_badges(axes, drawing, camera)
        page = figure.add_axes((0, 0, 1, 1), xlim=(0, _WIDTH), ylim=(height, 0))
        page.set_axis_off()
        _draw_text(page, heading, drawing, above + middle)
        _draw_compass(page, camera, np.array([_WIDTH - 50, height - 45]))
        file = io.BytesIO()
        figure.savefig(file, format="png")
    return file.getvalue()


def _draw_marks(axes: Any, drawing: Drawing, camera: Camera, depth: NDArray[np.float32]) -> None:
    """Draw lines and dots. What lies behind an opaque surface is faint or, if thin, left out."""
    for marks in drawing.marks:
        points = camera.project(marks.at(drawing.pose))
        if not len(points):
            continue
        if points.shape[1] == 1:
            dots, size = points[:, 0], 36 if len(points) <= 100 else 9
            colors = np.tile(marks.color, (len(dots), 1))
            colors[~_is_visible(dots, depth), 3] *= 0.6
            axes.scatter(*dots.T[:2], size, colors, edgecolors="white", linewidths=0.5, zorder=3)
            continue
        visible, hidden = _split_by_visibility(points, depth)
        if marks.thin:
            _draw_lines(axes, visible, palette.faded(marks.color, 0.8), 0.6)
        else:
            _draw_lines(axes, hidden, palette.faded(marks.color), 1.0)
            _draw_lines(axes, visible, marks.color, 1.8 if len(points) <= 500 else 1.0)


def _draw_lines(axes: Any, segments: Floats, color: Floats, width: float) -> None:
    # One line with breaks in it draws many times faster than a collection.
    for start in range(0, len(segments), 10_000):
        some = segments[start : start + 10_000, :, :2]
        broken = np.concatenate([some, np.full((len(some), 1, 2), np.nan)], axis=1)
        axes.plot(*broken.reshape(-1, 2).T, color=color, linewidth=width, solid_capstyle="round")


def _is_visible(points: Floats, depth: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Compare with the farthest of the four rays around each point, so that none hides itself."""
    corner = np.floor(points[:, :2] - 0.5).astype(int)
    columns, rows = (
        np.clip(corner[:, axis] + [[0], [1]], 0, depth.shape[1 - axis] - 1) for axis in (0, 1)
    )
    is_visible: NDArray[np.bool_] = points[:, 2] <= depth[rows[:, None], columns].max((0, 1)) + 2
    return is_visible


def _split_by_visibility(segments: Floats, depth: NDArray[np.float32]) -> tuple[Floats, Floats]:
    """Cut projected segments into the stretches that are seen and those that are hidden."""
    starts, moves = segments[:, 0], segments[:, 1] - segments[:, 0]
    lengths = np.linalg.norm(moves[:, :2], axis=1)
    counts = (lengths / max(_PIECE, lengths.sum() / _MOST_PIECES)).astype(int) + 1
    owner = np.repeat(np.arange(len(segments)), counts)
    place = np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]

    def along(pieces: NDArray[np.bool_] | slice, offset: float) -> Floats:
        whose = owner[pieces]
        share = (place[pieces] + offset) / counts[whose]
        points: Floats = starts[whose] + share[:, None] * moves[whose]
        return points

    is_visible = _is_visible(along(slice(None), 0.5), depth)
    is_first = (place == 0) | (is_visible != np.roll(is_visible, 1))
    stretches = np.stack([along(is_first, 0), along(np.roll(is_first, -1), 1)], axis=1)
    return stretches[is_visible[is_first]], stretches[~is_visible[is_first]]


def _draw_badges(axes: Any, drawing: Drawing, camera: Camera) -> None:
    """Number each note's point, from the side where there is most room."""
    points = [camera.project(note.point)[:2] for note in drawing.notes]
    angles = np.radians(np.arange(-45, 315, 30))
    offsets = 48 * _RAYS_PER_PIXEL * np.c_[np.cos(angles), np.sin(angles)]
    taken = list(points)
    for number, point in enumerate(points, 1):
        places = np.clip(point + offsets, 20, [camera.width - 20, camera.height - 20])
        room = np.linalg.norm(places[:, None] - taken, axis=2).min(axis=1)
        taken.append(places[room.round().argmax()])
        axes.plot(*np.transpose([point, taken[-1]]), color=palette.INK, linewidth=1)
        _draw_badge(axes, taken[-1], number)


def _draw_badge(axes: Any, place: ArrayLike, number: int) -> None:
    style = {"ha": "center", "va": "center", "size": 9, "weight": "bold", "zorder": 4}
    axes.text(*np.asarray(place), str(number), color="white", bbox=_BADGE, **style)


def _draw_text(page: Any, heading: list[str], drawing: Drawing, notes_start: float) -> None:
    style = {"color": palette.INK, "va": "center"}
    for row, line in enumerate(heading):
        page.text(20, _LINE * (row + 0.8), line, size=12, **style)
    lines = [note.text for note in drawing.notes]
    if drawing.unnoted:
        lines.append(f"and {drawing.unnoted:,} more")
    for row, line in enumerate(lines):
        y = notes_start + _LINE * (row + 0.5)
        page.text(50, y, line, size=11, **style)
        if row < len(drawing.notes):
            _draw_badge(page, (30, y), row + 1)


def _draw_compass(page: Any, camera: Camera, origin: Floats) -> None:
    for name, direction in zip("xyz", camera.axes[:2].T * [1, -1], strict=True):
        page.plot(*np.transpose([origin, origin + 24 * direction]), color="0.5", linewidth=1)
        label = origin + 24 * direction + 8 * direction / np.linalg.norm(direction)
        page.text(*label, name, color="0.4", size=9, ha="center", va="center")
