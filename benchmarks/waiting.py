"""The wait for `train`, `score` and reasons, beside the last release. Tables are synthetic.

    python -m benchmarks.waiting [BIKEBUYER.csv]

Each training runs once in a fresh process, with its imports. It all takes about ten minutes.
"""

import sys
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import duration, print_table, verdict
from benchmarks.release import RELEASE, Cost, in_process, timed, warm_up

HEADINGS = "work", "measure", "outroll", RELEASE, "share", "target", "result", "AUCs"
MOST_BYTES = 600e6


def numbers(rows: int, width: int) -> dict[str, Any]:
    """Ten columns add up, two multiply, and the rest are idle."""
    rng = np.random.default_rng(1)
    x = rng.normal(size=(width, rows)).round(4)
    log_odds = np.linspace(0.8, 0.2, 10) @ x[:10] + x[10] * x[11] - 1
    return {f"x{n}": one for n, one in enumerate(x)} | {"y": log_odds > rng.logistic(size=rows)}


def categories() -> dict[str, Any]:
    rng = np.random.default_rng(1)
    codes = rng.integers(200, size=(5, 5_000))
    log_odds = sum(rng.normal(0, 0.5, 200)[one] for one in codes) - 1
    columns = {f"c{n}": [f"v{code}" for code in one] for n, one in enumerate(codes)}
    return columns | {"y": log_odds > rng.logistic(size=5_000)}


def districts(rows: int) -> dict[str, Any]:
    """Two of ten columns are a map of 625 squares, each with a rate of its own.

    Coarse trees and small samples, which make large tables quick, lose the most here.
    """
    rng = np.random.default_rng(1)
    x = rng.random((10, rows))
    log_odds = rng.normal(0, 1.5, (25, 25))[tuple((x[:2] * 25).astype(int))]
    return {f"x{n}": one for n, one in enumerate(x)} | {"y": log_odds > rng.logistic(size=rows)}


def mixed(rows: int) -> Any:
    from benchmarks.training import table

    return table(rows)


def train(make: Any, label: str, save: Path | None = None) -> Cost:
    data = make() if callable(make) else make

    def work() -> float:
        import outroll

        return float(outroll.train(data, label, save=save).evaluation.best.auc)

    return timed(work)


def score(model: Path, table: Path, rows: int, reasons: int | None) -> Cost:
    """The least of several runs."""
    import pandas as pd

    import outroll

    warnings.simplefilter("ignore")
    frame, loaded = pd.read_csv(table).sample(rows, replace=True), outroll.load(model)
    work = partial(loaded.predict_proba, frame)
    if reasons:
        work = partial(loaded.score, frame, model.with_suffix(".parquet"), reasons=reasons)
    cost = min((timed(work) for _ in range(30 if rows == 1 else 2)), key=lambda one: one.seconds)
    return Cost(None, cost.seconds, cost.processor_seconds, cost.peak_bytes)


def row(work: str, costs: Sequence[Cost], by_clock: bool, most: float | None) -> Sequence[str]:
    ours, theirs = (one.seconds if by_clock else one.processor_seconds for one in costs)
    aucs = ", ".join(f"{one.answer:.3f}" for one in costs if one.answer) or "–"
    times = "clock" if by_clock else "processor", duration(ours), duration(theirs)
    target = ("–", "–") if most is None else (f"≤ {most:.2f}", verdict(ours <= most * theirs))
    return work, *times, f"{ours / theirs:.2f}", *target, aucs


def both(function: Any, *arguments: Any) -> list[Cost]:
    return [in_process(is_release, function, *arguments) for is_release in (False, True)]


def on_the_bike_shop(table: Path) -> Iterator[Sequence[str]]:
    with tempfile.TemporaryDirectory() as folder:
        models = {False: Path(folder, "ours.outroll"), True: Path(folder, "theirs.outroll")}
        costs = [in_process(who, train, table, "BikeBuyer", model) for who, model in models.items()]
        yield row("train on BikeBuyer", costs, True, 1 / 2)
        for work, rows, reasons, most in (
            ("score 100,000 rows", 100_000, None, 1),
            ("reasons for 100,000 rows", 100_000, 3, 1 / 3),
            ("reasons for one row", 1, 3, 1 / 3),
        ):
            costs = [in_process(who, score, m, table, rows, reasons) for who, m in models.items()]
            yield row(work, costs, False, most)


def rows(table: Path | None) -> Iterator[Sequence[str]]:
    both(warm_up)
    if table is not None:
        yield from on_the_bike_shop(table)
    costs = both(train, partial(numbers, 2_000, 500), "y")
    yield row("train on 2,000 × 500", costs, False, 1 / 4)
    ours, theirs = (one.peak_bytes for one in costs)
    sizes = f"{ours / 1e6:,.0f} MB", f"{theirs / 1e6:,.0f} MB", f"{ours / theirs:.2f}"
    yield "the same", "memory", *sizes, "≤ 600 MB", verdict(ours <= MOST_BYTES), "–"
    yield row(
        "train on 10,000 × 500", both(train, partial(numbers, 10_000, 500), "y"), False, 1 / 4
    )
    yield row("train on 5,000 × 5 × 200 categories", both(train, categories, "y"), False, 1 / 3)
    yield row("train on 100,000 × 30", both(train, partial(mixed, 100_000), "y"), True, 1 / 3)
    yield row(
        "train on 100,000 points of a map",
        both(train, partial(districts, 100_000), "y"),
        True,
        None,
    )


if __name__ == "__main__":
    print_table(rows(Path(sys.argv[1]) if sys.argv[1:] else None), HEADINGS)
