"""A drawing as a k3d plot, whose time is the number of the pose, with any fraction of a step."""

from __future__ import annotations

import contextlib
import html
import itertools
import re
from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide.scene.snapshot import STILL
from octcollide.view import palette
from octcollide.view.drawing import printable
from octcollide.view.extra import require

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from octcollide.matrices import Floats
    from octcollide.view.drawing import Capsules, Drawing, Marks, Part

_FIELD_OF_VIEW = 30.0
_SECONDS_TO_PLAY = 8
_DOT_PIXELS = 200  # Over the root of their number, this is the size of a cloud's dots.
_LEAST_SHEAR = 1e-4  # Less shear is invisible, and may come from rounding in a file.
_COMPRESSION = 4  # The highest level takes several times as long, to save a few percent.
_BADGE = (
    '<div style="font: bold 11px/16px sans-serif; width: 16px; text-align: center; color: white; '
    'background: #1f2933; border-radius: 50%">{}</div>'
)
_LEGEND = (
    '<details {} style="font: 13px/1.4 sans-serif; background: #fffc; pointer-events: all">'
    "<summary>{}</summary>{}</details>"
)
_MOST_OPEN_NOTES = 4  # A longer list would cover the parts, so it starts folded.

# k3d culls text by a stale frustum until a move or a resize. A saved page sets its camera at 10 ms.
_PLACE_BADGES = """setTimeout(async () => {
  await K3DInstance.render(true);
  K3DInstance.resizeHelper();
  K3DInstance.render(true);
}, 20);"""

# k3d's page says nothing if it cannot draw. This goes before the script that starts it.
_CANVAS_HOLDER = '<div id="canvasTarget"></div>'
_EXPLAIN_BLANK_PAGE = """
<p id="no-view" style="font: 16px sans-serif; margin: 2em">
This 3D view needs a browser with JavaScript and WebGL 2 turned on.</p>
<script>{
  const context = document.createElement("canvas").getContext("webgl2");
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  if (context) document.getElementById("no-view").remove();
  else window.require = () => {};
}</script>"""


def as_plot(drawing: Drawing) -> Any:
    """Make a new plot. Its first objects are the drawing's parts, in order.

    WebGL works in float32, so a drawing that stands far off is moved: the plot's
    ``custom_data["origin"]`` has been taken from every world point.
    """
    k3d = require("k3d")
    bounds, size = drawing.bounds, drawing.size
    middle = bounds.mean(axis=0)
    origin = middle if np.abs(middle).max() > 100 * size else np.zeros(3)
    target = middle - origin
    eye = target + drawing.camera_axes[2] * _distance_to_fit(bounds, drawing.camera_axes)
    slowest = 1.0 if drawing.times is None else 0.0  # Poses alone would seem to stand still.
    plot = k3d.plot(
        grid_visible=False,
        lighting=1.9,
        camera_auto_fit=False,
        camera_mode="orbit",
        camera_fov=_FIELD_OF_VIEW,
        camera_up_axis=drawing.up,
        camera=[*eye.tolist(), *target.tolist(), *(float(x == drawing.up) for x in "xyz")],
        time=float(drawing.time_of(drawing.pose)),
        time_speed=max((drawing.last_time + 1) / _SECONDS_TO_PLAY, slowest),
        time_interpolation=False,
        custom_data={"origin": origin.tolist()},
    )
    objects = [_part(k3d, drawing, part, i, origin) for i, part in enumerate(drawing.parts)]
    objects += [_capsules(k3d, drawing, capsules, origin) for capsules in drawing.capsules]
    objects += [
        _marks(k3d, drawing, marks, size, origin) for marks in drawing.marks if len(marks.points)
    ]
    # Adding them one by one would send the whole list to the browser each time.
    plot.objects.extend(objects)
    plot.object_ids = [each.id for each in objects]
    return plot


