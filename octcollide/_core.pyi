from collections.abc import Sequence
from typing import Any, TypeAlias, TypeVar, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Floats: TypeAlias = NDArray[np.float64]
_Flags: TypeAlias = bool | NDArray[np.bool_]
_Columns: TypeAlias = dict[str, Any]
_Turns: TypeAlias = tuple[str, ArrayLike] | None  # the name of an argument, and 4x4 matrices
_Axes: TypeAlias = tuple[ArrayLike] | tuple[ArrayLike, ArrayLike]  # (centers,) or (starts, ends)

# (name, parent, matrix, kind, axis, column, multiplier, offset)
_Frame: TypeAlias = tuple[str, int, _Floats, str, tuple[float, float, float], int, float, float]

@final
class Mesh:
    def __new__(
        cls,
        vertices: object,
        faces: object,
        solid: bool | None,
        split: str,
        float32: bool = False,
        deflection: float = 0.0,
        /,
    ) -> Mesh: ...
    def vertices(self) -> _Floats: ...
    def faces(self) -> NDArray[np.int64]: ...
    def sizes(self) -> dict[str, int]: ...
    def is_cloud(self) -> bool: ...
    def closed_and_solid(self) -> tuple[bool, bool, bool]: ...
    def bodies(self) -> tuple[NDArray[np.int64], NDArray[np.bool_]]: ...
    def welded_faces(self) -> tuple[NDArray[np.int64], NDArray[np.int8]]: ...
    def placed_bounds(self, matrix: _Floats, /) -> _Floats: ...
    def boxes(self, level: int, /) -> _Floats: ...
    def validate(self) -> None: ...

class Placement:
    _mesh: Any
    _array: _Floats | None
    _target: Target | None
    def _try_pose(self, mesh: Mesh, matrix: _Floats, /) -> None: ...
    def _pose(self) -> _Floats: ...

_Placed = TypeVar("_Placed", bound=Placement)

@final
class Target:
    def __new__(
        cls,
        meshes: Sequence[Mesh],
        matrices: Sequence[_Floats],
        names: Sequence[object] | None = None,
        /,
    ) -> Target: ...
    def revised(
        self,
        numbers: Sequence[int],
        meshes: Sequence[Mesh],
        matrices: Sequence[_Floats],
        names: Sequence[object] | None,
        /,
    ) -> Target: ...
    @property
    def pose_count(self) -> int | None: ...

@final
class PairFilter:
    def __new__(
        cls, starts: ArrayLike, anchors: ArrayLike, partners: ArrayLike, ranks: ArrayLike, /
    ) -> PairFilter: ...
    def ranks_of(self, a: ArrayLike, b: ArrayLike, /) -> _Columns: ...

@final
class Kinematics:
    def __new__(
        cls,
        joints: tuple[str, ...],
        frames: tuple[_Frame, ...],
        parts: tuple[tuple[Mesh, int, int], ...],
        pairs: ArrayLike | None,
        /,
    ) -> Kinematics: ...

