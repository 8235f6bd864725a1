"""Speed in memory, against the peers.

outroll gets NumPy arrays with int64 labels and checks them inside the timing. Each peer gets the
form it prefers, built outside the timing. Times are medians after one call to warm up, so they
leave out the imports; the row marked "first call" shows those. On a million rows the first few
calls use NumPy alone and the later ones the kernels, as in any program that loops.
"""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

import outroll
from benchmarks.harness import (
    Measurement,
    against_limit,
    compare,
    measure,
    measure_command,
    print_table,
    verdict,
)

Row = tuple[str, ...]
Work = Callable[[], Any]

LARGE, PAIRED, BOOTSTRAPPED, SMALL = 10_000_000, 1_000_000, 100_000, 3_000
LOOPS = REPLICATES = 1_000
FAST_PEERS = ("rapidstats", "scors", "polars-ds")
SHARES_POSITIVE = {"50% positive": 0.5, "0.1% positive": 0.001}

PROC_PROGRAM = """
suppressMessages(library(pROC))
path <- commandArgs(TRUE)[1]
d <- matrix(readBin(path, "double", file.size(path) / 8), ncol = 3)
curve <- function(i) roc(d[, 1], d[, i], levels = c(0, 1), direction = "<", quiet = TRUE)
test <- function() roc.test(curve(2), curve(3), method = "delong", paired = TRUE)$p.value
p <- test()
cat(sprintf("%.17g", c(median(replicate(3, system.time(test())[["elapsed"]])), p)))
"""


def main() -> None:
    parts = large_aucs, shaped_aucs, other_aucs, evaluations, paired_tests, bootstraps, commands
    print_table(row for part in parts for row in part())


def synthetic(rows: int, shape: str = "10% positive") -> tuple[np.ndarray, np.ndarray]:
    """Labels, and the probabilities of a model whose AUC is about 0.76."""
    random = np.random.default_rng(0)
    labels = (random.random(rows) < SHARES_POSITIVE.get(shape, 0.1)).astype(np.int64)
    scores = 1 / (1 + np.exp(-random.normal(labels - 0.5)))
    if shape == "float32":
        return labels, scores.astype(np.float32)
    if shape == "100 distinct scores":
        return labels, scores.round(2)
    if shape == "sorted":
        order = scores.argsort()
        return labels[order], scores[order]
    return labels, scores


def prepare_auc(tool: str, rows: int, shape: str, loops: int = 1) -> Work:
    labels, scores = synthetic(rows, shape)
    weights = np.random.default_rng(1).uniform(0.5, 2, rows) if shape == "weighted" else None
    once = auc_by(tool, labels, scores, weights)
    return lambda: [once() for _ in range(loops)][-1]


def auc_by(tool: str, labels: np.ndarray, scores: np.ndarray, weights: np.ndarray | None) -> Work:
    flags = labels.astype(bool)
    if tool == "outroll":
        return lambda: outroll.auc(labels, scores, weight=weights)
    if tool == "np.sort":
        return lambda: np.sort(scores)[0]
    if tool == "scikit-learn":
        from sklearn.metrics import roc_auc_score

        return lambda: roc_auc_score(labels, scores, sample_weight=weights)
    if tool.startswith("scors"):
        import scors

        order = None if tool == "scors" else scors.Order.ASCENDING
        return lambda: scors.roc_auc(flags, scores, weights, order)

    import polars as pl

    if tool == "rapidstats":
        from rapidstats.metrics import roc_auc

        columns: list[Any] = [
            None if values is None else pl.Series(values) for values in (flags, scores, weights)
        ]
        return lambda: roc_auc(*columns)
    import polars_ds

    frame = pl.DataFrame({"label": labels.astype(np.uint32), "score": scores})
    return lambda: frame.select(polars_ds.query_roc_auc("label", "score")).item()


def against_fastest(shape: str, ours: Measurement, target: float) -> Iterator[Row]:
    """A row for the fastest peer, and one for any other that is absent or answers otherwise."""
    peers = {peer: measure(prepare_auc, peer, LARGE, shape, runs=3) for peer in FAST_PEERS}
    timed = [peer for peer in peers if not peers[peer].problem]
    fastest = min(timed, key=lambda peer: peers[peer].seconds, default=None)
    for peer, theirs in peers.items():
        if peer == fastest:
            yield compare(f"`auc`, 10M, {shape}", f"{peer} (fastest)", ours, theirs, target)
        elif (row := compare(f"`auc`, 10M, {shape}", peer, ours, theirs, None))[-1] != "–":
            yield row