def as_annotated_plot(drawing: Drawing) -> Any:
    """Make a new plot with the title and the notes, which show through all else."""
    k3d, plot = require("k3d"), as_plot(drawing)
    style = {"is_html": True, "color": palette.packed(palette.INK), "group": "notes", "size": 0.8}
    near = np.clip(drawing.pose + np.arange(-1, 2), 0, (drawing.pose_count or 1) - 1).tolist()
    at_the_pose = _series(drawing, near, lambda pose: pose == drawing.pose)
    for number, note in enumerate(drawing.notes, 1):
        place = note.point - plot.custom_data["origin"]
        badge = k3d.text(
            _BADGE.format(number), place, reference_point="cc", label_box=False, **style
        )
        badge.visible = note.pose == STILL or at_the_pose
        plot += badge
    if drawing.title:
        lines = [drawing.title]
        if drawing.notes and drawing.pose_count:
            lines.append(f"At pose {drawing.moment}:")
        lines += [f"{number}. {note.text}" for number, note in enumerate(drawing.notes, 1)]
        lines += [f"and {drawing.unnoted:,} more"] * bool(drawing.unnoted)
        title, *rest = map(html.escape, lines)
        state = "open" if len(drawing.notes) <= _MOST_OPEN_NOTES else ""
        legend = _LEGEND.format(state, title, "<br>".join(rest))
        plot += k3d.text2d(legend, (0.01, 0.99), reference_point="lb", label_box=False, **style)
    return plot


def as_page(drawing: Drawing) -> str:
    """Give an HTML document that holds k3d itself."""
    with _closing(as_annotated_plot(drawing)) as plot:
        page = str(plot.get_snapshot(_COMPRESSION, additional_js_code=_PLACE_BADGES))
    title = f"<title>{html.escape(drawing.title or '3D view')}</title>"
    page = re.sub("<title>.*?</title>", lambda _: title, page, count=1)
    return page.replace(_CANVAS_HOLDER, _CANVAS_HOLDER + _EXPLAIN_BLANK_PAGE, 1)


@contextlib.contextmanager
def _closing(plot: Any) -> Iterator[Any]:
    """Close a plot and its objects afterwards."""
    try:
        yield plot
    finally:
        # A widget stays registered, with its arrays, until it is closed. A plot's own `close` only
        # clears its outputs.
        for each in (*plot.objects, plot):
            require("ipywidgets").Widget.close(each)


def _distance_to_fit(bounds: Floats, camera_axes: Floats) -> float:
    """Give the distance from the middle at which the bounds just fit a frame of 4 by 3."""
    corners = np.array(list(itertools.product(*bounds.T))) - bounds.mean(axis=0)
    across, upward, nearer = camera_axes @ corners.T
    half_height = np.maximum(np.abs(across) * 3 / 4, np.abs(upward))
    return float((nearer + half_height / np.tan(np.radians(_FIELD_OF_VIEW / 2))).max())


def _part(k3d: Any, drawing: Drawing, part: Part, number: int, origin: Floats) -> Any:
    center = np.nan_to_num(part.mesh.bounds.mean(axis=0))
    vertices = _single(part.mesh.vertices - center)
    labels = {"name": printable(part.name), "group": "parts", "custom_data": {"part": number}}
    if part.mesh._is_cloud:
        pixels = float(np.clip(_DOT_PIXELS / np.sqrt(len(vertices)), 2, 7))
        drawn = k3d.points(vertices, point_size=pixels, shader="dot", **labels)
    else:
        faces = part.mesh.faces.astype(np.uint32)
        drawn = k3d.mesh(vertices, faces, side="double", roughness=0.8, **labels)
    _place(drawing, drawn, part.matrix, center, origin)
    colors = part.color.reshape(-1, 4)
    poses = _ends_of_runs(colors)
    drawn.color = _series(drawing, poses, lambda pose: palette.packed(colors[pose]))
    # Light passes a near and a far wall here, where a still picture shows only the near one.
    drawn.opacity = _series(drawing, poses, lambda pose: 1 - float(np.sqrt(1 - colors[pose, 3])))
    return drawn


