"""A mesh with its octree, and a mesh placed in the world."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeGuard, cast

import numpy as np

from octcollide import _core
from octcollide._base import foreign
from octcollide._base.clouds import checked_points, point_faces
from octcollide._base.face_layouts import refuse_vtk_layout
from octcollide._base.wording import counted
from octcollide.matrices import IDENTITY

if TYPE_CHECKING:
    from collections.abc import Iterable

    import trimesh
    from numpy.typing import ArrayLike, NDArray

    from octcollide._base.manifolds import Solid
    from octcollide._base.sources import Axis, SourceFile
    from octcollide.view import View

Split = Literal["adaptive", "regular"]

_FLOAT32_FILES = ("stl", "glb", "gltf", "ply", "drc", "step", "stp")


class MeshLike(Protocol):
    """Anything with vertices and faces, such as a ``trimesh.Trimesh``."""

    @property
    def vertices(self) -> Any: ...

    @property
    def faces(self) -> Any: ...


def is_mesh_like(value: object) -> TypeGuard[MeshLike]:
    return hasattr(value, "vertices") and hasattr(value, "faces")


def is_geometry(value: object) -> TypeGuard[MeshLike]:
    """Tell whether `Mesh` takes it whole. It is mesh-like once it is through `foreign.read`."""
    return foreign.is_foreign(value) or is_mesh_like(value)


def was_float32(source: object) -> bool:
    """Tell whether some vertices, or those of a mesh, are known to have been stored as float32.

    Values alone cannot tell, since round numbers are float32 too. A reader that has widened its
    vertices says so with an attribute `is_float32`.
    """
    if isinstance(source, Mesh):
        return source._is_float32
    if not is_mesh_like(source):
        return _has_narrow_floats(source)
    if getattr(source, "is_float32", False) is True or _has_narrow_floats(source.vertices):
        return True
    # trimesh widens all that it reads, but tells from what. The vertices may have changed since.
    if getattr(getattr(source, "source", None), "file_type", None) not in _FLOAT32_FILES:
        return False
    vertices = np.asarray(source.vertices)
    with np.errstate(over="ignore"):
        return np.array_equal(vertices, vertices.astype(np.float32))


def deflection_of(source: object) -> float | None:
    """Give how far a mesh may depart from the exact surface that it stands for, if known."""
    return getattr(source, "_deflection" if isinstance(source, Mesh) else "exact_within", None)


def placed_deflection(parts: Iterable[tuple[float | None, NDArray[np.float64]]]) -> float | None:
    """Give the deflection of one mesh made of several, from each one's own and its matrix."""
    greatest = None
    for deflection, matrix in parts:
        if deflection is None:
            return None
        greatest = max(greatest or 0.0, deflection * float(np.linalg.norm(matrix[:3, :3], 2)))
    return greatest


def _has_narrow_floats(vertices: Any) -> bool:
    """Look at an array or a buffer, or at the first of a list of them."""
    for _ in range(3):
        if isinstance(vertices, list | tuple) and vertices:
            vertices = vertices[0]
    try:
        dtype = np.asarray(vertices).dtype
    except (TypeError, ValueError):
        return False
    return dtype.kind == "f" and dtype.itemsize <= 4


