"""Training and scoring on synthetic tables of 30 columns, against LightGBM called by hand.

    python -m benchmarks.training [boosted] [scoring] [all] [reasons]

With no argument every part runs; `all` trains every learner, and takes the longest.
"""

import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import outroll
from benchmarks.harness import Measurement, compare, duration, measure, print_table, verdict

SIZES = (100_000, 1_000_000)
EXPLAINED_ROWS = 10_000
NUMBERS, CATEGORIES = 24, 6
PARAMETERS = {
    "objective": "binary",
    "num_leaves": 20,
    "min_data_in_leaf": 10,
    "learning_rate": 0.2,
    "bin_construct_sample_cnt": 200_000,  # its default
    "verbosity": -1,
}
# The same rows and parameters, but LightGBM bins a random sample and numbers categories its way.
AUC_TOLERANCE = 0.005


def table(rows: int) -> Any:
    """Numbers, some with gaps, and categories, with enough structure to need all 100 trees."""
    import pandas as pd

    rng = np.random.default_rng(0)
    x = rng.normal(size=(NUMBERS, rows))
    log_odds = -2.5 + np.sin(2 * x[:12]).sum(axis=0) / 2 + (x[12:18] * x[18:]).sum(axis=0) / 2
    x[:3][rng.random((3, rows)) < 0.1] = np.nan
    columns = {f"number {i}": values for i, values in enumerate(x)}
    for i in range(CATEGORIES):
        names = [f"kind {code}" for code in range(3 + 4 * i)]
        codes = rng.integers(len(names), size=rows)
        log_odds += rng.normal(0, 0.3, len(names))[codes]
        columns[f"category {i}"] = pd.Categorical.from_codes(codes, names)
    return pd.DataFrame(columns | {"y": log_odds + rng.logistic(size=rows) > 0})


def outroll_training(rows: int, learners: list[str] | None) -> Callable[[], float]:
    frame = table(rows)
    outroll.train(table(5_000), "y", learners=learners)  # loads the libraries
    return lambda: float(outroll.train(frame, "y", learners=learners).evaluation.best.auc)


def training_by_hand(rows: int, validates: bool) -> Callable[[], float]:
    """The fits that outroll makes: one to validate, on a sample if the table is large, then all."""
    import lightgbm
    from sklearn.metrics import roc_auc_score
    from sklearn.model_selection import train_test_split

    from outroll.engines.passes.rows import Rows
    from outroll.training.splits import stratified_share

    frame = table(rows)
    # outroll's own split for seed 0, so that the answers can be compared.
    is_held_out = stratified_share(
        Rows(frame["y"].to_numpy(), {}), 0.3, np.random.default_rng([0, 1])
    )

    def split(part: Any, **size: float) -> Any:
        return train_test_split(part, stratify=part["y"], random_state=0, **size)

    def fit_and_judge(training: Any, judged: Any) -> float:
        data = lightgbm.Dataset(training.drop(columns="y"), training["y"])
        booster = lightgbm.train(PARAMETERS, data, 100)
        return roc_auc_score(judged["y"], booster.predict(judged.drop(columns="y")))

    def work() -> float:
        training, held_out = frame[~is_held_out], frame[is_held_out]
        if validates:
            sample = split(training, train_size=125_000)[0] if len(training) > 125_000 else training
            fit_and_judge(*split(sample, test_size=0.2))
        return fit_and_judge(training, held_out)

    return work


