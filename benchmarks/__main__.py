"""`python -m benchmarks [NAME...]` prints the machine, then each benchmark's table, as Markdown."""

from __future__ import annotations

import argparse
import os
import platform
from importlib import import_module, metadata
from pathlib import Path

from outroll.machine.threads import usable_cores

# These run unless others are named.
USUAL = ("memory", "engines", "scoring", "page")
NAMES = (*USUAL, "training", "serving", "app", "databases", "workbooks", "snapshots")
PACKAGES = (
    *("outroll", "numpy", "numba", "duckdb", "pyspark", "lightgbm", "scikit-learn"),
    *("rapidstats", "scors", "polars", "polars-ds", "mlstatkit"),
)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(NAMES)}")
    names = parser.parse_args().names or USUAL
    if unknown := [name for name in names if name not in NAMES]:
        parser.error(f"no benchmark is called {unknown[0]!r}; choose from {', '.join(NAMES)}")

    gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    print(f"{processor()}, {usable_cores()} cores, {gigabytes:.0f} GB, {platform.system()}.")
    print(f"Python {platform.python_version()}, {', '.join(map(version, PACKAGES))}.")
    for name in names:
        print(f"\n## {name}\n", flush=True)
        import_module(f"benchmarks.{name}").main()


def processor() -> str:
    details = Path("/proc/cpuinfo")
    lines = details.read_text().splitlines() if details.exists() else []
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return f"{models[0]} ({platform.machine()})" if models else platform.machine()


def version(package: str) -> str:
    try:
        return f"{package} {metadata.version(package)}"
    except metadata.PackageNotFoundError:
        return f"{package} absent"


if __name__ == "__main__":
    main()
