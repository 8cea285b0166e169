"""3DXML with XML tessellation: one object per placed part, named and ordered as in trimesh."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide._base import polygons
from octcollide.io import hierarchy, limits, markup
from octcollide.io.errors import ContentError
from octcollide.io.hierarchy import Node
from octcollide.io.model import Model, Surface
from octcollide.io.package import Package
from octcollide.matrices import IDENTITY
from octcollide.scene.graph import Row

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from octcollide.io.file import File
    from octcollide.io.markup import Element
    from octcollide.mesh import MeshLike

_REMEDY = "export it with XML tessellation"


def read(file: File) -> Model:
    package = Package(file.data)
    root_file = markup.parse_xml(package["Manifest.xml"]).findtext("{*}Root", "").strip()
    structure = markup.parse_xml(package[root_file]).find("{*}ProductStructure")
    if structure is None:
        raise ContentError("it has no product structure.")
    kinds = ("{*}Reference3D", "{*}Instance3D", "{*}ReferenceRep", "{*}InstanceRep")
    elements = {element.attrib["id"]: element for element in structure.iter(*kinds)}
    limits.check_objects(len(elements))
    root = _graph(elements, package)[structure.attrib["root"]]
    names = {number: element.get("name") or file.stem for number, element in elements.items()}
    return Model(_parts(hierarchy.expand([root]), names), frozenset(["mm"]))


def _graph(elements: dict[str, Element], package: Package) -> dict[str, Node]:
    """Make a node of every reference and instance, with its id for a name."""
    nodes = {number: Node(number) for number in elements}

    def linked(element: Element, link: str) -> Node:
        number = element.findtext(f"{{*}}{link}", "").strip()
        if number not in nodes:
            raise ContentError(f"it refers to {number!r}, which is not in its product structure.")
        return nodes[number]

    for rank, (number, element) in enumerate(elements.items(), 1):
        node = nodes[number]
        if markup.tag(element) == "ReferenceRep":
            node.mesh, node.rank = _surface(element, package), rank
        elif markup.tag(element).startswith("Instance"):
            linked(element, "IsAggregatedBy").children.append(node)
            node.children.append(linked(element, "IsInstanceOf"))
            if text := element.findtext("{*}RelativeMatrix"):
                node.matrix = markup.affine(text)
    return nodes


def _parts(placements: list[Row[MeshLike]], names: dict[str, str]) -> list[Row[MeshLike]]:
    """Make every mesh a child of the root, named by its part and the ids along its path."""
    parts: list[Row[MeshLike]] = [Row(names[placements[0].name], None, None, IDENTITY)]
    for row in placements:
        if (mesh := row.mesh) is not None:
            path, matrix = [row.name], row.matrix
            while row.parent is not None:
                row = placements[row.parent]
                path.append(row.name)
                matrix = row.matrix @ matrix
            parts.append(Row(f"{names[path[2]]}#{':'.join(reversed(path))}", 0, mesh, matrix))
    return parts


def _surface(reference: Element, package: Package) -> Surface | None:
    name = reference.get("associatedFile", "").rpartition(":")[2]
    if reference.get("format") != "TESSELLATED":
        raise ContentError(f"{name!r} is in the format {reference.get('format')}; {_REMEDY}.")
    data = package[name]
    try:
        root = markup.parse_xml(data)
    except ValueError as error:
        raise ContentError(f"{name!r} is binary or damaged; {_REMEDY}.") from error
    pieces = []
    for rep in root.iter("{*}Rep", "{*}Root"):
        # Coarser levels of detail lie deeper, in <PolygonalLOD>.
        faces = [run for face in rep.iterfind("{*}Faces/{*}Face") for run in _triangles(face)]
        positions = rep.findtext("{*}VertexBuffer/{*}Positions", "").replace(",", " ")
        pieces.append((markup.floats(positions).reshape(-1, 3), faces))
    return Surface.joined(pieces)


def _triangles(face: Element) -> list[NDArray[Any]]:
    strips, fans = (
        [markup.integers(run) for run in face.get(kind, "").split(",")]
        for kind in ("strips", "fans")
    )
    listed = markup.integers(face.get("triangles", "").replace(",", " "))
    unstripped = polygons.unstrip(np.concatenate(strips), [len(strip) for strip in strips])
    return [unstripped, polygons.from_list(listed), *map(polygons.from_fan, fans)]
