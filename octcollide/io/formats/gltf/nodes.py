"""A glTF scene: one object per node, and one per GPU instance."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide.io import hierarchy, limits
from octcollide.io.errors import ContentError
from octcollide.io.formats.gltf.document import Document
from octcollide.io.formats.gltf.meshes import read_mesh
from octcollide.io.hierarchy import Node
from octcollide.io.model import Model
from octcollide.matrices import IDENTITY, transform

if TYPE_CHECKING:
    from octcollide._base.sources import Axis
    from octcollide.io.file import File
    from octcollide.io.formats.gltf.document import Json
    from octcollide.io.model import Surface
    from octcollide.matrices import Floats

_POSE_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3}


def read(file: File) -> Model:
    return _Reader(Document(file), file.stem).model()


class _Reader:
    def __init__(self, document: Document, stem: str) -> None:
        self._document, self._stem = document, stem
        meshes = range(len(document.json.get("meshes", [])))
        entries = document.json.setdefault("nodes", [{"mesh": index} for index in meshes])
        limits.check_objects(len(entries))
        self._nodes = [
            Node(self._name(entry, index), matrix=_matrix(entry), rank=index)
            for index, entry in enumerate(entries)
        ]
        self._parents: dict[Node, Node] = {}
        for node, entry in zip(self._nodes, entries, strict=True):
            node.children = [self._node(index) for index in entry.get("children", [])]
            self._parents.update(dict.fromkeys(node.children, node))
        hierarchy.count(self._nodes)  # A joint outside the scene must not be in a cycle either.
        self._surfaces: dict[tuple[int, tuple[float, ...]], Surface | None] = {}
        self._units: set[str] = set()

    def model(self) -> Model:
        roots = self._roots()
        shown = {node: self._document.item("nodes", node.rank) for node in _with_descendants(roots)}
        placed = {node: entry for node, entry in shown.items() if "mesh" in entry}
        instances = sum(map(self._instance_count, filter(_instancing, placed.values())))
        limits.check_objects(hierarchy.count(roots) + instances)
        for node, entry in placed.items():
            if "skin" in entry and hierarchy.is_singular(self._world(node)):
                # A skinned mesh ignores its node's matrix. This one cannot be undone.
                roots.append(Node(node.name, rank=node.rank))
                node.name = f"node {node.rank}"
                node = roots[-1]
            mesh = self._surface(node, entry)
            if _instancing(entry):
                node.children += [
                    Node(f"{node.name}[{index}]", mesh, matrix, rank=node.rank)
                    for index, matrix in enumerate(self._instance_matrices(entry))
                ]
            else:
                node.mesh = mesh
        return Model(hierarchy.expand(roots), frozenset(self._units), up=self._up())

    def _up(self) -> Axis | None:
        """The standard has y up, but trimesh writes whatever axes it is given."""
        asset = self._document.json.get("asset")
        generator = asset.get("generator") if isinstance(asset, dict) else None
        return None if "trimesh" in str(generator) else "y"

    def _node(self, index: int) -> Node:
        self._document.item("nodes", index)
        return self._nodes[index]

    def _name(self, entry: Json, index: int) -> str:
        if "mesh" not in entry:
            return str(entry.get("name") or f"node {index}")
        mesh = self._document.item("meshes", entry["mesh"])
        return str(entry.get("name") or mesh.get("name") or self._stem)

    def _roots(self) -> list[Node]:
        if not self._document.json.get("scenes"):
            return [node for node in self._nodes if node not in self._parents]
        scene = self._document.item("scenes", self._document.json.get("scene", 0))
        listed = dict.fromkeys(self._node(index) for index in scene.get("nodes", []))
        # Some exporters list every node, and not just the roots.
        below = _with_descendants([child for node in listed for child in node.children])
        return [node for node in listed if node not in below]

    def _surface(self, node: Node, entry: Json) -> Surface | None:
        mesh = self._document.item("meshes", entry["mesh"])
        weights = tuple(entry.get("weights") or mesh.get("weights") or ())
        if "skin" in entry:
            surface = read_mesh(self._document, mesh, weights, self._joints(node, entry["skin"]))
        elif (key := (entry["mesh"], weights)) in self._surfaces:
            surface = self._surfaces[key]
        else:
            surface = self._surfaces[key] = read_mesh(self._document, mesh, weights, None)
        if surface is not None:
            extras = mesh.get("extras")  # Where trimesh notes a unit other than the standard's.
            self._units.add(str((isinstance(extras, dict) and extras.get("units")) or "m"))
        return surface

    def _joints(self, node: Node, skin_index: int) -> Floats:
        """The joints alone place a skinned mesh, so these undo its own node's matrix."""
        skin = self._document.item("skins", skin_index)
        joints = np.array([self._world(self._node(index)) for index in skin["joints"]])
        if "inverseBindMatrices" in skin:
            unbind = self._document.array(skin["inverseBindMatrices"], 16)[: len(joints)]
            joints = joints @ unbind.reshape(len(joints), 4, 4).transpose(0, 2, 1)
        return np.asarray(np.linalg.solve(self._world(node), joints), np.float64)

    def _world(self, node: Node) -> Floats:
        matrix = node.matrix
        while node in self._parents:
            node = self._parents[node]
            matrix = node.matrix @ matrix
        return matrix

    def _instance_count(self, entry: Json) -> int:
        accessors = _instancing(entry).values()
        counts = {self._document.item("accessors", index)["count"] for index in accessors}
        if len(counts) > 1:
            raise ContentError("the attributes of a node's instances differ in length.")
        return max(counts.pop(), 0) if counts else 1

    def _instance_matrices(self, entry: Json) -> Floats:
        accessors = _instancing(entry)
        pose = {
            name: self._document.array(accessors[name.upper()], width)
            for name, width in _POSE_WIDTHS.items()
            if name.upper() in accessors
        }
        return np.broadcast_to(_composed(pose), (self._instance_count(entry), 4, 4))


def _with_descendants(nodes: list[Node]) -> dict[Node, None]:
    found: dict[Node, None] = {}
    pending = list(nodes)
    while pending:
        if (node := pending.pop()) not in found:
            found[node] = None
            pending += node.children
    return found


def _instancing(entry: Json) -> dict[str, int]:
    extension = entry.get("extensions", {}).get("EXT_mesh_gpu_instancing", {})
    return dict(extension.get("attributes", {}))


def _matrix(entry: Json) -> Floats:
    matrix = IDENTITY
    if "matrix" in entry:
        matrix = hierarchy.snap_last_row(np.array(entry["matrix"], np.float64).reshape(4, 4).T)
    pose = {
        name: np.array(entry[name], np.float64).reshape(width)
        for name, width in _POSE_WIDTHS.items()
        if name in entry
    }
    if "rotation" in pose and not pose["rotation"].any():
        del pose["rotation"]  # An all-zero quaternion means no rotation.
    return matrix @ _composed(pose) if pose else matrix


def _composed(pose: dict[str, Any]) -> Floats:
    matrix = transform(pose.get("translation"), quaternion_xyzw=pose.get("rotation"))
    # Scaled here, because `transform` refuses a scale of zero.
    scale = np.asarray(pose.get("scale", [1, 1, 1]), np.float64)
    columns = np.concatenate([scale, np.ones_like(scale[..., :1])], axis=-1)
    return matrix * columns[..., None, :]
