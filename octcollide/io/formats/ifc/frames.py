"""Where things are: the matrices of products and mapped items, and a file's place on the map."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from octcollide.io.formats.ifc.document import NO_LOCATION, metres_in, number_in
from octcollide.matrices import IDENTITY

if TYPE_CHECKING:
    from octcollide.io.formats.ifc.document import Document, Entity
    from octcollide.matrices import Floats
    from octcollide.scene.georeferences import Georeference

# Exporters round directions to about six digits.
_RIGID_TOLERANCE = 1e-5


class Placer:
    """Gives matrices in metres, as IfcOpenShell works them out, or None where it cannot."""

    def __init__(self, document: Document) -> None:
        from ifcopenshell import geom

        self._map_shape, self._settings = geom.map_shape, geom.settings()
        self._kernel = geom.kernel(self._settings, document.model, logger=document.log)
        self._document = document
        self._without_location: set[int | None] = set()
        self._motions: dict[tuple[int, int], Floats | None] = {}

    def of_product(self, product: Entity) -> Floats | None:
        placement = product.ObjectPlacement
        return IDENTITY if placement is None else self._of_placement(placement)

    def _of_placement(self, placement: Entity) -> Floats | None:
        log = self._document.log
        log.clear()
        try:
            matrix = np.array(self._kernel.create_shape(placement).matrix).reshape(4, 4).T
        except RuntimeError:
            return None
        finally:  # A fault in a placement that others share may be logged only once.
            faults = (each for each in log.log_messages() if each.code == NO_LOCATION)
            self._without_location.update(number_in(each.instance) for each in faults)
        if self._without_location:
            chain = self._document.model.traverse(placement)
            if any(each.id() in self._without_location for each in chain):
                return None
        return matrix if np.isfinite(matrix).all() else None

    def motion_of(self, item: Entity) -> Floats | None:
        """Give the matrix of a mapped item, if it keeps lengths, and so keeps the deflection."""
        target, origin = item.MappingTarget, item.MappingSource.MappingOrigin
        if target is None or origin is None:
            return None
        if (key := (target.id(), origin.id())) not in self._motions:
            self._motions[key] = self._motion(target, origin)
        return self._motions[key]

    def _motion(self, target: Entity, origin: Entity) -> Floats | None:
        try:
            operator = self._map_shape(self._settings, target)
        except RuntimeError:
            return None
        if operator is None or (start := self._of_placement(origin)) is None:
            return None
        matrix: Floats = np.array(operator.components) @ start
        linear = matrix[:3, :3]
        is_rigid = np.abs(linear.T @ linear - IDENTITY[:3, :3]).max() <= _RIGID_TOLERANCE
        return matrix if is_rigid else None


def georeference(document: Document, label: str) -> Georeference:
    """Tell where the file's map conversion and world coordinate system would put it."""
    from ifcopenshell.util import geolocation

    to_map, system = np.eye(4), ""
    if conversion := geolocation.get_helmert_transformation_parameters(document.model):
        east, north, height, cosine, sine, scale, *factors = map(float, conversion)
        operations = document.all_of("IfcCoordinateOperation")
        target = operations[0].TargetCRS if operations else None
        unit = getattr(target, "MapUnit", None)
        metres = document.metres if unit is None else metres_in(unit)
        if target is not None:
            system = target.Name or ""
        else:
            system = (geolocation.get_crs(document.model) or {}).get("Name") or ""
        # The scale should include the change of unit, but exporters often leave it at 1.
        scale = 1.0 if scale == 1 else scale * metres / document.metres
        cosine, sine = np.divide([cosine, sine], math.hypot(cosine, sine))
        to_map[:2, :2] = [[cosine, -sine], [sine, cosine]]
        to_map[:3, :3] *= np.multiply(scale, factors)
        to_map[:3, 3] = np.multiply(metres, [east, north, height])
    if (world := geolocation.get_wcs(document.model)) is not None:
        world[:3, 3] *= document.metres
        to_map = to_map @ np.linalg.pinv(world)
    return label, str(system), tuple(to_map[:3].ravel().tolist())
