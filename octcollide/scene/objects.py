"""Scenes: named objects that share meshes and form a hierarchy."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide import _core
from octcollide._base import foreign
from octcollide._base.names import NameList, matching, suggestion
from octcollide._base.units import canonical
from octcollide._base.wording import counted
from octcollide.errors import refuse_newer_pickle
from octcollide.matrices import IDENTITY
from octcollide.mesh import Body, Mesh, is_geometry
from octcollide.scene import conversion
from octcollide.scene.frames import Frame, FrameList, Lineage
from octcollide.scene.graph import Node, Row, lock, rows_of, subtrees
from octcollide.scene.journal import Journal
from octcollide.scene.merging import merge
from octcollide.scene.metadata import (
    NO_METADATA,
    Metadata,
    MetadataIndex,
    Provenance,
    Tags,
    checked_metadata,
)
from octcollide.scene.patterns import Only

if TYPE_CHECKING:
    from collections.abc import Iterator

    import trimesh
    from numpy.typing import ArrayLike

    from octcollide._base.sources import Axis
    from octcollide.matrices import Floats
    from octcollide.mesh import MeshLike
    from octcollide.scene.snapshot import Snapshot
    from octcollide.view import View

__all__ = ["Scene", "SceneObject"]

# Raise this when the pickled state changes, and keep reading every earlier version.
_PICKLE_VERSION = 1


class SceneObject(Node):
    """One object of a `Scene`: a placed mesh, or a group if it has none.

    `Scene.add` makes it and ``scene[name]`` finds it. As the target of a query it stands for itself
    and its descendants.

    Examples
    --------
    >>> import octcollide as oc
    >>> scene = oc.Scene()
    >>> arm = scene.add("arm", matrix=oc.transform([1, 0, 0]))
    >>> hand = scene.add("hand", matrix=oc.transform([0, 2, 0]), parent=arm)
    >>> arm.matrix = oc.transform([5, 0, 0])
    >>> hand.world_matrix[:3, 3]
    array([5., 2., 0.])
    >>> hand.parent.name, arm.children, hand.mesh
    ('arm', [<SceneObject 'hand': group>], None)
    >>> hand.mesh = oc.Mesh(*oc.shapes.box(0, 1))
    >>> arm.names, hand.body.bounds[1]
    (['hand'], array([6., 3., 1.]))
    >>> bolt = scene.add("bolt", id="A-113", tags={"kind": "fastener"})
    >>> bolt.id, bolt.tags["kind"]
    ('A-113', 'fastener')
    """

    __slots__ = ("_scene",)

    def __init__(
        self, scene: Scene, name: str, mesh: Mesh | None, matrix: Floats, metadata: Metadata
    ) -> None:
        super().__init__(name, mesh, matrix, metadata)
        self._scene: Scene | None = scene

    @property
    def name(self) -> str:
        """The name, which is unique in the scene."""
        return self._name

    @property
    def id(self) -> str | None:
        """What identifies it when it is renamed, such as an IFC GlobalId; or None."""
        return self._metadata.id

    @property
    def tags(self) -> Tags:
        """A read-only mapping to strings, or tuples of them. A pattern ``key=value`` matches it."""
        return MappingProxyType(self._metadata.tags)

    @property
    def parent(self) -> SceneObject | None:
        """The object that this one moves with, or None."""
        with lock:
            return None if self._parent is self._owner()._root else self._parent

    @property
    def children(self) -> list[SceneObject]:
        """The objects directly below this one, in the order added."""
        with lock:
            self._owner()
            return list(self._children.values())

    @property
    def names(self) -> list[str]:
        """Of this object and its descendants, those with a mesh. A result's `object` indexes it."""
        with lock:
            return self._owner()._names_under(self)

    @property
    def mesh(self) -> Mesh | None:
        """The mesh, or None for a group. Assign to replace it."""
        return self._mesh

    @mesh.setter
    def mesh(self, mesh: MeshLike | trimesh.Scene | None) -> None:
        converted = _as_mesh(mesh)
        with lock:
            self._owner()._name_lists.clear()
            self._before_change()
            self._mesh = converted

    @property
    def matrix(self) -> Floats:
        """The read-only (4, 4) matrix or (N, 4, 4) stack, within the parent. Assign to move."""
        return self._matrix.view()  # Unlike the array itself, a view cannot be made writeable.

    @matrix.setter
    def matrix(self, matrix: ArrayLike | None) -> None:
        checked = _as_matrix(matrix)
        with lock:
            self._before_change()
            self._lineage = None
            self._matrix = checked

    @property
    def world_matrix(self) -> Floats:
        """The read-only product of the ancestors' matrices and its own; a stack if any is."""
        with lock:
            self._owner()
            return self._world_matrix().view()

    @property
    def body(self) -> Body:
        """The mesh where it stands now, without the descendants."""
        with lock:
            mesh, matrix = self._mesh, self.world_matrix
        if mesh is None:
            raise ValueError(
                f"{self._name!r} is a group, so it has no body. Pass the object itself to query "
                "its descendants."
            )
        return mesh.at(matrix)

    @property
    def _snapshot(self) -> Snapshot[str]:
        if (parts := self._cached_snapshot) is not None:
            return parts
        with lock:
            return self._owner()._journal.snapshot_of(self)

    @property
    def _native(self) -> _core.Target:
        return self._snapshot.native()

    def _before_change(self) -> None:
        self._owner()._journal.note(self, self._parent)
        self._invalidate()

    def _owner(self) -> Scene:
        """Give the scene, or refuse to work with an object that has left it."""
        if self._scene is None:
            raise ValueError(f"{self._name!r} has been removed from its scene.")
        return self._scene

    def __reduce__(self) -> tuple[Any, ...]:
        return operator.getitem, (self._owner(), self._name)

    def __repr__(self) -> str:
        contents = "group" if self._mesh is None else self._mesh._contents
        return f"<SceneObject {self._name!r}: {'removed' if self._scene is None else contents}>"


