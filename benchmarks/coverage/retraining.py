"""`python -m benchmarks.coverage.retraining [RUNS]`: `retrain`'s verdicts against the truth.

The truth is how the live model and the challenger to keep do on many later rows.
"""

import argparse
import warnings
import zlib
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np
from scipy import optimize
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import outroll
from outroll.machine.threads import single_threaded

LATER_ROWS = 40_000
_STRENGTH = 1.25  # of the relation, in log-odds; it allows an AUC of about 0.80
_MONTH, _START = 30, np.datetime64("2023-01-01")


class World(NamedTuple):
    earlier: int = 5000
    new: int = 5000
    # How much AUC the old relation loses on new rows.
    loss: float = 0.0
    strength: float = _STRENGTH
    intercept: float = -2.7  # about 10% are positive
    gives_earlier: bool = False
    # The new table starts with the earlier rows.
    has_grown: bool = False
    has_money: bool = False
    is_dated: bool = False
    # Each month's relation differs from the lasting one by so much.
    wavering: float = 0.0
    rows_per_customer: int = 1
    learner: str = "logistic"


WORLDS = {
    "nothing changed": World(2000, 2000, has_money=True),
    "noise": World(600, 600, strength=0, intercept=-1, has_money=True),
    "a small loss, and few new rows": World(2000, 400, loss=0.015, has_money=True),
    "2% positive": World(5000, 2000, intercept=-4.6, has_money=True),
    "months waver": World(5000, 2000, is_dated=True, wavering=0.4, has_money=True),
    "five rows a customer": World(
        1000, 1000, intercept=-1, rows_per_customer=5, learner="boosted-trees"
    ),
    "five rows a customer, and the table has grown": World(
        1000, 1000, intercept=-1, gives_earlier=True, has_grown=True, rows_per_customer=5,
        learner="boosted-trees",
    ),
    "0.05 lost": World(loss=0.05),
    "0.05 lost, with the earlier rows and money": World(
        loss=0.05, gives_earlier=True, has_money=True
    ),
    "0.05 lost, dated": World(loss=0.05, is_dated=True),
    "0.05 lost, and the table has grown": World(loss=0.05, has_grown=True),
    "0.05 lost, boosted trees": World(loss=0.05, learner="boosted-trees"),
}  # fmt: skip


class Outcome(NamedTuple):
    verdict: str
    is_better: bool  # in truth, in AUC or in money
    # Where the true lead lies: −1 below its interval, 0 in it, 1 above.
    auc_place: int
    money_place: int | None


def _angle_for(world):
    """How far the relation must turn for the old one to lose that much."""
    if not world.loss:
        return 0.0
    first, second, luck = np.random.default_rng(0).normal(size=(3, 100_000))
    bought = expit(world.intercept + world.strength * first) > (luck.argsort() + 0.5) / len(luck)

    def lost(angle):
        turned = np.cos(angle) * first + np.sin(angle) * second
        return roc_auc_score(bought, first) - roc_auc_score(bought, turned) - world.loss

    return optimize.brentq(lost, 0, 1.5, xtol=0.002)


def _rows(world, rng, count, angle, first_month, months):
    who = np.arange(count) // world.rows_per_customer
    traits = rng.normal(size=(count, 5))[who]
    if world.rows_per_customer > 1:
        traits[:, 4] = rng.normal(size=count)
    month = np.arange(count) * months // count
    slopes = world.strength * np.array([np.cos(angle), np.sin(angle), 0, 0, 0])
    slopes = slopes + world.wavering * rng.normal(size=(months, 5))[month]
    chance = expit(world.intercept + (traits * slopes).sum(axis=1))
    table = {f"x{place}": column.round(4) for place, column in enumerate(traits.T)}
    table["bought"] = (rng.random(count)[who] < chance).astype(int)
    if world.is_dated:
        table["date"] = _START + first_month * _MONTH + np.arange(count) * months * _MONTH // count
    if world.rows_per_customer > 1:
        table["customer_id"] = who + first_month * LATER_ROWS
    return table, chance


@single_threaded()  # the pool fills the cores
def examine(name, seed, angle=None):
    world, rng = WORLDS[name], np.random.default_rng([zlib.crc32(name.encode()), seed])
    angle = _angle_for(world) if angle is None else angle
    earlier, chance = _rows(world, rng, world.earlier, 0, 0, 12)
    new, _ = _rows(world, rng, world.new, angle, 12, 6)
    later, chances = _rows(world, rng, LATER_ROWS, angle, 18, 400)
    if world.has_grown:
        new = {column: np.append(earlier[column], new[column]) for column in new}
    # Flagging everybody earns nothing, like flagging nobody, so the threshold matters most.
    cost = chance.mean() / (1 - chance.mean())
    money = {"value": {"tp": 1.0, "fp": -cost}, "threshold": "profit"} if world.has_money else {}
    live = outroll.train(
        earlier, "bought", learners=world.learner, effort="quick", refit=True, **money
    ).model
    found = outroll.retrain(live, new, earlier=earlier if world.gives_earlier else None)

    def truth(model):
        with warnings.catch_warnings(action="ignore"):  # of values outside the training range
            scores = model.predict_proba(later)
        earned = (scores >= model.threshold) * (chances - cost * (1 - chances))
        either = np.repeat([1, 0], LATER_ROWS), np.tile(scores, 2)
        auc = roc_auc_score(*either, sample_weight=np.append(chances, 1 - chances))
        return np.array([auc, world.has_money * earned.mean() * found.rows.judged])

    auc, profit = truth(found.run.model) - truth(live)
    leads = (found.auc_difference, auc), (found.profit_difference, profit)
    places = [lead and int(true > lead.high) - int(true < lead.low) for lead, true in leads]
    return Outcome(str(found.verdict), bool(max(auc, profit) > 1e-9), *places)


def _misses(places):
    if None in places:
        return "–"
    return " / ".join(f"{places.count(side) / len(places):.0%}" for side in (-1, 1))


def line(name, outcomes):
    verdicts = [one.verdict for one in outcomes]
    no_better = [one.verdict == "replace" for one in outcomes if not one.is_better]
    cells = [
        name,
        *(f"{verdicts.count(one) / len(verdicts):.0%}" for one in ("replace", "keep")),
        f"{sum(no_better)} of {len(no_better)}" if no_better else "–",
        _misses([one.auc_place for one in outcomes]),
        _misses([one.money_place for one in outcomes]),
    ]
    return f"| {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.coverage.retraining")
    parser.add_argument("runs", nargs="?", type=int, default=100, help="in each world")
    parser.add_argument("--world", action="append", choices=WORLDS, help="only this world")
    parser.add_argument("--processes", type=int, help="default: one for each core")
    asked = parser.parse_args()
    print("| world | `replace` | `keep` | replaced though no better | AUC | money |")
    print("|---" * 6 + "|")
    with ProcessPoolExecutor(asked.processes) as pool:
        for name in asked.world or WORLDS:
            angle = _angle_for(WORLDS[name])
            jobs = [pool.submit(examine, name, seed, angle) for seed in range(asked.runs)]
            print(line(name, [job.result() for job in jobs]), flush=True)


if __name__ == "__main__":
    main()
