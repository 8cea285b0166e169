from collections.abc import Sequence
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Floats: TypeAlias = NDArray[np.float64]
_Flags: TypeAlias = bool | NDArray[np.bool_]
_Columns: TypeAlias = dict[str, Any]
_Axes: TypeAlias = tuple[ArrayLike] | tuple[ArrayLike, ArrayLike]  # (centers,) or (starts, ends)

@final
class Mesh:
    def __new__(
        cls, vertices: object, faces: object, solid: bool | None, split: str, /
    ) -> Mesh: ...
    def vertices(self) -> _Floats: ...
    def faces(self) -> NDArray[np.int64]: ...
    def sizes(self) -> dict[str, int]: ...
    def closed_and_solid(self) -> tuple[bool, bool]: ...
    def placed_bounds(self, matrix: _Floats, /) -> _Floats: ...
    def boxes(self, level: int, /) -> _Floats: ...
    def validate(self) -> None: ...

@final
class Target:
    def __new__(
        cls,
        meshes: Sequence[Mesh],
        matrices: Sequence[_Floats],
        names: Sequence[str] | None = None,
        /,
    ) -> Target: ...
    @property
    def pose_count(self) -> int | None: ...

def set_threads(count: int, /) -> None: ...
def thread_count() -> int: ...
def simd_levels() -> list[str]: ...
def set_simd(name: str, /) -> None: ...
def simd() -> str: ...
def checked_matrix(value: ArrayLike, name: str, /) -> _Floats: ...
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
