"""`outroll score` from CSV to CSV, against a script of Polars and LightGBM with the same trees.

The table is that of `benchmarks.training`, with four decimals. Its million rows are repeated to
make ten million, which take 2 GB in the temporary folder, and as much again for each output. Both
tools are timed as whole processes. Peak resident size is read from /proc, so this needs Linux.
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import outroll
from benchmarks.harness import Measurement, against_limit, compare, print_table, verdict
from benchmarks.training import PARAMETERS, table

ROWS, REPEATS = 1_000_000, 10
TARGET = 2
MOST_GROWTH = 1.2
PROBABILITIES = "Scored Probabilities"
# Prints the peak resident size in kilobytes as the last word on standard error.
PEAK = """
import atexit, sys
status = lambda: open("/proc/self/status").read()
atexit.register(lambda: print(status().partition("VmHWM:")[2].split()[0], file=sys.stderr))
"""
OUTROLL = """
from outroll.cli.main import main
main()
"""
# Streaming, so that its memory does not grow either.
BY_HAND = """
import json
import lightgbm, polars as pl

folder, source, target = sys.argv[1:]
booster = lightgbm.Booster(model_file=f"{folder}/trees.txt")
model = json.load(open(f"{folder}/trees.json"))
features = [
    pl.col(column).cast(pl.Enum(names)).to_physical() if names else pl.col(column)
    for column, names in model["columns"].items()
]
with open(target, "wb") as out:
    for number, rows in enumerate(pl.scan_csv(source).collect_batches(chunk_size=100_000)):
        scores = pl.Series(booster.predict(rows.select(features).to_numpy(order="c")))
        labels = pl.Series(model["classes"]).gather((scores >= model["threshold"]).cast(pl.UInt32))
        added = labels.alias("Scored Labels"), scores.alias("Scored Probabilities")
        rows.with_columns(added).write_csv(out, include_header=not number)
"""
COPYING = """
import polars as pl

pl.scan_csv(sys.argv[1]).sink_csv(sys.argv[2])
"""


def write_models(folder: Path) -> None:
    """outroll's model file, and LightGBM's of the same trees with what a script must know."""
    from outroll.model.encoding import encode_table, encoded_sizes
    from outroll.tables.read.reading import open_table
    from outroll.training.learners.base import FitOptions, TrainingSet
    from outroll.training.learners.lightgbm_trees import Magnifier, grow, new_booster

    training = table(50_000)
    model = outroll.train(training, "y", test=training[:2000], learners=["boosted-trees"]).model
    model.save(folder / "trees.outroll")
    features = model._scorer.features
    values = encode_table(features, open_table(training))
    examples = TrainingSet(values, encoded_sizes(features), training["y"].to_numpy(), None)
    booster = new_booster(examples, Magnifier(examples), PARAMETERS, FitOptions(0, "none"))
    grow(booster, len(model._scorer.predictor.roots), np.empty(0))
    booster.save_model(folder / "trees.txt")
    known = {
        "columns": {feature.column: getattr(feature, "names", None) for feature in features},
        "classes": [model.negative, model.positive],
        "threshold": model.threshold,
    }
    (folder / "trees.json").write_text(json.dumps(known))


def write_rows(folder: Path, repeats: int) -> tuple[Path, Path]:
    import polars as pl

    rows = pl.from_pandas(table(ROWS).drop(columns="y").round(4))
    few, many = folder / "few.csv", folder / "many.csv"
    rows.write_csv(few)
    with many.open("wb") as stream:
        for repeat in range(repeats):
            rows.write_csv(stream, include_header=not repeat)
    return few, many


def run(script: str, *arguments: str | Path) -> Measurement:
    """`extra_bytes` is the process's peak."""
    start = time.perf_counter()
    command = [sys.executable, "-c", PEAK + script, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    *message, peak = done.stderr.split()
    if done.returncode:
        return Measurement(problem=" ".join(message))
    return Measurement(seconds, extra_bytes=int(peak) * 1024)


def agree(ours: Path, theirs: Path) -> bool:
    """In every row, the same cells and label, and the same probability but for rounding."""
    import polars as pl

    def digest(path: Path) -> pl.DataFrame:
        rest = pl.struct(pl.exclude(PROBABILITIES)).hash().alias("rest")
        return pl.scan_csv(path).select(rest, PROBABILITIES).collect(engine="streaming")

    a, b = digest(ours), digest(theirs)
    return a["rest"].equals(b["rest"]) and np.allclose(a[PROBABILITIES], b[PROBABILITIES], 0, 1e-12)


def figures(folder: Path, repeats: int = REPEATS) -> Iterator[Sequence[str]]:
    write_models(folder)
    few, many = write_rows(folder, repeats)
    ours, theirs = folder / "ours.csv", folder / "theirs.csv"

    def score(source: Path) -> Measurement:
        ours.unlink(missing_ok=True)
        return run(OUTROLL, "score", folder / "trees.outroll", source, "--out", ours)

    score(few)  # Compiles the kernels, if this is their first use.
    small, large, by_hand = score(few), score(many), run(BY_HAND, folder, many, theirs)
    work = f"`outroll score`, boosted-trees, {repeats * ROWS:,} rows of CSV to CSV"
    *row, result = compare(work, "Polars and LightGBM", large, by_hand, TARGET, tolerance=None)
    if not (small.extra_bytes and large.extra_bytes and by_hand.extra_bytes):
        yield (*row, result)
        return
    yield (*row, result if agree(ours, theirs) else "ANSWERS DIFFER")
    theirs.unlink()
    yield against_limit(work, "Polars reads and writes the rows", large, run(COPYING, many, theirs))

    def size(measurement: Measurement) -> str:
        return f"{measurement.extra_bytes / 1e6:,.0f} MB"

    for peer, other, most in (
        (f"outroll on {ROWS:,} rows", small, MOST_GROWTH),
        ("Polars and LightGBM", by_hand, None),
    ):
        ratio = large.extra_bytes / other.extra_bytes
        judged = (f"≤ {most}×", verdict(ratio <= most)) if most else ("–", "–")
        yield (
            "its peak resident size",
            peer,
            size(large),
            size(other),
            f"{ratio:.2f}× as much",
            *judged,
        )


def main() -> None:
    if not find_spec("polars"):
        print("not measured: polars is not installed")
        return
    with tempfile.TemporaryDirectory() as folder:
        print_table(figures(Path(folder)))


if __name__ == "__main__":
    main()
