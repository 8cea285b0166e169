"""The files behind a target."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from octcollide._base.sources import AXES, SourceFile
from octcollide.mesh import Body, Mesh
from octcollide.scene.objects import Scene, SceneObject

if TYPE_CHECKING:
    from octcollide.matrices import Floats


def sources_of(target: object) -> tuple[SourceFile, ...]:
    """List a target's files. A body that is tipped over no longer has its file's up axis."""
    if isinstance(target, SceneObject):
        target = target._owner()
    if isinstance(target, Scene):
        return target._provenance.sources
    if isinstance(target, Body):
        return tuple(
            (name, up if up and _keeps_upright(target._matrix, AXES.index(up)) else None)
            for name, up in target._mesh._sources
        )
    return target._sources if isinstance(target, Mesh) else ()


def _keeps_upright(matrix: Floats, axis: int) -> bool:
    """Tell whether an axis is still nearer to itself than to another, at the first pose."""
    images = matrix.reshape(-1, 4, 4)[:1, :3, axis]
    return bool((np.abs(images).argmax(axis=1) == axis).all())
