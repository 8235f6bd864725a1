"""Trials of the rule of thumb, the learning curve, and a control group.

In a trial, a sample's labels say who would buy if contacted. Left alone, some of them would not.
"""

import re

import numpy as np
from scipy.special import expit, logit

import outroll
from benchmarks.coverage.grid import DESIGNS, FRIENDLY, HIDDEN, NOISE, RARE, Cell
from benchmarks.coverage.training import logistic_run, rng_of, table_of
from benchmarks.coverage.trials import POWER, Interval, against, mass_of

_SIZES = 20, 100, 1000
_OF_A_TRIAL = [
    *(FRIENDLY._replace(positives=count) for count in _SIZES),
    *(FRIENDLY._replace(design=design) for design in DESIGNS),
    *(RARE, HIDDEN, Cell("tied", 0.8, 0.3, 1.3)),
]
_TRAINED = [cell._replace(positives=count) for cell in (NOISE, FRIENDLY) for count in (20, 100)]
_TRAINED += [FRIENDLY._replace(design=design) for design in ("wild weights", "small clusters")]
_TREATED_SHARES = {"": 0.5, ", a tenth as control": 0.9}


class _World:
    """Of the half of the buyers that score highest, 60% need the contact; of the others, 10%."""

    def __init__(self, cell):
        truth = cell.truth
        self.scores, self.share = truth.scores, cell.share
        self.threshold = float(truth.scores[np.searchsorted(truth.recalls[1:], 0.5)])
        self.mass = cell.share * truth.yes + (1 - cell.share) * truth.no
        self.added = cell.share * truth.yes * self.persuaded(truth.scores)
        # Contacting everybody then just breaks even, so that the two rivals tie.
        self.average = self.costs = self.added.sum()

    def persuaded(self, scores):
        return np.where(scores >= self.threshold, 0.6, 0.1)

    def effect(self, threshold):
        return (
            self.added[self.scores >= threshold].sum() / self.mass[self.scores >= threshold].sum()
        )

    def profit(self, threshold):
        return (self.added - self.costs * self.mass)[self.scores >= threshold].sum()

    def qini(self, treated):
        heights = treated * np.append(0, self.added.cumsum())
        area, dice = (heights[1:] + heights[:-1]) @ self.mass / 2, heights[-1] / 2
        first, last = treated * self.share, (1 - treated) * (self.share - self.average)
        perfect = first**2 / 2 + first * (1 - first - last) + last * (first + heights[-1]) / 2
        return (area - dice) / (perfect - dice)


def _arms(cell, sample, share, rng):
    """A small cluster, such as a household, is contacted as a whole."""
    units = (
        sample.columns["cluster"]
        if cell.design == "small clusters"
        else np.arange(len(sample.labels))
    )
    return (rng.permutation(units.max() + 1) < share * (units.max() + 1))[units]


def control_group(cell, sample):
    if cell not in _OF_A_TRIAL:
        return
    world, rng, mass = _World(cell), rng_of(sample), mass_of(sample)
    for words, share in _TREATED_SHARES.items():
        arms = _arms(cell, sample, share, rng)
        labels = sample.labels & (arms | (rng.random(len(arms)) >= world.persuaded(sample.scores)))
        options = {"treatment": arms, "earns": 1, "costs": world.costs, **sample.columns}
        judged = outroll.evaluate(labels, sample.scores, threshold=world.threshold, **options)
        model, profit = judged.best, world.profit(world.threshold)
        effect = model.effect
        yield f"Average effect{words}", against(world.average, effect.average)
        yield (
            f"Effect among the flagged{words}",
            against(world.effect(world.threshold), effect.flagged),
        )
        yield f"Qini{words}", against(world.qini(share), effect.qini)
        yield f"Incremental profit over nobody{words}", against(profit, effect.over_nobody, mass)
        yield (
            f"Incremental profit over everybody{words}",
            against(profit, effect.over_everybody, mass),
        )
        yield f"A fair trial is called unfair{words}", model.undermined_by is not None
        yield f"{POWER}the contact is worth it{words}", model.money.verdict == "worth it"
        if share != 0.5:
            continue
        at = np.searchsorted(effect.curve["flagged"], 0.3)
        band = np.array([effect.curve[key][at] for key in ("value", "low", "high")], float)
        treated = sample.columns.get("weight", np.ones(len(arms)))[
            arms & (sample.scores >= effect.curve["threshold"][at])
        ].sum()
        yield (
            "Qini band at 30% flagged",
            Interval(*band / treated - world.effect(effect.curve["threshold"][at])),
        )
        model = outroll.evaluate(labels, sample.scores, **options).best
        gain = against(world.profit(model.threshold), model.money.cross_fitted_gain, mass)
        yield "Incremental gain, cross-fitted", gain


def idle_contact(cell, sample):
    """The scores predict who buys, and the contact is free and changes nothing."""
    if cell not in _OF_A_TRIAL:
        return
    for words, share in _TREATED_SHARES.items():
        options = {"treatment": _arms(cell, sample, share, rng_of(sample)), **sample.columns}
        model = outroll.evaluate(sample.labels, sample.scores, earns=1, costs=0, **options).best
        yield f"An idle contact is worth it{words}", model.money.verdict == "worth it"
        yield f"Its scores differ from dice{words}", model.dice.verdict != "undecided"


def trained_on_idle_contact(cell, sample):
    if cell != FRIENDLY:
        return
    rng = rng_of(sample)
    table = table_of(sample, logit(sample.scores), rng) | {"arm": _arms(cell, sample, 0.5, rng)}
    for split, options in {"held out": {}, "`--folds 3`": {"folds": 3}}.items():
        judged = outroll.train(
            table, "label", treatment="arm", earns=1, costs=0, effort="quick", **options
        ).evaluation
        model = judged.best
        yield f"Trained, an idle contact is worth it, {split}", model.money.verdict == "worth it"
        yield f"Trained, its uplift differs from dice, {split}", model.dice.verdict != "undecided"
        yield (
            f"Trained, its list differs from the rule's, {split}",
            judged.training.rule.verdict != "undecided",
        )
        yield f"Trained, a fair trial is called unfair, {split}", model.undermined_by is not None


def rule_of_thumb(cell, sample):
    """All that can be known is in the marker, so no model ranks better than that one column."""
    if cell not in _TRAINED:
        return
    table = table_of(sample, logit(sample.scores), rng_of(sample))
    training = logistic_run(table, sample).evaluation.training
    yield "A model beats the best possible rule in AUC", training.rule.verdict == "model"
    if cell.auc == 0.5 and training.more_rows is not None:
        yield "More rows of noise would help", training.more_rows.verdict == "rising"
        yield "Rise of the learning curve, on noise", against(0, training.more_rows.rise)
    judged = logistic_run(table, sample, value=cell.value).evaluation
    rule = judged.training.rule
    if cell.auc == 0.5:
        yield "Model and rule differ in profit, on noise", rule.verdict != "undecided"
    elif cut := re.fullmatch(r"'marker' is (\S+) or more", rule.words):
        profit = cell.truth.profit(expit(float(cut[1])), cell.value)
        yield "AUC of the rule", against(cell.truth.auc, rule.auc)
        yield "Profit of the rule", against(profit, rule.profit, judged.best._basis.masses.sum())


TRIALS = control_group, idle_contact, trained_on_idle_contact, rule_of_thumb
