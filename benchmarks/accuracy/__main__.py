"""The AUC of `outroll.train` on public tables, which are not part of this repository.

DATA has the folders `tabarena`, `text` and `tables`.
"""

import argparse
import warnings
from pathlib import Path

from benchmarks.accuracy import tabarena, text

parser = argparse.ArgumentParser("python -m benchmarks.accuracy", description=__doc__)
parser.add_argument("data", type=Path, metavar="DATA")
parser.add_argument("--only", choices=("tabarena", "text"))
parser.add_argument("--effort", action="append", choices=("quick", "normal", "high"))
parser.add_argument("--alone", action="store_true", help="without the last release beside it")
given = parser.parse_args()
warnings.simplefilter("ignore")
if given.only != "text":
    tabarena.main(given.data / "tabarena", given.effort or ["normal"], not given.alone)
if given.only != "tabarena":
    print()
    text.main(given.data)
