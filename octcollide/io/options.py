"""The arguments of `load_scene` that readers need."""

from __future__ import annotations

from dataclasses import dataclass

from octcollide._base.lengths import read_length
from octcollide._base.units import factor


@dataclass(frozen=True)
class Options:
    units: str | None = None
    deflection: float | str | None = None
    split_bodies: bool = False

    def deflection_in(self, units: str) -> float | None:
        """For a reader whose model is in `units`, as the scene then is unless the caller chose."""
        if self.deflection is None:
            return None
        length = read_length(self.deflection, "deflection", self.units or units)
        if length == 0:
            raise ValueError(f"deflection is {self.deflection!r}; it must be over 0.")
        return length * factor(self.units or units, units)
