"""An image of a drawing's surfaces, made by casting one parallel ray for each pixel."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from octcollide import _core
from octcollide.mesh import Mesh
from octcollide.queries.rays import raycast
from octcollide.scene import Scene
from octcollide.view import dots
from octcollide.view.drawing import Drawing, Part

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from octcollide.matrices import Floats

_MARGIN = 0.03
_LIGHT = np.array([-0.4, 0.7, 0.59])  # in the camera's axes: from above, and a little to the left
_CREASE = np.cos(np.radians(35))
_MOST_LAYERS = 4
_LINE_OPACITY = 0.3  # what outlines and dots have more than their part
_DOT_LIFT = 4  # in pixels


@dataclass(frozen=True)
class Camera:
    """A parallel projection. `corner` is the world point at the top left of the near plane."""

    axes: Floats
    corner: Floats
    pixel: float
    width: int
    height: int

    @classmethod
    def framing(cls, drawing: Drawing, width: int, height: int) -> Camera:
        """Fit everything at the drawing's pose into at most so many pixels."""
        axes, middle = drawing.camera_axes, drawing.bounds.mean(axis=0)
        points = [marks.at(drawing.pose).reshape(-1, 3) for marks in drawing.marks]
        for part in _surfaces(drawing):
            matrix = part.matrix_at(drawing.pose)
            turned = np.eye(4)
            turned[:3] = axes @ np.c_[matrix[:3, :3], matrix[:3, 3] - middle]
            points.append(part.mesh._core.placed_bounds(turned) @ axes + middle)
        seen = (np.concatenate([np.empty((0, 3)), *points]) - middle) @ axes.T
        if not len(seen) or not np.ptp(seen[:, :2], axis=0).any():
            seen = np.array([[-0.5] * 3, [0.5] * 3]) * drawing.size
        low, high = seen.min(axis=0), seen.max(axis=0)
        margin = _MARGIN * (high - low).max()
        span = (high - low)[:2] + 2 * margin
        pixel = float((span / [width, height]).max())
        corner = np.array([low[0] - margin, high[1] + margin, high[2] + margin]) @ axes + middle
        across, down = np.ceil(span / pixel - 0.5).astype(int).tolist()
        return cls(axes, corner, pixel, across, down)

    def project(self, points: Floats) -> Floats:
        """Give the column, the row and the depth of world points, all in pixels."""
        return (points - self.corner) @ self.axes.T * [1, -1, -1] / self.pixel

    def origins(self) -> Floats:
        """Give the middle of every pixel in the world, row by row."""
        across = np.outer(np.arange(self.width) + 0.5, self.axes[0] * self.pixel)
        down = np.outer(np.arange(self.height) + 0.5, self.axes[1] * -self.pixel)
        return np.reshape((self.corner + down)[:, None] + across, (-1, 3))