class Scene:
    """A graph of uniquely named objects, which any query takes as one target.

    Objects share their meshes, and moving one never rebuilds a mesh's octree. ``scene[name]`` finds
    an object; ``in``, ``len`` and iteration go over the names of all objects, groups included.

    Parameters
    ----------
    units : str, optional
        The unit of length, such as ``"mm"``. It is a label: nothing is converted.

    Examples
    --------
    >>> import octcollide as oc
    >>> from octcollide import shapes
    >>> cube = oc.Mesh(*shapes.box(0, 1))
    >>> scene = oc.Scene(units="m")
    >>> low = scene.add("low", cube)
    >>> high = scene.add("high", cube, oc.transform([0, 0, 3]))
    >>> hits = oc.raycast(scene, [[0.5, 0.5, 9], [7, 7, 9]], [0, 0, -1])
    >>> [scene.names[i] if i >= 0 else None for i in hits.object]
    ['high', None]
    >>> scene.bounds[1], scene.units
    (array([1., 1., 4.]), 'm')
    """

    __slots__ = (
        "__weakref__",
        "_journal",
        "_metadata_index",
        "_name_lists",
        "_objects",
        "_provenance",
        "_root",
        "_units",
    )

    def __init__(self, units: str | None = None) -> None:
        self._units = None if units is None else canonical(units)
        self._root = SceneObject(self, "", None, IDENTITY, NO_METADATA)
        self._provenance = Provenance()
        self._objects: dict[str, SceneObject] = {}
        self._name_lists: dict[SceneObject, NameList] = {}
        self._metadata_index: MetadataIndex[SceneObject] | None = None
        self._journal = Journal()

    @property
    def units(self) -> str | None:
        """The unit of length by its short name, such as ``"mm"``; None if it is not known."""
        return self._units

    @property
    def names(self) -> list[str]:
        """The objects that have a mesh, in the order added. A result's `object` indexes it."""
        return self._root.names

    @property
    def bounds(self) -> Floats:
        """The lowest and highest world coordinates, (2, 3), over all poses; NaN if empty."""
        parts = self._snapshot.checked()
        placed = zip(parts.meshes, parts.matrices, strict=True)
        boxes = [mesh._core.placed_bounds(matrix) for mesh, matrix in placed]
        corners = np.concatenate([np.full((1, 3), np.nan), *boxes])
        return np.array([np.fmin.reduce(corners), np.fmax.reduce(corners)])

    def add(
        self,
        name: str,
        mesh: MeshLike | trimesh.Scene | None = None,
        matrix: ArrayLike | None = None,
        *,
        parent: SceneObject | str | None = None,
        id: str | None = None,
        tags: Tags | None = None,
    ) -> SceneObject:
        """Add an object and return it.

        Parameters
        ----------
        name : str
            It must be new to the scene.
        mesh : Mesh, optional
            Without one the object is a group. Any object that `Mesh` takes is
            converted, and a ``trimesh.Scene`` is merged into one mesh.
        matrix : (4, 4) or (N, 4, 4) array_like, optional
            Where the object stands within its parent. The default is the identity.
        parent : SceneObject or str, optional
            The object that this one moves with.
        id : str, optional
            What identifies it when it is renamed. `Report.compare` matches parts by it.
        tags : mapping, optional
            From strings to a string, or a tuple of them. A pattern ``key=value`` matches these.

        Examples
        --------
        >>> import octcollide as oc
        >>> from octcollide import shapes
        >>> scene = oc.Scene()
        >>> cart = scene.add("cart")
        >>> scene.add("crate", oc.Mesh(*shapes.box(0, 1)), parent=cart)
        <SceneObject 'crate': 12 faces>
        """
        if not isinstance(name, str):
            raise TypeError(f"name is of type {type(name).__name__}; it must be a string.")
        part = str(name), _as_mesh(mesh), _as_matrix(matrix), checked_metadata(id, tags)
        with lock:
            if name in self._objects:
                raise ValueError(f"name is {name!r}, which is taken; names in a scene are unique.")
            above = self._root if parent is None else self._find(parent, "parent")
            return self._insert(*part, above)

    def remove(self, name: SceneObject | str) -> None:
        """Remove an object and its descendants.

        Examples
        --------
        >>> import octcollide as oc
        >>> scene = oc.Scene()
        >>> hand = scene.add("hand", parent=scene.add("arm"))
        >>> scene.remove("arm")
        >>> "hand" in scene
        False
        """
        with lock:
            top = self._find(name, "name")
            self._name_lists.clear()
            self._metadata_index = None
            self._journal.clear()
            top._detach()
            for part in subtrees([top]):
                del self._objects[part._name]
                part._scene = None

    def select(
        self,
        *patterns: SceneObject | str | Only | Iterable[SceneObject | str | Only],
        exclude: SceneObject | str | Only | Iterable[SceneObject | str | Only] = (),
    ) -> Scene:
        """Copy some objects and their descendants, where they stand in the world.

        Parameters
        ----------
        *patterns : str, SceneObject or an iterable of them
            Names, or patterns in which ``*`` is any run of characters and ``?`` is any one. An
            exact name wins, ``key=value`` matches tags, and a pattern that matches nothing is an
            error. With no patterns, everything is selected; with an empty list, nothing is. Wrap
            one in `only` to leave its descendants aside, here or in `exclude`.
        exclude : str, SceneObject or an iterable of them
            Objects to leave out, with their descendants.

        Returns
        -------
        Scene
            It shares the meshes. Later changes to either scene do not affect the other. Between
            poses its objects move as they did under the ancestors that it leaves out.

        Examples
        --------
        >>> import octcollide as oc
        >>> from octcollide import shapes
        >>> scene, cube = oc.Scene(), oc.Mesh(*shapes.box(0, 1))
        >>> for name in ["plate", "bolt 1", "bolt 2", "bolt 3"]:
        ...     _ = scene.add(name, cube)
        >>> scene.select("bolt *", exclude="bolt 2").names
        ['bolt 1', 'bolt 3']
        """
        wanted = [pattern for given in patterns for pattern in _as_list(given)]
        exclusions = _as_list(exclude)
        with lock:
            chosen = self._matching(wanted, "pattern") if patterns else self._objects.values()
            left_out = set(self._matching(exclusions, "exclude"))
            kept = [part for part in chosen if part not in left_out]
            selection = Scene._from_rows(rows_of(kept), self._units, self._provenance)
            selection._root._world_matrix()
            ancestors = FrameList()
            for part, copy in zip(kept, selection._objects.values(), strict=True):
                copy._world, copy._identity = part._world_matrix(), part._identity
                if copy._parent is selection._root and copy._matrix.ndim == 3:
                    copy._lineage = Lineage(ancestors.frames, ancestors.add_object(part))
        return selection

    def at_pose(self, i: int) -> Scene:
        """Make a copy in which every stack is replaced by its pose `i`.

        A negative `i` counts from the end. A scene without stacks is the same at every pose.

        Examples
        --------
        >>> import octcollide as oc
        >>> scene = oc.Scene()
        >>> lift = scene.add("lift", matrix=oc.transform([[0, 0, 0], [0, 0, 4]]))
        >>> scene.at_pose(1)["lift"].matrix[:3, 3]
        array([0., 0., 4.])
        """
        try:
            pose = operator.index(i)
        except TypeError:
            raise TypeError(f"i is {i!r}; it must be an integer.") from None
        rows = self._rows()
        lengths = {len(row.matrix): row.name for row in rows if row.matrix.ndim == 3}
        if len(lengths) > 1:
            found = ", ".join(f"{name!r} has {length}" for length, name in lengths.items())
            raise ValueError(f"Stacks must have equally many poses, but {found}.")
        for length in lengths:
            if not -length <= pose < length:
                raise IndexError(f"i is {pose}, but the scene has {counted(length, 'pose')}.")
        posed = [
            row._replace(matrix=_as_matrix(row.matrix[pose])) if row.matrix.ndim == 3 else row
            for row in rows
        ]
        return Scene._from_rows(posed, self._units, self._provenance)

    def merged(self) -> Mesh:
        """Make one mesh of all objects, in world space.

        Vertices and faces come in the order of `names`, and nothing is welded. The faces of a
        mirrored object are rewound, so that its outside stays outside. The meshes' `solid` and
        `split` arguments carry over if they all agree.

        Examples
        --------
        >>> import octcollide as oc
        >>> from octcollide import shapes
        >>> scene, cube = oc.Scene(), oc.Mesh(*shapes.box(0, 1))
        >>> for x in (0, 5):
        ...     _ = scene.add(f"cube at {x}", cube, oc.transform([x, 0, 0]))
        >>> scene.merged().bounds
        array([[0., 0., 0.],
               [6., 1., 1.]])
        """
        parts = self._snapshot.checked()
        _refuse_stacks(zip(parts.names, parts.matrices, strict=True), "merged")
        mesh = merge(parts)
        mesh._sources = self._provenance.sources
        return mesh

    def show(
        self, *, octree: bool | int | None = None, up: Axis | None = None, pose: int | None = None
    ) -> View:
        """Draw the scene, as `octcollide.show` does.

        Examples
        --------
        >>> import octcollide as oc
        >>> scene = oc.Scene()
        >>> _ = scene.add("crate", oc.Mesh(*oc.shapes.box(0, 1)))
        >>> scene.show()
        <View of 1 part: display it in a notebook, or save it as .html or .png>
        """
        from octcollide.view import show

        return show(self, octree=octree, up=up, pose=pose)

    def to_trimesh(self) -> trimesh.Scene:
        """Make a ``trimesh.Scene`` with the same names, hierarchy, shared meshes and units.

        Examples
        --------
        >>> import octcollide as oc
        >>> from octcollide import shapes
        >>> scene = oc.Scene()
        >>> crate = scene.add("crate", oc.Mesh(*shapes.box(0, 1)))
        >>> scene.to_trimesh().graph.nodes_geometry
        ['crate']
        """
        rows = self._rows()
        _refuse_stacks(((row.name, row.matrix) for row in rows), "to_trimesh")
        return conversion.write_graph(rows, self._units)

    if not TYPE_CHECKING:  # A type checker that saw this would allow any attribute.

        def __setattr__(self, name: str, value: object) -> None:
            if name == "matrix" and not hasattr(type(self), name):
                raise AttributeError(
                    "A Scene has no matrix. To move it all, move each object whose .parent is "
                    "None: part.matrix = move @ part.matrix."
                )
            super().__setattr__(name, value)

    def __getitem__(self, name: str) -> SceneObject:
        with lock:
            return self._find(name, "name")

    def __contains__(self, name: object) -> bool:
        if isinstance(name, SceneObject):
            return name._scene is self
        with lock:
            return name in self._objects or name in self._by_metadata().by_former_name

    def __iter__(self) -> Iterator[str]:
        with lock:
            return iter(list(self._objects))

    def __len__(self) -> int:
        return len(self._objects)

    def __repr__(self) -> str:
        with lock:
            meshes = [part._mesh for part in self._objects.values() if part._mesh is not None]
        faces = counted(sum(mesh._face_count for mesh in meshes), "face")
        units = f", in {self._units}" if self._units else ""
        return f"<Scene: {counted(len(meshes), 'part')}, {faces}{units}>"

    def __getstate__(self) -> dict[str, Any]:
        with lock:
            rows = self._rows()
            frames = FrameList()
            with_lineage = (part for part in self._objects.values() if part._lineage is not None)
            own_frames = {part._name: frames.add_object(part) for part in with_lineage}
        objects = [row[:4] for row in rows]
        state: dict[str, Any] = {
            "version": _PICKLE_VERSION,
            "units": self._units,
            "objects": objects,
        }
        # 0.1.0 passes over the keys that follow.
        if own_frames:
            state["lineages"] = [frame[:3] for frame in frames.frames], own_frames
        if metadata := {
            row.name: tuple(row.metadata) for row in rows if row.metadata != NO_METADATA
        }:
            state["metadata"] = metadata
        if any(self._provenance):
            state["provenance"] = tuple(self._provenance)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        refuse_newer_pickle(self, state["version"], _PICKLE_VERSION)
        Scene.__init__(self, state["units"])
        self._provenance = Provenance(*state.get("provenance", ()))
        metadata = {name: Metadata(*fields) for name, fields in state.get("metadata", {}).items()}
        self._fill(
            Row(name, parent, mesh, _as_matrix(matrix), metadata.get(name, NO_METADATA))
            for name, parent, mesh, matrix in state["objects"]
        )
        stored, own_frames = state.get("lineages", ([], {}))
        frames = [Frame(name, parent, _as_matrix(matrix)) for name, parent, matrix in stored]
        for name, own in own_frames.items():
            self._objects[name]._lineage = Lineage(frames, own)

    @property
    def _snapshot(self) -> Snapshot[str]:
        return self._root._snapshot

    @property
    def _native(self) -> _core.Target:
        return self._root._snapshot.native()

    @staticmethod
    def _from_rows(
        rows: Iterable[Row[Mesh]], units: str | None = None, provenance: Provenance | None = None
    ) -> Scene:
        """Make a scene of rows whose names are unique and whose matrices are checked."""
        scene = Scene(units)
        scene._provenance = provenance or Provenance()
        scene._fill(rows)
        return scene

    @staticmethod
    def _from_trimesh(scene: trimesh.Scene) -> Scene:
        return Scene._from_rows(
            conversion.numbered(conversion.convert(conversion.read_graph(scene)))
        )

    def _rows(self) -> list[Row[Mesh]]:
        with lock:
            return rows_of(list(self._objects.values()))

    def _fill(self, rows: Iterable[Row[Mesh]]) -> None:
        added: list[SceneObject] = []
        for name, parent, mesh, matrix, metadata in rows:
            above = self._root if parent is None else added[parent]
            added.append(self._insert(name, mesh, matrix, metadata, above))

    def _insert(
        self, name: str, mesh: Mesh | None, matrix: Floats, metadata: Metadata, parent: SceneObject
    ) -> SceneObject:
        part = SceneObject(self, name, mesh, matrix, metadata)
        self._name_lists.clear()
        if metadata is not NO_METADATA:
            self._metadata_index = None
        self._journal.note(part, parent)
        part._attach(parent)
        self._objects[name] = part
        return part

    def _find(self, key: SceneObject | str, argument: str) -> SceneObject:
        if isinstance(key, SceneObject):
            if key._owner() is not self:
                raise ValueError(f"{argument} is {key._name!r} of another scene; pass its name.")
            return key
        if not isinstance(key, str):
            raise TypeError(f"{argument} is {key!r}; it must be an object's name, as a string.")
        if key in self._objects:
            return self._objects[key]
        if renamed := self._by_metadata().by_former_name.get(key):
            return renamed[0]
        raise KeyError(f"No object is named {key!r}. {suggestion(key, self._objects)}")

    def _by_metadata(self) -> MetadataIndex[SceneObject]:
        if self._metadata_index is None:
            self._metadata_index = MetadataIndex(
                (part, part._metadata) for part in self._objects.values()
            )
        return self._metadata_index

    def _matching(
        self, patterns: Iterable[SceneObject | str | Only], argument: str
    ) -> list[SceneObject]:
        """List the objects that the patterns stand for, in the order added."""
        tops: list[SceneObject] = []
        alone: list[SceneObject] = []
        for given in patterns:
            pattern, found = (given.pattern, alone) if isinstance(given, Only) else (given, tops)
            if isinstance(pattern, SceneObject):
                found.append(self._find(pattern, argument))
            elif isinstance(pattern, str) and (named := matching(pattern, self._objects)):
                found += map(self._objects.__getitem__, named)
            elif isinstance(pattern, str) and (tagged := self._by_metadata().matching(pattern)):
                found += tagged
            else:
                raise self._by_metadata().no_match(pattern, self._objects, argument)
        return sorted({*subtrees(tops), *alone}, key=lambda part: part._serial)

    def _names_under(self, top: SceneObject) -> NameList:
        if top not in self._name_lists:
            with_mesh = (part._name for part in subtrees([top]) if part._mesh is not None)
            self._name_lists[top] = NameList(with_mesh)
        return self._name_lists[top]


