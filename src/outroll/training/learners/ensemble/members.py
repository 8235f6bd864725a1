"""Which members the ensemble has at each effort."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from outroll.training.effort import HIGH, QUICK, Effort
from outroll.training.learners.base import Learner
from outroll.training.learners.ensemble.additive import Additive
from outroll.training.learners.ensemble.bagging import Member
from outroll.training.learners.ensemble.boosters import Booster
from outroll.training.learners.ensemble.perceptron import Perceptron
from outroll.training.learners.ensemble.woods import Wood
from outroll.training.learners.forests import COARSE, FINE, USUAL, ExtraTrees, Forest

_ONE_AGAINST_THE_REST = {"max_cat_to_onehot": 300}
_BY_RATE = {"min_data_per_group": 10, "cat_smooth": 20, "max_bin": 127}
_SHALLOW = {"num_leaves": 8, "learning_rate": 0.12, "min_data_in_leaf": 10, "lambda_l2": 10}
_SHALLOW |= {"feature_fraction": 0.8, "path_smooth": 5, **_ONE_AGAINST_THE_REST}
_DEEP = {"num_leaves": 127, "learning_rate": 0.08, "min_data_in_leaf": 1, "lambda_l2": 1}
_DEEP |= {"min_sum_hessian_in_leaf": 0.01, "feature_fraction_bynode": 0.33, **_BY_RATE}
_RANDOM = {"num_leaves": 31, "learning_rate": 0.08, "min_data_in_leaf": 5, "lambda_l2": 1}
_RANDOM |= {"extra_trees": True, "feature_fraction": 0.7, "max_cat_to_onehot": 8}
_RANDOM |= {"min_data_per_group": 20, "max_bin": 127}
_SEARCHED_BOOSTERS = 4
_SMALL: dict[str, Any] = {"hidden": (64, 32), "rate": 0.012, "batch": 256}
_SEARCHED_NETWORKS: list[dict[str, Any]] = [
    {"lasso": 0.07, "ramps": 16, "rate": 0.01, "batch": 256},
    {"lasso": 0.1, "ramps": 8, "rate": 0.006},
    {"lasso": 0.2, "ramps": 5, "hidden": (64,), "rate": 0.01, "batch": 256},
    {"lasso": 0.07, "ramps": 4, "dropout": 0.2, **_SMALL},
    {"lasso": 0.07, "waves": 8, "dropout": 0.2, **_SMALL},
    {"decay": 1},
    {"lasso": 0.05, "rate": 0.006},
    {"hidden": (256,), "decay": 1, "dropout": 0.3},
]


class Ensemble(Learner):
    """It is never fitted itself: validation fits its members and weighs them."""

    name = "ensemble"


def members_at(effort: Effort, seed: int, rows: int, can_boost: bool = True) -> list[Member]:
    """The costliest come first, so that no core is left alone with one at the end."""
    is_large = rows >= effort.large_rows
    members: list[Member] = [_forest(effort, is_large)]
    if effort is HIGH:
        members += _searched(np.random.default_rng(seed))
    if effort is QUICK:
        members += [Booster("random-boosting", 100, _RANDOM | {"learning_rate": 0.16})]
        members += [Additive("splines", ramps=5)]
    else:
        members += _usual(3 if effort is HIGH else 1, is_large)
        extra_trees = ExtraTrees(COARSE if is_large else USUAL)
        members += [Wood(ExtraTrees.name, [extra_trees], effort.extra_trees)]
    return [member for member in members if can_boost or not isinstance(member, Booster)]


def _forest(effort: Effort, is_large: bool) -> Wood:
    first = Forest(COARSE if is_large else USUAL)
    if not is_large or effort is QUICK:
        return Wood(Forest.name, [first], effort.forest_trees)
    # A fine one takes four times as long, and gains only where the detail counts, as on a map.
    last_place = len(first.split_rows) - 1
    return Wood(Forest.name, [first, Forest(FINE)], effort.forest_trees, pauses=[last_place])


def _usual(slower: int, is_large: bool) -> Iterator[Member]:
    # Many rows make small trees surer, so fewer and larger steps do as well. Deep trees would
    # then miss how columns interact.
    pace = 2 if is_large else 1
    for name, trees, pauses, parameters, own_pace in (
        ("deep", 400, (50, 100, 200), _DEEP, 1),
        ("random", 800, (200, 400), _RANDOM, pace),
        ("shallow", 800, (200, 400), _SHALLOW, pace),
    ):
        rate = {"learning_rate": parameters["learning_rate"] * own_pace / slower**0.5}
        # On a small table, waiting for the others between heats costs more than it saves.
        own = [one * slower // own_pace for one in (pauses if is_large else pauses[-1:])]
        yield Booster(f"{name}-boosting", trees * slower // own_pace, parameters | rate, pauses=own)
    yield Additive("splines", ramps=8)
    yield Perceptron("network", 1500 * slower, lasso=0.02 if is_large else 0.07, **_SMALL)


def _searched(rng: np.random.Generator) -> Iterator[Member]:
    """Validation weighs every try, instead of keeping only the best."""

    def between(low: float, high: float) -> float:
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    for number, settings in enumerate(_SEARCHED_NETWORKS, 1):
        yield Perceptron(f"searched-network-{number}", 3000, **settings)
    for number in range(_SEARCHED_BOOSTERS):
        # Sizes are spread evenly, and each kind of split gets its turn.
        leaves = round(3 * 50 ** ((number + rng.random()) / _SEARCHED_BOOSTERS))
        parameters = {
            "num_leaves": leaves,
            "learning_rate": between(0.1, 0.2) / leaves**0.3,
            "min_data_in_leaf": round(between(1, 40)),
            "lambda_l2": between(0.1, 20),
            "feature_fraction_bynode": between(0.2, 1),
            "bagging_fraction": between(0.6, 1),
            "extra_trees": bool(number % 2),
            **(_BY_RATE if number // 2 % 2 else _ONE_AGAINST_THE_REST),
        }
        yield Booster(f"searched-boosting-{number + 1}", 1000, parameters)
