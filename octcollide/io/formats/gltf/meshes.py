"""A glTF mesh's primitives as one surface, morphed and skinned as a viewer first shows it."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide._base import polygons
from octcollide.io.errors import ContentError
from octcollide.io.model import Surface

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import NDArray

    from octcollide.io.formats.gltf.document import Document, Json
    from octcollide.matrices import Floats

_POINTS_AND_LINES = (0, 1, 2, 3)
_LIST, _STRIP, _FAN = 4, 5, 6


def read_mesh(
    document: Document, mesh: Json, weights: Sequence[float], joints: Floats | None
) -> Surface | None:
    """`weights` are those of the morph targets, and `joints` a skin's matrices."""
    # Primitives often differ only in their indices and material.
    pieces: dict[str, tuple[NDArray[Any], list[NDArray[Any]]]] = {}
    for json in mesh["primitives"]:
        if json.get("mode") in _POINTS_AND_LINES or "POSITION" not in json["attributes"]:
            continue
        primitive = _Primitive(document, json)
        key = repr([json["attributes"], json.get("targets"), primitive.draco])
        if key not in pieces:
            pieces[key] = primitive.vertices(weights, joints), []
        vertices, faces = pieces[key]
        faces.append(primitive.faces(len(vertices)))
    surface = Surface.joined(pieces.values())
    # glTF has nothing finer than float32, though morphing and skinning are done in float64.
    return None if surface is None else surface._replace(is_float32=True)


class _Primitive:
    def __init__(self, document: Document, json: Json) -> None:
        self._document, self._json = document, json
        self.draco = json.get("extensions", {}).get("KHR_draco_mesh_compression")
        if self.draco:
            import DracoPy

            self._decoded = DracoPy.decode(bytes(document.view(self.draco["bufferView"])))

    def faces(self, vertex_count: int) -> NDArray[Any]:
        if self.draco:
            return np.asarray(self._decoded.faces).reshape(-1, 3)
        if "indices" in self._json:
            indices = self._stored(self._json["indices"], 1)[:, 0]
            if indices.dtype.kind == "f":
                raise ContentError("a primitive's indices are not integers.")
        else:
            indices = np.arange(vertex_count)
        mode = self._json.get("mode", _LIST)
        if mode == _STRIP:
            return polygons.unstrip(indices, [len(indices)])
        return {_LIST: polygons.from_list, _FAN: polygons.from_fan}[mode](indices)

    def vertices(self, weights: Sequence[float], joints: Floats | None) -> NDArray[Any]:
        vertices = self._attribute("POSITION", 3)
        if vertices.dtype.kind != "f":
            vertices = vertices.astype(np.float64)
        for weight, target in zip(weights, self._json.get("targets", []), strict=False):
            if weight and "POSITION" in target:
                shifts = self._document.array(target["POSITION"], 3)
                if len(shifts) != len(vertices):
                    raise ContentError(
                        "a morph target has another number of vertices than its mesh."
                    )
                vertices = vertices + weight * shifts.astype(np.float64)
        if joints is None or "JOINTS_0" not in self._json["attributes"]:
            return vertices
        return self._skinned(vertices, joints)

    def _skinned(self, vertices: NDArray[Any], joints: Floats) -> Floats:
        moved, total = np.zeros(vertices.shape), np.zeros((len(vertices), 1))
        for group in itertools.count():
            if f"JOINTS_{group}" not in self._json["attributes"]:
                break
            chosen = self._attribute(f"JOINTS_{group}", 4).astype(np.intp)
            shares = self._attribute(f"WEIGHTS_{group}", 4)
            for joint, share in zip(chosen.T, shares.T[..., None], strict=True):
                matrices = joints[np.where(share[:, 0] == 0, 0, joint), :3]
                turned = np.einsum("nij,nj->ni", matrices[..., :3], vertices)
                moved += share * (turned + matrices[..., 3])
                total += share
        if not total.all():
            raise ContentError("a skinned vertex has no weights; export it with the pose applied.")
        return moved / total

    def _attribute(self, name: str, width: int) -> NDArray[Any]:
        index = self._json["attributes"][name]
        if self.draco and name in self.draco["attributes"]:
            attribute = self._decoded.get_attribute_by_unique_id(self.draco["attributes"][name])
            return self._document.normalised(index, attribute["data"].reshape(-1, width))
        return self._stored(index, width)

    def _stored(self, index: int, width: int) -> NDArray[Any]:
        """Read an accessor that must have data, rather than default to zeros."""
        if not self._document.item("accessors", index).keys() & {"bufferView", "sparse"}:
            raise ContentError(f"accessors[{index}] has no data; export it without compression.")
        return self._document.array(index, width)
