"""A pose as URDF gives it: a position, and then roll, pitch and yaw about the fixed axes."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from octcollide.matrices import transform

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from octcollide.matrices import Floats


def pose_matrix(position: ArrayLike, roll: float, pitch: float, yaw: float) -> Floats:
    return transform(position, rotation=_turn(2, yaw) @ _turn(1, pitch) @ _turn(0, roll))


def _turn(axis: int, angle: float) -> Floats:
    cosine, sine = math.cos(angle), math.sin(angle)
    about_x = np.array([[1, 0, 0], [0, cosine, -sine], [0, sine, cosine]])
    return np.roll(about_x, (axis, axis), (0, 1))
