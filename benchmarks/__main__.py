"""The command: python -m benchmarks [suite ...] [--quick] [--write]."""

import argparse
import importlib
import os
import sys
import time

from . import document, environment
from .suites import NAMES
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


def run_suite(name: str, effort: Effort) -> str:
    """Print a suite's tables as they are finished, and return all that was printed."""
    suite = importlib.import_module(f".suites.{name}", __package__)
    importlib.import_module("octcollide").set_threads(1)
    blocks = []
    for table in suite.run(effort):
        blocks.append(table.markdown())
        print(blocks[-1], end="\n\n", flush=True)
    blocks.append(environment.describe(suite.PEERS))
    print(blocks[-1], end="\n\n", flush=True)
    return "\n\n".join(blocks)


def main() -> int:
    # Set before NumPy loads: idle BLAS threads spin, and would take a core from what is timed.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    arguments = parse_arguments()
    if not environment.data_folder():
        print("OCTCOLLIDE_DATA is not set, so only generated shapes are used.", file=sys.stderr)
    failed = False
    for name in arguments.suites:
        print(f"## {name}\n", flush=True)
        start = time.perf_counter()
        try:
            text = run_suite(name, QUICK if arguments.quick else FULL)
        except ModuleNotFoundError as error:
            problem = f'{error}. Run: pip install -e ".[bench]"'
        except (DisagreementError, environment.SetupError) as error:
            problem = str(error)
        else:
            if arguments.write:
                document.replace_section(name, text)
            print(f"{name} took {time.perf_counter() - start:.0f} s\n", file=sys.stderr)
            continue
        print(f"{name} failed: {problem}\n", file=sys.stderr)
        failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