def scoring(rows: int, by_lightgbm: bool) -> Callable[[], Any]:
    """Both score the same rows with the same trees. LightGBM is handed them already encoded."""
    import lightgbm  # noqa: F401 (before outroll loads it, so that its threads wait as they usually do)

    from outroll.model.encoding import encode_table, encoded_sizes
    from outroll.tables.read.reading import open_table
    from outroll.training.learners.base import FitOptions, TrainingSet
    from outroll.training.learners.lightgbm_trees import Magnifier, grow, new_booster

    frame, training = table(rows), table(50_000)
    model = outroll.train(training, "y", test=training[:2000], learners=["boosted-trees"]).model
    if not by_lightgbm:
        return lambda: model.predict_proba(frame)[::97]
    features = model._scorer.features
    values = encode_table(features, open_table(training))
    examples = TrainingSet(values, encoded_sizes(features), training["y"].to_numpy(), None)
    trees = len(model._scorer.predictor.roots)
    booster = new_booster(examples, Magnifier(examples), PARAMETERS, FitOptions(0, "none"))
    grow(booster, trees, np.empty(0))
    matrix = np.ascontiguousarray(encode_table(features, open_table(frame)).T)
    return lambda: booster.predict(matrix, num_threads=0)[::97]


def growth(work: str, small: Measurement, large: Measurement) -> Iterator[Sequence[str]]:
    """Ten times the rows may take ten times the time and memory."""
    figures = [("time", small.seconds, large.seconds, duration)]
    if small.extra_bytes and large.extra_bytes:
        figures.append(
            ("memory", small.extra_bytes, large.extra_bytes, lambda b: f"{b / 1e6:,.0f} MB")
        )
    for name, before, after, shown in figures:
        ratio = after / before
        yield (
            f"{work}, {SIZES[1]:,} rows: {name}",
            f"outroll on {SIZES[0]:,} rows",
            *map(shown, (after, before)),
            f"{ratio:.1f}× as much",
            "≤ 10×",
            verdict(ratio <= 10),
        )


def boosted_rows() -> Iterator[Sequence[str]]:
    ours = []
    for rows, runs in zip(SIZES, (3, 1), strict=True):
        timing = {"runs": runs, "warm_up": False}
        ours.append(measure(outroll_training, rows, ["boosted-trees"], **timing))
        for peer, validates, target in (
            ("the same two fits by hand", True, 1 / 1.5),
            ("the final fit alone", False, None),
        ):
            theirs = measure(training_by_hand, rows, validates, **timing)
            work = f"train boosted-trees, {rows:,} rows"
            yield compare(work, peer, ours[-1], theirs, target, AUC_TOLERANCE)
    yield from growth("train boosted-trees", *ours)


def scoring_rows() -> Iterator[Sequence[str]]:
    for rows in SIZES:
        ours, theirs = (measure(scoring, rows, peer, runs=3) for peer in (False, True))
        yield compare(f"predict_proba, {rows:,} rows", "LightGBM's predict", ours, theirs, 0.5)


def all_learner_rows() -> Iterator[Sequence[str]]:
    ours = [measure(outroll_training, rows, None, runs=1, warm_up=False) for rows in SIZES]
    yield from growth("train all learners", *ours)


def explaining(rows: int) -> Callable[[], int]:
    frame, folder = table(rows), tempfile.TemporaryDirectory()
    model = outroll.train(frame, "y").model
    return lambda: len(model.score(frame, Path(folder.name, "list.parquet"), reasons=3))


def reason_rows() -> Iterator[Sequence[str]]:
    ours = measure(explaining, EXPLAINED_ROWS, runs=1, warm_up=False).seconds
    training = measure(outroll_training, EXPLAINED_ROWS, None, runs=1, warm_up=False).seconds
    yield (
        f"`score --reasons 3`, {EXPLAINED_ROWS:,} rows",
        "training on them",
        *map(duration, (ours, training)),
        f"{training / ours:.3g}×",
        "≥ 1×",
        verdict(ours <= training),
    )


PARTS = {
    "boosted": boosted_rows,
    "scoring": scoring_rows,
    "all": all_learner_rows,
    "reasons": reason_rows,
}


def main(parts: Sequence[str] = ()) -> None:
    print_table(row for part in parts or PARTS for row in PARTS[part]())


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(__doc__)
    main(sys.argv[1:])