def _as_list(one_or_many: object) -> list[Any]:
    if isinstance(one_or_many, Iterable) and not isinstance(one_or_many, str | bytes):
        return list(one_or_many)
    return [one_or_many]


def _as_mesh(mesh: object) -> Mesh | None:
    if mesh is None or isinstance(mesh, Mesh):
        return mesh
    if conversion.is_trimesh_scene(mesh):
        return Scene._from_trimesh(mesh).merged()
    if is_geometry(mesh):
        return Mesh(mesh)
    hint = ""
    if isinstance(mesh, Body | SceneObject):
        hint = " Pass its .mesh and its .matrix."
    elif isinstance(mesh, Scene):
        hint = " Pass its .merged()."
    elif advice := foreign.advice(mesh):
        hint = f" {advice}"
    raise TypeError(
        f"mesh is of type {type(mesh).__name__}; it must be a Mesh, an object with .vertices and "
        f".faces, or None for a group.{hint}"
    )


def _as_matrix(matrix: ArrayLike | None) -> Floats:
    return IDENTITY if matrix is None else _core.checked_matrix(matrix, "matrix")


def _refuse_stacks(named_matrices: Iterable[tuple[str, Floats]], method: str) -> None:
    for name, matrix in named_matrices:
        if matrix.ndim == 3:
            raise ValueError(
                f"{method}() needs a single pose, but {name!r} has a stack of {len(matrix)}. "
                "Choose one with scene.at_pose(i)."
            )
