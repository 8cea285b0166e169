"""The command: python -m benchmarks [suite ...] [--quick] [--write]."""

import argparse
import importlib
import os
import sys
import time

from . import document, environment, goals
from .suites import NAMES
from .tables import Series, Table
from .timing import FULL, QUICK, DisagreementError, Effort


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description="Measure octcollide against other libraries."
    )
    parser.add_argument("suites", nargs="*", metavar="suite", help=f"any of {', '.join(NAMES)}")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--quick", action="store_true", help="do less work, for rough figures")
    mode.add_argument("--write", action="store_true", help="update docs/performance.md")
    arguments = parser.parse_args()
    arguments.suites = arguments.suites or NAMES
    for name in arguments.suites:
        if name not in NAMES:
            parser.error(f"there is no suite {name!r}; choose from {', '.join(NAMES)}")
        if arguments.write and not document.has_section(name):
            parser.error(f"{document.PATH} needs these lines:\n" + document.section(name, ""))
    if arguments.write and not environment.data_folder():
        parser.error("--write needs the real meshes: set OCTCOLLIDE_DATA to their folder")
    return arguments


def run_suite(name: str, effort: Effort, *, write: bool) -> Series:
    """Print a suite's tables as they are finished, and return the figures behind them."""
    suite = importlib.import_module(f".suites.{name}", __package__)
    importlib.import_module("octcollide").set_threads(1)
    blocks = []
    for block in suite.run(effort):
        blocks.append(block)
        print(block.markdown(), end="\n\n", flush=True)
    machine = environment.describe(suite.PEERS)
    print(machine, end="\n\n", flush=True)
    if write:
        document.write(name, blocks, machine)
    tables = [block for block in blocks if isinstance(block, Table)]
    return {key: figures for table in tables for key, figures in table.series.items()}


def summarise(series: Series, *, write: bool) -> None:
    """Print the goals that were measured. The page gets them only if one run measured them all."""
    table = goals.table(series)
    if table.rows:
        print(f"## summary\n\n{table.markdown()}\n")
    if write and len(table.rows) == len(goals.GOALS):
        document.write("summary", [table], environment.describe(()))
    elif write:
        print("The page's summary is unchanged: not all goals were measured.", file=sys.stderr)


def main() -> int:
    # Set before NumPy loads: idle BLAS threads spin, and would take a core from what is timed.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    arguments = parse_arguments()
    if not environment.data_folder():
        print("OCTCOLLIDE_DATA is not set, so only generated shapes are used.", file=sys.stderr)
    failed = False
    series: Series = {}
    for name in arguments.suites:
        print(f"## {name}\n", flush=True)
        start = time.perf_counter()
        try:
            series |= run_suite(name, QUICK if arguments.quick else FULL, write=arguments.write)
        except ModuleNotFoundError as error:
            problem = f'{error}. Run: pip install -e ".[bench]"'
        except (DisagreementError, environment.SetupError) as error:
            problem = str(error)
        else:
            print(f"{name} took {time.perf_counter() - start:.0f} s\n", file=sys.stderr)
            continue
        print(f"{name} failed: {problem}\n", file=sys.stderr)
        failed = True
    summarise(series, write=arguments.write)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
