"""Trials of `train`: a marker, and four idle columns that tell nothing."""

import warnings

import numpy as np
from scipy.special import logit

import outroll
from benchmarks.coverage.grid import DESIGNS, FRIENDLY, HIDDEN, NOISE
from benchmarks.coverage.trials import POWER, Interval, against

_SPLITS = {"held out": {}, "`--folds 5`": {"folds": 5}}
_PLAIN = [cell._replace(positives=n) for cell in (NOISE, FRIENDLY, HIDDEN) for n in (20, 100)]
_DESIGNED = [cell._replace(design=design) for cell in (NOISE, FRIENDLY) for design in DESIGNS]


def rng_of(sample):
    return np.random.default_rng(sample.scores.argsort())


def table_of(sample, marker, rng):
    idle = rng.normal(size=(4, len(marker)))
    if (cluster := sample.columns.get("cluster")) is not None:
        idle += rng.normal(size=(4, cluster.max() + 1))[:, cluster]
    columns = {f"idle {number}": column for number, column in enumerate(idle)}
    return {"label": sample.labels, "marker": marker, **columns, **sample.columns}


def logistic_run(table, sample, **options):
    roles = {role: role for role in sample.columns}
    return outroll.train(table, "label", learners="logistic", **roles, **options)


def trained(cell, sample):
    """The truth is how the model that is kept does on many new rows."""
    if cell not in _PLAIN:
        return
    rng = rng_of(sample)
    many = cell._replace(positives=4000).draw(rng)
    table, new = (table_of(one, logit(one.scores), rng) for one in (sample, many))
    for split, options in _SPLITS.items():
        run = logistic_run(table, sample, **options)
        model = run.evaluation.best
        with warnings.catch_warnings(action="ignore"):  # of values outside the training range
            true = outroll.auc(new["label"], run.model.predict_proba(new))
        yield f"AUC, {split}", against(true, model.auc)
        idle = next(one for one in run.evaluation.training.importance if one.column == "idle 0")
        yield f"Importance, {split}", against(0, idle)
        if cell.auc == 0.5:
            yield f"Trained noise differs from dice, {split}", model.dice.verdict != "undecided"


def every_learner(cell, sample):
    """`train` as it comes, which mostly chooses the ensemble."""
    if cell not in _PLAIN or cell.auc > 0.5:
        return
    table = table_of(sample, logit(sample.scores), rng_of(sample))
    verdict = outroll.train(table, "label").evaluation.best.dice.verdict
    yield "With every learner, noise is better than dice", verdict == "better"
    if cell.positives == 20:
        run = outroll.train(table, "label", effort="quick", folds=5)
        title = "With every learner, noise is better than dice, `--folds 5 --effort quick`"
        yield title, run.evaluation.best.dice.verdict == "better"


def tempting_noise(cell, sample):
    """Many-valued categories and random words, which an encoding could learn by heart."""
    if cell not in _PLAIN or cell.auc > 0.5 or cell.positives < 100:
        return
    rng, rows = rng_of(sample), len(sample.labels)
    table = table_of(sample, logit(sample.scores), rng)
    for name, values in ("store", 40), ("product", 300):
        table[name] = [f"{name} {code}" for code in rng.zipf(1.3, rows) % values]
    words = ["".join(letters) for letters in rng.choice(list("abcdefghij"), (300, 5))]
    table["note"] = [" ".join(note) for note in rng.choice(words, (rows, 10))]
    evaluation = outroll.train(table, "label", learners="ensemble", keep="note").evaluation
    title = "With categories and text, noise is better than dice"
    yield title, evaluation.best.dice.verdict == "better"
    validated = evaluation.training.learners[0].validation_auc
    yield "With categories and text, noise validates above 0.6", validated > 0.6


def explained(cell, sample):
    """Who is positive, where the marker comes as three grades, and odds ratios."""
    if cell not in (*_PLAIN, *_DESIGNED):
        return
    rng, edges = rng_of(sample), [0, cell.share / 2, cell.share * 2, np.inf]
    grades = np.array(["low", "middle", "high"])[np.searchsorted(edges[1:], sample.scores, "right")]
    true = {"low": cell.truth.observed(*edges[:2]), "high": cell.truth.observed(*edges[2:])}
    for split, options in _SPLITS.items():
        drivers = logistic_run(
            table_of(sample, grades, rng), sample, **options
        ).evaluation.training.drivers
        clear = {one.column for one in drivers if one.verdict == "differs"}
        is_noise = cell.auc == 0.5
        yield (
            f"An idle column has a pattern, {split}",
            bool(clear - {None if is_noise else "marker"}),
        )
        if is_noise:
            continue
        yield f"{POWER}the marker has a pattern, {split}", "marker" in clear
        # Only the bands that are shown can mislead.
        for band in (band for one in drivers if one.column == "marker" for band in one.bands):
            if band.name in true:
                yield f"Rate in a band, {split}", against(true[band.name], band.rate)

    run = logistic_run(table_of(sample, logit(sample.scores), rng), sample)
    ratios = {one.column: one for one in run.evaluation.training.odds_ratios}
    for column, title in ("marker", "Odds ratio"), ("idle 0", "Odds ratio of an idle column"):
        if column not in ratios:
            yield title, Interval(np.nan, np.nan, np.nan)
            continue
        found, step = ratios[column].ratio, float(ratios[column].term.removeprefix("per "))
        slopes = np.log(np.array([found.value, found.low, found.high], float)) / step
        yield title, Interval(*slopes - (column == "marker" and cell.auc > 0.5))


TRIALS = trained, every_learner, tempting_noise, explained
