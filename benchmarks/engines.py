"""Synthetic rows beyond memory: `python -m benchmarks.engines [PART...]`.

Long work is one run. The billion rows take 9 GB as Parquet and 8 GB more while they are sorted,
all in the temporary folder. Peak resident size is read from /proc, so this needs Linux.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.harness import (
    Measurement,
    against_limit,
    compare,
    duration,
    measure,
    print_table,
    significant,
    verdict,
)
from outroll.engines.budget import parse_size, size_text
from outroll.machine.threads import in_threads

Row = Sequence[str]
MILLION = 1_000_000
FILE_ROWS = 10 * MILLION
# Prints the peak resident size in kilobytes as the last word on standard error.
OUTROLL = """
import atexit, sys
from outroll.cli.main import main
status = lambda: open("/proc/self/status").read()
atexit.register(lambda: print(status().partition("VmHWM:")[2].split()[0], file=sys.stderr))
main()
"""
WINDOW_QUERY = """
select sum(positives * (negatives_up_to - negatives / 2)) / sum(positives) / sum(negatives)
from (
    select positives, negatives, sum(negatives) over (order by score rows unbounded preceding)
        as negatives_up_to
    from (
        select score, count_if(label)::double as positives, count_if(not label)::double as negatives
        from read_parquet(?) group by score
    )
)
"""
SPARK_SETTINGS = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "6g",
    "spark.log.level": "OFF",
}
HARD_INPUTS = {
    "90% of rows on one score": "--score lumpy",
    "scores sorted by file": "--score ascending",
    "all scores within 1e-12": "--score narrow",
    "two models, one mostly tied": "--score score --score lumpy --value tp=50,fp=-8",
    "weights, mostly tied": "--score lumpy --weight weight",
    "50 groups": "--score score --by group",
}


def write_rows(folder: Path, rows: int, kind: str = "plain") -> list[Path]:
    """Calibrated scores, nearly all distinct, of which 10% are positive. Keeps earlier files."""

    def write(number: int) -> Path:
        path = folder / f"{kind}{number:03}.parquet"
        if path.exists():
            return path
        random = np.random.default_rng(number)
        score = np.square(np.square(random.random(FILE_ROWS))) * random.random(FILE_ROWS)
        columns = {"label": random.random(FILE_ROWS) < score, "score": score}
        if kind == "tied":
            columns["score"] = np.where(random.random(FILE_ROWS) < 1 / 3, 0.1, score)
        if kind == "hard":
            columns |= {
                "lumpy": np.where(random.random(FILE_ROWS) < 0.9, 0.01, score),
                "ascending": number + np.sort(score),
                "narrow": 0.5 + score * 1e-12,
                "weight": random.random(FILE_ROWS) + 0.5,
                "group": random.integers(50, size=FILE_ROWS, dtype=np.int8),
            }
        pq.write_table(pa.table(columns), path, use_dictionary=False)
        return path

    return in_threads(write, range(rows // FILE_ROWS))


def run_outroll(files: Sequence[Path], memory: str, *flags: str) -> Measurement:
    """The whole process, from its start to the full JSON document. `extra_bytes` is its peak."""
    arguments = [*files, "--label", "label", "--json", "--memory", memory, *flags]
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", OUTROLL, "evaluate", *arguments], capture_output=True, text=True
    )
    seconds = time.perf_counter() - start
    if done.returncode:
        return Measurement(problem=" ".join(done.stderr.split()[:-1]))
    auc = json.loads(done.stdout)["models"][0]["auc"]["value"]
    return Measurement(seconds, auc, int(done.stderr.split()[-1]) * 1024)


def peak_row(work: str, memory: str, run: Measurement) -> Row:
    if run.extra_bytes is None:
        return work, "–", "–", "–", "–", f"≤ {memory}", f"not measured: {run.problem}"
    figure = f"{size_text(run.extra_bytes)} in {duration(run.seconds)}"
    return (
        work,
        "–",
        figure,
        "–",
        "–",
        f"≤ {memory}",
        verdict(run.extra_bytes <= parse_size(memory)),
    )


def window_query(files: Sequence[Path]) -> Callable[[], float]:
    import duckdb

    settings = {"memory_limit": "1GB", "temp_directory": str(files[0].parent / "duckdb")}
    connection = duckdb.connect(config=settings)
    connection.execute("set enable_progress_bar = false")
    return lambda: connection.execute(WINDOW_QUERY, [list(map(str, files))]).fetchall()[0][0]


def read_and_sort(files: Sequence[Path]) -> Callable[[], None]:
    """Arrow reads both columns on all cores, and NumPy sorts the scores in memory."""
    scores = pq.read_table(files)["score"].to_numpy()

    def both() -> None:
        pq.read_table(files)
        np.sort(scores)

    return both


def hundred_million(folder: Path) -> Iterator[Row]:
    for kind, title in ("plain", ""), ("tied", ", a third of them tied"):
        files = write_rows(folder, 100 * MILLION, kind)
        os.sync()
        runs = [run_outroll(files, "1GB", "--score", "score") for _ in range(3)]
        ours = sorted(runs, key=lambda run: run.seconds)[1]
        work = f"100M Parquet rows under 1GB{title}, everything"
        least = measure(read_and_sort, files, runs=3)
        yield against_limit(work, "one read and one sort", ours, least, 3)
        theirs = measure(window_query, files, runs=1, warm_up=False)
        yield compare(work, "DuckDB window query under 1GB, AUC alone", ours, theirs, 6)
        yield peak_row(f"peak resident size, 100M rows{title}", "1GB", ours)


def billion(folder: Path) -> Iterator[Row]:
    tenth = run_outroll(write_rows(folder, 100 * MILLION), "1GB", "--score", "score")
    files = write_rows(folder, 1000 * MILLION)
    os.sync()  # Or the writing of the input would still go on while it is timed.
    whole = run_outroll(files, "2GB", "--score", "score")
    ratio, times = whole.seconds / tenth.seconds, map(duration, (whole.seconds, tenth.seconds))
    if not (whole.problem or tenth.problem):
        work, peer = "1B Parquet rows under 2GB, everything", "outroll on 100M under 1GB"
        yield work, peer, *times, f"{significant(ratio)}× as long", "≤ 15×", verdict(ratio <= 15)
    yield peak_row("peak resident size, 1B rows", "2GB", whole)
    for file in files[10:]:
        file.unlink()


def hard_inputs(folder: Path) -> Iterator[Row]:
    """With the page, under 1GB and under the least that outroll itself says will work."""
    files = write_rows(folder, 20 * MILLION, "hard")
    for name, flags in HARD_INPUTS.items():
        given = [*flags.split(), "--report", str(folder / "page.html")]
        refusal = run_outroll(files, "1MB", *given).problem or ""
        for memory in "1GB", *re.findall(r"works is --memory (\S+)\.", refusal):
            yield peak_row(f"20M rows, {name}", memory, run_outroll(files, memory, *given))


def on_spark(files: Sequence[Path], ours: bool) -> Callable[[], float]:
    """Each side gets a Spark of its own, warmed up on a few rows."""
    from pyspark.ml.evaluation import BinaryClassificationEvaluator
    from pyspark.sql import SparkSession

    import outroll

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    settings = SPARK_SETTINGS | {"spark.local.dir": str(files[0].parent)}
    session = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
    frame = session.read.parquet(*map(str, files)).selectExpr("double(label) as label", "score")

    def auc(rows: Any) -> float:
        if not ours:
            return BinaryClassificationEvaluator(rawPredictionCol="score", numBins=0).evaluate(rows)
        return outroll.evaluate("label", "score", data=rows).to_dict()["models"][0]["auc"]["value"]

    auc(frame.limit(10_000))
    return lambda: auc(frame)


def spark(folder: Path) -> Iterator[Row]:
    files = write_rows(folder, 20 * MILLION)
    ours, theirs = (measure(on_spark, files, side, runs=1, warm_up=False) for side in (True, False))
    peer = "BinaryClassificationEvaluator(numBins=0), AUC alone"
    yield compare("20M rows on local Spark, everything", peer, ours, theirs, 4)


PARTS = {"100m": hundred_million, "billion": billion, "hard": hard_inputs, "spark": spark}


def main(parts: Sequence[str] = ()) -> None:
    with tempfile.TemporaryDirectory(prefix="outroll-benchmark-") as name:
        run_outroll(write_rows(Path(name), FILE_ROWS), "1GB", "--score", "score")  # Compiles.
        print_table(row for part in parts or PARTS for row in PARTS[part](Path(name)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.engines", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    chosen = parser.parse_args().parts
    if unknown := [part for part in chosen if part not in PARTS]:
        parser.error(f"no part is called {unknown[0]!r}; choose from {', '.join(PARTS)}")
    main(chosen)
