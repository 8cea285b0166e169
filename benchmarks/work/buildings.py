"""A real building with the volumes that its elements share, and generated ones of any size."""

import csv
import math
from pathlib import Path
from typing import NamedTuple, TypeAlias

from ..environment import SetupError, data_folder

Pair: TypeAlias = frozenset[str]  # of GlobalIds

TOLERANCE = 0.002
# A shared volume is a clash if its mean thickness is over the tolerance, and clear under this.
_CLEAR = 0.0005


class Job(NamedTuple):
    """One file against itself, or against a second."""

    name: str
    files: tuple[str, ...]
    reference: str

    def score(self, found: set[Pair]) -> tuple[int, int, int]:
        """Count the true clashes, those of them that were found, and the clear pairs found."""
        with path_of(self.reference).open(encoding="utf-8") as file:
            listed = {
                frozenset((row["a"], row["b"])): float(row["mean_thickness_m"] or "nan")
                for row in csv.DictReader(file)
            }
        clashes = {pair for pair, thickness in listed.items() if thickness > TOLERANCE}
        return len(clashes), len(clashes & found), sum(listed.get(p, 0) < _CLEAR for p in found)


JOBS = (
    Job("Duplex", ("Duplex_A.ifc.gz",), "duplex_a_all.expected.csv"),
    Job(
        "Duplex against its electrical model",
        ("Duplex_A.ifc.gz", "Duplex_Electrical.ifc.gz"),
        "duplex_a_vs_electrical.expected.csv",
    ),
)


def path_of(name: str) -> Path:
    data = data_folder()
    if not data or not (path := data / "buildings" / name).is_file():
        raise SetupError(f"OCTCOLLIDE_DATA must be a folder that holds buildings/{name}")
    return path


ELEMENTS_PER_BAY = 10
_STOREYS = 10
_HEADER = (
    "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION((''),'2;1');\nFILE_NAME('','',(''),(''),'','','');\n"
    "FILE_SCHEMA(('IFC4'));\nENDSEC;\nDATA;\n"
)


class _Writer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.origin = self.axes(0, 0, 0)
        self._up = self.add("DIRECTION((0.,0.,1.))")
        self._context = self.add(
            f"GEOMETRICREPRESENTATIONCONTEXT($,'Model',3,1.E-5,{self.origin},$)"
        )
        units = self.add(f"UNITASSIGNMENT(({self.add('SIUNIT(*,.LENGTHUNIT.,$,.METRE.)')}))")
        self.rooted("PROJECT", f"$,$,$,$,$,({self._context}),{units}")
        start = self.add("CARTESIANPOINT((0.,0.,0.))")
        self._unmoved = self.add(f"CARTESIANTRANSFORMATIONOPERATOR3D($,$,{start},$,$)")

    def add(self, entity: str) -> str:
        self.lines.append(f"#{len(self.lines) + 1}=IFC{entity};\n")
        return f"#{len(self.lines)}"

    def rooted(self, kind: str, values: str) -> str:
        return self.add(f"{kind}('{len(self.lines):022}',$,{values})")

    def axes(self, x: float, y: float, z: float) -> str:
        point = self.add(f"CARTESIANPOINT(({x:f},{y:f},{z:f}))")
        return self.add(f"AXIS2PLACEMENT3D({point},$,$)")

    def _shape(self, item: str) -> str:
        return self.add(f"SHAPEREPRESENTATION({self._context},'Body',$,({item}))")

    def box(self, x: float, y: float, z: float) -> str:
        """Its origin is the middle of its base."""
        profile = self.add(f"RECTANGLEPROFILEDEF(.AREA.,$,$,{x:f},{y:f})")
        return self.add(f"EXTRUDEDAREASOLID({profile},{self.origin},{self._up},{z:f})")

    def map(self, item: str) -> str:
        return self.add(f"REPRESENTATIONMAP({self.origin},{self._shape(item)})")

    def instance(self, source: str) -> str:
        return self.add(f"MAPPEDITEM({source},{self._unmoved})")

    def element(self, kind: str, item: str, x: float, y: float, z: float) -> str:
        placement = self.add(f"LOCALPLACEMENT($,{self.axes(x, y, z)})")
        shape = self.add(f"PRODUCTDEFINITIONSHAPE($,$,({self._shape(item)}))")
        return self.rooted(kind, f"'{kind.lower()}',$,$,{placement},{shape},$,$")


def generated(bays: int) -> bytes:
    """Give an IFC 4 file of bays of 4 m, each with a slab, a wall, a duct and seven posts.

    Each wall has its own extrusion, and the rest are instances. The duct passes through the wall,
    which has an opening for it in one bay in ten. The other bays have one clash each.
    """
    file = _Writer()
    slab, duct, post = (
        file.map(file.box(*size)) for size in ((4, 4, 0.2), (0.3, 2, 0.3), (0.1, 0.1, 1))
    )
    side = math.ceil(math.sqrt(bays / _STOREYS))
    storeys: list[list[str]] = [[] for _ in range(_STOREYS)]
    for bay in range(bays):
        place, level = divmod(bay, _STOREYS)
        x, y, z = 4 * (place % side), 4 * (place // side), 3 * level
        wall = file.element("WALL", file.box(3, 0.2, 2.8), x, y, z + 0.2)
        if level == 0:
            opening = file.element("OPENINGELEMENT", file.box(0.4, 1, 0.4), x, y, z + 1.95)
            file.rooted("RELVOIDSELEMENT", f"$,$,{wall},{opening}")
        storeys[level] += [
            wall,
            file.element("SLAB", file.instance(slab), x, y, z),
            file.element("DUCTSEGMENT", file.instance(duct), x, y, z + 2),
            *(
                file.element("MEMBER", file.instance(post), x + step / 2, y + 1.5, z + 0.2)
                for step in range(-3, 4)
            ),
        ]
    for level, elements in enumerate(storeys):
        storey = file.rooted("BUILDINGSTOREY", f"'level {level}',$,$,$,$,$,$,$")
        file.rooted("RELCONTAINEDINSPATIALSTRUCTURE", f"$,$,({','.join(elements)}),{storey}")
    return f"{_HEADER}{''.join(file.lines)}ENDSEC;\nEND-ISO-10303-21;\n".encode()


def clashes_in(bays: int) -> int:
    return bays - math.ceil(bays / _STOREYS)
