"""The command: python -m benchmarks [suite ...] [--quick | --write] [--save FILE.json]."""

import argparse
import importlib
import json
import os
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

from . import document, environment, summary
from .suites import NAMES
from .tables import Figures, Table
from .timing import FULL, OURS, QUICK, DisagreementError, Effort


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description="Measure octcollide against other libraries."
    )
    parser.add_argument("suites", nargs="*", metavar="suite", help=f"any of {', '.join(NAMES)}")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--quick", action="store_true", help="do less work, for rough figures")
    mode.add_argument("--write", action="store_true", help="update the figures in docs/")
    parser.add_argument("--save", type=Path, metavar="FILE.json", help="keep the raw figures")
    arguments = parser.parse_args()
    arguments.suites = arguments.suites or NAMES
    for name in arguments.suites:
        if name not in NAMES:
            parser.error(f"there is no suite {name!r}; choose from {', '.join(NAMES)}")
    if arguments.save and not arguments.save.parent.is_dir():
        parser.error(f"--save: there is no folder {arguments.save.parent}")
    if arguments.write and not environment.data_folder():
        parser.error("--write needs the real meshes: set OCTCOLLIDE_DATA to their folder")
    return arguments


def run_suite(suite: ModuleType, effort: Effort, *, write: bool) -> list[Table]:
    """Print a suite's method, and then its tables as they are finished."""
    importlib.import_module("octcollide").set_threads(1)
    print(suite.__doc__, flush=True)
    blocks = []
    for block in suite.run(effort):
        blocks.append(block)
        print(block.markdown(), end="\n\n", flush=True)
    machine = environment.describe(suite.PEERS)
    print(machine, end="\n\n", flush=True)
    if write:
        document.write(suite.__name__.rpartition(".")[2], blocks, machine)
    return [block for block in blocks if isinstance(block, Table)]


def summarise(measured: Figures, peers: Iterable[ModuleType], *, write: bool) -> None:
    """Print the summary and the lost cases, as far as they were measured."""
    tables = {"summary": summary.table(measured), "lost cases": summary.lost_cases(measured)}
    for name, table in tables.items():
        if table.rows:
            print(f"## {name}\n\n{table.markdown()}\n")
    if not write:
        return
    if empty := [row.work for row in summary.ROWS if not row.cases(measured)]:
        raise SystemExit(f"No suite gave the series of these summary rows: {empty}")
    machine = environment.describe(peers)
    for name, table in tables.items():
        document.write(name, [table], machine)


def save(path: Path, measured: Figures, peers: Iterable[ModuleType], *, quick: bool) -> None:
    """Write each side's seconds per item, and the other figures, by series and then by case."""
    seconds = {
        name: {case: {OURS: result.ours, **result.others} for case, result in races.items()}
        for name, races in measured.races.items()
    }
    machine = environment.describe(peers).strip("*")
    run = {"machine": machine, "quick": quick, "races": seconds, "series": measured.series}
    path.write_text(json.dumps(run, indent=1) + "\n", encoding="utf-8")


def main() -> int:
    # Set before NumPy loads: idle BLAS threads spin, and would take a core from what is timed.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    arguments = parse_arguments()
    if not environment.data_folder():
        print("OCTCOLLIDE_DATA is not set, so only generated shapes are used.", file=sys.stderr)
    effort = QUICK if arguments.quick else FULL
    failed = False
    measured = Figures()
    peers: list[ModuleType] = []
    for name in arguments.suites:
        print(f"## {name}\n", flush=True)
        start = time.perf_counter()
        try:
            suite = importlib.import_module(f".suites.{name}", __package__)
            for table in run_suite(suite, effort, write=arguments.write):
                measured.add(table)
            peers += [peer for peer in suite.PEERS if peer not in peers]
        except ModuleNotFoundError as error:
            problem = f'{error}. Run: pip install -e ".[bench]"'
        except (DisagreementError, environment.SetupError) as error:
            problem = str(error)
        else:
            print(f"{name} took {time.perf_counter() - start:.0f} s\n", file=sys.stderr)
            continue
        print(f"{name} failed: {problem}\n", file=sys.stderr)
        failed = True
    if arguments.save:
        save(arguments.save, measured, peers, quick=arguments.quick)
    complete = not failed and set(arguments.suites) == set(NAMES)
    if arguments.write and not complete:
        print("The summary and lost cases are unchanged: not every suite ran.", file=sys.stderr)
    summarise(measured, peers, write=arguments.write and complete)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
