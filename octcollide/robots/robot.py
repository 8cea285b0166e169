"""A robot, and the questions that it answers."""

from __future__ import annotations

import dataclasses
import operator
import os
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from octcollide import _core
from octcollide._base.names import NameList, match, suggestion
from octcollide._base.wording import counted
from octcollide.errors import refuse_newer_pickle
from octcollide.queries.motion import Sweep
from octcollide.robots.linkage import LONE_OBSTACLE, Linkage, linkage_of
from octcollide.robots.positions import Positions, as_columns, sampled
from octcollide.robots.results import NearPairs, PairSamples, RobotDistance
from octcollide.scene.frames import Frame
from octcollide.scene.graph import lock
from octcollide.scene.ignoring import IgnoredPairs, read_ignore
from octcollide.scene.motion import MovingPart
from octcollide.scene.objects import Scene
from octcollide.scene.pair_scope import index_of, native_filter
from octcollide.scene.part_finder import PartFinder
from octcollide.scene.targets import resolve, units_of

if TYPE_CHECKING:
    from collections.abc import Iterable
    from concurrent.futures import Executor

    from distributed import Client
    from numpy.typing import ArrayLike

    from octcollide._base.progress import Progress
    from octcollide.analysis.report import Report
    from octcollide.analysis.rules.files import Rules
    from octcollide.matrices import Floats
    from octcollide.mesh import Mesh, MeshLike
    from octcollide.queries.result import Flags
    from octcollide.robots.packages import Packages
    from octcollide.scene.ignoring import Ignore
    from octcollide.scene.targets import Resolved, Target

# Raise this when the pickled state changes, and keep reading every earlier version.
_PICKLE_VERSION = 1

_NO_RULES = ()