def large_aucs() -> Iterator[Row]:
    for shape in "10% positive", "50% positive":
        work, ours = f"`auc`, 10M, {shape}", measure(prepare_auc, "outroll", LARGE, shape, runs=9)
        sort = measure(prepare_auc, "np.sort", LARGE, shape, runs=9)
        yield against_limit(work, "one `np.sort`", ours, sort, 1.2)
        yield from against_fastest(shape, ours, 10)
        theirs = measure(prepare_auc, "scikit-learn", LARGE, shape, runs=3)
        yield compare(work, "scikit-learn", ours, theirs, 40)


def shaped_aucs() -> Iterator[Row]:
    for shape in "float32", "100 distinct scores", "0.1% positive", "sorted":
        ours = measure(prepare_auc, "outroll", LARGE, shape, runs=9)
        yield from against_fastest(shape, ours, 5)
    told = "scors, told the order"
    yield compare(
        "`auc`, 10M, sorted", told, ours, measure(prepare_auc, told, LARGE, "sorted"), None
    )


def other_aucs() -> Iterator[Row]:
    ours, theirs = (measure(prepare_auc, t, LARGE, "weighted") for t in ("outroll", "rapidstats"))
    yield compare("`auc`, 10M, weighted", "rapidstats", ours, theirs, 2)

    def one_of_a_loop(tool: str) -> Measurement:
        whole = measure(prepare_auc, tool, SMALL, "10% positive", LOOPS)
        return replace(whole, seconds=whole.seconds / LOOPS)

    ours = one_of_a_loop("outroll")
    for peer, target in ("scikit-learn", 25), ("scors", 1):
        yield compare("`auc`, 3,000 rows, in a loop", peer, ours, one_of_a_loop(peer), target)

    ours, theirs = (
        measure(prepare_first_auc, tool, runs=1, warm_up=False)
        for tool in ("outroll", "scikit-learn")
    )
    yield compare("`auc`, 10M, first call, with imports", "scikit-learn", ours, theirs, None)


def prepare_first_auc(tool: str) -> Work:
    labels, scores = synthetic(LARGE)
    return lambda: auc_by(tool, labels, scores, None)()


def prepare_evaluation(tool: str) -> Work:
    labels, scores = synthetic(LARGE)
    if tool == "outroll":
        return lambda: our_figures(labels, scores)
    from sklearn import metrics

    def their_figures() -> list[float]:
        metrics.roc_curve(labels, scores)
        metrics.precision_recall_curve(labels, scores)
        return [
            metrics.roc_auc_score(labels, scores),
            metrics.average_precision_score(labels, scores),
            metrics.brier_score_loss(labels, scores),
            metrics.log_loss(labels, scores),
            *metrics.confusion_matrix(labels, scores >= 0.5).ravel(),
        ]

    return their_figures


def our_figures(labels: np.ndarray, scores: np.ndarray) -> list[float]:
    model = outroll.evaluate(labels, scores).to_dict()["models"][0]
    return [
        model["auc"]["value"],
        model["average_precision"]["value"],
        model["brier"]["value"],
        model["log_loss"]["value"],
        *(model["confusion"][cell] for cell in ("tn", "fp", "fn", "tp")),
    ]


def prepare_evaluation_memory(with_libraries: bool) -> Work:
    """One-byte labels make the input smallest, and so the bound tightest."""
    labels, scores = synthetic(LARGE)
    flags = labels.astype(bool)
    if not with_libraries:
        # Load them on few rows: a full call would leave freed memory for the next one to reuse.
        with patch("outroll.stats.kernels.sorting.COMPILE_FROM_ROWS", 1):
            our_figures(flags[:100], scores[:100])
    return lambda: our_figures(flags, scores)


def evaluations() -> Iterator[Row]:
    work = "`evaluate().to_dict()`, 10M"
    ours = measure(prepare_evaluation, "outroll")
    theirs = measure(prepare_evaluation, "scikit-learn", runs=1)
    yield compare(work, "scikit-learn's seven functions", ours, theirs, 15)
    sort = measure(prepare_auc, "np.sort", LARGE, "10% positive")
    yield against_limit(work, "one `np.sort`", ours, sort)

    for with_libraries, title in (False, "extra memory"), (True, "the same with its imports"):
        extra = measure(
            prepare_evaluation_memory, with_libraries, runs=1, warm_up=False
        ).extra_bytes
        if extra is None:
            yield f"{work}, {title}", "its input", *["–"] * 4, "not measured: needs Linux"
            continue
        given = 9 * LARGE
        figures = f"{extra / 1e6:.0f} MB", f"{given / 1e6:.0f} MB", f"{extra / given:.2f}×"
        judged = ("–", "–") if with_libraries else ("≤ 3×", verdict(extra <= 3 * given))
        yield f"{work}, {title}", "its input", *figures, *judged


