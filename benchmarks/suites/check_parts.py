"""The time and memory of a clash report, from 1,000 to 100,000 instanced parts.

`check` of a lattice of loose pins, each through four bushes, which are instances of two meshes of
32 and 64 triangles. Every pin needs an exact test against its bushes. In one stack in ten the
bushes lie face to face, and one pin in 100 cuts its bushes; those pairs take most of the time. The
report must have exactly those findings.

Peak memory is the most that the call adds to the process at any moment, with the report and the
tree over the parts. Each size runs once, in a fresh process. The suite needs Linux.
"""

from collections.abc import Iterator

from ..check_cost import Cost, cost_table, measure_check
from ..tables import Table
from ..timing import DisagreementError, Effort
from ..work import assemblies

PEERS = ()


def run(effort: Effort) -> Iterator[Table]:
    yield cost_table("part", map(effort.batch, (1_000, 10_000, 100_000)), _cost_at)


def _cost_at(parts: int) -> Cost:
    measure_check(assemblies.rack(5).scene)  # loads the code, which would count as resident
    rack = assemblies.rack(parts)
    cost, report = measure_check(rack.scene)
    found = len(report) - len(report.clashes), len(report.clashes)
    if found != (built := (rack.touches, rack.clashes)):
        raise DisagreementError(f"{parts} parts: the touches and clashes are {found}, not {built}")
    return cost
