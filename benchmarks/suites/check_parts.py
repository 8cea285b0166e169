"""The time and memory of a clash report, from 1,000 to 100,000 instanced parts."""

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
