"""Time baker's commands as multiples of `python -c pass`, beside rivals where Node is present.

Each run is paired with a bare interpreter start just before it, and the figure is the median of
the pairs' ratios, so that a busy machine slows both sides alike. Everything happens in a temporary
folder with a temporary home.
"""

import argparse
import os
import pkgutil
import platform
import tempfile
from importlib import import_module
from pathlib import Path

import benchmarks
from benchmarks.bench import Bench

HELPERS = ("backlog", "bench", "idle", "ovens")
GROUPS = [m.name for m in pkgutil.iter_modules(benchmarks.__path__) if m.name not in HELPERS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=GROUPS, action="append", help="run just this group")
    parser.add_argument("--pairs", type=int, default=21, help="pairs per figure (default: 21)")
    parser.add_argument("--no-rivals", action="store_true", help="skip the other tools")
    arguments = parser.parse_args()
    print(f"Python {platform.python_version()}, {platform.system()}, {os.cpu_count()} cores\n")
    print("| Work | Median | Quartiles | ms | Peak MB | Target |\n|---|---|---|---|---|---|")
    for group in arguments.only or GROUPS:
        with tempfile.TemporaryDirectory(prefix="baker-benchmark-") as folder:
            bench = Bench(Path(folder).resolve(), with_rivals=not arguments.no_rivals)
            for case in import_module(f"benchmarks.{group}").cases(bench):
                print(bench.measure(case, arguments.pairs), flush=True)


if __name__ == "__main__":
    main()