class Robot:
    """A tree of links and joints with its collision geometry, in metres. It never changes.

    `load_robot` makes one. Each query asks the whole question: the robot's own `pairs`, and every
    part against the obstacles. They share these arguments:

    Parameters
    ----------
    q : (J,) or (N, J) array_like, mapping or DataFrame
        Joint positions in radians and metres: in the order of `joints`, or by their names.
    obstacles : Target, optional
        It may have a stack of poses, one for each configuration. A lone mesh is named "obstacle".
    ignore : list of pairs
        Pairs of names or patterns to leave out, as in `check`, of the robot or the obstacles.
    base : (4, 4) or (N, 4, 4) array_like, optional
        Where the root link stands. It may move and turn the robot, but not scale it.

    Examples
    --------
    >>> from octcollide.samples import robot_arm
    >>> robot = robot_arm()
    >>> robot.joints, robot.limits[1].round(2)
    (['turn', 'shoulder', 'elbow'], array([-2.,  2.]))
    >>> robot.links, robot.names == robot.links[:4]
    (['base', 'turret', 'upper_arm', 'forearm', 'tool'], True)
    >>> robot.pairs
    [('base', 'upper_arm'), ('base', 'forearm'), ('turret', 'forearm')]
    """

    _name: str
    _linkage: Linkage
    _limits: Floats
    _warnings: tuple[str, ...]
    _file_name: str
    _native: _core.Kinematics

    def __init__(self) -> None:
        raise TypeError("Get a Robot from load_robot().")

    @staticmethod
    def _of(
        name: str, linkage: Linkage, limits: Floats, warnings: tuple[str, ...], file_name: str
    ) -> Robot:
        robot = object.__new__(Robot)
        robot._fill(name, linkage, limits, warnings, file_name)
        return robot

    def _fill(
        self, name: str, linkage: Linkage, limits: Floats, warnings: tuple[str, ...], file_name: str
    ) -> None:
        limits = np.array(limits)
        limits.flags.writeable = False
        vars(self).update(_name=name, _linkage=linkage, _limits=limits, _warnings=warnings)
        vars(self).update(_native=linkage.native, _file_name=file_name)

    @cached_property
    def joints(self) -> list[str]:
        """The joints that move and mimic none, in file order: the columns of `q`."""
        return NameList(self._linkage.joints)

    @property
    def limits(self) -> Floats:
        """The lowest and highest position of each joint, (J, 2); infinite for a continuous one."""
        return self._limits.view()

    @cached_property
    def links(self) -> list[str]:
        """All links, in file order."""
        return NameList(self._linkage.frames[frame].name for frame in self._linkage.link_frames)

    @cached_property
    def names(self) -> list[str]:
        """The links that have geometry, then the attached parts. `object_a` indexes it."""
        return NameList(self._linkage.names)

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """The pairs of `names` that are tested against each other."""
        return [(self.names[a], self.names[b]) for a, b in self._linkage.pairs.tolist()]

    def matrices(self, q: Positions, *, base: ArrayLike | None = None) -> Floats:
        """Give the world matrix of each of `links`: (L, 4, 4), or (N, L, 4, 4).

        Examples
        --------
        >>> from octcollide.samples import robot_arm
        >>> robot_arm().matrices([0, 0, 0])[-1, :3, 3].round(3)
        array([0. , 0. , 1.1])
        """
        frames = self._linkage.link_frames
        return _core.robot_matrices(
            self._native, self._columns(q), _checked(base), "q", frames, False
        )

    def at(self, q: Positions, *, base: ArrayLike | None = None) -> Scene:
        """Make a scene of the robot. Joints are groups, named "joint:NAME", and links are leaves.

        Examples
        --------
        >>> from octcollide.samples import robot_arm
        >>> scene = robot_arm().at({"turn": 0, "shoulder": 0.5, "elbow": 1})
        >>> scene.names, scene["forearm"].parent.name
        (['base', 'turret', 'upper_arm', 'forearm'], 'joint:elbow')
        """
        return self._linkage.scene(self._columns(q), _checked(base))

    def attach(
        self,
        name: str,
        mesh: Mesh | MeshLike,
        link: str,
        matrix: ArrayLike | None = None,
        *,
        touching: str | Iterable[str] = (),
    ) -> Robot:
        """Make a robot that also carries a part, at `matrix` within `link`.

        The part is tested against all the others, but those that are fixed to its link and those
        that `touching` gives by names or patterns.

        Examples
        --------
        >>> import octcollide as oc
        >>> from octcollide.samples import robot_arm
        >>> loaded = robot_arm().attach("crate", oc.Mesh(*oc.shapes.box(0, 0.1)), "tool")
        >>> [a for a, b in loaded.pairs if b == "crate"]
        ['base', 'turret', 'upper_arm']
        """
        linkage = self._linkage
        frame_of = {frame.name: number for number, frame in enumerate(linkage.frames)}
        part = Scene().add(name, mesh, matrix)
        if name in frame_of:
            raise ValueError(
                f"name is {name!r}, which is taken; a robot's parts have unique names."
            )
        if part.mesh is None or not part.mesh._face_count:
            raise ValueError("mesh has no faces, so there is nothing to attach.")
        if part.matrix.ndim == 3:
            raise ValueError("matrix is a stack, but an attached part is fixed to its link.")
        if link not in self.links:
            advice = suggestion(str(link), self.links, "robot")
            raise ValueError(f"link is {link!r}, which the robot lacks. {advice}")
        patterns = [touching] if isinstance(touching, str) else touching
        touched = {found for each in patterns for found in match(each, frame_of, "touching")}
        numbers = [number for number, each in enumerate(self.names) if each in touched]
        return self._with(
            linkage.with_part(part.name, part.mesh, frame_of[link], part._matrix, numbers)
        )

    def ignoring(self, pairs: Ignore) -> Robot:
        """Make a robot that does not test these pairs of names or patterns against each other.

        Examples
        --------
        >>> from octcollide.samples import robot_arm
        >>> robot_arm().ignoring([("base", "*arm")]).pairs
        [('turret', 'forearm')]
        """
        with lock:
            ignored = IgnoredPairs(
                read_ignore(pairs, "pairs"), PartFinder(index_of(self._at_rest, None))
            )
        tested = self._linkage.pairs
        return self._with(
            dataclasses.replace(self._linkage, pairs=tested[~ignored.covers(*tested.T)])
        )

    def sample_pairs(self, count: int = 10_000, *, seed: int = 0) -> PairSamples:
        """Tell how often each pair of parts, tested or not, collides at random configurations.

        This shows a wrong SRDF. It only advises: a pair that no sample caught may still collide.

        Examples
        --------
        >>> from octcollide.samples import robot_arm
        >>> rows = robot_arm().sample_pairs(1000)
        >>> rows.a[rows.tested & (rows.share > 0)].tolist()
        ['base']
        """
        if (count := operator.index(count)) < 1:
            raise ValueError(f"count is {count}; it must be at least 1.")
        size = len(self.names)
        a, b = np.triu_indices(size, 1)
        every_pair = dataclasses.replace(self._linkage, pairs=np.column_stack([a, b])).native
        hits, tested = np.zeros((size, size)), np.zeros((size, size), bool)
        for q in sampled(self._limits, count, seed):
            rows = _core.robot_near_pairs(every_pair, q, None, None, None, 0.0, True)
            np.add.at(hits, (rows["object_a"], rows["object_b"]), 1)
        tested[tuple(self._linkage.pairs.T)] = True
        names = np.array(self.names, object)
        return PairSamples(a=names[a], b=names[b], share=hits[a, b] / count, tested=tested[a, b])

    def collides(
        self,
        q: Positions,
        obstacles: Target | None = None,
        *,
        margin: float = 0.0,
        self_margin: float = 0.0,
        ignore: Ignore = (),
        base: ArrayLike | None = None,
    ) -> Flags:
        """Tell whether the robot collides, with itself or the obstacles, at each configuration.

        Coming within `margin` of an obstacle counts too, as does coming within `self_margin` of
        itself.

        Examples
        --------
        >>> import octcollide as oc
        >>> from octcollide.samples import robot_arm
        >>> wall = oc.Mesh(*oc.shapes.box([0.5, -1, 0], [0.6, 1, 2]))
        >>> robot_arm().collides([[0, 0, 0], [0, 1.5, 0]], wall)
        array([False,  True])
        """
        if type(q) is np.ndarray and q.dtype.names is None and base is None and ignore is _NO_RULES:
            # A planner calls this once for each configuration, so the usual call goes straight in.
            target = None if obstacles is None else _in_metres(obstacles)._native
            return _core.robot_collides(self._native, q, None, target, None, margin, self_margin)
        return _core.robot_collides(
            *self._question(q, obstacles, ignore, base), margin, self_margin
        )

    def distance(
        self,
        q: Positions,
        obstacles: Target | None = None,
        *,
        max_distance: float = inf,
        self_pairs: bool = True,
        ignore: Ignore = (),
        base: ArrayLike | None = None,
    ) -> RobotDistance:
        """Measure the least distance at each configuration, with its gradient by the joints.

        A robot's own links are always close, so pass ``self_pairs=False`` for the obstacles alone.

        Examples
        --------
        >>> import octcollide as oc
        >>> from octcollide.samples import robot_arm
        >>> ceiling = oc.Mesh(*oc.shapes.box([-1, -1, 1.5], [1, 1, 2]))
        >>> round(robot_arm().distance([0, 0, 0], ceiling, self_pairs=False).distance, 3)
        0.4
        """
        question = self._question(q, obstacles, ignore, base)
        return RobotDistance._of(_core.robot_distance(*question, max_distance, bool(self_pairs)))

    def near_pairs(
        self,
        q: Positions,
        obstacles: Target | None = None,
        *,
        max_distance: float,
        self_pairs: bool = True,
        ignore: Ignore = (),
        base: ArrayLike | None = None,
    ) -> NearPairs:
        """List every pair within `max_distance`, with its distance and gradient.

        Examples
        --------
        >>> from octcollide.samples import robot_arm
        >>> near = robot_arm().near_pairs([0, 0, 0], max_distance=0.2)
        >>> near.object_a, near.object_b
        (array([0]), array([2]))
        """
        question = self._question(q, obstacles, ignore, base)
        return NearPairs._of(_core.robot_near_pairs(*question, max_distance, bool(self_pairs)))

    def sweep(
        self,
        start: Positions,
        end: Positions,
        obstacles: Target | None = None,
        *,
        margin: float = 0.0,
        self_margin: float = 0.0,
        resolution: float | None = None,
        ignore: Ignore = (),
        base: ArrayLike | None = None,
    ) -> Sweep:
        """Find the first contact of each step from `start` to `end`, or prove that it has none.

        The motion is linear in the joints, with no wrapping. The margins are as in `collides`, and
        `resolution` as in `octcollide.sweep`. Neither `obstacles` nor `base` may have a stack.

        Examples
        --------
        >>> import octcollide as oc
        >>> from octcollide.samples import robot_arm
        >>> robot, post = robot_arm(), oc.Mesh(*oc.shapes.box([0.6, 0, 0], [0.61, 0.01, 2]))
        >>> robot.collides([[-1, 1.5, 0], [1, 1.5, 0]], post)
        array([False, False])
        >>> found = robot.sweep([-1, 1.5, 0], [1, 1.5, 0], post)
        >>> found.hit, round(found.time, 2), robot.names[found.object_a]
        (True, 0.48, 'forearm')
        """
        question = self._question(start, obstacles, ignore, base, "start")
        last = self._columns(end, "end")
        return Sweep._of(_core.robot_sweep(*question, margin, self_margin, last, resolution))

    def check(
        self,
        path: Positions,
        obstacles: Target | None = None,
        *,
        self_clearance: float | str = 0.0,
        base: ArrayLike | None = None,
        tolerance: float | str | None = None,
        clearance: float | str = 0.0,
        ignore: Ignore = (),
        rules: Rules = (),
        volumes: bool = False,
        strict: bool = False,
        executor: Executor | Client | None = None,
        progress: Progress = None,
    ) -> Report:
        """Check a path, at its configurations and all the way between them.

        `clearance` is for the obstacles, and `self_clearance` for the robot's own pairs. The other
        options are those of `octcollide.check`. The report warns of a path that leaves the
        `limits`.

        Examples
        --------
        >>> import octcollide as oc
        >>> from octcollide.samples import robot_arm
        >>> post = oc.Mesh(*oc.shapes.box([0.6, 0, 0], [0.61, 0.01, 2]))
        >>> report = robot_arm().check([[-1, 1.5, 0], [1, 1.5, 0]], post)
        >>> report.ok, report[0].a, report[0].b, round(report[0].time, 2)
        (False, 'forearm', 'obstacle', 0.48)
        """
        from octcollide.robots.path_check import check_path  # Its imports are slow to load.

        return check_path(
            self._linkage,
            self._limits,
            self._warnings,
            self._columns(path, "path"),
            None if obstacles is None else _in_metres(obstacles),
            _checked(base),
            file_name=self._file_name,
            self_clearance=self_clearance,
            tolerance=tolerance,
            clearance=clearance,
            ignore=ignore,
            rules=rules,
            volumes=volumes,
            strict=strict,
            executor=executor,
            progress=progress,
        )

    def _question(
        self,
        q: Positions,
        obstacles: Target | None,
        ignore: Ignore,
        base: ArrayLike | None,
        argument: str = "q",
    ) -> tuple[
        _core.Kinematics, ArrayLike, Floats | None, _core.Target | None, _core.PairFilter | None
    ]:
        """Give the arguments that every native query of a robot starts with."""
        columns, matrix = self._columns(q, argument), _checked(base)
        target = None if obstacles is None else _in_metres(obstacles)
        if ignore is _NO_RULES:
            return self._native, columns, matrix, None if target is None else target._native, None
        with lock:
            native = None if target is None else target._native
            ignored = native_filter(
                self._at_rest, target, ignore, lone_name=LONE_OBSTACLE, stacklevel=4
            )
        return self._native, columns, matrix, native, ignored

    def _columns(self, q: Positions, argument: str = "q") -> ArrayLike:
        if type(q) is np.ndarray and q.dtype.names is None:
            return q
        return as_columns(q, self._linkage.joints, argument)

    @cached_property
    def _at_rest(self) -> Scene:
        """The scene in which `ignore` finds names."""
        return self.at(np.zeros(len(self.joints)))

    def _with(self, linkage: Linkage) -> Robot:
        return Robot._of(self._name, linkage, self._limits, self._warnings, self._file_name)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A Robot cannot be changed; attach() and ignoring() make new ones.")

    def __repr__(self) -> str:
        joints, parts = counted(len(self.joints), "joint"), counted(len(self.names), "part")
        pairs = counted(len(self._linkage.pairs), "pair")
        return f"<Robot {self._name!r}: {joints}, {parts}, {pairs} of its own>"

    def __getstate__(self) -> dict[str, Any]:
        linkage = {
            field.name: getattr(self._linkage, field.name) for field in dataclasses.fields(Linkage)
        }
        linkage |= {key: [tuple(row) for row in linkage[key]] for key in ("frames", "parts")}
        return {
            "version": _PICKLE_VERSION,
            "name": self._name,
            "limits": self._limits,
            "warnings": self._warnings,
            "file_name": self._file_name,
            "linkage": linkage,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        refuse_newer_pickle(self, state["version"], _PICKLE_VERSION)
        stored = state["linkage"]
        frames = (Frame(*row) for row in stored["frames"])
        rows = {
            "frames": tuple(
                frame._replace(matrix=_core.checked_matrix(frame.matrix, "matrix"))
                for frame in frames
            ),
            "parts": tuple(MovingPart(*row) for row in stored["parts"]),
        }
        linkage, file_name = Linkage(**stored | rows), state.get("file_name", "")
        self._fill(state["name"], linkage, state["limits"], state["warnings"], file_name)


def load_robot(
    path: str | os.PathLike[str],
    *,
    srdf: str | os.PathLike[str] | None = None,
    packages: Packages = None,
    geometry: Literal["collision", "visual"] = "collision",
) -> Robot:
    """Read a robot from a URDF or a xacro file.

    Parameters
    ----------
    path : str or PathLike
    srdf : str or PathLike, optional
        The pairs of links that it disables are not tested. Without one, nor are links with one
        moving joint between them. Links that are fixed to each other never are.
    packages : mapping or list, optional
        Where ``package://`` leads: names with their folders, or folders that hold packages. After
        these come the file's own ancestors, ``ROS_PACKAGE_PATH`` and ``AMENT_PREFIX_PATH``.
    geometry : {"collision", "visual"}
        Which of each link's shapes to load.

    Raises
    ------
    LoadError
        It names the file, and the joint, link or mesh that is at fault.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import octcollide as oc
    >>> from octcollide.samples import ROBOT_ARM_URDF
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "arm.urdf").write_text(ROBOT_ARM_URDF)
    ...     oc.load_robot(pathlib.Path(folder, "arm.urdf"))
    <Robot 'arm': 3 joints, 4 parts, 3 pairs of its own>
    """
    from octcollide.robots.urdf import read_description  # It loads lxml.

    found = read_description(path, srdf=srdf, packages=packages, geometry=geometry)
    return Robot._of(
        found.name, linkage_of(found), found.limits, found.warnings, os.path.basename(path)
    )


def _checked(base: ArrayLike | None) -> Floats | None:
    return None if base is None else _core.checked_matrix(base, "base")


def _in_metres(obstacles: Target) -> Resolved:
    if type(obstacles) is Scene and obstacles._units in (None, "m"):
        return obstacles
    target = resolve(obstacles, "obstacles")
    if (units := units_of(target)) not in (None, "m"):
        raise ValueError(
            f"obstacles are in {units}, but a robot is in metres. Load them with "
            "load_scene(path, units='m')."
        )
    return target
