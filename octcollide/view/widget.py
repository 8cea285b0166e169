"""A drawing as a k3d plot, whose time is the number of the pose."""

from __future__ import annotations

import html
from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide.analysis.records import STILL
from octcollide.view.extra import require

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from octcollide.matrices import Floats
    from octcollide.view.drawing import Capsules, Drawing, Marks, Part

_FIELD_OF_VIEW = 30.0
_SECONDS_TO_PLAY = 8


def as_plot(drawing: Drawing) -> Any:
    """Make a new plot. Its first objects are the drawing's parts, in order.

    WebGL works in float32, so a drawing that stands far off is moved: the plot's
    ``custom_data["origin"]`` has been taken from every world point.
    """
    k3d = require("k3d")
    middle, size = drawing.bounds.mean(axis=0), drawing.size
    origin = middle if np.abs(middle).max() > 100 * size else np.zeros(3)
    target = middle - origin
    eye = target + drawing.camera_axes[2] * 0.5 * size / np.tan(np.radians(_FIELD_OF_VIEW / 2))
    plot = k3d.plot(
        grid_visible=False,
        camera_auto_fit=False,
        camera_mode="orbit",
        camera_fov=_FIELD_OF_VIEW,
        camera_up_axis=drawing.up,
        camera=[*eye.tolist(), *target.tolist(), *(float(x == drawing.up) for x in "xyz")],
        time=float(drawing.pose),
        time_speed=max((drawing.pose_count or 0) / _SECONDS_TO_PLAY, 1.0),
        time_interpolation=False,
        custom_data={"origin": origin.tolist()},
    )
    objects = [_part(k3d, part, i, origin) for i, part in enumerate(drawing.parts)]
    objects += [_capsules(k3d, capsules, origin) for capsules in drawing.capsules]
    objects += [_marks(k3d, marks, drawing, origin) for marks in drawing.marks if len(marks.points)]
    for each in objects:
        plot += each
    return plot


def _part(k3d: Any, part: Part, number: int, origin: Floats) -> Any:
    center = np.nan_to_num(part.mesh.bounds.mean(axis=0))
    drawn = k3d.mesh(
        _single(part.mesh.vertices - center),
        part.mesh.faces.astype(np.uint32),
        side="double",
        roughness=0.8,
        name=_as_text(part.name),
        group="parts",
        custom_data={"part": number},
    )
    drawn.model_matrix = _placement(part.matrix, center, origin)
    colors = part.color.reshape(-1, 4)
    poses = _ends_of_runs(colors)
    drawn.color = _series(poses, lambda pose: _packed(colors[pose]))
    drawn.opacity = _series(poses, lambda pose: float(colors[pose, 3]))
    return drawn


def _capsules(k3d: Any, capsules: Capsules, origin: Floats) -> Any:
    poses, style = range(len(capsules.starts)), {"color": _packed(capsules.color)}
    if np.array_equal(capsules.starts, capsules.ends):
        return k3d.points(
            _series(poses, lambda pose: _single(capsules.starts[pose] - origin)),
            point_sizes=_single(2 * capsules.radii),
            shader="mesh",
            name=capsules.name,
            **style,
        )
    vertices, faces = capsules.triangles_at(0)
    drawn = k3d.mesh(_single(vertices), faces.astype(np.uint32), name=capsules.name, **style)
    drawn.vertices = _series(poses, lambda pose: _single(capsules.triangles_at(pose)[0] - origin))
    return drawn


def _marks(k3d: Any, marks: Marks, drawing: Drawing, origin: Floats) -> Any:
    center = marks.points[0, 0]
    moving = np.unique(marks.poses[marks.poses != STILL])
    last = (drawing.pose_count or 1) - 1
    poses = np.unique(np.clip([0, last, *(moving - 1), *moving, *(moving + 1)], 0, last))
    frames = {pose: marks.local_at(pose) - center for pose in (poses if len(moving) else [0])}
    # Every frame has as many marks as the fullest: it repeats its own, or is hidden.
    shape = (max(map(len, frames.values())), *marks.points.shape[1:])
    points = _series(frames, lambda pose: _single(np.resize(frames[pose], shape).reshape(-1, 3)))
    blank = np.zeros((shape[0] * shape[1], 3), np.float32)
    style = {"color": _packed(marks.color), "name": _as_text(marks.name), "group": "marks"}
    if shape[1] == 1:
        drawn = k3d.points(blank, point_size=0.012 * drawing.size, shader="mesh", **style)
        drawn.positions = points
    else:
        drawn = k3d.lines(
            blank,
            np.arange(len(blank), dtype=np.uint32).reshape(-1, 2),
            indices_type="segment",
            shader="simple" if marks.thin else "thick",
            width=0.003 * drawing.size,
            **style,
        )
        drawn.vertices = points
    drawn.visible = _series(frames, lambda pose: bool(len(frames[pose])))
    drawn.model_matrix = _placement(marks.matrix, center, origin)
    drawn.custom_data = {"marks": marks.name}
    return drawn


def _placement(matrix: Floats, center: Floats, origin: Floats) -> Any:
    """Give the model matrix for points from which `center` has been taken."""
    stack = matrix.reshape(-1, 4, 4).copy()
    stack[:, :3, 3] += stack[:, :3, :3] @ center - origin
    return _series(_ends_of_runs(stack), lambda pose: _single(stack[pose]))


def _ends_of_runs(values: Floats) -> list[int]:
    """List the first and the last pose of each run of equal values."""
    rows = values.reshape(len(values), -1)
    changes = np.flatnonzero((rows[1:] != rows[:-1]).any(axis=1))
    return sorted({0, len(rows) - 1, *changes.tolist(), *(changes + 1).tolist()})


def _series(poses: Iterable[int], value_at: Callable[[int], Any]) -> Any:
    """Give a k3d time series, or a plain value if there is only one."""
    values = {str(pose): value_at(pose) for pose in poses}
    return values if len(values) > 1 else next(iter(values.values()))


def _single(array: Floats) -> Any:
    return np.ascontiguousarray(array, np.float32)


def _packed(color: Floats) -> int:
    return int.from_bytes(bytes(round(255 * share) for share in color[:3].tolist()))


def _as_text(name: str) -> str:
    """k3d's panel reads a name as HTML."""
    return html.escape(name.encode(errors="backslashreplace").decode())
