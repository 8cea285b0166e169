"""The time and memory of a clash report, from 2,000 to 20,000 poses of a robot's path.

`check(arm, bunny)` for the seven links of the UR5 on a path through the bunny, of which a fifth
collides. The longer path is interpolated between the 2,000 stored poses. The poses that have
findings must be those at which Coal finds contact or a link is buried, to within one stored pose.
It needs the real files, and Linux. Peak memory is measured as in the suite `check_parts`.
"""

from collections.abc import Iterator

import numpy as np

from ..check_cost import Cost, cost_table, measure_check
from ..environment import data_folder
from ..tables import Table
from ..timing import DisagreementError, Effort
from ..work import assemblies

PEERS = ()


def run(effort: Effort) -> Iterator[Table]:
    if data_folder():
        yield cost_table("pose", map(effort.batch, (2_000, 20_000)), _cost_at)


def _cost_at(poses: int) -> Cost:
    path = assemblies.RobotPath()
    measure_check(path.arm(20), path.obstacle)  # pays for what is done only on first need
    cost, report = measure_check(path.arm(poses), path.obstacle)
    found = np.isin(np.arange(poses), [finding.pose for finding in report])
    steps = path.steps(poses)
    before, after = (path.collides[rounded(steps).astype(int)] for rounded in (np.floor, np.ceil))
    if len(wrong := np.flatnonzero((found != before) & (found != after))):
        raise DisagreementError(f"{poses} poses: the verdicts differ from Coal's at {wrong}")
    return cost