def set_threads(count: int, /) -> None: ...
def thread_count() -> int: ...
def simd_levels() -> list[str]: ...
def set_simd(name: str, /) -> None: ...
def simd() -> str: ...
def checked_matrix(value: ArrayLike, name: str, /) -> _Floats: ...
def placed(kind: type[_Placed], mesh: Placement, matrix: object, /) -> _Placed | None: ...
def placements_collide(a: object, b: object, margin: float, /) -> bool | None: ...
def compose(parent: _Floats, child: _Floats, /) -> _Floats: ...
def place(vertices: ArrayLike, matrix: _Floats, /) -> _Floats: ...
def raycast(
    target: Target,
    origins: ArrayLike,
    directions: ArrayLike,
    near: ArrayLike,
    far: ArrayLike,
    side: str,
    /,
) -> _Columns: ...
def raycast_all(
    target: Target,
    origins: ArrayLike,
    directions: ArrayLike,
    near: ArrayLike,
    far: ArrayLike,
    side: str,
    /,
) -> _Columns: ...
def raycast_any(
    target: Target,
    origins: ArrayLike,
    directions: ArrayLike,
    near: ArrayLike,
    far: ArrayLike,
    side: str,
    /,
) -> _Flags: ...
def push_out(target: Target, axes: _Axes, radii: ArrayLike, toward: str, /) -> _Columns: ...
def contacts(target: Target, axes: _Axes, radii: ArrayLike, /) -> _Columns: ...
def push_out_boxes(
    target: Target, centers: ArrayLike, half_sizes: ArrayLike, turns: _Turns, toward: str, /
) -> _Columns: ...
def box_contacts(
    target: Target, centers: ArrayLike, half_sizes: ArrayLike, turns: _Turns, /
) -> _Columns: ...
def vertex_ray_collides(
    a: Target, b: Target, center: str, stride: int, overshoot: float, side: str, /
) -> _Flags: ...
def vertex_ray_hits(
    a: Target,
    b: Target,
    center: str,
    stride: int,
    overshoot: float,
    side: str,
    limit: int | None,
    /,
) -> _Columns: ...
def sweep(target: Target, axes: _Axes, radii: ArrayLike, moves: ArrayLike, /) -> _Columns: ...
def move_capsules(
    target: Target,
    axes: _Axes,
    radii: ArrayLike,
    moves: ArrayLike,
    up: ArrayLike,
    slope_cosines: ArrayLike,
    step_heights: ArrayLike,
    snaps: ArrayLike,
    /,
) -> _Columns: ...
def closest_points(target: Target, points: ArrayLike, max_distance: ArrayLike, /) -> _Columns: ...
def contains(target: Target, points: ArrayLike, /) -> _Flags: ...
def signed_distance(target: Target, points: ArrayLike, /) -> _Columns: ...
def collides(
    a: Target, b: Target | None, ignored: PairFilter | None, margin: float, /
) -> _Flags: ...
def distance(
    a: Target, b: Target | None, ignored: PairFilter | None, max_distance: float, /
) -> _Columns: ...
def intersections(a: Target, b: Target, limit: int | None, /) -> _Columns: ...
def self_intersections(mesh: Mesh, /) -> _Columns: ...
def penetration(a: Target, b: Target, /) -> _Columns: ...
def separation(a: Target, b: Target, direction: ArrayLike | None, /) -> _Columns: ...
def convex_separation(a: Target, b: Target, /) -> _Columns: ...
def near_pairs(
    a: Target,
    b: Target | None,
    first_pose: int,
    end_pose: int,
    tolerance: float | None,
    clearance: float,
    /,
) -> _Columns: ...
def findings(
    a: Target,
    b: Target | None,
    pose: ArrayLike,
    index_a: ArrayLike,
    index_b: ArrayLike,
    tolerances: ArrayLike | None,
    auto: bool,
    clearances: ArrayLike,
    /,
) -> _Columns: ...
def sweep_targets(
    tree: Kinematics,
    path: ArrayLike,
    a: Target,
    b: Target | None,
    ignored: PairFilter | None,
    margin: float,
    resolution: float | None,
    /,
) -> _Columns: ...
def approaches(
    tree: Kinematics,
    path: ArrayLike,
    a: Target,
    b: Target | None,
    ignored: PairFilter | None,
    clearance_rules: PairFilter | None,
    clearances: ArrayLike,
    steps: ArrayLike,
    /,
) -> _Columns: ...
def matrices_in_motion(tree: Kinematics, path: ArrayLike, time: float, /) -> _Floats: ...
def robot_collides(
    tree: Kinematics,
    q: ArrayLike,
    base: _Floats | None,
    obstacles: Target | None,
    ignored: PairFilter | None,
    margin: float,
    self_margin: float,
    /,
) -> _Flags: ...
def robot_distance(
    tree: Kinematics,
    q: ArrayLike,
    base: _Floats | None,
    obstacles: Target | None,
    ignored: PairFilter | None,
    max_distance: float,
    self_pairs: bool,
    /,
) -> _Columns: ...
def robot_near_pairs(
    tree: Kinematics,
    q: ArrayLike,
    base: _Floats | None,
    obstacles: Target | None,
    ignored: PairFilter | None,
    max_distance: float,
    self_pairs: bool,
    /,
) -> _Columns: ...
def robot_sweep(
    tree: Kinematics,
    q: ArrayLike,
    base: _Floats | None,
    obstacles: Target | None,
    ignored: PairFilter | None,
    margin: float,
    self_margin: float,
    end: ArrayLike,
    resolution: float | None,
    /,
) -> _Columns: ...
def robot_matrices(
    tree: Kinematics,
    q: ArrayLike,
    base: _Floats | None,
    name: str,
    frames: ArrayLike,
    local: bool,
    /,
) -> _Floats: ...