def shade(drawing: Drawing, camera: Camera) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Give the RGB image on white, and the depth in pixels of what is opaque in it."""
    shape, origins, pose = (camera.height, camera.width), camera.origins(), drawing.pose
    image, solid_depth = np.ones((*shape, 3), np.float32), np.full(shape, np.inf, np.float32)
    surfaces = _surfaces(drawing)
    if opaque := [part for part in surfaces if part.color_at(pose)[3] == 1]:
        rgba, solid_depth = _layer(opaque, pose, camera, origins)
        image += (rgba[..., :3] - image) * rgba[..., 3:]
    clear = [part for part in surfaces if 0 < part.color_at(pose)[3] < 1]
    if layers := [_layer(parts, pose, camera, origins) for parts in _in_layers(clear, pose)]:
        colors, depths = map(np.array, zip(*layers, strict=True))
        # What coincides with an opaque surface counts as behind it, or the two would speckle.
        colors[..., 3] *= depths + 0.01 < solid_depth
        rows, columns = np.indices(shape, sparse=True)
        for farthest in np.argsort(-depths, axis=0, kind="stable"):
            rgba = colors[farthest, rows, columns]
            image += (rgba[..., :3] - image) * rgba[..., 3:]
    return image, solid_depth


def _in_layers(parts: list[Part], pose: int) -> list[list[Part]]:
    """Group see-through parts. Of each group only the nearest surface shows.

    That keeps a hundred ghosts, one behind another, from adding up to a wall.
    """
    if len(parts) <= _MOST_LAYERS:
        return [[part] for part in parts]
    layers: dict[int, list[Part]] = {}
    for part in parts:
        layers.setdefault(int(part.color_at(pose)[3] * _MOST_LAYERS), []).append(part)
    return list(layers.values())


def _surfaces(drawing: Drawing) -> list[Part]:
    rounded = [
        Part(each.name, Mesh(*each.triangles_at(drawing.pose)), np.eye(4), each.color)
        for each in drawing.capsules
    ]
    return [part for part in drawing.parts + rounded if part.mesh._face_count]


def _layer(
    parts: list[Part], pose: int, camera: Camera, origins: Floats
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Give the colour and the depth of whichever part is nearest in each pixel."""
    rgba, depth = _lit([part for part in parts if not part.mesh._is_cloud], pose, camera, origins)
    for cloud in (part for part in parts if part.mesh._is_cloud):
        points = _core.place(cloud.mesh.vertices, cloud.matrix_at(pose))
        own = dots.dot_depths(camera.project(points), (camera.height, camera.width))
        # A point that lies on a surface is drawn over it.
        if (is_shown := own - _DOT_LIFT < depth).any():
            color = cloud.color_at(pose)
            depth[is_shown] = own[is_shown] - _DOT_LIFT
            rgba[is_shown, :3] = color[:3] * dots.brightness(own[is_shown])[:, None]
            rgba[is_shown, 3] = min(color[3] + _LINE_OPACITY, 1)
    return rgba, depth


def _lit(
    parts: list[Part], pose: int, camera: Camera, origins: Floats
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    scene, shape = Scene(), (camera.height, camera.width)
    for number, part in enumerate(parts):
        scene.add(str(number), part.mesh, part.matrix_at(pose))
    hits = raycast(scene, origins, -camera.axes[2])
    seen = np.flatnonzero(hits.hit)
    facing = (hits.normal[seen] @ camera.axes.T).astype(np.float32)
    facing *= np.sign(facing[:, 2:])
    normals = np.zeros((len(origins), 3), np.float32)
    normals[seen] = facing
    depth = (hits.distance / camera.pixel).astype(np.float32).reshape(shape)
    is_outline = _outlines(hits.object.reshape(shape), normals.reshape(*shape, 3), depth)

    of_parts = np.array([part.color_at(pose) for part in parts], np.float32).reshape(-1, 4)
    colors = of_parts[hits.object[seen]]
    colors[:, :3] *= (0.66 + 0.37 * np.maximum(facing @ _LIGHT, 0) + 0.06 * facing[:, 2])[:, None]
    drawn = is_outline.ravel()[seen]
    colors[drawn, :3] *= 0.55
    colors[drawn, 3] = np.minimum(colors[drawn, 3] + _LINE_OPACITY, 1)
    rgba = np.zeros((len(origins), 4), np.float32)
    rgba[seen] = np.minimum(colors, 1)
    return rgba.reshape(*shape, 4), depth


def _outlines(
    objects: NDArray[np.int64], normals: NDArray[np.float32], depth: NDArray[np.float32]
) -> NDArray[np.bool_]:
    """Find the pixels on the near side of a border between parts, a crease or a step."""
    is_outline = np.zeros(depth.shape, bool)
    depth = np.minimum(depth, np.float32(1e9))
    for one, other in (np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1]):
        step = depth[one] - depth[other]
        # A surface that is seen at a slant also gains depth from one pixel to the next.
        slant = np.minimum(normals[one][..., 2], normals[other][..., 2])
        is_border = (objects[one] != objects[other]) | (np.abs(step) * slant > 2)
        is_border |= np.einsum("ijk,ijk->ij", normals[one], normals[other]) < _CREASE
        is_outline[one] |= is_border & (step <= 0)
        is_outline[other] |= is_border & (step > 0)
    return is_outline
