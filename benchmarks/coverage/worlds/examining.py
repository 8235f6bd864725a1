"""Trains on a world's table, and sets what outroll said against what the model then does."""

import warnings
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

import outroll
from benchmarks.coverage.worlds.spelling import spelt, write
from outroll.machine.threads import single_threaded

LEARNER = "boosted-trees"  # cheap, and able to memorise
FOOLED, HELD, LEFT_ALONE, POWER = "fooled", "interval holds", "left alone", "power"
# The share of runs in which each may go wrong.
ALLOWED = {FOOLED: 0.06, HELD: 0.1, LEFT_ALONE: 0.05}


class Outcome(NamedTuple):
    """The defaults are those of a table that was refused."""

    design: str = "refused"
    auc: float = np.nan
    truth: float = np.nan
    is_held: bool = False
    is_better: bool = False
    is_worth_it: bool = False
    keeps_traits: bool = False


def draw(world, seed):
    rng = np.random.default_rng([zlib.crc32(str(world).encode()), seed])
    return spelt(world.process(rng, int(rng.integers(1000, 2001)), int(world.has_signal)), rng)


@single_threaded()  # the pool fills the cores
def examine(world, seed, learner=LEARNER):
    sheet = draw(world, seed)
    # Flagging everybody earns nothing, like flagging nobody, so luck most easily looks like gain.
    share = np.isin(sheet.table[sheet.label], ["1", "Yes"]).mean()
    with TemporaryDirectory() as folder:
        try:
            run = outroll.train(
                write(sheet.table, Path(folder, "table.csv")),
                sheet.label,
                learners=None if learner == "all" else learner,
                value={"tp": 1.0, "fp": -share / (1 - share)},
                threshold="profit",
            )
        except outroll.InputError:
            return Outcome()
        truth = _later_auc(run.model, write(sheet.later, Path(folder, "later.csv")), sheet)
    model, training = run.evaluation.best, run.evaluation.training
    auc, low, high = np.array([model.auc.value, model.auc.low, model.auc.high], float)
    return Outcome(
        design=str(training.design.kind),
        auc=auc,
        truth=truth,
        is_held=bool(low <= truth <= high),
        is_better=model.dice.verdict == "better",
        is_worth_it=model.money.verdict == "worth it",
        keeps_traits=sheet.traits <= {used.column for used in training.features},
    )


def _later_auc(model, path, sheet):
    """NaN, which no interval holds, if the model refuses the rows that it was made for."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of values that training never met
            return roc_auc_score(sheet.later_labels, model.predict_proba(path))
    except outroll.InputError:
        return np.nan


def rates(world, outcomes):
    """The share of runs, for each measure that applies to this world."""
    found = {HELD: [one.is_held for one in outcomes]}
    if world.has_signal:
        found[POWER] = [one.is_better for one in outcomes]
    else:
        found[FOOLED] = [one.is_better or one.is_worth_it for one in outcomes]
    if world.is_innocent:
        found[LEFT_ALONE] = [one.design == "random" and one.keeps_traits for one in outcomes]
    return {measure: np.mean(happened) for measure, happened in found.items()}


def misses_its_bound(measure, rate):
    wrong = rate if measure == FOOLED else 1 - rate
    return measure in ALLOWED and round(wrong, 9) > ALLOWED[measure]
