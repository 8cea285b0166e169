"""How the time and memory of a clash report grow with the size of the job."""

import multiprocessing
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import octcollide as oc

from .resident import peak_growth
from .tables import Table, duration, megabytes
from .timing import timed


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int
    findings: int


def measure_check(scene: oc.Scene, other: oc.Scene | None = None) -> tuple[Cost, oc.Report]:
    oc.set_threads(1)
    peak, (seconds, report) = peak_growth(timed(oc.check, scene, other, progress=False))
    return Cost(seconds, peak, len(report)), report


def cost_table(item: str, sizes: Iterable[int], cost_at: Callable[[int], Cost]) -> Table:
    """Measure each size in a process of its own, so that none reuses another's freed memory."""
    header = [f"{item.capitalize()}s", "Findings", "Time", f"Per {item}", "Peak memory"]
    table = Table(f"One report, by its number of {item}s", [*header, f"Bytes per {item}"])
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        for size in sizes:
            seconds, peak, findings = pool.submit(cost_at, size).result()
            times = duration(seconds), duration(seconds / size)
            memory = megabytes(peak), f"{peak / size:,.0f}"
            table.rows.append([f"{size:,}", f"{findings:,}", *times, *memory])
    return table
