"""Gathering things into a view, and displaying or saving it."""

from __future__ import annotations

import base64
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from octcollide._base import paths
from octcollide._base.sources import AXES, Axis, SourceFile, up_axis
from octcollide._base.wording import counted
from octcollide.analysis.report import Report
from octcollide.queries.result import Result
from octcollide.robots.robot import Robot
from octcollide.scene.sources import sources_of
from octcollide.scene.targets import is_target
from octcollide.view import moments, palette, reports, results, shapes, still, widget
from octcollide.view.drawing import Drawing
from octcollide.view.extra import require

if TYPE_CHECKING:
    import os
    from collections.abc import Iterable, Sequence

    from numpy.typing import ArrayLike

    from octcollide.matrices import Floats
    from octcollide.scene.targets import Target


class View:
    """What `show` returns. As the last value of a notebook's cell it displays in 3D.

    A still picture goes with it, for readers whose viewer runs no widgets.

    Examples
    --------
    >>> import octcollide as oc
    >>> oc.Mesh(*oc.shapes.torus()).show()
    <View of 1 part: display it in a notebook, or save it as .html or .png>
    """

    _drawing: Drawing

    def __init__(self) -> None:
        raise TypeError("Get a View from show().")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a ``.png`` picture, or an ``.html`` page in 3D that needs no network.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> import octcollide as oc
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     oc.Mesh(*oc.shapes.torus()).show().save(pathlib.Path(folder, "ring.html"))
        """
        destination = paths.as_path(path)
        suffix = destination.suffix.lower()
        if suffix not in (".html", ".png"):
            raise ValueError(
                f"A view cannot be saved as {str(destination)!r}; the name must end in .html or "
                ".png."
            )
        paths.require_writable(destination)
        drawing = self._drawing
        content = still.as_png(drawing) if suffix == ".png" else widget.as_page(drawing).encode()
        with paths.replacing(destination) as file:
            file.buffer.write(content)

    def _plot(self) -> Any:
        return widget.as_plot(self._drawing)

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        bundle = widget.as_annotated_plot(self._drawing)._repr_mimebundle_()
        formats = bundle[0] if isinstance(bundle, tuple) else bundle
        picture = base64.b64encode(still.as_png(self._drawing)).decode()
        return {**formats, "image/png": picture, "text/plain": repr(self)}

    def __reduce__(self) -> NoReturn:
        # Every later release would have to open the private classes that a view is made of.
        raise TypeError("A View cannot be pickled. Save it, or pickle what it shows.")

    def __repr__(self) -> str:
        drawing = self._drawing
        parts, poses = counted(len(drawing.parts), "part"), counted(drawing.last_time + 1, "pose")
        what = f"{parts} at {poses}" if drawing.pose_count else parts
        return f"<View of {what}: display it in a notebook, or save it as .html or .png>"


def show(
    *items: Target | Robot | Result | Report,
    octree: bool | int | None = None,
    spheres: tuple[ArrayLike, ArrayLike] | None = None,
    capsules: tuple[ArrayLike, ArrayLike, ArrayLike] | None = None,
    colors: Sequence[object] | None = None,
    up: Axis | None = None,
    pose: float | None = None,
) -> View:
    """Draw targets, the results of queries and reports together. It needs the extra ``view``.

    Parameters
    ----------
    *items : Target, Robot, result or Report
        Stacks of poses play on a time slider. A robot has its joints at 0, or at the nearest
        limit; for other positions pass ``robot.at(q)``.
    octree : True or int, optional
        Draw the boxes of each mesh's octree: all of them, or those of one level, where the tree is
        that deep.
    spheres, capsules : tuple, optional
        ``(centers, radii)`` and ``(starts, ends, radii)``, as the probes take them. Points are
        (3,), (N, 3) or, to move, (poses, N, 3).
    colors : list, optional
        For each item a Matplotlib colour, or None for the usual. A target may have a list of one
        for each pose.
    up : {"z", "y", "x"}, optional
        The axis that points up. By default it is the one that the items' files state, which for
        glTF is ``"y"``, or else ``"z"``.
    pose : int or float, optional
        The pose that a picture shows, and the slider starts at. By default it is a report's worst,
        or the first at which a result has something to draw, or 0. With a continuous report it may
        lie between two poses, as a finding's `time` does.

    Examples
    --------
    >>> import octcollide as oc
    >>> ring = oc.Mesh(*oc.shapes.torus())
    >>> other = ring.at(oc.transform([[1, 0, 0], [1.5, 0, 0]]))
    >>> oc.show(ring, other, oc.intersections(ring, other))
    <View of 2 parts at 2 poses: display it in a notebook, or save it as .html or .png>
    """
    require("matplotlib")
    if up is None:
        up = up_axis(source for item in items for source in _sources(item))
    elif up not in AXES:
        raise ValueError(f"up is {up!r}; it must be 'x', 'y' or 'z'.")
    drawing = Drawing(up)
    shades = _read_colors(colors, len(items), drawing)
    named = [(f"items[{i}]", item, shades[i]) for i, item in enumerate(items)]
    opacity = palette.SEE_THROUGH if any(isinstance(x, results.BURIED) for x in items) else 1.0
    first_parts = []
    for name, item, color in named:
        if isinstance(item, Report):
            if color is not None:
                raise ValueError(f"{name} is a report, which has its own colours: give it None.")
            first_parts.append(len(drawing.parts))
            reports.add_parts(drawing, item, name)
        elif not isinstance(item, Result):
            shapes.add_target(drawing, _require_target(item, name), name, color, opacity)
    if spheres is not None:
        shapes.add_spheres(drawing, spheres)
    if capsules is not None:
        shapes.add_capsules(drawing, capsules)
    size = drawing.size
    found = [(item, name, color) for name, item, color in named if isinstance(item, Result)]
    for result, name, color in sorted(
        found, key=lambda each: isinstance(each[0], results.UNCOUNTED)
    ):
        results.add_result(drawing, result, name, color, size)
    checks = [item for item in items if isinstance(item, Report)]
    stepped = [moments.to_show(report) for report in checks if moments.has_steps(report)]
    time = None if pose is None else _read_pose(pose, drawing, bool(stepped))
    if stepped:
        drawing.spread(np.unique(np.concatenate([*stepped, [time or 0]])))
    for report, first_part in zip(checks, first_parts, strict=True):
        reports.add_faults(drawing, report, first_part)
    if octree is not None and octree is not False:
        shapes.add_octrees(drawing, _read_level(octree))
    shapes.add_path(drawing)
    drawing.pose = _starting_pose(drawing, checks, time)
    for report in checks:
        reports.add_notes(drawing, report)
    view = object.__new__(View)
    view._drawing = drawing
    return view


def _sources(item: object) -> Iterable[SourceFile]:
    if isinstance(item, Report) and item._background is not None:
        return [("", item._background.up)]
    return sources_of(item)


def _require_target(item: Target | Robot, name: str) -> Target:
    if isinstance(item, Robot):
        return item.at(np.clip(0, *item.limits.T))
    if not is_target(item):
        hint = " Pass several as show(*items)." if isinstance(item, list | tuple) else ""
        raise TypeError(
            f"{name} is of type {type(item).__name__}; it must be a target, such as a Mesh or a "
            f"Scene, a Robot, the result of a query, or a Report.{hint}"
        )
    return item


def _read_colors(
    colors: Sequence[object] | None, count: int, drawing: Drawing
) -> list[Floats | None]:
    if colors is None:
        return [None] * count
    if isinstance(colors, str) or not hasattr(colors, "__len__") or len(colors) != count:
        raise ValueError(f"colors must be a list of {count}: a colour or None for each item.")
    shades = [
        None if color is None else palette.read_color(color, f"colors[{i}]")
        for i, color in enumerate(colors)
    ]
    for i, shade in enumerate(shades):
        if shade is not None and shade.ndim == 2:
            drawing.count_poses(len(shade), f"colors[{i}]")
    return shades


def _read_level(octree: object) -> int | None:
    if octree is True:
        return None
    if not isinstance(octree, int | np.integer) or octree < 0:
        raise ValueError(f"octree is {octree!r}; it must be True, or a level from 0.")
    return int(octree)


def _read_pose(pose: float, drawing: Drawing, has_steps: bool) -> float:
    if has_steps and isinstance(pose, float | np.floating):
        if not 0 <= pose <= drawing.last_time:
            raise IndexError(f"pose is {pose}, but the motion runs from 0 to {drawing.last_time}.")
        return float(pose)
    if not isinstance(pose, int | np.integer):
        raise TypeError(
            f"pose is {pose!r}; it must be an integer or, for a continuous report, a time."
        )
    if (count := drawing.pose_count) is None:
        return 0
    if not -count <= pose < count:
        raise IndexError(f"pose is {pose}, but the number of poses is {count}.")
    return int(pose) % count


def _starting_pose(drawing: Drawing, checks: list[Report], asked: float | None) -> int:
    for time in asked, *map(moments.worst, checks):
        if time is not None:
            return int(drawing.poses_at(np.array(time)))
    marked = (marks.poses[marks.poses >= 0] for marks in drawing.marks)
    return min((int(poses.min()) for poses in marked if len(poses)), default=0)
