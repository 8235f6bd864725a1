"""Does it pay to follow the advice of `check`? A grid of synthetic worlds, whose chances are known.

A model is trained in the old world, and checked on rows of the new one. Every action is then priced
by the true chances of later rows.
"""

import warnings
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

import outroll

HIT, FALSE_ALARM = 20, -5
_TRAINING = {"value": {"tp": HIT, "fp": FALSE_ALARM}, "threshold": "profit", "effort": "quick"}
_TRAINING |= {"learners": ["logistic", "boosted-trees"]}
_OLD_ROWS, _LATER_ROWS = 5000, 20_000
_PASSIVE = ("nothing", "wait for outcomes")


def _as_it_is(table, rng):
    return table


class World(NamedTuple):
    kind: str
    name: str
    older: float = 0.0
    spread: float = 1.0
    keener: float = 0.0
    # The weights of age, of visits, of the plan and of a column that used to be idle.
    weights: tuple = (1.0, 0.7, 0.9, 0.0)
    # What the export does to the columns, from now on, and to the outcomes that are checked.
    columns: Callable = _as_it_is
    outcomes: Callable = _as_it_is

    def draw(self, rows, rng):
        """The table as it should be, and each row's chance."""
        age = rng.normal(self.older, self.spread, rows)
        visits, idle = rng.normal(size=(2, rows))
        plan = rng.choice(["basic", "plus", "family"], rows, p=[0.5, 0.3, 0.2])
        arrears = np.where(rng.random(rows) < 0.08, rng.gamma(2, 60, rows), 0).round(2)
        odds = np.dot(self.weights, [age, np.abs(visits) * 1.5 - 1.2, plan == "plus", idle])
        chances = expit(odds - arrears / 100 - 2.2 + self.keener)
        columns = {"age": (45 + 10 * age).round(1), "visits": (20 + 4 * visits).round(2)}
        columns |= {"idle": idle.round(3), "plan": plan, "arrears": arrears}
        bought = np.where(rng.random(rows) < chances, "yes", "no")
        return pd.DataFrame(columns | {"bought": bought}), chances


def _with(**changes):
    def changed(table, rng):
        return table.assign(**{key: change(table[key], rng) for key, change in changes.items()})

    return changed


_SPANISH = {"basic": "básico", "plus": "más", "family": "familia"}
WORLDS = (
    World("nothing changed", "the same"),
    World("other customers", "older", older=0.8),
    World("other customers", "younger", older=-0.7),
    World("other customers", "more alike", spread=0.4),
    World("another base rate", "odds halved", keener=-0.7),
    World("another base rate", "odds quartered", keener=-1.4),
    World("another base rate", "odds tripled", keener=1.1),
    World("another relation", "age counts less", weights=(0.3, 0.7, 0.9, 0.0)),
    World("another relation", "age is reversed", weights=(-1.0, 0.7, 0.9, 0.0)),
    World("another relation", "the plan is reversed", weights=(1.0, 0.7, -0.9, 0.0)),
    World("another relation", "an idle column counts", weights=(1.0, 0.7, 0.9, 1.0)),
    World("another relation", "15 years on", columns=_with(age=lambda age, _: age + 15)),
    World("broken columns", "age in months", columns=_with(age=lambda age, _: age * 12)),
    World("broken columns", "cents", columns=_with(arrears=lambda owed, _: owed * 100)),
    World("broken columns", "translated", columns=_with(plan=lambda plan, _: plan.map(_SPANISH))),
    World("broken columns", "emptied", columns=_with(age=lambda age, _: age * np.nan)),
    World("broken outcomes", "all no", outcomes=_with(bought=lambda *_: "no")),
    World("broken outcomes", "shuffled", outcomes=_with(bought=lambda y, rng: rng.permutation(y))),
    World(
        "broken outcomes",
        "swapped",
        outcomes=_with(bought=lambda y, _: y.map({"yes": "no", "no": "yes"})),
    ),
)


class Run(NamedTuple):
    """Gains are over the better of flagging everybody and nobody."""

    action: str
    gain: float
    # The same, but a new model is used only if `retrain` says "replace".
    gain_by_retrain: float
    best_gain: float
    acts_again: bool


@cache
def _old_model(seed):
    table, _ = WORLDS[0].draw(_OLD_ROWS, np.random.default_rng([0, seed]))
    return outroll.train(table, "bought", **_TRAINING).model


def _trained(table):
    try:
        return outroll.train(table, "bought", refit=True, **_TRAINING).model
    except outroll.InputError:  # Such as outcomes of one class.
        return None


def run(world, rows, seed):
    rng, old = np.random.default_rng([1, rows, seed]), _old_model(seed)
    (sound, _), (later, chances) = world.draw(rows, rng), world.draw(_LATER_ROWS, rng)
    table, exported = world.outcomes(world.columns(sound, rng), rng), world.columns(later, rng)
    stakes = HIT * chances + FALSE_ALARM * (1 - chances)
    baseline = max(stakes.sum(), 0)

    def scores(model, rows):
        with warnings.catch_warnings(action="ignore"):
            return model.predict_proba(rows)

    def gain(model, rows, threshold=None):
        cut = model.threshold if threshold is None else threshold
        return stakes[scores(model, rows) >= cut].sum() - baseline

    # The best action knows the future: even its threshold is the truly best one.
    new, is_broken = _trained(table), world.kind.startswith("broken")
    order = np.argsort(-scores(old, later if is_broken else exported), kind="stable")
    best = max(0, stakes[order].cumsum().max() - baseline, gain(new, exported) if new else 0)

    advice = first = outroll.check(old, table).advice
    if advice.action == "mend the table" and is_broken:
        table, exported, advice = sound, later, outroll.check(old, sound).advice
        new = _trained(table) if advice.action == "train again" else None
    if advice.action == "stop using the model":
        earned = stakes.sum() * (advice.instead == "everybody") - baseline
        return Run(first.action, earned, earned, best, acts_again=False)
    model = new if advice.action == "train again" and new else old
    again = outroll.check(model, table, threshold=advice.threshold).advice.action
    earned = gain(model, exported, advice.threshold)
    by_retrain = earned if model is old else gain(outroll.retrain(old, table).model, exported)
    return Run(first.action, earned, by_retrain, best, again not in _PASSIVE)


def following(runs=10):
    yield ["kind", "world", "new rows", "advice", "of the best gain", "by `retrain`", "acts again"]
    for world in WORLDS:
        for rows in 2000, 8000:
            done = [run(world, rows, seed) for seed in range(runs)]
            _, *gains, best, again = zip(*done, strict=True)
            actions = Counter(one.action.split()[0] for one in done).most_common()
            yield [
                *(world.kind, world.name, f"{rows:,}"),
                ", ".join(f"{action} {count}" for action, count in actions),
                *(f"{sum(own) / sum(best):.0%}" for own in gains),
                str(sum(again)),
            ]
