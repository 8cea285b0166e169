"""A point cloud as dots in an image."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from octcollide.matrices import Floats

_LEAST_RADIUS, _GREATEST_RADIUS = 1, 5  # in pixels


def dot_depths(projected: Floats, shape: tuple[int, int]) -> NDArray[np.float32]:
    """Give each pixel the depth of the nearest dot on it, or infinity. Fewer dots are larger.

    `projected` has each point's column, row and depth.
    """
    height, width = shape
    is_seen = ((projected[:, :2] >= -1) & (projected[:, :2] < [width + 1, height + 1])).all(axis=1)
    seen = projected[is_seen]
    spacing = np.sqrt(height * width / max(len(seen), 1))
    radius = int(np.clip(spacing / 5, _LEAST_RADIUS, _GREATEST_RADIUS))
    centers = np.full((height + 2 * radius, width + 2 * radius), np.inf, np.float32)
    columns, rows = np.floor(seen[:, :2]).astype(np.int64).T + radius
    np.minimum.at(centers, (rows, columns), seen[:, 2].astype(np.float32))

    depths = np.full(shape, np.inf, np.float32)
    for down, across in itertools.product(range(2 * radius + 1), repeat=2):
        if np.hypot(down - radius, across - radius) <= radius + 0.3:
            np.minimum(depths, centers[down : down + height, across : across + width], out=depths)
    return depths


def brightness(depths: NDArray[np.float32]) -> NDArray[np.float32]:
    """Dots have no normal to light, so the farther ones are darker."""
    farness = (depths - depths.min()) / max(float(np.ptp(depths)), 1.0)
    shades: NDArray[np.float32] = 0.9 - 0.4 * farness
    return shades