def two_models() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """So alike that the p-value is far from 0, and comparing it means something."""
    labels, scores = synthetic(PAIRED)
    return labels, scores, scores ** np.random.default_rng(1).lognormal(0, 0.02, PAIRED)


def prepare_paired_test(tool: str) -> Work:
    labels, a, b = two_models()
    if tool == "outroll":
        return lambda: outroll.evaluate(labels, {"a": a, "b": b}).comparisons[0].p_value
    if tool == "argsort":
        return lambda: len(a.argsort()) + len(b.argsort())
    from MLstatkit import Delong_test

    return lambda: Delong_test(labels, a, b, return_ci=False, return_auc=False)[1]


def measure_proc() -> Measurement:
    """R times itself, so its start and the reading of the rows are left out."""
    if not shutil.which("Rscript"):
        return Measurement(problem="R is not installed")
    with tempfile.TemporaryDirectory() as folder:
        program, rows = Path(folder, "paired.R"), Path(folder, "rows.bin")
        program.write_text(PROC_PROGRAM)
        np.array(two_models(), np.float64).tofile(rows)
        result = subprocess.run(["Rscript", program, rows], capture_output=True, text=True)
    if result.returncode:
        return Measurement(problem=f"R says: {' '.join(result.stderr.split())}")
    seconds, p_value = map(float, result.stdout.split())
    return Measurement(seconds, p_value)


def paired_tests() -> Iterator[Row]:
    work, ours = "paired DeLong test, 1M", measure(prepare_paired_test, "outroll", runs=9)
    yield compare(work, "MLstatkit", ours, measure(prepare_paired_test, "MLstatkit", runs=3), 20)
    yield compare(work, "pROC", ours, measure_proc(), 25)
    yield against_limit(work, "two `np.argsort`", ours, measure(prepare_paired_test, "argsort"))


def prepare_bootstrap(tool: str) -> Work:
    labels, scores = synthetic(BOOTSTRAPPED)

    def our_interval() -> list[float | None]:
        estimate = outroll.evaluate(labels, scores, auc_interval="bootstrap").best.auc
        return [estimate.low, estimate.high]

    if tool == "outroll":
        return our_interval
    from sklearn.metrics import roc_auc_score

    def their_interval() -> np.ndarray:
        random = np.random.default_rng(0)
        draws = (random.integers(BOOTSTRAPPED, size=BOOTSTRAPPED) for _ in range(REPLICATES))
        return np.quantile([roc_auc_score(labels[d], scores[d]) for d in draws], [0.025, 0.975])

    return their_interval


def bootstraps() -> Iterator[Row]:
    ours = measure(prepare_bootstrap, "outroll")
    theirs = measure(prepare_bootstrap, "scikit-learn", runs=1, warm_up=False)
    # The draws differ. Between two sets of them, an end moves by about 0.0003.
    work = "1,000 bootstrap AUCs, 100,000 rows"
    yield compare(work, "a scikit-learn loop", ours, theirs, 100, tolerance=0.001)


def commands() -> Iterator[Row]:
    labels, scores = synthetic(SMALL)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scores.csv")
        lines = (
            f"{label},{score!r}\n" for label, score in zip(labels, scores.tolist(), strict=True)
        )
        path.write_text("label,score\n" + "".join(lines))
        command: list[str | Path] = [Path(sys.executable).with_name("outroll"), "evaluate", path]
        command += ["--label", "label", "--score", "score"]
        ours = measure_command(command, runs=9)
        printed = json.loads(subprocess.check_output([*command, "--json"]))
    theirs = measure_command([sys.executable, "-c", "import sklearn.metrics"], runs=9)
    yield compare(
        "`outroll evaluate`, 3,000-row CSV, whole process",
        "`import sklearn.metrics`",
        replace(ours, answer=printed["models"][0]["auc"]["value"]),
        replace(theirs, answer=auc_by("scikit-learn", labels, scores, None)()),
        1,
    )
