"""The tree of IfcOpenShell that IfcClash is built on, driven as IfcClash drives it."""

import gzip
import time
from importlib import metadata
from pathlib import Path

import ifcopenshell
from ifcopenshell import geom

from ..affinity import one_processor
from ..work.buildings import TOLERANCE, Pair

# IfcOpenShell's default, which IfcClash keeps. In metres.
DEFLECTION = geom.settings().get("mesher-linear-deflection")


def version() -> str:
    return f"IfcOpenShell {metadata.version('ifcopenshell')}"


class Model:
    """The elements that IfcClash would take from a gzipped file, already meshed."""

    def __init__(self, path: Path) -> None:
        self._file = file = ifcopenshell.file.from_string(
            gzip.decompress(path.read_bytes()).decode()
        )
        features = set(file.by_type("IfcFeatureElement"))
        self.elements = [each for each in file.by_type("IfcElement") if each not in features]
        self._iterator = geom.iterator(geom.settings(), file, 1, include=self.elements)
        self.shapes = list(self._iterator)


def clashes(models: list[Model], *, check_all: bool) -> tuple[float, set[Pair]]:
    """Build the tree, and test the first model against the last. This is a `timing.Side`."""
    with one_processor():
        start = time.perf_counter()
        tree = geom.tree(backend="opencascade.trianglebvh")
        for model in models:
            for shape in model.shapes:
                tree.add_element(shape)
        found = tree.clash_intersection_many(
            models[0].elements, models[-1].elements, tolerance=TOLERANCE, check_all=check_all
        )
        seconds = time.perf_counter() - start
    return seconds, {frozenset((each.a.get_argument(0), each.b.get_argument(0))) for each in found}