class Mesh(_core.Placement):
    """Triangles with an octree over them. A mesh owns a copy of its data and never changes.

    Nothing is welded or reordered, so indices in results are your own. A mesh may be empty.

    Parameters
    ----------
    vertices : (V, 3) array
        Of any real dtype, or a flat buffer. Or an object with ``.vertices`` and ``.faces``, such
        as a ``trimesh.Trimesh``; a mesh of PyVista or Open3D; or a point cloud of any of the three.
    faces : (F, 3) array of int, optional
        Or a flat buffer of triples; VTK's layout, with a count before each face, is refused. By
        default every three vertices make a triangle.
    solid : bool, optional
        Whether it has an inside. By default it has if it is closed, or if its holes add up to under
        5% of its area. Pass False for a room or a container that is modelled as one skin.
    split : {"adaptive", "regular"}
        Where the octree cuts: at planes chosen by surface area, or at the middle, which is quicker
        to build and slower to query. Answers are the same.

    Examples
    --------
    >>> import octcollide as oc
    >>> corners = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
    >>> tetrahedron = oc.Mesh(corners, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
    >>> tetrahedron
    <Mesh of 4 vertices and 4 faces>
    >>> tetrahedron.closed, tetrahedron.solid, tetrahedron.split, tetrahedron.octree
    (True, True, 'adaptive', <Octree of depth ...>)
    >>> tetrahedron.vertices[tetrahedron.faces[3]]
    array([[1., 0., 0.],
           [0., 1., 0.],
           [0., 0., 1.]])
    >>> tetrahedron.bounds.tolist()
    [[0.0, 0.0, 0.0], [1.0, 1.0, 1.0]]
    """

    __slots__ = (
        "__weakref__",
        "_core",
        "_declared_solid",
        "_deflection",
        "_faces",
        "_is_float32",
        "_manifold",
        "_native",
        "_sources",
        "_split",
    )

    def __init__(
        self,
        vertices: ArrayLike | MeshLike,
        faces: ArrayLike | None = None,
        *,
        solid: bool | None = None,
        split: Split = "adaptive",
    ) -> None:
        if solid is not None and not isinstance(solid, bool | np.bool_):
            raise TypeError(f"solid must be True, False or None, not {solid!r}")
        if isinstance(vertices, Mesh) and solid is None:
            solid = vertices._declared_solid
        vertices = foreign.read(vertices)
        is_converted = is_mesh_like(vertices)
        is_float32, deflection = was_float32(vertices), deflection_of(vertices)
        if is_mesh_like(vertices):
            if faces is not None:
                raise TypeError("faces cannot be given beside an object that has its own faces")
            vertices, faces = vertices.vertices, vertices.faces
        elif hint := _hint_for_non_array(vertices):
            raise TypeError(f"vertices must be an array, not a {type(vertices).__name__}. {hint}")
        self._build(vertices, faces, solid, split, is_float32, deflection)
        if solid and is_converted and self._is_cloud:
            raise ValueError("solid is True, but a point cloud has no inside. Leave solid out.")

    @staticmethod
    def from_points(points: ArrayLike, *, split: Split = "adaptive") -> Mesh:
        """Make a point cloud, in which face i is the point i.

        A point collides with a surface that it lies on, and with a solid that it lies in. Points
        have no size and nothing between them, so give queries a `margin` of about their spacing.

        Parameters
        ----------
        points : (N, 3) array
            Or (H, W, 3), numbered row by row, or records with the fields x, y and z. Points may
            repeat. One that is NaN is a ValueError, since dropping it would renumber the rest.
        split
            As for `Mesh`.

        Examples
        --------
        >>> import octcollide as oc
        >>> cloud = oc.Mesh.from_points([[5, 0, 0], [-5, 5, 0], [-5, -5, 0]])
        >>> cloud
        <Mesh: a cloud of 3 points>
        >>> gap = oc.distance(cloud, oc.Mesh(*oc.shapes.box(-0.5, 0.5)))
        >>> float(gap.distance), int(gap.face_a)
        (4.5, 0)
        """
        if is_geometry(points):
            raise TypeError(
                f"points is a {type(points).__name__}; it must be an array. Pass the array of its "
                "points, or convert it whole with Mesh(...)."
            )
        rows = checked_points(points)
        faces, is_float32 = point_faces(len(rows)), _has_narrow_floats(rows)
        return Mesh._of(rows, faces, solid=None, split=split, is_float32=is_float32)

    @staticmethod
    def _of(
        vertices: object,
        faces: object,
        *,
        solid: bool | None,
        split: Split,
        is_float32: bool,
        deflection: float | None = None,
    ) -> Mesh:
        """Make a mesh of vertices that were worked out from others, whose storage is known."""
        mesh = Mesh.__new__(Mesh)
        mesh._build(vertices, faces, solid, split, is_float32, deflection)
        return mesh

    def _build(
        self,
        vertices: object,
        faces: object,
        solid: bool | None,
        split: Split,
        is_float32: bool,
        deflection: float | None,
    ) -> None:
        refuse_vtk_layout(faces)
        self._sources: tuple[SourceFile, ...] = ()
        self._is_float32: bool = is_float32
        self._deflection: float | None = deflection
        self._declared_solid: bool | None = None if solid is None else bool(solid)
        self._core = _core.Mesh(
            vertices, faces, self._declared_solid, split, is_float32, deflection or 0.0
        )
        self._native = _core.Target((self._core,), (IDENTITY,))
        self._try_pose(self._core, IDENTITY)
        self._split: Split = split
        self._faces: NDArray[np.int64] | None = None
        self._manifold: Solid | None = None

    @property
    def vertices(self) -> NDArray[np.float64]:
        """The (V, 3) vertices, read-only and in the order given."""
        return self._core.vertices()

    @property
    def faces(self) -> NDArray[np.int64]:
        """The (F, 3) faces, read-only and in the order given."""
        if self._faces is None:
            faces = self._core.faces()
            faces.flags.writeable = False
            self._faces = faces
        return self._faces.view()

    @property
    def bounds(self) -> NDArray[np.float64]:
        """The lowest and the highest corner of the faces, as (2, 3). NaN if there are none."""
        return self._core.placed_bounds(IDENTITY)

    @property
    def closed(self) -> bool:
        """Whether it has no holes, once vertices within 1e-7 of the diagonal are welded."""
        return self._core.closed_and_solid()[0]

    @property
    def solid(self) -> bool:
        """Whether it has an inside: as declared, or else if it is closed or nearly so."""
        return self._declared_solid is not False and self._core.closed_and_solid()[1]

    @property
    def volume(self) -> float:
        """The volume inside: 0 if it is empty, and NaN unless it is `closed` and `solid`.

        Winding does not matter, and space that two of its bodies share counts once.

        Examples
        --------
        >>> import octcollide as oc
        >>> round(oc.Mesh(*oc.shapes.combine(oc.shapes.box(0, 2), oc.shapes.box(1, 3))).volume, 9)
        15.0
        """
        if self._has_volume:
            return self._solid().volume
        return np.nan if self._face_count else 0.0

    @property
    def split(self) -> Split:
        """How the octree was cut."""
        return self._split

    @property
    def octree(self) -> Octree:
        """The octree over the faces."""
        return Octree(self)

    def at(self, matrix: ArrayLike) -> Body:
        """Place the mesh by a (4, 4) matrix, or by an (N, 4, 4) stack of poses.

        The body shares the mesh's octree, so this costs next to nothing.

        Examples
        --------
        >>> import octcollide as oc
        >>> cube = oc.Mesh(*oc.shapes.box(0, 1))
        >>> cube.at(oc.transform([[0, 0, 0], [5, 0, 0]]))
        <Body of 12 faces at 2 poses>
        """
        return _core.placed(Body, self, matrix) or Body(self, matrix)

    def show(self, *, octree: bool | int | None = None, up: Axis | None = None) -> View:
        """Draw the mesh, as `octcollide.show` does.

        Examples
        --------
        >>> import octcollide as oc
        >>> oc.Mesh(*oc.shapes.level()).show(octree=2, up="y")
        <View of 1 part: display it in a notebook, or save it as .html or .png>
        """
        from octcollide.view import show

        return show(self, octree=octree, up=up)

    def to_trimesh(self) -> trimesh.Trimesh:
        """Make a ``trimesh.Trimesh`` with a copy of the same vertices and faces.

        A cloud gives a ``trimesh.PointCloud``.

        Examples
        --------
        >>> import octcollide as oc
        >>> float(oc.Mesh(*oc.shapes.box(0, 2)).to_trimesh().volume)
        8.0
        """
        import trimesh

        if self._is_cloud:
            # The annotation stays that of a mesh, so that callers' code still passes type checks.
            return cast("trimesh.Trimesh", cast("Any", trimesh.PointCloud)(self.vertices.copy()))
        return trimesh.Trimesh(self.vertices.copy(), self._core.faces(), process=False)

    @property
    def _has_volume(self) -> bool:
        return self.closed and self.solid

    def _solid(self) -> Solid:
        """Of a mesh that has a volume. It is kept, since a part is often in many overlaps."""
        if self._manifold is None:
            from octcollide._base.manifolds import solid_of

            self._manifold = solid_of(self._core, self.bounds)
        return self._manifold

    @property
    def _has_holes(self) -> bool:
        """Whether it is a solid whose inside is in doubt."""
        return self.solid and not self._core.closed_and_solid()[2]

    @property
    def _face_count(self) -> int:
        return self._core.sizes()["faces"]

    @property
    def _is_cloud(self) -> bool:
        return self._core.is_cloud()

    @property
    def _contents(self) -> str:
        return counted(self._face_count, "point" if self._is_cloud else "face")

    def __repr__(self) -> str:
        if self._is_cloud:
            return f"<Mesh: a cloud of {self._contents}>"
        return f"<Mesh of {len(self.vertices):,} vertices and {self._face_count:,} faces>"

    def __getstate__(self) -> dict[str, Any]:
        return {
            "vertices": self.vertices,
            "faces": self._core.faces().astype(np.int32),
            "solid": self._declared_solid,
            "split": self._split,
            "float32": self._is_float32,
            "deflection": self._deflection,
            "sources": self._sources,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        source = state.get("float32", False), state.get("deflection")
        self._build(state["vertices"], state["faces"], state["solid"], state["split"], *source)
        self._sources = state.get("sources", ())


class Body(_core.Placement):
    """A mesh placed by a matrix, or by a stack of poses. `Mesh.at` makes one.

    Examples
    --------
    >>> import octcollide as oc
    >>> body = oc.Mesh(*oc.shapes.box(0, 1)).at(oc.transform([5, 0, 0]))
    >>> body.bounds
    array([[5., 0., 0.],
           [6., 1., 1.]])
    >>> body.mesh, body.matrix[:3, 3]
    (<Mesh of 8 vertices and 12 faces>, array([5., 0., 0.]))
    """

    __slots__ = ()
    _mesh: Mesh

    def __init__(self, mesh: Mesh, matrix: ArrayLike) -> None:
        if not isinstance(mesh, Mesh):
            raise TypeError(f"mesh must be a Mesh, not of type {type(mesh).__name__}")
        self._mesh = mesh
        self._array = _core.checked_matrix(matrix, "matrix")
        self._target = _core.Target((mesh._core,), (self._array,))
        self._try_pose(mesh._core, self._array)

    @property
    def _matrix(self) -> NDArray[np.float64]:
        if self._array is None:
            self._array = self._pose()
        return self._array

    @property
    def _native(self) -> _core.Target:
        if self._target is None:
            self._target = _core.Target((self._mesh._core,), (self._pose(),))
        return self._target

    @property
    def mesh(self) -> Mesh:
        """The mesh, in its own coordinates."""
        return self._mesh

    @property
    def matrix(self) -> NDArray[np.float64]:
        """The (4, 4) matrix or the (N, 4, 4) stack, read-only."""
        return self._matrix.view()

    @property
    def bounds(self) -> NDArray[np.float64]:
        """The (2, 3) bounds of the placed faces, over all poses."""
        return self._mesh._core.placed_bounds(self._matrix)

    def __repr__(self) -> str:
        poses = f" at {len(self._matrix):,} poses" if self._matrix.ndim == 3 else ""
        return f"<Body of {self._mesh._contents}{poses}>"

    def __reduce__(self) -> tuple[type[Body], tuple[Mesh, NDArray[np.float64]]]:
        return Body, (self._mesh, self._matrix)


class Octree:
    """A look at a mesh's octree, as ``mesh.octree`` gives it.

    Its shape may change between releases; answers do not.

    Examples
    --------
    >>> import octcollide as oc
    >>> octree = oc.Mesh(*oc.shapes.box(0, 1)).octree
    >>> octree.boxes(0)
    array([[[0., 0., 0.],
            [1., 1., 1.]]])
    >>> octree.depth, octree.node_count, octree.nbytes
    (1, 2, ...)
    >>> octree.push_out_nbytes
    0
    """

    __slots__ = ("_mesh",)

    def __init__(self, mesh: Mesh) -> None:
        self._mesh = mesh

    @property
    def depth(self) -> int:
        """The level of the deepest leaf. The whole mesh is level 0."""
        return self._mesh._core.sizes()["depth"]

    @property
    def node_count(self) -> int:
        """How many nodes there are, each with up to eight children."""
        return self._mesh._core.sizes()["nodes"]

    @property
    def nbytes(self) -> int:
        """The memory of the nodes and the triangles in them. The float64 vertices come on top."""
        return self._mesh._core.sizes()["bytes"]

    @property
    def push_out_nbytes(self) -> int:
        """The further memory that push-out keeps with the mesh. It is 0 until batches need it."""
        return self._mesh._core.sizes()["push_out_bytes"]

    def boxes(self, level: int | None = None) -> NDArray[np.float64]:
        """Give the tight (K, 2, 3) bounds of one level's cells, or of all. They may overlap."""
        levels = range(self.depth + 1) if level is None else [level]
        return np.concatenate([self._mesh._core.boxes(each) for each in levels])

    def __repr__(self) -> str:
        return f"<Octree of depth {self.depth}, {self.node_count:,} nodes, {self.nbytes:,} bytes>"

    def __reduce__(self) -> tuple[type[Octree], tuple[Mesh]]:
        return Octree, (self._mesh,)


def _hint_for_non_array(value: object) -> str | None:
    """Say what to do with something that is easily mistaken for a mesh's vertices."""
    if hasattr(value, "graph") or isinstance(value, str | os.PathLike):
        return "For a file or a trimesh scene use load_mesh or load_scene."
    if hasattr(value, "merged"):
        return "For one mesh of a whole scene, use its .merged()."
    if hasattr(value, "mesh") and hasattr(value, "matrix"):
        return "Use its .mesh, which its .matrix places."
    if isinstance(value, tuple) and len(value) == 2 and all(map(_is_table, value)):
        return "It looks like (vertices, faces): unpack it with *, as in Mesh(*pair)."
    return foreign.advice(value) or None


def _is_table(value: object) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and hasattr(value[0], "__len__")
    return getattr(value, "ndim", None) == 2