def _capsules(k3d: Any, drawing: Drawing, capsules: Capsules, origin: Floats) -> Any:
    poses, style = range(len(capsules.starts)), {"color": palette.packed(capsules.color)}
    if np.array_equal(capsules.starts, capsules.ends):
        return k3d.points(
            _series(drawing, poses, lambda pose: _single(capsules.starts[pose] - origin)),
            point_sizes=_single(2 * capsules.radii),
            shader="mesh",
            name=capsules.name,
            **style,
        )
    vertices, faces = capsules.triangles_at(0)
    drawn = k3d.mesh(_single(vertices), faces.astype(np.uint32), name=capsules.name, **style)
    drawn.vertices = _series(
        drawing, poses, lambda pose: _single(capsules.triangles_at(pose)[0] - origin)
    )
    return drawn


def _marks(k3d: Any, drawing: Drawing, marks: Marks, size: float, origin: Floats) -> Any:
    center, last = marks.points[0, 0], (drawing.pose_count or 1) - 1
    moving = np.unique(marks.poses[marks.poses != STILL])
    poses = np.unique(np.clip([0, last, *(moving - 1), *moving, *(moving + 1)], 0, last))
    frames = {pose: marks.local_at(pose) - center for pose in (poses if len(moving) else [0])}
    # Every frame has as many marks as the fullest: it repeats its own, or is hidden.
    shape = (max(map(len, frames.values())), *marks.points.shape[1:])
    points = _series(
        drawing, frames, lambda pose: _single(np.resize(frames[pose], shape).reshape(-1, 3))
    )
    blank = np.zeros((shape[0] * shape[1], 3), np.float32)
    style = {"color": palette.packed(marks.color), "name": printable(marks.name), "group": "marks"}
    if shape[1] == 1:
        drawn = k3d.points(blank, point_size=0.012 * size, shader="mesh", **style)
        drawn.positions = points
    else:
        drawn = k3d.lines(
            blank,
            np.arange(len(blank), dtype=np.uint32).reshape(-1, 2),
            indices_type="segment",
            shader="simple" if marks.thin else "thick",
            width=0.004 * size,
            **style,
        )
        drawn.vertices = points
    drawn.visible = _series(drawing, frames, lambda pose: bool(len(frames[pose])))
    _place(drawing, drawn, marks.matrix, center, origin)
    drawn.custom_data = {"marks": marks.name}
    return drawn


def _place(drawing: Drawing, drawn: Any, matrix: Floats, center: Floats, origin: Floats) -> None:
    """Set the model matrix of an object from whose points `center` has been taken.

    k3d keeps only a matrix's shift, turn and scales, so a constant shear goes into the vertices.
    """
    stack = matrix.reshape(-1, 4, 4).copy()
    stack[:, :3, 3] += stack[:, :3, :3] @ center - origin
    turns, shears = np.linalg.qr(stack[:, :3, :3])
    signs = np.sign(np.diagonal(shears, axis1=1, axis2=2))
    turns, shears = turns * signs[:, None], shears * signs[..., None]
    negligible = _LEAST_SHEAR * np.linalg.norm(shears, axis=1, keepdims=True)
    is_sheared = (np.abs(np.triu(shears, 1)) > negligible).any()
    if is_sheared and (np.abs(shears - shears[0]) <= negligible).all():
        stack[:, :3, :3] = turns
        name = "positions" if drawn.type == "Points" else "vertices"
        setattr(drawn, name, _single(getattr(drawn, name) @ shears[0].T))
    drawn.model_matrix = _series(drawing, _ends_of_runs(stack), lambda pose: _single(stack[pose]))


def _ends_of_runs(values: Floats) -> list[int]:
    """List the first and the last pose of each run of equal values."""
    rows = values.reshape(len(values), -1)
    changes = np.flatnonzero((rows[1:] != rows[:-1]).any(axis=1))
    return sorted({0, len(rows) - 1, *changes.tolist(), *(changes + 1).tolist()})


def _series(drawing: Drawing, poses: Iterable[int], value_at: Callable[[int], Any]) -> Any:
    """Give a k3d time series, or a plain value if there is only one."""
    values = {str(drawing.time_of(pose)): value_at(pose) for pose in poses}
    return values if len(values) > 1 else next(iter(values.values()))


def _single(array: Floats) -> Any:
    return np.ascontiguousarray(array, np.float32)
